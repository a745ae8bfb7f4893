#include "exec/object_operators.h"

#include "cluster/broadcast.h"
#include "cluster/object_blocks.h"
#include "codec/object_streams.h"
#include "data/keys.h"
#include "heap/values.h"

namespace crossings::exec {
namespace {

using data::Batch;
using data::Batches;
using heap::Heap;
using heap::Interpreter;
using heap::Mutator;
using heap::Ref;
using trace::Boundary;

const heap::Encoding closureEncoding{heap::Encoding::Kind::Java}; // whatever spark.serializer says

/// Calls `step` for each index, in runs short enough for the collector to get its turn. What it adds is passed on.
Batches inRuns(Heap& heap, Count count, std::function<void(Mutator&, Count, std::vector<Ref>&)> step) {
    constexpr Count longestRun = 1024;
    std::vector<Ref> made;
    for (Count next = 0; next < count; made.clear()) {
        Batch batch;
        {
            Mutator objects(heap);
            for (const Count end = std::min(next + longestRun, count); next < end && objects.allocated() < 256 * KiB;
                 ++next) {
                step(objects, next, made);
            }
            batch = {.records = std::ssize(made), .objects = made.empty() ? nullptr : heap::keepAll(objects, made)};
        }
        if (batch.records > 0) {
            co_yield std::move(batch);
        }
    }
}

Batches eachRecord(Heap& heap, Batches input, std::function<void(Mutator&, Ref, std::vector<Ref>&)> step) {
    for (const Batch& batch : input) {
        co_yield std::ranges::elements_of(
            inRuns(heap, batch.records, [&](Mutator& objects, Count index, std::vector<Ref>& made) {
                step(objects, heap::recordsOf(objects, *batch.objects)[index], made);
            }));
    }
}

void consume(Heap& heap, Batches input, const std::function<void(Mutator&, Ref)>& take) {
    for ([[maybe_unused]] const Batch& none :
         eachRecord(heap, std::move(input), [&](Mutator& objects, Ref record, auto&) { take(objects, record); })) {
    }
}

/// Numbers the keys of pairs in the order first seen, and keeps them alive.
class Keys {
public:
    explicit Keys(Heap& heap) : kept(heap) {}
    std::size_t numberOf(const Mutator& objects, Ref key) {
        bytes_.clear();
        heap::appendKey(objects, key, bytes_);
        const std::size_t number = table_.insert(bytes_);
        kept.refs.resize(table_.size(), key);
        return number;
    }
    heap::Roots kept;

private:
    data::KeyTable table_;
    std::string bytes_;
};

Batches combine(Heap& heap, const OnObjects& step, Interpreter merge, Batches input) {
    Keys keys(heap);
    heap::Roots values(heap);
    consume(heap, std::move(input), [&](Mutator& objects, Ref pair) {
        const auto [key, value] = heap::pairOf(objects, pair);
        const std::size_t number = keys.numberOf(objects, key);
        if (number < values.refs.size()) {
            values.refs[number] = merge.call(objects, values.refs[number], value);
        } else { // as on Spark, each key gets its own copy of the zero value
            values.refs.push_back(
                step.zero.empty() ? value
                                  : merge.call(objects, codec::deserialize(objects, step.zero, step.encoding), value));
        }
    });
    co_yield std::ranges::elements_of(
        inRuns(heap, std::ssize(values.refs), [&](Mutator& objects, Count index, std::vector<Ref>& made) {
            made.push_back(heap::newPair(objects, keys.kept.refs[index], values.refs[index]));
        }));
}

Batches group(Heap& heap, Batches input) {
    Keys keys(heap);
    heap::Roots values(heap);
    std::vector<std::vector<std::uint32_t>> members;
    consume(heap, std::move(input), [&](Mutator& objects, Ref pair) {
        const auto [key, value] = heap::pairOf(objects, pair);
        const std::size_t number = keys.numberOf(objects, key);
        members.resize(keys.kept.refs.size());
        members[number].push_back(values.refs.size());
        values.refs.push_back(value);
    });
    co_yield std::ranges::elements_of(
        inRuns(heap, std::ssize(members), [&](Mutator& objects, Count index, std::vector<Ref>& made) {
            const Ref array =
                objects.allocateArray(heap.classes[heap::Classes::ObjectArray], std::ssize(members[index]));
            for (const auto [place, member] : members[index] | std::views::enumerate) {
                objects.setElement(array, place, values.refs[member]);
            }
            made.push_back(heap::newPair(objects, keys.kept.refs[index], array));
        }));
}

Batches counted(Heap& heap, Batches input) {
    const Count count =
        std::ranges::fold_left(std::move(input) | std::views::transform(&Batch::records), Count(), std::plus());
    co_yield std::ranges::elements_of(inRuns(
        heap, 1, [&](Mutator& objects, Count, std::vector<Ref>& made) { made.push_back(objects.box('J', count)); }));
}

Batches first(Batches input, Count wanted) {
    for (Batch batch : input) {
        batch.records = std::min(batch.records, wanted);
        wanted -= batch.records;
        co_yield std::move(batch);
        if (wanted == 0) {
            co_return;
        }
    }
}

/// The records that `parallelize` put in the task's description.
Batches decoded(cluster::TaskContext& task, const OnObjects& step, int line, Batches input) {
    const auto serializer = codec::objectStream(task.heap(), step.encoding);
    auto meter = task.decoding(Boundary::Task, line);
    for (const Batch& slice : input) {
        const std::span counts(&slice.records, slice.records > 0 ? 1 : 0);
        co_yield std::ranges::elements_of(cluster::readBlock(slice.bytes, {serializer.get(), false}, counts, meter));
    }
}

std::shared_ptr<const heap::Roots> broadcastOn(cluster::TaskContext& task, int id) {
    return std::static_pointer_cast<const heap::Roots>(
        cluster::broadcastObject(task, id, [&](const std::string& bytes) {
            const cluster::Broadcast& broadcast = task.cluster.broadcasts.at(id);
            auto meter = task.decoding(Boundary::Broadcast, broadcast.line, trace::Cargo::BroadcastValue);
            meter.setFormat(codec::formatOf(broadcast.encoding));
            Mutator objects(task.heap());
            const trace::Stopwatch watch;
            auto value = objects.keep(codec::deserialize(objects, bytes, broadcast.encoding));
            meter.add(watch, trace::Meter::plain(0, bytes.size()));
            return value;
        }));
}

} // namespace

Closures unpackClosures(cluster::TaskContext& task, const OnObjects& step) {
    Closures closures;
    for (const heap::Function& function : step.functions) {
        auto meter = task.decoding(Boundary::Task, function.line, trace::Cargo::Function);
        meter.setFormat(Format::Java);
        Mutator objects(task.heap());
        const trace::Stopwatch watch;
        closures.push_back(objects.keep(codec::deserialize(objects, function.closure, closureEncoding)));
        meter.add(watch, trace::Meter::plain(0, function.closure.size()));
    }
    return closures;
}

Batches runOnObjects(cluster::TaskContext& task, const OnObjects& step, const Closures& closures, const Node& node,
                     int partition, Batches input) {
    Heap& heap = task.heap();

    const auto function = [&] {
        return Interpreter(step.functions[0], closures[0], [&](int id) { return broadcastOn(task, id); });
    };
    const auto share = [&](int index) { return Count(data::Wide{step.count} * index / node.partitions); };
    switch (step.kind) {
    case OnObjects::Kind::Range:
        return inRuns(heap, share(partition + 1) - share(partition),
                      [&step, before = share(partition)](Mutator& objects, Count index, std::vector<Ref>& made) {
                          made.push_back(objects.box(step.numbers,
                                                     Count(step.start + (data::Wide{before + index} * step.stride))));
                      });
    case OnObjects::Kind::Decode:
        return decoded(task, step, node.line, std::move(input));
    case OnObjects::Kind::Map:
        return eachRecord(heap, std::move(input),
                          [map = function()](Mutator& objects, Ref record, std::vector<Ref>& made) mutable {
                              made.push_back(map.call(objects, record));
                          });
    case OnObjects::Kind::Filter:
        return eachRecord(heap, std::move(input),
                          [test = function()](Mutator& objects, Ref record, std::vector<Ref>& made) mutable {
                              if (test.call(objects, record) == objects.box('Z', 1)) {
                                  made.push_back(record);
                              }
                          });
    case OnObjects::Kind::Combine:
        return combine(heap, step, function(), std::move(input));
    case OnObjects::Kind::Group:
        return group(heap, std::move(input));
    case OnObjects::Kind::Reduce:
        return reduceObjects(heap, function(), std::move(input));
    case OnObjects::Kind::Count:
        return counted(heap, std::move(input));
    case OnObjects::Kind::Take:
        return first(std::move(input), step.count);
    }
    std::unreachable();
}

Batches reduceObjects(Heap& heap, Interpreter merge, Batches input) {
    heap::Roots sum(heap);
    consume(heap, std::move(input), [&](Mutator& objects, Ref record) {
        sum.refs.assign(1, sum.refs.empty() ? record : merge.call(objects, sum.refs[0], record));
    });
    co_yield std::ranges::elements_of(inRuns(
        heap, std::ssize(sum.refs), [&](Mutator&, Count, std::vector<Ref>& made) { made.push_back(sum.refs[0]); }));
}

Batches partitionObjects(Batches pairs, int reducers) {
    std::map<int, std::vector<data::RowIndex>> shares;
    for (Batch batch : cluster::cutByWeight(std::move(pairs))) {
        {
            const Mutator objects(batch.objects->heap, Mutator::Reads);
            for (const auto [index, pair] : heap::recordsOf(objects, *batch.objects) | std::views::enumerate) {
                const int rest = heap::hashCode(objects, heap::pairOf(objects, pair).first) % reducers;
                shares[rest < 0 ? rest + reducers : rest].push_back(data::RowIndex(index));
            }
        }
        for (const auto& [reducer, rows] : std::exchange(shares, {})) {
            batch.key = reducer;
            batch.selection = rows;
            batch.records = std::ssize(rows);
            co_yield Batch(batch);
        }
    }
}

Ref toArray(Mutator& objects, const heap::Class& type, std::span<const Batch> batches) {
    const Ref array = objects.allocateArray(
        type, std::ranges::fold_left(batches | std::views::transform(&Batch::records), Count(), std::plus()));
    Count filled = 0;
    for (const Batch& batch : batches) {
        for (const Ref record : heap::recordsOf(objects, *batch.objects).first(batch.records)) {
            const bool unboxes = !heap::isReference(type.element[0]) && record != 0;
            objects.setElement(array, filled++,
                               unboxes ? objects.get(record, objects.classOf(record).fields.at(0)) : record,
                               type.element[0]);
        }
    }
    return array;
}

Batches collectObjects(cluster::TaskContext& task, const CollectObjects& sink, Batches input) {
    const std::vector<Batch> batches(std::from_range, input);
    auto meter =
        task.meter(trace::Step::Encode, Boundary::Result, task.at(trace::Site::Executor),
                   task.at(trace::Site::Executor), sink.line, trace::Cargo::Rows, codec::formatOf(sink.encoding));
    meter.countTimeOnly(); // the bytes are counted when they leave, as part of the task's result
    Batch result;
    {
        Mutator objects(task.heap());
        const Ref array = toArray(objects, objects.classes[sink.arrayClass], batches);
        const trace::Stopwatch watch;
        result = {codec::serialize(objects, array, sink.encoding), objects.length(array)};
        meter.add(watch, trace::Meter::plain(0, result.bytes.size()));
    }
    // On Spark this is the work that follows the task's run.
    task.metrics.add(trace::Metric::ResultSerializationTime, meter.totalTime());
    task.earlyResultCpu += meter.totalCpu();
    meter.sample(
        [&](Annotator& notes) { codec::objectStream(task.heap(), sink.encoding)->annotate(result.bytes, notes); });
    co_yield std::move(result);
}

} // namespace crossings::exec
