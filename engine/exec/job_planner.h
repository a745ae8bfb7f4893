#pragma once

#include "cluster/scheduler.h"
#include "exec/lineage.h"

namespace crossings::exec {

inline constexpr int maxPartitions = 1'000'000;
/// Nodes behind one another in a stage, each of which nests a call on the task's stack.
inline constexpr int maxLineageDepth = 2000;

/// A node with what only the driver keeps of it.
struct Dataset {
    Node node;
    std::vector<trace::Operation> calls;
    std::vector<cluster::TaskInput> slices; ///< Of a source, by partition.
};
using Datasets = std::map<int, Dataset>;

struct Action {
    std::string name;
    std::string script;
    int line = 0;
    int root = 0;
    std::vector<int> partitions;
    Sink sink;
    std::string zone;
    cluster::ResultRebuilder rebuild;
};

/// Whether a node is a finished shuffle or a full cache, so that what is behind it need not run.
bool isAtHand(const Datasets& datasets, cluster::Cluster& cluster, int node);
/// The files that a job on this node would open.
std::set<std::string> filesReadBy(const Datasets& datasets, cluster::Cluster& cluster, int root);

/// Cuts the lineage into stages at its shuffles. The plan refers to `datasets` and `cluster`.
cluster::JobPlan planJob(const Datasets& datasets, cluster::Cluster& cluster, const Action& action);

} // namespace crossings::exec
