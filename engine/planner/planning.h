#pragma once

#include "planner/planner.h"

namespace crossings::planner {

using namespace plan; // NOLINT(google-build-using-namespace): the planner speaks of little else
using Physical = physical::PlanPtr;

/// The planning of one query. Each of the files named below has a part of it.
class Planning {
public:
    explicit Planning(const Setting& session) : setting(session) {}

    Physical plan(const PlanPtr& logical);
    Physical planForDriver(const PlanPtr& logical);

    // placing.cpp

    /// Numbers a step, and plans its subqueries. It keeps its input's partitioning and ordering, as far as they can
    /// still be said.
    Physical place(physical::Node node, std::vector<Physical> children, int line);
    /// An earlier one, if that has the same rows (Spark's ReuseExchangeAndSubquery).
    Physical placeExchange(physical::Node exchange, const Physical& child, int line);
    Physical shuffled(const Physical& child, Spread spread, Exprs keys, std::optional<Count> partitions, int line);
    /// Each adds a step only if the child does not already have that property.
    Physical clustered(const Physical& child, const Exprs& keys, int line);
    Physical sorted(const Physical& child, const Exprs& keys, int line);

    const Setting& setting;

private:
    Physical planSubquery(const ExprPtr& subquery);

    // planner.cpp
    template <class Step>
    Physical planStep(const Plan& logical, const Step& step);
    Physical planStep(const Plan& logical, const CachedScan& scan);
    Physical planStep(const Plan& logical, const Project& project);
    Physical planStep(const Plan& logical, const Sort& sort);
    Physical planStep(const Plan& logical, const Limit& limit);
    Physical planStep(const Plan& logical, const Offset& offset);
    Physical planStep(const Plan& logical, const Repartition& repartition);
    Physical planStep(const Plan& logical, const Window& window);
    Physical planStep(const Plan& logical, const WindowGroupLimit& limit);
    Physical planStep(const Plan& logical, const MapInPython& python);
    Physical planStep(const Plan& logical, const Aggregate& aggregate);

    // aggregate_planning.cpp
    Physical planAggregate(const Plan& logical, const std::vector<Computed>& results);

    // join_planning.cpp
    Physical planStep(const Plan& logical, const Join& join);

    std::vector<Physical> exchanges_;
    std::map<const Subquery*, Physical> subqueries_;
};

bool startsWith(const Exprs& whole, const Exprs& start);

} // namespace crossings::planner
