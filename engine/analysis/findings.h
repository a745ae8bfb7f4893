#pragma once

#include "trace/recording.h"

namespace crossings::analysis {

struct Finding {
    std::string kind;
    std::string evidence;
    std::string fix;
    int line = 0;
    int stage = trace::none;
    std::optional<Duration> lost;

    std::string message() const { return evidence + " " + fix; }
};

/// What had gone wrong, or cost more than it need, by that time. A healthy job has none. A log's are ranked by time
/// lost.
std::vector<Finding> findings(const trace::Recording& recording, Time time = trace::atTheEnd);

/// The largest shipment of each function, heaviest first.
std::vector<const trace::ClosureShipped*> closures(const trace::Recording& recording, Time time = trace::atTheEnd);

} // namespace crossings::analysis
