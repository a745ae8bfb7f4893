#pragma once

#include "data/column.h"

#include <optional>

/// Exact decimal arithmetic. Each result is rounded half up to `to`, or is nothing if it has too many digits for it.
namespace crossings::data {

struct Decimal {
    Wide digits;
    int scale;
};

Wide powerOfTen(int exponent);
std::optional<Wide> rescale(Decimal value, const Type& to);
/// `operation` is one of + - * / %, and a divisor is not zero.
std::optional<Wide> calculate(char operation, Decimal left, Decimal right, const Type& to);
/// Plain or with an exponent; nothing if it is malformed. Digits past the 38th are rounded away.
std::optional<Decimal> parseDecimal(std::string_view number);
std::string showDecimal(Decimal value);
double toDouble(Decimal value);
/// As java.math.BigInteger writes it: big-endian two's complement, in as few bytes as will do.
std::string shortestBytes(Wide value);

} // namespace crossings::data
