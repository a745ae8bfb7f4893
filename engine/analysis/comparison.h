#pragma once

#include "analysis/charts.h"

namespace crossings::analysis {

/// Runs of one script with the same arguments and settings, which differ only by noise.
struct Variant {
    std::string name;
    std::vector<const Replay*> runs;
};

std::vector<Variant> groupRepeats(const std::vector<const Replay*>& runs);

struct Measurement {
    double median = 0;
    double lowest = 0;
    double highest = 0;
    std::size_t runs = 0;
};

using Probe = std::function<std::optional<double>(const trace::Recording&)>;
std::optional<Measurement> measure(const Variant& variant, const Probe& probe);

/// Times do not if their ranges overlap or they are within 10%, and other figures if they are within 5%.
bool differClearly(const Measurement& one, const Measurement& other, Unit unit);

/// Variants side by side, whole or for one job. Each is set against the first.
struct Comparison {
    /// Time that is summed over tasks or heaps can pass the time on the clock, so the two never share an axis.
    enum class Axis : std::uint8_t { Bytes, WallTime, SummedTime };
    struct Measure {
        std::string name;
        Unit unit;
        Focus focus;
        std::vector<std::optional<Measurement>> byVariant;

        Axis axis() const;
        /// "12× less", "about the same", "within noise" and the like.
        std::string verdict(std::size_t variant) const;
    };

    explicit Comparison(const std::vector<const Replay*>& runs, int job = trace::none);

    /// Bytes first, since they repeat, then times.
    Table table() const;
    Table answers() const;
    Chart chart(Axis axis) const;

    std::vector<Variant> variants;
    std::vector<Measure> measures;
    int job;
};

} // namespace crossings::analysis
