#pragma once

#include "base/settings.h"
#include "eventlog/fields.h"
#include "trace/events.h"

namespace crossings::eventlog {

/// The physical plans in a log, and the accumulators in which their operators count.
class SqlPlans {
public:
    struct Python {
        Bytes sent = 0;
        Bytes returned = 0;
        Duration time{};
    };

    /// From the start of an execution, or an adaptive update of it.
    trace::QueryPlanned plan(const Json& event);
    /// What the operators gained by a stage, from its accumulators' totals.
    trace::OperatorsRan ran(const Json& accumulables);
    bool usesPython() const { return usesPython_; }
    Python pythonOf(const Json& accumulables) const;

private:
    enum class Counts : std::uint8_t { Rows, Bytes, Milliseconds, ToPython, FromPython, PythonTime };
    struct Accumulator {
        int node;
        Counts counts;
        std::int64_t total = 0;
    };
    struct Walk;

    std::unordered_map<std::int64_t, Accumulator> accumulators_;
    std::map<int, std::string> descriptions_;
    int nodes_ = 0;
    bool usesPython_ = false;
};

} // namespace crossings::eventlog
