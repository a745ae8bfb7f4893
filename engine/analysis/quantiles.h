#pragma once

#include "trace/recording.h"

namespace crossings::analysis {

inline constexpr std::array quantilePoints{0.0, 0.25, 0.5, 0.75, 1.0};
using Quantiles = std::array<std::int64_t, quantilePoints.size()>;

/// A stage's successful tasks ranked by each metric, so that quantiles at any moment need no sorting.
class Ranking {
public:
    /// Takes in the tasks that have ended since the last call.
    void update(const trace::Recording& recording, const trace::Stage& stage);
    /// As Spark takes them, without interpolation; nothing if no task had reported the metric by then.
    std::optional<Quantiles> at(const trace::Recording& recording, const trace::Stage& stage, trace::Metric metric,
                                Time time) const;

private:
    std::array<std::vector<std::uint32_t>, trace::metricCount> orders_; ///< Positions among the stage's ended tasks.
    std::uint32_t ranked_ = 0;
};

} // namespace crossings::analysis
