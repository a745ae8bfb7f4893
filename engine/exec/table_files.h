#pragma once

#include "cluster/messages.h"
#include "exec/step.h"

/// A DataFrame's files, in any format. CSV and JSON are lines of text here, which expressions parse and print.
namespace crossings::exec {

/// The column in which a scan gives each row's file, where partition folders name values.
inline constexpr std::string_view pathColumn = "_file_path";

/// With those in partition folders.
std::vector<std::string> listTableFiles(const std::vector<std::string>& locations, const Path& workingFolder);
/// Cuts large files and packs small ones into partitions, as Spark's FilePartition does. Leaves out those that the
/// scan's filters rule out by their paths.
std::vector<cluster::TaskInput> splitTable(const op::ReadFiles& scan, const data::Type& row,
                                           const std::vector<std::string>& paths, int parallelism,
                                           const data::Zone& zone);
data::Batches readTable(Step step, const op::ReadFiles& scan, const cluster::TaskInput& input);
void writeTable(cluster::TaskContext& task, const WriteTable& target, data::Batches input);

} // namespace crossings::exec
