#include "cluster/messages.h"

#include "base/text.h"
#include "cluster/messages.capnp.h"
#include "codec/annotations.h"

#include <capnp/message.h>
#include <capnp/serialize.h>

namespace crossings::cluster {
namespace {

constexpr Bytes largestBlob = (512 * MiB) - 1;

capnp::Data::Reader asData(const std::string& bytes) {
    if (std::ssize(bytes) > largestBlob) {
        fail("One pickled batch is {}, above the limit of 512 MiB.", showBytes(std::ssize(bytes)));
    }
    return kj::arrayPtr(bytes.data(), bytes.size()).asBytes();
}

std::string asString(capnp::Data::Reader data) {
    return {data.asChars().begin(), data.size()};
}

void writeBatches(capnp::List<schema::Batch>::Builder list, const std::vector<data::Batch>& batches) {
    for (unsigned i = 0; i < batches.size(); ++i) {
        list[i].setBytes(asData(batches[i].bytes));
        list[i].setRecords(batches[i].records);
    }
}

std::vector<data::Batch> readBatches(capnp::List<schema::Batch>::Reader list) {
    std::vector<data::Batch> batches;
    batches.reserve(list.size());
    for (const auto batch : list) {
        batches.push_back({asString(batch.getBytes()), batch.getRecords()});
    }
    return batches;
}

std::string flatten(capnp::MessageBuilder& message) {
    std::string bytes(capnp::computeSerializedSizeInWords(message) * sizeof(capnp::word), 0);
    kj::ArrayOutputStream stream(kj::arrayPtr(bytes.data(), bytes.size()).asBytes());
    capnp::writeMessage(stream, message);
    return bytes;
}

capnp::FlatArrayMessageReader readerOf(std::string_view message) {
    const auto* words = reinterpret_cast<const capnp::word*>(message.data());
    return {kj::arrayPtr(words, message.size() / sizeof(capnp::word)), {.traversalLimitInWords = kj::maxValue}};
}

void annotateMessage(std::string_view message, std::string_view label, capnp::List<schema::Batch>::Reader batches,
                     Annotator& notes) {
    std::vector<std::string_view> payloads;
    payloads.reserve(batches.size());
    for (const auto batch : batches) {
        payloads.emplace_back(batch.getBytes().asChars().begin(), batch.getBytes().size());
    }
    notes.name("Cap'n Proto");
    codec::annotateEnvelope(message, label, payloads, notes);
}

} // namespace

std::string encode(const TaskDescription& description) {
    capnp::MallocMessageBuilder message;
    auto root = message.initRoot<schema::TaskDescription>();
    root.setTask(description.task);
    root.setStage(description.stage);
    root.setPartition(description.partition);
    root.setAttempt(description.attempt);
    root.setBinary(description.binary);
    root.setLine(description.line);
    auto inputs = root.initInputs(description.inputs.size());
    for (unsigned i = 0; i < inputs.size(); ++i) {
        const TaskInput& input = description.inputs[i];
        inputs[i].setSource(input.source);
        inputs[i].setPartition(input.partition);
        writeBatches(inputs[i].initBatches(input.batches.size()), input.batches);
        auto splits = inputs[i].initSplits(input.splits.size());
        for (unsigned j = 0; j < splits.size(); ++j) {
            splits[j].setPath(input.splits[j].path.c_str());
            splits[j].setOffset(input.splits[j].offset);
            splits[j].setLength(input.splits[j].length);
        }
    }
    return flatten(message);
}

TaskDescription decodeDescription(std::string_view message) {
    auto reader = readerOf(message);
    const auto root = reader.getRoot<schema::TaskDescription>();
    TaskDescription description{root.getTask(),    root.getStage(),  root.getPartition(),
                                root.getAttempt(), root.getBinary(), root.getLine()};
    for (const auto input : root.getInputs()) {
        description.inputs.push_back({input.getSource(), input.getPartition(), readBatches(input.getBatches())});
        for (const auto split : input.getSplits()) {
            description.inputs.back().splits.push_back({split.getPath().cStr(), split.getOffset(), split.getLength()});
        }
    }
    return description;
}

std::string encode(const TaskResult& result) {
    capnp::MallocMessageBuilder message;
    auto root = message.initRoot<schema::TaskResult>();
    writeBatches(root.initBatches(result.batches.size()), result.batches);
    auto updates = root.initAccumulatorUpdates(result.accumulatorUpdates.size());
    for (unsigned i = 0; i < updates.size(); ++i) {
        updates.set(i, asData(result.accumulatorUpdates[i]));
    }
    root.setMetrics(kj::arrayPtr(result.metrics.values.data(), result.metrics.values.size()));
    return flatten(message);
}

TaskResult decodeResult(std::string_view message) {
    auto reader = readerOf(message);
    const auto root = reader.getRoot<schema::TaskResult>();
    TaskResult result{readBatches(root.getBatches())};
    for (const auto update : root.getAccumulatorUpdates()) {
        result.accumulatorUpdates.push_back(asString(update));
    }
    for (unsigned i = 0; i < trace::metricCount; ++i) {
        result.metrics.values.at(i) = root.getMetrics()[i];
    }
    return result;
}

void annotateDescription(std::string_view message, Annotator& notes) {
    auto reader = readerOf(message);
    const auto inputs = reader.getRoot<schema::TaskDescription>().getInputs();
    annotateMessage(message, "ids, and where its input is",
                    inputs.size() > 0 ? inputs[0].getBatches() : capnp::List<schema::Batch>::Reader(), notes);
}

void annotateResult(std::string_view message, Annotator& notes) {
    auto reader = readerOf(message);
    annotateMessage(message, "pointers and metrics", reader.getRoot<schema::TaskResult>().getBatches(), notes);
}

} // namespace crossings::cluster
