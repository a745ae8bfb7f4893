#pragma once

#include "binder/frames.h"
#include "planner/planner.h"
#include "session/query_cache.h"

namespace crossings::session {

/// The engine's half of a SparkSession: the script's DataFrames, and their actions.
class Queries {
public:
    Queries(Context& context, Settings settings);

    Answer answer(const ask::OfQueries& asked, const Request& request);
    void forgetFrame(int frame);
    void forgetFunction(int number) { services_.pythonFunctions.erase(number); }
    void forgetRdd(int id) { rdds_.erase(id); }

private:
    struct Planned {
        std::shared_ptr<QueryExecution> execution;
        Duration planning{};
    };

    // queries.cpp
    Answer serve(const ask::Configure& asked, const Request& request);
    Answer serve(const ask::Analyze& asked, const Request& request);
    Answer serve(const ask::ScanRdd& asked, const Request& request);
    Answer serve(const ask::ScanFiles& asked, const Request& request);
    Answer serve(const ask::ListFiles& asked, const Request& request);
    Answer serve(const ask::AddFunction& asked, const Request& request);
    Answer serve(const ask::Schema& asked, const Request& request);
    Answer serve(const ask::Constant& asked, const Request& request);
    Answer serve(const ask::FindColumn& asked, const Request& request);
    Answer serve(const ask::Explain& asked, const Request& request);
    Answer serve(const ask::PersistFrame& asked, const Request& request);
    Answer add(binder::Frame frame);
    data::Zone zone() const;
    binder::Setting bindingFor(const Request& request);
    plan::PlanPtr optimized(const plan::PlanPtr& logical);
    plan::physical::PlanPtr physical(const plan::PlanPtr& optimized, planner::Destination destination);

    // query_actions.cpp
    Answer serve(const ask::AsRdd& asked, const Request& request);
    Answer serve(const ask::Collect& asked, const Request& request);
    Answer serve(const ask::Write& asked, const Request& request);
    Planned planned(int frame, planner::Destination destination);
    void announce(const Planned& query, int frame, const std::string& action, int line);

    Context& context_;
    Settings settings_;
    QueryServices services_;
    QueryCache cache_;
    plan::Ids ids_;
    std::map<int, binder::Frame> frames_;
    int nextFrame_ = 0;
    int nextFunction_ = 0;
    /// As on Spark, collecting one DataFrame again reuses its plan, and so its shuffles.
    std::map<int, Planned> collected_;
    std::map<int, std::shared_ptr<QueryExecution>> rdds_;
};

} // namespace crossings::session
