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

cluster::StorageLevel levelIn(const Request& request) {
    return {request.flag("disk"), request.flag("memory"), request.flag("offHeap"), request.number("replicas")};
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

const exec::Node& Context::define(Request request) {
    exec::Dataset dataset{{.id = ++around.counters.nodes, .line = request.number("line")}};
    exec::Node& node = dataset.node;
    for (const auto& call : request.fields.at("calls").as_array()) {
        dataset.calls.push_back({std::string(call.at(0).as_string()), call.at(1).to_number<int>()});
    }
    Count sum = 0;
    for (const int id : request.numbers("parents")) {
        sum += node.parents.emplace_back(id, datasets.at(id).node.partitions).partitions;
    }
    const auto asked = [&] { return checkedPartitions(request.count("partitions")); };
    const std::string kind = request.string("kind");
    Count partitions = node.parents.empty() ? 0 : node.parents[0].partitions;
    if (kind == "parallelize") {
        partitions = asked();
        dataset.slices = slice(std::move(request.batches), partitions);
    } else if (kind == "text") {
        node.operation = exec::ReadText{};
        dataset.slices = exec::splitFiles(request.string("path"), around.workingFolder, asked());
        partitions = std::ssize(dataset.slices);
    } else if (kind == "python") {
        node.operation =
            exec::RunPython{std::move(request.batches.at(0).bytes), request.numbers("broadcasts"),
                            request.strings("pyFiles"), request.number("inputLine"), request.number("functionLine")};
    } else if (kind == "shuffle") {
        node.operation = exec::Shuffled{request.flag("roundRobin")};
        partitions = asked();
    } else if (kind == "union") {
        node.operation = exec::Union{request.flag("aligned")};
        partitions = request.flag("aligned") ? partitions : sum;
    } else if (kind == "coalesce") {
        node.operation = exec::Coalesce{};
        partitions = std::min<Count>(partitions, asked());
    } else if (kind == "cartesian") {
        node.operation = exec::Cartesian{request.number("leftWidth"), request.number("rightWidth")};
        partitions *= node.parents.at(1).partitions;
    } else {
        node.operation = exec::Zip{};
    }
    node.partitions = checkedPartitions(partitions);
    const int id = node.id;
    return datasets.insert_or_assign(id, std::move(dataset)).first->second.node;
}

void Context::persist(const Request& request) {
    setLevel(datasets.at(request.number("id")).node, levelIn(request),
             {.name = request.string("name"), .level = request.string("level"), .line = request.number("line")});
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

void Context::broadcast(Request request) {
    std::string& value = request.batches.at(0).bytes;
    if (std::ssize(value) > cluster.config.driverMemory) {
        fail("java.lang.OutOfMemoryError: Java heap space (a broadcast of {} in a driver of {})",
             showBytes(std::ssize(value)), showBytes(cluster.config.driverMemory));
    }
    cluster::publish(cluster, request.number("id"), std::move(value), {},
                     request.flag("function") ? trace::Cargo::Function : trace::Cargo::BroadcastValue,
                     request.number("line"), codec::annotatePickle);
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

void Context::run(const Request& request) {
    exec::Action action{.name = request.string("name"),
                        .line = request.number("line"),
                        .root = request.number("id"),
                        .zone = request.string("zone")};
    if (!request.fields.contains("folder")) {
        for (auto& partition : runJob(std::move(action), request.numbers("partitions"))) {
            std::ranges::for_each(std::exchange(partition, {}),
                                  [&](const data::Batch& batch) { request.send(batch, {}); });
        }
        return;
    }
    const Path folder = exec::localPath(request.string("folder"), around.workingFolder);
    if (std::filesystem::exists(folder)) {
        fail("Output directory file:{} already exists", folder.string());
    }
    writeFolder(folder, IfItExists::Replace, [&](const Path& draft) {
        action.sink = exec::WriteText{draft.string(), action.line};
        runJob(action);
    });
}

} // namespace crossings::session
