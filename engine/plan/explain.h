#pragma once

#include "plan/plan.h"

#include <map>

namespace crossings::plan {

/// What follows an operator's name in a plan.
std::string describe(const Plan& step);
/// The number of the span that each node is in, where Spark would generate one piece of code for several operators.
std::map<int, int> codegenSpans(const PlanPtr& plan);
/// In the layout of Spark's explain.
std::string explain(const PlanPtr& plan);

} // namespace crossings::plan
