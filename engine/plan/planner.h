#pragma once

#include "plan/optimizer.h"

namespace crossings::plan {

/// A physical plan, and what is left for the driver to do with its rows.
struct Query {
    PlanPtr plan;
    Exprs output;
    std::optional<Count> limit;
    Exprs order;      ///< If set, each partition gives its first rows, and the driver merges them.
    Exprs projection; ///< Applied after that merge.
};

/// Chooses operators and places shuffles as Spark does with adaptive execution off. Nodes are numbered children first.
PlanPtr planPhysical(const PlanPtr& optimized, const Surroundings& surroundings);
/// The same for rows that go to the driver, where a limit needs no shuffle.
Query planCollect(const PlanPtr& optimized, const Surroundings& surroundings);

/// Shared by the files that plan one kind of step each.
class Planner {
public:
    explicit Planner(const Surroundings& surroundings) : around(surroundings) {}

    PlanPtr plan(const PlanPtr& logical);
    /// Numbers a step. It keeps its child's partitioning and ordering, as far as they can still be said.
    PlanPtr place(Operator step, std::string name, std::vector<PlanPtr> children);
    PlanPtr exchange(const PlanPtr& child, Spread spread, Exprs keys, Count partitions, int line);
    /// Each adds a step only if the child does not already have that property.
    PlanPtr clustered(const PlanPtr& child, const Exprs& keys, int line);
    PlanPtr sorted(const PlanPtr& child, const Exprs& keys, int line);

    const Surroundings& around;

private:
    PlanPtr planLimit(const Plan& limit);
    PlanPtr planSort(const Plan& sort);
    PlanPtr planPython(const Plan& python);
    PlanPtr planJoin(const Plan& join);
    PlanPtr planAggregate(const Plan& aggregate);
};

} // namespace crossings::plan
