#pragma once

#include "analysis/tables.h"

namespace crossings::analysis {

/// The query that ran the selected stage, or else the latest.
const trace::QueryPlanned* queryAt(const Moment& moment);
/// Nothing until one of its tasks has ended.
std::optional<trace::OperatorMetrics> metricsAt(const Moment& moment, const trace::PlanNode& node);
std::string queryTitle(const Moment& moment);
Focus focusOn(const trace::PlanNode& node);
Table operatorTable(const Moment& moment);

inline constexpr auto noQueryHint = "No DataFrame action has run yet. Its physical plan will be drawn here.";

} // namespace crossings::analysis
