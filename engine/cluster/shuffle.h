#pragma once

#include "cluster/cluster.h"

namespace crossings::cluster {

struct Shuffle {
    int id;
    int reducers;
    const data::Serializer* serializer;
    int line;
    std::size_t keyField = 0;
};

/// Sorts the batches by reducer into one file on the executor's disk.
void writeShuffle(TaskContext& task, const Shuffle& shuffle, data::Batches input);
/// One reducer's share of every map output, in map order.
data::Batches readShuffle(TaskContext& task, Shuffle shuffle, int reducer);

} // namespace crossings::cluster
