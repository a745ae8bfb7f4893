#include "session/objects.h"

#include "cluster/broadcast.h"
#include "codec/annotations.h"
#include "codec/object_streams.h"
#include "exec/object_operators.h"
#include "heap/image.h"
#include "heap/values.h"
#include "session/closure_shipping.h"
#include "workbench/comparison.h"

#include <boost/json.hpp>

namespace crossings::session {
namespace {

namespace json = boost::json;
using data::Batch;
using heap::Encoding;
using heap::Mutator;
using heap::Ref;

Encoding encodingFor(const ask::Encoding& given) {
    const Config config = resolve(given.settings);
    const bool kryo = config.serializer == "org.apache.spark.serializer.KryoSerializer";
    if (!kryo && config.serializer != "org.apache.spark.serializer.JavaSerializer") {
        fail("java.lang.ClassNotFoundException: {}. spark.serializer should be "
             "org.apache.spark.serializer.JavaSerializer or KryoSerializer.",
             config.serializer);
    }
    // Spark picks Kryo by itself for primitives, strings and arrays of primitives.
    Encoding encoding{kryo || given.simple ? Encoding::Kind::Kryo : Encoding::Kind::Java,
                      config.objectStreamReset,
                      config.kryoUnsafe,
                      config.kryoReferences,
                      config.kryoRegistrationRequired,
                      config.kryoBufferMax};
    for (const auto& [name, id] : given.registered) {
        encoding.registered.push_back({name, id});
    }
    return encoding;
}

/// An array's elements as a batch's records.
Batch recordsIn(Mutator& objects, Ref array, Count first, Count last) {
    const char kind = objects.classOf(array).element[0];
    std::vector<Ref> records(last - first);
    std::ranges::generate(records, [&] {
        const heap::Value item = objects.element(array, first++, kind);
        return heap::isReference(kind) ? Ref(item) : objects.box(kind, item);
    });
    return {.records = std::ssize(records), .objects = heap::keepAll(objects, records)};
}

/// Python has timed its own pickling, and sent the record's pickle.
trace::FormatTried pickleTried(const ask::CompareFormats& asked, const Request& request) {
    trace::FormatTried tried{.name = "pickle", .failure = asked.pickleFailure};
    Annotator notes;
    codec::annotatePickle(request.batches.at(1).bytes, notes);
    tried.notes = notes.finish();
    for (const auto& figures : asked.pickleTrials) {
        tried.trials.push_back({figures[0], figures[1], Duration(figures[2]), Duration(figures[3])});
    }
    return tried;
}

data::Batches each(std::vector<Batch> batches) {
    co_yield std::ranges::elements_of(std::move(batches) | std::views::as_rvalue);
}

} // namespace

Objects::Objects(Context& context)
    : context_(context), heap_(context.cluster.classes, context.cluster.config.driverMemory) {
    context.around.inbox.post(trace::Gauged{.gauge = trace::Gauge::HeapOld, .bytes = heap_.usage().old});
}

Answer Objects::answer(const ask::OfObjects& asked, Request request) {
    return std::visit([&](const auto& one) { return serve(one, std::move(request)); }, asked);
}

Answer Objects::serve(const ask::PersistObjects& asked, const Request& request) {
    context_.serve(asked.rdd, request);
    context_.datasets.at(asked.rdd.id).node.encoding = encodingFor(asked.encoding);
    return {};
}

Answer Objects::serve(const ask::Deserialize& asked, const Request& request) {
    Mutator objects(heap_);
    const Ref value = codec::deserialize(objects, request.batches.at(0).bytes, encodingFor(asked.encoding));
    request.attach(heap::writeImage(objects, value));
    return {};
}

Answer Objects::serve(const ask::FetchObject& /*asked*/, const Request& request) {
    Mutator objects(heap_);
    const Ref value = given(objects, request);
    request.attach(heap::writeImage(objects, value));
    return {};
}

Answer Objects::serve(const ask::MeasureObject& /*asked*/, const Request& request) {
    Mutator objects(heap_);
    const Ref value = given(objects, request);
    return {{"bytes", heap::deepSize(objects, {&value, 1})}};
}

Answer Objects::serve(const ask::CompareFormats& asked, const Request& request) {
    Mutator objects(heap_);
    const Ref value = given(objects, request);
    workbench::compareFormats(objects, value, asked.copies, context_.around.inbox);
    context_.around.inbox.post(pickleTried(asked, request));
    return {};
}

Answer Objects::serve(const ask::DefineClasses& asked, const Request& /*request*/) {
    heap::Classes& classes = context_.cluster.classes;
    json::array ids;
    for (const ask::DeclaredClass& one : asked.classes) {
        heap::Class type{.name = one.name,
                         .serialVersionUid = one.uid.value_or(0),
                         .serializable = one.serializable,
                         .isCase = one.isCase,
                         .isDeclared = true};
        for (const auto& [name, descriptor, transient] : one.fields) {
            type.fields.push_back({name, descriptor, transient});
        }
        if (one.written) {
            type.handWritten.emplace();
            for (const auto& [position, code] : *one.written) {
                type.handWritten->push_back({position, code.front()});
            }
        }
        ids.push_back(classes.define(std::move(type), one.uid.has_value()).id);
    }
    for (const std::string& element : asked.arraysOf) {
        classes.defineArray(element);
    }
    json::array descriptors;
    for (std::size_t id = 0; id < classes.size(); ++id) {
        descriptors.emplace_back(classes[id].descriptor());
    }
    return {{"ids", std::move(ids)}, {"descriptors", std::move(descriptors)}};
}

Ref Objects::given(Mutator& objects, const Request& request, std::size_t batch) const {
    return heap::readImage(objects, request.batches.at(batch).bytes, [&](int id) { return held_.at(id)->refs[0]; });
}

heap::Function Objects::ship(const json::object& function, const Request& request) {
    Mutator objects(heap_);
    return shipClosure(objects, given(objects, request), function, context_.around.inbox);
}

exec::OnObjects Objects::operationFor(const ask::ObjectStep& asked, const Encoding& encoding, const Request& request) {
    exec::OnObjects step{.kind = asked.operation,
                         .encoding = encoding,
                         .count = asked.count,
                         .start = asked.start,
                         .stride = asked.stride,
                         .numbers = asked.numbers.front()};
    if (asked.function) {
        step.functions.push_back(ship(*asked.function, request));
    }
    if (request.batches.size() > 1) {
        Mutator objects(heap_);
        step.zero = codec::serializeToBuffer(objects, given(objects, request, 1), step.encoding);
    }
    return step;
}

Answer Objects::serve(const ask::DefineObjects& asked, Request request) {
    const auto* source = std::get_if<ask::Parallelize>(&asked.rdd.operation);
    const bool isSlices = source != nullptr && !asked.step;
    const Encoding encoding = asked.encoding.transform(encodingFor).value_or(Encoding());
    const auto step =
        asked.step.transform([&](const ask::ObjectStep& one) { return operationFor(one, encoding, request); });
    std::vector<Batch> slices;
    if (isSlices) { // each is a stream of its own, in its task's description
        Mutator objects(heap_);
        const Ref array = given(objects, request);
        const Count count = checkedPartitions(source->partitions);
        for (Count slice = 0; slice < count; ++slice) {
            slices.push_back(recordsIn(objects, array, slice * objects.length(array) / count,
                                       (slice + 1) * objects.length(array) / count));
        }
    }
    request.batches.clear();
    trace::Meter meter(context_.around.inbox, {.boundary = trace::Boundary::Task, .line = request.line});
    meter.countTimeOnly();
    for (const auto serializer = isSlices ? codec::objectStream(heap_, encoding) : nullptr;
         const Batch& slice : slices) {
        cluster::BlockWriter writer({serializer.get(), false}, meter);
        writer.add(slice);
        request.batches.push_back({std::move(writer.ready), slice.records});
    }
    exec::Node& node = context_.define(asked.rdd, std::move(request));
    if (step) {
        node.operation = *step;
    } else if (!isSlices) {
        node.operation = exec::Shuffled{.encoding = encoding};
    }
    return {{"id", node.id}, {"partitions", node.partitions}};
}

Answer Objects::hold(std::shared_ptr<const heap::Roots> value) {
    held_[++lastHeld_] = std::move(value);
    return {{"held", lastHeld_}};
}

Answer Objects::serve(const ask::CollectObjects& asked, const Request& request) {
    const exec::CollectObjects sink{asked.arrayClass, encodingFor(asked.encoding), request.line};

    trace::Meter meter(context_.around.inbox, {.step = trace::Step::Decode,
                                               .boundary = trace::Boundary::Result,
                                               .line = sink.line,
                                               .format = codec::formatOf(sink.encoding)});
    const auto rebuild = [&](std::vector<Batch>& batches) {
        for (Batch& result : batches) {
            Mutator objects(heap_);
            const trace::Stopwatch watch;
            const Ref array = codec::deserialize(objects, result.bytes, sink.encoding);
            meter.add(watch, trace::Meter::plain(result.records, result.bytes.size()));
            result = recordsIn(objects, array, 0, objects.length(array));
        }
        meter.flush();
    };
    auto results = context_.runJob(
        {.name = asked.name, .line = sink.line, .root = asked.id, .sink = sink, .rebuild = rebuild}, asked.partitions);
    std::vector<Batch> parts(std::from_range, std::exchange(results, {}) | std::views::join | std::views::as_rvalue);
    if (asked.merge) {
        const heap::Function merge = ship(*asked.merge, request);
        auto captured = [&] {
            Mutator objects(heap_);
            return objects.keep(given(objects, request));
        }();
        heap::Interpreter interpreter(merge, std::move(captured), [&](int id) { return broadcasts_.at(id).lock(); });
        parts =
            exec::reduceObjects(heap_, std::move(interpreter), each(std::move(parts))) | std::ranges::to<std::vector>();
    }
    Mutator objects(heap_);
    const Ref all = exec::toArray(objects, heap_.classes[sink.arrayClass], parts);
    json::object reply = hold(objects.keep(all));
    reply["length"] = objects.length(all);
    return reply;
}

Answer Objects::serve(const ask::BroadcastObject& asked, const Request& request) {
    const int id = asked.id;
    const Encoding encoding = encodingFor(asked.encoding);
    Mutator objects(heap_);
    const auto value = objects.keep(given(objects, request));
    const trace::Stopwatch watch;
    cluster::publish(context_.cluster, id, codec::serialize(objects, value->refs[0], encoding), watch,
                     trace::Cargo::BroadcastValue, request.line, [&](std::string_view bytes, Annotator& notes) {
                         codec::objectStream(heap_, encoding)->annotate(bytes, notes);
                     });
    context_.cluster.broadcasts.at(id).encoding = encoding;
    broadcasts_[id] = value;
    return hold(value);
}

Answer Objects::serve(const ask::Serialize& asked, const Request& request) {
    const Encoding encoding = encodingFor(asked.encoding);
    std::string bytes;
    Batch records;
    if (Mutator objects(heap_); asked.stream) {
        const Ref array = given(objects, request);
        records = recordsIn(objects, array, 0, objects.length(array));
    } else {
        bytes = codec::serializeToBuffer(objects, given(objects, request), encoding);
    }
    if (records.objects) {
        codec::objectStream(heap_, encoding)->write(records, bytes);
    }
    request.attach(bytes);
    return {};
}

} // namespace crossings::session
