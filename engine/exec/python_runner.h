#pragma once

#include "bridge/worker_pool.h"
#include "cluster/cluster.h"
#include "exec/lineage.h"

namespace crossings::exec {

/// Streams `input` through a Python worker, as Spark's PythonRunner does. `line` is the last call of the pipeline.
/// An input that encodes its batches says in `encodingSince` when it began on the latest.
data::Batches runInWorker(cluster::TaskContext& task, bridge::WorkerPool& pool, const RunPython& function,
                          int partition, int line, data::Batches input,
                          const std::optional<trace::Stopwatch>* encodingSince = nullptr);

} // namespace crossings::exec
