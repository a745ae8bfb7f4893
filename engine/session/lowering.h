#pragma once

#include "plan/planner.h"
#include "session/context.h"

namespace crossings::session {

/// The nodes and broadcasts made for one physical plan, which are freed with it.
struct Lowered {
    Context& context;
    std::vector<int> nodes;
    std::vector<int> broadcasts;
    std::vector<std::shared_ptr<Lowered>> relations; ///< The caches that it reads.

    ~Lowered();
};

/// Turns physical plans into the lineage that jobs run, so that DataFrames and RDDs share stages, shuffles and caches.
class Lowering {
public:
    explicit Lowering(Context& owner) : context(owner), config(owner.cluster.config) {}

    /// Runs the jobs that broadcast a join's side, or sample a sort's keys.
    std::shared_ptr<Lowered> lower(const plan::PlanPtr& plan);
    /// Adds a node on top of the last one.
    exec::Node& append(Lowered& lowered, exec::Node node);
    /// Runs a job, and passes on the rows that it returns, partition by partition.
    data::Batches collect(exec::Action action, data::Type row, std::optional<std::vector<int>> partitions = {});

    Context& context;
    Config config; ///< With the SQL settings as they stand now.
    std::map<int, exec::RunPython> pythonFunctions;
    /// Each cached plan's nodes, by the id of its Relation, while the cache or any query holds them.
    std::map<int, std::weak_ptr<Lowered>> relations;
    std::function<void(exec::Node&, std::shared_ptr<Lowered>)> onRelation;
};

} // namespace crossings::session
