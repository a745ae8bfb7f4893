#include "base/units.h"

#include "base/text.h"

#include <array>
#include <cmath>

namespace crossings {

std::string showBytes(Bytes bytes) {
    if (bytes < KiB) {
        return text("{} B", bytes);
    }
    static constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = static_cast<double>(bytes) / KiB;
    std::size_t unit = 0;
    for (; value >= 1023.95; ++unit) {
        value /= 1024;
    }
    return text("{:.1f} {}", value, units.at(unit));
}

std::string showDuration(Duration duration) {
    const double ms = toMilliseconds(duration);
    if (duration == Duration::zero()) {
        return "0 ms";
    }
    if (ms < 0.001) {
        return text("{} ns", duration.count());
    }
    if (ms < 0.9995) {
        return text("{:.{}f} µs", ms * 1000, ms < 0.00995 ? 1 : 0);
    }
    if (ms < 999.5) {
        return text("{:.{}f} ms", ms, ms < 9.95 ? 1 : 0);
    }
    if (ms < 60'000) {
        return text("{:.{}f} s", ms / 1000, ms < 9995 ? 2 : 1);
    }
    return ms < 3'600'000 ? text("{:.1f} min", ms / 60'000) : text("{:.1f} h", ms / 3'600'000);
}

std::string showCount(Count count) {
    std::string digits = std::to_string(count);
    for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) {
        digits.insert(at, ",");
    }
    return digits;
}

std::string showCount(Count count, std::string_view noun) {
    return text("{} {}{}", showCount(count), noun, count == 1 ? "" : "s");
}

std::string showRatio(double ratio) {
    return ratio < 9.95 ? text("{:.1f}×", ratio) : showCount(std::llround(ratio)) + "×";
}

} // namespace crossings
