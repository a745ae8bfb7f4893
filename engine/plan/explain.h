#pragma once

#include "plan/logical.h"
#include "plan/physical.h"

/// Plans in words. Nothing else depends on these names.
namespace crossings::plan {

struct Caption {
    std::string name; ///< Spark's.
    std::string detail;
};

Caption captionOf(const physical::Node& node);
Caption captionOf(const Node& node);
/// The steps that a plan shows below this one: its subqueries, and then its inputs.
std::vector<physical::PlanPtr> shownBelow(const physical::Plan& step);
/// The number of the span that each node is in, where Spark would generate one piece of code for several operators.
std::map<int, int> codegenSpans(const physical::PlanPtr& plan);

/// In the layout of Spark's explain.
std::string explain(const physical::PlanPtr& plan);
std::string explain(const PlanPtr& plan);

} // namespace crossings::plan
