#pragma once

#include "cluster/cluster.h"
#include "exec/lineage.h"

/// The operators of crossings.jvm, whose records are objects on a heap.
namespace crossings::exec {

/// An operator's functions, each with the task's own copy of what it captured.
using Closures = std::vector<std::shared_ptr<const heap::Roots>>;
Closures unpackClosures(cluster::TaskContext& task, const OnObjects& step);

data::Batches runOnObjects(cluster::TaskContext& task, const OnObjects& step, const Closures& closures,
                           const Node& node, int partition, data::Batches input);
/// Gives one record, or none for no input. The driver uses it too, on the tasks' results.
data::Batches reduceObjects(heap::Heap& heap, heap::Interpreter merge, data::Batches input);
/// Gives each batch the key and the pairs of one reducer, as Spark's HashPartitioner.
data::Batches partitionObjects(data::Batches pairs, int reducers);
/// A task's result: one array of all its records, serialized.
data::Batches collectObjects(cluster::TaskContext& task, const CollectObjects& sink, data::Batches input);
/// Of primitives, it unboxes the records.
heap::Ref toArray(heap::Mutator& objects, const heap::Class& type, std::span<const data::Batch> batches);

} // namespace crossings::exec
