#include "exec/job_planner.h"

namespace crossings::exec {
namespace {

cluster::BlockId blockOf(Piece piece) {
    return {cluster::BlockId::Kind::Partition, piece.node, piece.partition};
}

/// The ids of `root` and all behind it, parents first, going no further where `goesOn` is false.
std::set<int> reach(const Datasets& datasets, int root, const std::function<bool(const Node&)>& goesOn) {
    std::set<int> seen{root};
    for (std::vector<int> open{root}; !open.empty();) {
        checkpoint();
        const Node& node = datasets.at(open.back()).node;
        open.pop_back();
        if (goesOn(node)) {
            for (const Parent& parent : node.parents) {
                if (seen.insert(parent.id).second) {
                    open.push_back(parent.id);
                }
            }
        }
    }
    return seen;
}

/// A stage's nodes as far as a full cache, and the ones that filled it. What lies behind an earlier cache is left out
/// if that is on hand for good, as one with a disk to fall back on is, or a loop that caches would be quadratic.
std::set<int> nodesAtWork(const Datasets& datasets, cluster::Cluster& cluster, int root) {
    const auto goesOn = [&](const Node& node) {
        return !node.isShuffle() && !(node.level.disk && isAtHand(datasets, cluster, node.id));
    };
    std::set<int> atWork = reach(datasets, root, goesOn);
    for (const int id : std::set(atWork)) {
        if (const Node& node = datasets.at(id).node; !node.isShuffle() && !goesOn(node)) {
            for (const Parent& parent : node.parents) {
                atWork.merge(reach(datasets, parent.id, goesOn));
            }
        }
    }
    return atWork;
}

/// Depth first from `start` within its stage, until `visit` returns false.
void walkPieces(const Datasets& datasets, Piece start, const std::function<bool(const Dataset&, Piece)>& visit) {
    std::set<Piece> seen{start};
    for (std::vector<Piece> open{start}; !open.empty();) {
        const Piece piece = open.back();
        open.pop_back();
        const Dataset& dataset = datasets.at(piece.node);
        if (!visit(dataset, piece)) {
            return;
        }
        for (const Piece behind : piecesBehind(dataset.node, piece.partition) | std::views::reverse) {
            if (seen.insert(behind).second) {
                open.push_back(behind);
            }
        }
    }
}

void checkDepth(const Datasets& datasets, const std::set<int>& members) {
    std::map<int, int> depths;
    for (const int id : members) {
        const Node& node = datasets.at(id).node;
        int& depth = depths[id];
        for (const Parent& parent : node.parents) {
            depth = node.isShuffle() ? 0 : std::max(depth, depths[parent.id] + 1);
        }
        if (depth > maxLineageDepth) {
            fail("A stage has more than {} RDDs or operators behind one another. Combine them in one call, such as "
                 "sc.union(rdds).",
                 showCount(maxLineageDepth));
        }
    }
}

cluster::StagePlan planStage(const Datasets& datasets, cluster::Cluster& cluster, int root, const Sink& sink,
                             const std::string& zone, const std::map<int, int>& stageOfShuffle) {
    const auto members = reach(datasets, root, std::not_fn(&Node::isShuffle));
    const auto atWork = nodesAtWork(datasets, cluster, root);
    checkDepth(datasets, atWork);
    cluster::StagePlan stage;
    std::size_t heaviest = 0;
    for (const int id : members) {
        const Dataset& dataset = datasets.at(id);
        if (dataset.node.isShuffle()) {
            stage.info.parents.push_back(stageOfShuffle.at(id));
        }
        if (!atWork.contains(id)) {
            continue;
        }
        auto& operations = stage.info.operations;
        for (const trace::Operation& call : dataset.calls) {
            const bool repeats =
                !operations.empty() && operations.back().name == call.name && operations.back().line == call.line;
            if (!repeats) {
                operations.push_back(call);
            }
        }
        if (!operations.empty()) {
            operations.back().cached |= dataset.node.level.persists();
        }
        if (const auto* step = std::get_if<OnObjects>(&dataset.node.operation)) {
            for (const heap::Function& one : step->functions) {
                stage.closures.emplace_back(one.closure);
                stage.functionLine = one.closure.size() > heaviest ? one.line : stage.functionLine;
                heaviest = std::max(heaviest, one.closure.size());
            }
        }
        const auto* python = dataset.node.relationalStep<op::CallPython>();
        const auto* function = python != nullptr ? &python->function : std::get_if<RunPython>(&dataset.node.operation);
        if (function != nullptr) {
            stage.closures.emplace_back(function->command);
        }
        if (function != nullptr && function->command.size() > heaviest) {
            heaviest = function->command.size();
            stage.functionLine = function->functionLine;
        }
    }
    stage.packBinary = [&datasets, atWork, root, sink, zone] {
        StageProgram program{.root = root, .sink = sink, .zone = zone};
        for (const int id : atWork) {
            program.nodes.emplace(id, datasets.at(id).node);
        }
        return pack(program);
    };
    stage.inputs = [&datasets, atWork, root](int partition) {
        cluster::TaskInputs found;
        walkPieces(datasets, {root, partition}, [&](const Dataset& dataset, Piece piece) {
            if (!dataset.slices.empty() && atWork.contains(piece.node)) {
                auto& input = found.inputs.emplace_back(dataset.slices[piece.partition]);
                input.source = piece.node;
                input.partition = piece.partition;
                found.line = input.batches.empty() ? found.line : dataset.node.line;
            }
            return true;
        });
        return found;
    };
    stage.holders = [&datasets, &cluster, root](int partition) {
        std::vector<int> holders;
        walkPieces(datasets, {root, partition}, [&](const Dataset& dataset, Piece piece) {
            if (dataset.node.level.persists()) {
                holders = cluster.holdersOf(blockOf(piece));
            }
            return holders.empty();
        });
        return holders;
    };
    return stage;
}

} // namespace

bool isAtHand(const Datasets& datasets, cluster::Cluster& cluster, int node) {
    const auto found = datasets.find(node);
    if (found == datasets.end()) {
        return false;
    }
    const Node& known = found->second.node;
    return (known.isShuffle() && cluster.shuffleIsComplete(node)) ||
           (known.level.persists() && cluster.cachedSize(node, known.partitions));
}

std::set<std::string> filesReadBy(const Datasets& datasets, cluster::Cluster& cluster, int root) {
    std::set<std::string> files;
    reach(datasets, root, [&](const Node& node) {
        if (isAtHand(datasets, cluster, node.id)) {
            return false;
        }
        for (const cluster::TaskInput& slice : datasets.at(node.id).slices) {
            files.insert_range(slice.splits | std::views::transform(&cluster::FileSplit::path));
        }
        return true;
    });
    return files;
}

cluster::JobPlan planJob(const Datasets& datasets, cluster::Cluster& cluster, const Action& action) {
    const auto nameAt = [&](const std::string& call, int line) {
        return text("{} at {}:{}", call, action.script, line);
    };
    cluster::JobPlan job{.name = nameAt(action.name, action.line), .line = action.line, .rebuild = action.rebuild};
    const auto add = [&](cluster::StagePlan stage, const std::string& call, int line, std::size_t tasks) {
        stage.info.id = static_cast<int>(job.stages.size());
        stage.info.name = nameAt(call, line);
        stage.info.line = line;
        stage.info.tasks = static_cast<int>(tasks);
        stage.functionLine = stage.functionLine > 0 ? stage.functionLine : line;
        job.stages.push_back(std::move(stage));
    };
    // Shuffle files last as long as the context, so whatever is cached has its shuffles at hand too.
    const auto needed = reach(datasets, action.root, [&](const Node& node) {
        return !(node.isShuffle() && cluster.shuffleIsComplete(node.id));
    });
    std::map<int, int> stageOfShuffle;
    for (const int id : reach(datasets, action.root, [](const Node&) { return true; })) {
        const Dataset& dataset = datasets.at(id);
        if (!dataset.node.isShuffle()) {
            continue;
        }
        const Parent source = dataset.node.parents[0];
        auto stage = planStage(datasets, cluster, source.id, WriteShuffle{dataset.node}, action.zone, stageOfShuffle);
        stage.shuffle = id;
        stage.needed = needed.contains(id) && !cluster.shuffleIsComplete(id);
        const auto known = cluster.shuffles.find(id);
        for (int partition = 0; stage.needed && partition < source.partitions; ++partition) {
            if (known == cluster.shuffles.end() || !known->second[partition]) {
                stage.partitions.push_back(partition);
            }
        }
        if (stage.needed) {
            cluster.shuffles[id].resize(source.partitions);
        }
        stageOfShuffle[id] = static_cast<int>(job.stages.size());
        const std::size_t tasks = stage.needed ? stage.partitions.size() : source.partitions;
        stage.needed = !stage.partitions.empty();
        add(std::move(stage), dataset.calls.front().name, dataset.node.line, tasks);
    }
    auto last = planStage(datasets, cluster, action.root, action.sink, action.zone, stageOfShuffle);
    last.needed = true;
    last.partitions = action.partitions;
    if (auto& calls = last.info.operations; calls.empty() || calls.back().name != action.name) {
        calls.push_back({action.name, action.line});
    }
    add(std::move(last), action.name, action.line, action.partitions.size());
    return job;
}

} // namespace crossings::exec
