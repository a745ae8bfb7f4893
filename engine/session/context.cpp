#include "session/context.h"

#include "cluster/broadcast.h"
#include "exec/operators.h"
#include "exec/text_files.h"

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

int checkedPartitions(Count count) {
    if (count > exec::maxPartitions) {
        fail("{} are more than the limit of {}.", showCount(count, "partition"), showCount(exec::maxPartitions));
    }
    return static_cast<int>(count);
}

} // namespace

int Request::number(std::string_view name) const {
    return fields.at(name).to_number<int>();
}

bool Request::flag(std::string_view name) const {
    return fields.at(name).as_bool();
}

std::string Request::string(std::string_view name) const {
    return std::string(fields.at(name).as_string());
}

std::vector<int> Request::numbers(std::string_view name) const {
    return json::value_to<std::vector<int>>(fields.at(name));
}

Context::Context(const Config& config, Surroundings surroundings)
    : around_(std::move(surroundings)), cluster_(config, around_.scratch, around_.inbox, around_.warn),
      slots_(cluster_, exec::unpacker(workers_)) {
    for (int executor = 0; executor < config.executors; ++executor) {
        json::object greeting = around_.workerGreeting;
        greeting["executor"] = executor;
        greeting["folder"] = cluster_.stores[executor].folder().string();
        greeting["memory"] = config.workerMemory;
        workers_.emplace_back(json::serialize(greeting), around_.workerOutput);
    }
}

int Context::define(Request request) {
    exec::Dataset dataset{{.id = request.number("id"), .line = request.number("line")}};
    exec::Node& node = dataset.node;
    for (const auto& call : request.fields.at("calls").as_array()) {
        dataset.calls.push_back({std::string(call.at(0).as_string()), call.at(1).to_number<int>()});
    }
    Count sum = 0;
    for (const int id : request.numbers("parents")) {
        sum += node.parents.emplace_back(id, datasets_.at(id).node.partitions).partitions;
    }
    const auto asked = [&] { return checkedPartitions(request.fields.at("partitions").to_number<Count>()); };
    const std::string kind = request.string("kind");
    Count partitions = node.parents.empty() ? 0 : node.parents[0].partitions;
    if (kind == "parallelize") {
        partitions = asked();
        dataset.slices = slice(std::move(request.batches), partitions);
    } else if (kind == "text") {
        node.operation = exec::ReadText{};
        dataset.slices = exec::splitFiles(request.string("path"), asked());
        partitions = std::ssize(dataset.slices);
    } else if (kind == "python") {
        node.operation = exec::RunPython{std::move(request.batches.at(0).bytes), request.numbers("broadcasts"),
                                         json::value_to<std::vector<std::string>>(request.fields.at("pyFiles")),
                                         request.number("inputLine"), request.number("functionLine")};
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
    return datasets_.insert_or_assign(id, std::move(dataset)).first->second.node.partitions;
}

void Context::persist(const Request& request) {
    exec::Node& node = datasets_.at(request.number("id")).node;
    node.level = {request.flag("disk"), request.flag("memory"), request.flag("offHeap"), request.number("replicas")};
    node.cacheLine = request.number("line");
    if (node.level.persists()) {
        around_.inbox.post(trace::Persisted{
            {}, node.id, request.string("name"), request.string("level"), node.partitions, node.cacheLine});
    } else {
        cluster_.removeEverywhere(cluster::BlockId::Kind::Partition, node.id);
    }
}

void Context::broadcast(Request request) {
    std::string& value = request.batches.at(0).bytes;
    if (std::ssize(value) > cluster_.config.driverMemory) {
        fail("java.lang.OutOfMemoryError: Java heap space (a broadcast of {} in a driver of {})",
             showBytes(std::ssize(value)), showBytes(cluster_.config.driverMemory));
    }
    cluster::publish(cluster_, request.number("id"), std::move(value), {},
                     request.flag("function") ? trace::Cargo::Function : trace::Cargo::BroadcastValue,
                     request.number("line"));
}

void Context::withdraw(const Request& request) {
    cluster::withdraw(cluster_, request.number("id"), request.flag("destroy"));
}

cluster::JobResult Context::run(const Request& request, const std::stop_token& stop) {
    exec::Action action{request.string("name"), around_.script, request.number("line"), request.number("id"),
                        request.numbers("partitions")};
    std::optional<Draft> output;
    if (request.fields.contains("folder")) {
        const Path folder = exec::localPath(request.string("folder"));
        if (std::filesystem::exists(folder)) {
            fail("Output directory file:{} already exists", folder.string());
        }
        std::error_code error;
        if (std::filesystem::create_directories(output.emplace(folder).path(), error); error) {
            fail("Cannot write {}: {}", folder.string(), error.message());
        }
        action.sink = exec::WriteText{output->path().string(), action.line};
    }
    auto result = cluster::runJob(cluster_, slots_, around_.counters, exec::planJob(datasets_, cluster_, action), stop);
    if (output && !result.failure) {
        OutputFile(output->path() / "_SUCCESS").flush();
        output->commit();
    }
    return result;
}

} // namespace crossings::session
