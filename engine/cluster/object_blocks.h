#pragma once

#include "cluster/block_store.h"
#include "heap/heap.h"

/// A cached partition of JVM objects lives on its executor's heap: as the objects, or as a few arrays of their bytes.
namespace crossings::cluster {

/// What the batches' objects take, each counted once.
Bytes liveSize(std::span<const data::Batch> batches);

/// From `bytes` to `onHeap`, by the block's level.
void moveOntoHeap(Block& block, heap::Heap& heap, trace::Meter& decoding);
/// A copy with `bytes` in place of `onHeap`. Live objects have to be serialized for that, on `executor`.
Block asBytes(const Block& block, trace::Inbox& inbox, int executor);

/// Records that share a large object are light on the heap and heavy as bytes, so they are written a few at a time.
data::Batches cutByWeight(data::Batches input);

} // namespace crossings::cluster
