#pragma once

#include "bridge/worker_pool.h"
#include "exec/job_planner.h"

#include <boost/json/object.hpp>

namespace crossings::session {

/// What the driver's Python asks for, with the batches that it sent ahead.
struct Request {
    boost::json::object fields;
    std::vector<data::Batch> batches;

    int number(std::string_view name) const;
    bool flag(std::string_view name) const;
    std::string string(std::string_view name) const;
    std::vector<int> numbers(std::string_view name) const;
};

/// The engine's half of a SparkContext: its cluster, its workers and the RDDs that the script has defined.
class Context {
public:
    struct Surroundings {
        trace::Inbox& inbox;
        cluster::Counters& counters;
        Path scratch;
        std::string script;
        boost::json::object workerGreeting;
        int workerOutput;
        cluster::Cluster::Warn warn;
    };
    Context(const Config& config, Surroundings surroundings);

    /// Returns the new RDD's number of partitions.
    int define(Request request);
    void persist(const Request& request);
    void broadcast(Request request);
    void withdraw(const Request& request);
    cluster::JobResult run(const Request& request, const std::stop_token& stop);

private:
    Surroundings around_;
    cluster::Cluster cluster_;
    std::deque<bridge::WorkerPool> workers_;
    exec::Datasets datasets_;
    cluster::TaskSlots slots_;
};

} // namespace crossings::session
