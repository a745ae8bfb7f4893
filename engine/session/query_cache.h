#pragma once

#include "plan/logical.h"
#include "session/query_execution.h"

namespace crossings::session {

/// The DataFrames that the script has cached, which any query with the same rows then reads.
class QueryCache {
public:
    /// A physical plan with an InMemoryRelation at its top, and Spark's guess at its size.
    struct Relation {
        plan::physical::PlanPtr plan;
        double guessedSize = 0;
    };
    using Planner = std::function<Relation(const plan::PlanPtr& logical, int line)>;

    QueryCache(QueryServices& services, Planner planner) : services_(services), planner_(std::move(planner)) {}

    /// Or unpersists it, if the level keeps nothing.
    void persist(const plan::PlanPtr& logical, cluster::StorageLevel level, trace::Persisted about);
    std::optional<plan::CachedScan> scanFor(const plan::PlanPtr& logical);
    std::shared_ptr<QueryExecution> executionOf(const plan::physical::PlanPtr& relation);
    /// As on Spark, a write refreshes each cache that was read from its folder. Says whether there was one.
    bool refresh(const Path& folder);

private:
    struct Entry {
        plan::PlanPtr logical;
        Relation relation;
        cluster::StorageLevel level;
        trace::Persisted about;
        std::shared_ptr<QueryExecution> execution;
    };

    std::vector<Entry>::iterator find(const plan::PlanPtr& logical);
    void dropBlocks(Entry& entry);

    QueryServices& services_;
    Planner planner_;
    std::vector<Entry> entries_;
    /// By the id of its relation, while the cache or any query holds it.
    std::map<int, std::weak_ptr<QueryExecution>> executions_;
};

} // namespace crossings::session
