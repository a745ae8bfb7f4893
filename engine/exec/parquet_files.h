#pragma once

#include "cluster/messages.h"
#include "exec/step.h"

namespace crossings::exec {

struct ParquetSource {
    std::vector<std::string> files;
    data::Type row;
    Bytes size = 0;
};

/// Lists the files, and takes the schema from the first.
ParquetSource inspectParquet(const std::vector<std::string>& locations);
/// Cuts large files and packs small ones into partitions, as Spark's FilePartition does.
std::vector<cluster::TaskInput> splitParquet(const std::vector<std::string>& files, int parallelism);

/// Reads only the step's columns, and only the row groups whose statistics its condition allows.
data::Batches readParquet(Step step, const cluster::TaskInput& input);
void writeParquet(cluster::TaskContext& task, const WriteParquet& target, data::Batches input);

} // namespace crossings::exec
