#pragma once

#include "bridge/worker_pool.h"
#include "exec/job_planner.h"
#include "session/request.h"
#include "session/requests.h"

#include <stop_token>

namespace crossings::session {

/// The engine's half of a SparkContext: its cluster, its workers and the RDDs that the script has defined.
class Context {
public:
    struct Surroundings {
        trace::Inbox& inbox;
        cluster::Counters& counters;
        Path scratch;
        Path workingFolder;
        std::stop_token closing;
        std::string script;
        Path python;
        boost::json::object workerGreeting;
        int workerOutput;
        cluster::Cluster::Warn warn;
        /// Runs a job with a token that stops it if the run is stopped or its driver dies.
        std::function<cluster::JobResult(const std::function<cluster::JobResult(const std::stop_token&)>&)> supervise;
        std::function<void(const Settings&)> checkSettings;
    };
    using Workers = std::deque<bridge::WorkerPool>;
    /// A pool for each executor. Warm ones are ready on return, so that their start is no part of the session.
    static Workers startWorkers(const Config& config, const Surroundings& around);

    Context(const Config& config, Surroundings surroundings, Workers workers);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    Answer answer(const ask::OfRdds& asked, Request request);
    exec::Node& define(const ask::DefineRdd& asked, Request request);
    Answer serve(const ask::PersistRdd& asked, const Request& request);

    /// Returns each partition's result, or throws the job's failure. `partitions` are all of them unless given.
    std::vector<std::vector<data::Batch>> runJob(exec::Action action, std::optional<std::vector<int>> partitions = {});
    void setLevel(exec::Node& node, cluster::StorageLevel level, trace::Persisted about);
    /// Frees a node that nothing refers to any more, with its shuffle files and its cached blocks.
    void release(int id);

    Surroundings around;
    cluster::Cluster cluster;
    exec::Datasets datasets;
    std::vector<std::string> accumulatorUpdates; ///< Not yet passed to the driver.

private:
    Answer serve(const ask::DefineRdd& asked, Request request);
    Answer serve(const ask::Broadcast& asked, Request request);
    Answer serve(const ask::Withdraw& asked, const Request& request);
    Answer serve(const ask::RunJob& asked, const Request& request);

    Workers workers_;
    std::optional<cluster::TaskSlots> slots_;
};

int checkedPartitions(Count count);

} // namespace crossings::session
