#pragma once

#include "data/type.h"

#include <optional>

/// Spark's two kinds of interval: a count of months, and a count of microseconds.
namespace crossings::data {

struct Interval {
    Type type;
    std::int64_t amount = 0;
};

/// In months or in microseconds.
std::int64_t lengthOf(TimeUnit unit);
/// Such as INTERVAL '1 02:30' DAY TO MINUTE.
std::string showInterval(const Interval& interval);
/// From '1 02:30', or from what `showInterval` gives.
std::optional<Interval> parseInterval(std::string_view words, const Type& type);
/// From '1 day 2 hours'. Nothing, if it has both months and days.
std::optional<Interval> parseUnits(std::string_view words);

} // namespace crossings::data
