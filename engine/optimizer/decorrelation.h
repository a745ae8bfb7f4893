#pragma once

#include "optimizer/rules.h"

/// Turns a subquery that would have to run once for each outer row into a plan that runs once, and is joined.
namespace crossings::optimizer {

/// All of these may still name the subquery's parameters, but for `plan`.
struct Decorrelated {
    PlanPtr plan;
    Exprs conditions; ///< Under which one of its rows belongs to an outer row.
    Exprs results;    ///< The subquery's columns.
    /// The results hold for an outer row with no match too, as COUNT's 0 does, so the join must keep that row.
    bool coversNoMatch = false;
    bool matchesAtMostOnce = false;
};

/// Lifts the conditions that name a parameter to the top of the plan. Nothing, if some step is in their way.
std::optional<Decorrelated> byLiftingConditions(const Subquery& subquery, Ids& ids);
/// Works for any plan, by running it on every distinct value of the parameters at once, as Neumann and Kemper do in
/// "Unnesting Arbitrary Queries". `domain` gives those values.
Decorrelated byJoiningDomain(const Subquery& subquery, const PlanPtr& domain, Ids& ids);

bool namesAnyParameter(const Plan& plan, const std::set<int>& parameters);
/// A limit, for each value of the keys apart. `input` is that of the sort that the limit follows, if it follows one.
PlanPtr limitEachGroup(const PlanPtr& input, const Exprs& keys, const Exprs& order, const PlanPtr& limit, Ids& ids);
/// The same rows, with the limit directly above any sort that it follows.
PlanPtr withLimitBelowProjections(const PlanPtr& limit);

} // namespace crossings::optimizer
