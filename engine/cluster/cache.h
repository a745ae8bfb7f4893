#pragma once

#include "cluster/cluster.h"

namespace crossings::cluster {

struct CachedPartition {
    int dataset;
    int partition;
    StorageLevel level;
    BlockFormat format;
    int line;
    heap::Encoding encoding;
};

/// The partition from this executor's store or a peer's. Failing that it is computed and stored, if it fits.
data::Batches readThroughCache(TaskContext& task, CachedPartition wanted, std::function<data::Batches()> compute);

} // namespace crossings::cluster
