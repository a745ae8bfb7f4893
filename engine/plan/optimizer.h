#pragma once

#include "data/printing.h"
#include "plan/plan.h"

namespace crossings::plan {

/// What the optimizer and the planner need of the session.
struct Surroundings {
    int& lastId;
    int& lastNode;
    data::Zone zone;
    Count shufflePartitions;
    double broadcastThreshold;
    /// The physical Relation that holds this logical plan's rows, and its size; null if it is not cached.
    std::function<std::pair<PlanPtr, double>(const PlanPtr&)> findCached;
};

/// The rules of Spark's optimizer that decide what crosses: filters move down, columns that nothing reads are dropped,
/// and Python functions become steps of their own. The output keeps its columns and their order.
PlanPtr optimize(const PlanPtr& plan, const Surroundings& surroundings);

PlanPtr pushFiltersDown(const PlanPtr& plan, Exprs conditions = {}, int line = 0);
/// Tells each reader of CSV or JSON files which fields the query uses. Spark converts no other, and so no other can
/// make a record malformed.
PlanPtr parseOnlyUsedFields(const PlanPtr& plan, std::set<int> used = {});
/// Spark's guess, in bytes, which is all that it has when it chooses a join.
double estimatedSize(const Plan& plan);
/// Replaces each of `attributes` by the expression at the same position.
ExprPtr substitute(const ExprPtr& expr, const expr::Positions& attributes, const Exprs& values);
/// The size of the result, or more than the limits allow if it would be too deep.
Count weightAfterSubstituting(const ExprPtr& expr, const expr::Positions& attributes, const Exprs& values);

} // namespace crossings::plan
