#pragma once

#include "bridge/worker_pool.h"
#include "exec/step.h"

namespace crossings::exec {

/// Sends the arguments of a step's Python functions to a worker, as pickles or Arrow, and takes back their results.
data::Batches callPython(Step step, const op::CallPython& call, bridge::WorkerPool& workers, data::Batches input);
/// Rows as a Python RDD holds them, in pickles that grow to about a megabyte. `since` marks where each one's work
/// began.
std::generator<data::Batch> pickledRows(data::Type row, data::Batches input, std::optional<trace::Stopwatch>& since);

} // namespace crossings::exec
