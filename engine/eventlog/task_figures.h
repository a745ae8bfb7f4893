#pragma once

#include "eventlog/sql_plans.h"

namespace crossings::eventlog {

/// The figures of a task's end. Logs with no version never counted records.
trace::Metrics metricsOf(const Json& event, bool countsRecords);
/// What those figures say crossed. The caller adds the task, stage and line.
void addCrossings(std::vector<trace::Crossing>& crossings, const trace::Metrics& metrics,
                  const SqlPlans::Python& python, int executor);

} // namespace crossings::eventlog
