#pragma once

#include "bridge/worker_pool.h"
#include "cluster/task_runner.h"

namespace crossings::exec {

/// Turns a task binary into the work of one task. `workers` has a pool for each executor.
cluster::Unpacker unpacker(std::deque<bridge::WorkerPool>& workers);

} // namespace crossings::exec
