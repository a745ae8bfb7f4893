#pragma once

#include "data/column.h"

#include <chrono>
#include <optional>

/// Values as text and back, as Spark writes and reads them.
namespace crossings::data {

inline constexpr std::int64_t microsPerSecond = 1'000'000;
inline constexpr std::int64_t microsPerDay = 86'400 * microsPerSecond;

inline std::int64_t floorDivide(std::int64_t value, std::int64_t divisor) {
    return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

/// A time zone by its name, or a fixed offset such as +02:00.
class Zone {
public:
    /// The machine's own, if the name is empty.
    static std::optional<Zone> named(std::string_view name);
    std::int64_t toLocal(std::int64_t micros) const;
    /// A time that the clocks skip or repeat takes the earlier offset, as in Java.
    std::int64_t fromLocal(std::int64_t micros) const;

private:
    const std::chrono::time_zone* zone_ = nullptr;
    std::int64_t offset_ = 0;
};

/// As Java's Double.toString, or Float.toString.
std::string showReal(double value, bool isFloat);
/// With `pretty`, as show() prints it; otherwise as a cast to a string gives it.
void appendText(const Column& column, std::size_t row, const Zone& zone, bool pretty, std::string& out);

std::optional<double> parseReal(std::string_view number, bool isFloat);
std::optional<std::int64_t> parseDate(std::string_view date);
std::optional<std::int64_t> parseTimestamp(std::string_view moment, const Zone& zone);
/// Any zone in the text is passed over.
std::optional<std::int64_t> parseTimestampNtz(std::string_view moment);

} // namespace crossings::data
