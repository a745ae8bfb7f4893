#pragma once

#include "cluster/cluster.h"
#include "cluster/messages.h"

/// Text in and out by Hadoop's rules. A batch of text is its lines, each ended by a line feed.
namespace crossings::exec {

/// A path as a script writes it, with or without file://. Other schemes are refused.
Path localPath(const std::string& location, const Path& workingFolder);
/// The visible entries of a folder, or a file, or those of all that match a pattern. Nothing if there is no such path.
std::optional<std::vector<Path>> listFiles(const std::string& location, const Path& workingFolder,
                                           bool (*hides)(const Path&));
bool isGzip(const Path& file);
/// `locations` are files, folders or patterns, separated by commas.
std::vector<cluster::TaskInput> splitFiles(const std::string& locations, const Path& workingFolder, int minPartitions);

data::Batches readLines(cluster::TaskContext& task, const cluster::FileSplit& split, int line);
void writeLines(cluster::TaskContext& task, const Path& folder, data::Batches input, int line);

} // namespace crossings::exec
