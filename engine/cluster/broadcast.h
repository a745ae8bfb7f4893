#pragma once

#include "cluster/cluster.h"

/// Spark's TorrentBroadcast.
namespace crossings::cluster {

/// Compresses the value, whose encoding began at `since`, and cuts it into pieces. `stage` is set for a task binary.
void publish(Cluster& cluster, int id, std::string value, const trace::Stopwatch& since, trace::Cargo cargo, int line,
             const std::function<void(std::string_view, Annotator&)>& annotate, int stage = trace::none);
/// Drops the executors' copies; with `destroy`, the driver's too.
void withdraw(Cluster& cluster, int id, bool destroy);

/// Each fetches the pieces on the executor's first use, from the driver or from a peer that has them.
const std::string& broadcastValue(TaskContext& task, int id);
const Path& broadcastFile(TaskContext& task, int id);
std::shared_ptr<const void>
broadcastObject(TaskContext& task, int id, const std::function<std::shared_ptr<const void>(const std::string&)>& build);

} // namespace crossings::cluster
