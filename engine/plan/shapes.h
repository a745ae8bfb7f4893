#pragma once

#include "plan/resolver.h"

/// Builds the logical plan for a DataFrame call whose expressions have been resolved.
namespace crossings::plan {

struct Site {
    int line;
    int& lastId;
};

/// Finds any generator or aggregate among the columns.
PlanPtr select(const PlanPtr& child, std::vector<Named> columns, Site site);
PlanPtr aggregate(const PlanPtr& child, const std::vector<Named>& keys, const std::vector<Named>& results, Site site);
/// One row for each value of `keys`, with the first of every other column.
PlanPtr deduplicate(const PlanPtr& child, const Exprs& keys, Site site);
PlanPtr filter(const PlanPtr& child, const ExprPtr& condition, int line);
PlanPtr sort(const PlanPtr& child, Exprs keys, bool global, Site site);
PlanPtr unite(const PlanPtr& first, const PlanPtr& second, Site site);
PlanPtr join(const PlanPtr& left, const PlanPtr& right, JoinType type, const ExprPtr& condition, int line);
PlanPtr joinByNames(const PlanPtr& left, const PlanPtr& right, JoinType type, const std::vector<std::string>& names,
                    Site site);
/// What a join's condition sees, and with `type`, what comes out of it.
Exprs joinOutput(const Exprs& left, const Exprs& right, JoinType type);
ExprPtr ascending(const ExprPtr& key);

} // namespace crossings::plan
