#pragma once

#include "expr/evaluate.h"
#include "plan/logical.h"

namespace crossings::optimizer {

/// What the optimizer needs of the session.
struct Setting {
    plan::Ids& ids;
    expr::Context constants; ///< Its clock is that of the whole query, subqueries too.
    /// A scan of the cache that holds this plan's rows, if one does.
    std::function<std::optional<plan::CachedScan>(const plan::PlanPtr&)> findCached;
};

/// Applies the rules of Spark's optimizer that decide what crosses a boundary. The output keeps its columns and their
/// order. Runs no job.
plan::PlanPtr optimize(const plan::PlanPtr& plan, const Setting& setting);

/// Spark's guess, in bytes, which is all that it has when it chooses a join.
double estimatedSize(const plan::Plan& plan);

} // namespace crossings::optimizer
