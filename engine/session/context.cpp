#include "session/context.h"

#include "cluster/broadcast.h"
#include "codec/annotations.h"
#include "exec/operators.h"
#include "exec/text_files.h"
#include "session/output_folder.h"

#include <boost/json.hpp>

namespace crossings::session {
namespace {

namespace json = boost::json;

/// Cut by batch, not by record, as Spark's ParallelCollectionRDD cuts what PySpark hands it.
std::vector<cluster::TaskInput> slice(std::vector<data::Batch> batches, Count partitions) {
    std::vector<cluster::TaskInput> slices(partitions);
    const Count size = std::ssize(batches);
    for (Count partition = 0; partition < partitions; ++partition) {
        for (Count i = partition * size / partitions; i < (partition + 1) * size / partitions; ++i) {
            slices[partition].batches.push_back(std::move(batches[i]));
        }
    }
    return slices;
}

} // namespace

int checkedPartitions(Count count) {
    if (count > exec::maxPartitions) {
        fail("{} are more than the limit of {}.", showCount(count, "partition"), showCount(exec::maxPartitions));
    }
    return static_cast<int>(count);
}

Context::Workers Context::startWorkers(const Config& config, const Surroundings& around) {
    Workers workers;
    for (int executor = 0; executor < config.executors; ++executor) {
        json::object greeting = around.workerGreeting;
        greeting["executor"] = executor;
        greeting["folder"] = cluster::executorFolder(around.scratch, executor).string();
        greeting["memory"] = config.workerMemory;
        greeting["addressSpace"] = config.pythonMemory / config.cores;
        workers.emplace_back(around.python, around.workingFolder, json::serialize(greeting), around.workerOutput);
        workers.back().prepare(config.warmWorkers ? config.cores : 0);
    }
    std::ranges::for_each(workers, &bridge::WorkerPool::awaitPrepared);
    return workers;
}

Context::Context(const Config& config, Surroundings surroundings, Workers workers)
    : around(std::move(surroundings)), cluster(config, around.scratch, around.inbox, around.warn, around.closing),
      workers_(std::move(workers)), slots_(std::in_place, cluster, exec::unpacker(workers_)) {}

Context::~Context() {
    slots_.reset();
    workers_.clear();
    for (const cluster::BlockStore& store : cluster.stores) {
        // Under another name, since the next context may start before all of it has gone.
        std::error_code ignored;
        const Path discarded = text("{}-{}", store.folder().string(), cluster.driverAccount().serial);
        std::filesystem::rename(store.folder(), discarded, ignored);
        platform::removeTree(discarded);
    }
}

Answer Context::answer(const ask::OfRdds& asked, Request request) {
    return std::visit([&](const auto& one) { return serve(one, std::move(request)); }, asked);
}

exec::Node& Context::define(const ask::DefineRdd& asked, Request request) {
    exec::Dataset dataset{{.id = ++around.counters.nodes, .line = request.line}};
    exec::Node& node = dataset.node;
    for (const auto& [name, line] : asked.calls) {
        dataset.calls.push_back({name, line});
    }
    Count inAll = 0;
    for (const int id : asked.parents) {
        inAll += node.parents.emplace_back(id, datasets.at(id).node.partitions).partitions;
    }
    const Count inherited = node.parents.empty() ? 0 : node.parents[0].partitions;
    const auto becomes = [&](auto operation, Count partitions) {
        node.operation = std::move(operation);
        node.partitions = checkedPartitions(partitions);
    };
    std::visit(
        Overloaded{
            [&](const ask::Parallelize& source) {
                becomes(exec::Parallelize{}, source.partitions);
                dataset.slices = slice(std::move(request.batches), source.partitions);
            },
            [&](const ask::Text& source) {
                dataset.slices =
                    exec::splitFiles(source.path, around.workingFolder, checkedPartitions(source.partitions));
                becomes(exec::ReadText{}, std::ssize(dataset.slices));
            },
            [&](const ask::Python& step) {
                becomes(exec::RunPython{.command = std::move(request.batches.at(0).bytes),
                                        .broadcasts = step.broadcasts,
                                        .pyFiles = step.pyFiles,
                                        .inputLine = step.inputLine,
                                        .functionLine = step.functionLine},
                        inherited);
            },
            [&](const ask::Shuffle& step) { becomes(exec::Shuffled{step.roundRobin}, step.partitions); },
            [&](const ask::Union& step) { becomes(exec::Union{step.aligned}, step.aligned ? inherited : inAll); },
            [&](const ask::Coalesce& step) { becomes(exec::Coalesce{}, std::min(inherited, step.partitions)); },
            [&](const ask::Cartesian& step) {
                becomes(exec::Cartesian{step.leftWidth, step.rightWidth}, inherited * node.parents.at(1).partitions);
            },
            [&](const ask::Zip&) { becomes(exec::Zip{}, inherited); },
            [&](const ask::MapPartitions&) { becomes(exec::OnObjects{}, inherited); }},
        asked.operation);
    const int id = node.id;
    return datasets.insert_or_assign(id, std::move(dataset)).first->second.node;
}

Answer Context::serve(const ask::DefineRdd& asked, Request request) {
    const exec::Node& node = define(asked, std::move(request));
    return {{"id", node.id}, {"partitions", node.partitions}};
}

Answer Context::serve(const ask::PersistRdd& asked, const Request& request) {
    setLevel(datasets.at(asked.id).node, asked.level.places,
             {.name = asked.name, .level = asked.level.description, .line = request.line});
    return {};
}

Answer Context::serve(const ask::Withdraw& asked, const Request& /*request*/) {
    cluster::withdraw(cluster, asked.id, asked.destroy);
    return {};
}

void Context::setLevel(exec::Node& node, cluster::StorageLevel level, trace::Persisted about) {
    node.level = level;
    node.cacheLine = about.line;
    if (level.persists()) {
        about.dataset = node.id;
        about.partitions = node.partitions;
        around.inbox.post(std::move(about));
    } else {
        cluster.removeEverywhere(cluster::BlockId::Kind::Partition, node.id);
    }
}

void Context::release(int id) {
    if (const auto dataset = datasets.extract(id); dataset && dataset.mapped().node.level.persists()) {
        cluster.removeEverywhere(cluster::BlockId::Kind::Partition, id);
    }
    cluster.removeShuffle(id);
}

Answer Context::serve(const ask::Broadcast& asked, Request request) {
    std::string& value = request.batches.at(0).bytes;
    if (std::ssize(value) > cluster.config.driverMemory) {
        fail("java.lang.OutOfMemoryError: Java heap space (a broadcast of {} in a driver of {})",
             showBytes(std::ssize(value)), showBytes(cluster.config.driverMemory));
    }
    cluster::publish(cluster, asked.id, std::move(value), {},
                     asked.function ? trace::Cargo::Function : trace::Cargo::BroadcastValue, request.line,
                     codec::annotatePickle);
    return {};
}

std::vector<std::vector<data::Batch>> Context::runJob(exec::Action action, std::optional<std::vector<int>> partitions) {
    action.script = around.script;
    action.partitions =
        partitions ? std::move(*partitions)
                   : std::views::iota(0, datasets.at(action.root).node.partitions) | std::ranges::to<std::vector>();
    auto result = around.supervise([&](const std::stop_token& stop) {
        return cluster::runJob(cluster, *slots_, around.counters, exec::planJob(datasets, cluster, action), stop);
    });
    accumulatorUpdates.append_range(std::move(result.accumulatorUpdates));
    if (result.failure) {
        throw Error(*result.failure);
    }
    return std::move(result.partitions);
}

Answer Context::serve(const ask::RunJob& asked, const Request& request) {
    exec::Action action{.name = asked.name, .line = request.line, .root = asked.id, .zone = asked.zone};
    if (!asked.folder) {
        for (auto& partition : runJob(std::move(action), asked.partitions)) {
            for (const data::Batch& batch : std::exchange(partition, {})) {
                request.send(batch, {});
            }
        }
        return {};
    }
    const Path folder = exec::localPath(*asked.folder, around.workingFolder);
    if (std::filesystem::exists(folder)) {
        fail("Output directory file:{} already exists", folder.string());
    }
    writeFolder(folder, IfItExists::Replace, [&](const Path& draft) {
        action.sink = exec::WriteText{draft.string(), action.line};
        runJob(action);
    });
    return {};
}

} // namespace crossings::session
