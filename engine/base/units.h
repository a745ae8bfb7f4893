#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace crossings {

using Bytes = std::int64_t;
using Count = std::int64_t;
using Duration = std::chrono::nanoseconds;
/// Real time since the run began.
using Time = Duration;
using Clock = std::chrono::steady_clock;

inline constexpr Bytes KiB = 1024;
inline constexpr Bytes MiB = 1024 * KiB;
inline constexpr Bytes GiB = 1024 * MiB;

/// "1.7 MiB", as Spark prints sizes.
std::string showBytes(Bytes bytes);
/// "40 µs", "1.2 ms", "3.40 s".
std::string showDuration(Duration duration);
/// "1,234,567".
std::string showCount(Count count);
/// "1 task", "1,200 tasks".
std::string showCount(Count count, std::string_view noun);
/// "1.4×", "125×".
std::string showRatio(double ratio);

inline double toMilliseconds(Duration duration) {
    return std::chrono::duration<double, std::milli>(duration).count();
}

} // namespace crossings
