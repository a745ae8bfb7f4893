#pragma once

#include "trace/events.h"

namespace crossings::analysis {

/// Which of the theme's colours something takes.
struct Tint {
    enum class Palette : std::uint8_t { Series, Boundary, Phase, Role };
    Palette palette = Palette::Series;
    int index = 0;

    static Tint of(trace::Boundary boundary) { return {Palette::Boundary, std::to_underlying(boundary)}; }
    bool operator==(const Tint&) const = default;
};

} // namespace crossings::analysis
