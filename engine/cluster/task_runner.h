#pragma once

#include "cluster/cluster.h"
#include "cluster/messages.h"

namespace crossings::cluster {

/// A task's work, which yields what it returns to the driver. The cluster knows no operator.
using TaskBody = std::function<data::Batches(TaskContext&)>;
using Unpacker = std::function<TaskBody(TaskContext&, std::string_view binary, std::vector<TaskInput> inputs)>;

/// What an executor tells the driver when a task ends.
struct TaskReport {
    trace::Outcome outcome = trace::Outcome::Succeeded;
    std::string failure;
    int failureLine = 0;
    Fault fault;
    /// Empty if the task failed, or if the executor dropped it for passing spark.driver.maxResultSize.
    std::string result;
    /// All that was measured, including the serialization time and size that the result itself cannot hold.
    trace::Metrics metrics;
};

/// A small result rides in the status message. A large one waits on the executor until the driver fetches it.
bool isDirectResult(const Config& config, Bytes size);

/// Runs one attempt on the calling thread, timing its phases as Spark's Executor does. Never throws.
TaskReport runTask(Cluster& cluster, int executor, std::string_view description, const Unpacker& unpack,
                   const std::stop_token& stop);

} // namespace crossings::cluster
