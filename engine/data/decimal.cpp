#include "data/decimal.h"

#include "base/text.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace crossings::data {
namespace {

using Big = boost::multiprecision::int512_t;

Big ten(int exponent) {
    return pow(Big(10), static_cast<unsigned>(exponent));
}

std::optional<Wide> rounded(const Big& numerator, const Big& denominator, const Type& to) {
    const Big size = (abs(numerator) * 2 + abs(denominator)) / (abs(denominator) * 2);
    if (size >= Big(powerOfTen(to.precision))) {
        return std::nullopt;
    }
    return static_cast<Wide>(size) * ((numerator < 0) != (denominator < 0) ? -1 : 1);
}

std::optional<Wide> fitted(const Big& digits, int scale, const Type& to) {
    const int shift = to.scale - scale;
    if (std::abs(shift) > 100) {
        return shift < 0 || digits == 0 ? std::optional(Wide{}) : std::nullopt;
    }
    return rounded(digits * ten(std::max(shift, 0)), ten(std::max(-shift, 0)), to);
}

constexpr int mostSmallDigits = 18;

/// Two of these can be multiplied, or scaled and added, in 128 bits.
bool isSmall(Decimal value) {
    const Wide bound = powerOfTen(mostSmallDigits);
    return value.digits < bound && -value.digits < bound && value.scale >= 0 && value.scale <= mostSmallDigits;
}

Decimal exactly(char operation, Decimal left, Decimal right) {
    if (operation == '*') {
        return {left.digits * right.digits, left.scale + right.scale};
    }
    const int scale = std::max(left.scale, right.scale);
    const Wide one = left.digits * powerOfTen(scale - left.scale);
    const Wide other = right.digits * powerOfTen(scale - right.scale);
    return {operation == '+' ? one + other : one - other, scale};
}

} // namespace

Wide powerOfTen(int exponent) {
    static const auto powers = [] {
        std::array<Wide, maxPrecision + 1> all{1};
        for (std::size_t i = 1; i < all.size(); ++i) {
            all.at(i) = all.at(i - 1) * 10;
        }
        return all;
    }();
    return powers.at(exponent);
}

std::optional<Wide> rescale(Decimal value, const Type& to) {
    if (value.scale == to.scale) {
        return value.digits < powerOfTen(to.precision) && -value.digits < powerOfTen(to.precision)
                   ? std::optional(value.digits)
                   : std::nullopt;
    }
    if (const int shift = to.scale - value.scale; shift > 0 && shift <= mostSmallDigits && isSmall(value)) {
        return rescale({value.digits * powerOfTen(shift), to.scale}, to);
    }
    return fitted(value.digits, value.scale, to);
}

std::optional<Wide> calculate(char operation, Decimal left, Decimal right, const Type& to) {
    if (operation != '/' && operation != '%' && isSmall(left) && isSmall(right)) {
        return rescale(exactly(operation, left, right), to);
    }
    if (operation == '*') {
        return fitted(Big(left.digits) * right.digits, left.scale + right.scale, to);
    }
    const int scale = std::max(left.scale, right.scale);
    const Big a = left.digits * ten(scale - left.scale);
    const Big b = right.digits * ten(scale - right.scale);
    if (operation == '/') {
        return rounded(a * ten(to.scale), b, to);
    }
    return fitted(operation == '+' ? Big(a + b) : operation == '-' ? Big(a - b) : Big(a % b), scale, to);
}

std::optional<Decimal> parseDecimal(std::string_view number) {
    const auto withoutPlus = [](std::string_view part) {
        return part.substr(part.starts_with('+') && !part.starts_with("+-") ? 1 : 0);
    };
    const auto mark = number.find_first_of("eE");
    const auto exponent = mark == std::string_view::npos ? 0 : parseNumber<short>(withoutPlus(number.substr(mark + 1)));
    std::string_view digits = withoutPlus(number.substr(0, mark));
    const bool negative = digits.starts_with('-');
    digits.remove_prefix(negative ? 1 : 0);
    if (!exponent || digits.find_first_not_of("0123456789.") != std::string_view::npos ||
        std::ranges::count(digits, '.') > 1 || digits.find_first_not_of('.') == std::string_view::npos) {
        return std::nullopt;
    }
    Decimal value{0, -*exponent};
    bool fraction = false;
    bool full = false;
    for (const char digit : digits) {
        if (digit == '.') {
            fraction = true;
        } else if (!full && value.digits < powerOfTen(maxPrecision - 1)) {
            value = {(value.digits * 10) + (digit - '0'), value.scale + (fraction ? 1 : 0)};
        } else {
            value = {value.digits + (!std::exchange(full, true) && digit >= '5' ? 1 : 0),
                     value.scale - (fraction ? 0 : 1)};
        }
    }
    value.digits *= negative ? -1 : 1;
    return value;
}

std::string showDecimal(Decimal value) {
    std::string digits = Big(abs(Big(value.digits))).str();
    if (value.scale > 0) {
        digits.insert(0, std::max<Count>(value.scale + 1 - std::ssize(digits), 0), '0')
            .insert(digits.size() - value.scale, ".");
    }
    return (value.digits < 0 ? "-" : "") + digits;
}

double toDouble(Decimal value) {
    return parseNumber<double>(showDecimal(value)).value();
}

std::string shortestBytes(Wide value) {
    std::string bytes;
    for (bool more = true; more; value >>= 8) {
        bytes.insert(bytes.begin(), static_cast<char>(value));
        more = value < -128 || value > 127;
    }
    return bytes;
}

} // namespace crossings::data
