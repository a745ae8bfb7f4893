#pragma once

#include "analysis/table.h"

/// The names and explanations of what is measured, for every view alike.
namespace crossings::analysis {

struct BoundaryTerm {
    trace::Boundary boundary;
    const char* key; ///< In reports and lesson manifests.
    const char* name;
    const char* route;
    const char* explanation;
};
std::span<const BoundaryTerm> boundaryTerms();
const BoundaryTerm& termFor(trace::Boundary boundary);

/// For judging which boundary is the point. An RDD's shuffle or cache passes through Python too, and still is.
inline int weightOf(trace::Boundary boundary) {
    using enum trace::Boundary;
    return boundary == Shuffle || boundary == Spill || boundary == Cache || boundary == Broadcast ? 10 : 1;
}

struct MetricTerm {
    trace::Metric metric;
    Unit unit;
    const char* name; ///< As in Spark's UI, where it has the metric.
    const char* measures;
    const char* formula;
    const char* source;

    std::string help(const trace::Recording& recording) const;
    Column column(const trace::Recording& recording) const { return {name, help(recording)}; }
    Cell cell(const trace::Metrics& metrics) const;
};
/// Those that tables show, in Spark's order.
std::span<const MetricTerm> metricTerms();
const MetricTerm& termFor(trace::Metric metric);

/// The segments of Spark's task timeline, in order.
inline constexpr std::array phaseNames{"Scheduler Delay",           "Task Deserialization Time", "Python Worker Start",
                                       "Shuffle Read Time",         "Executor Computing Time",   "Shuffle Write Time",
                                       "Result Serialization Time", "Getting Result Time"};
std::array<Duration, phaseNames.size()> phasesOf(const trace::Metrics& metrics);

/// A sum to which an event log may have had nothing to add, and whose 0 then means unknown.
Cell figure(const trace::Recording& recording, Unit unit, std::int64_t value);
std::string executorId(const trace::Recording& recording, int executor);
/// In lower case, for use inside a sentence.
std::string placeName(const trace::Recording& recording, trace::Place place);
const char* statusName(trace::Status status);

} // namespace crossings::analysis
