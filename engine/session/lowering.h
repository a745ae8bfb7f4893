#pragma once

#include "base/settings.h"
#include "exec/job_planner.h"

/// Turns physical operators into the lineage that jobs run, so that DataFrames and RDDs share stages, shuffles and
/// caches. Runs no job.
namespace crossings::session {

/// What one step needs that is not in the plan.
struct Groundwork {
    std::vector<exec::Parent> parents;             ///< Its inputs, but for one that is broadcast.
    std::optional<exec::op::PublishedTable> built; ///< Of a broadcast join.
    std::vector<std::string> bounds;               ///< Of a range shuffle.
    std::map<const plan::Subquery*, expr::ExprPtr> subqueryValues;
};

using PythonFunctions = std::map<int, exec::RunPython>;

exec::Dataset lower(const plan::physical::Plan& step, Groundwork groundwork, const Config& config,
                    const PythonFunctions& functions);
/// The step's node, with the value of each subquery in its place.
plan::physical::Node withValues(const plan::physical::Plan& step, const Groundwork& groundwork);

} // namespace crossings::session
