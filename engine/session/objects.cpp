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
using Kind = exec::OnObjects::Kind;

Encoding encodingIn(const Request& request) {
    const json::value& given = request.fields.at("encoding");
    const Config config = resolve(json::value_to<Settings>(given.at("settings")));
    const bool kryo = config.serializer == "org.apache.spark.serializer.KryoSerializer";
    if (!kryo && config.serializer != "org.apache.spark.serializer.JavaSerializer") {
        fail("java.lang.ClassNotFoundException: {}. spark.serializer should be "
             "org.apache.spark.serializer.JavaSerializer or KryoSerializer.",
             config.serializer);
    }
    // Spark picks Kryo by itself for primitives, strings and arrays of primitives.
    Encoding encoding{kryo || given.at("simple").as_bool() ? Encoding::Kind::Kryo : Encoding::Kind::Java,
                      config.objectStreamReset,
                      config.kryoUnsafe,
                      config.kryoReferences,
                      config.kryoRegistrationRequired,
                      config.kryoBufferMax};
    for (const json::value& entry : given.at("registered").as_array()) {
        encoding.registered.push_back({std::string(entry.at(0).as_string()), entry.at(1).to_number<int>()});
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
trace::FormatTried pickleTried(const Request& request) {
    trace::FormatTried tried{.name = "pickle", .failure = request.string("pickleFailure")};
    Annotator notes;
    codec::annotatePickle(request.batches.at(1).bytes, notes);
    tried.notes = notes.finish();
    for (const auto& figures : json::value_to<std::vector<std::array<Count, 4>>>(request.fields.at("pickleTrials"))) {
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

json::object Objects::answer(Request request) {
    const std::string call = request.string("call");
    if (call == "classes") {
        return defineClasses(request);
    }
    if (call == "node") {
        return defineNode(std::move(request));
    }
    if (call == "collect" || call == "broadcast" || call == "serialize") {
        return call == "collect" ? collect(request) : call == "broadcast" ? broadcast(request) : serialize(request);
    }
    if (call == "persist") {
        context_.persist(request);
        exec::Node& node = context_.datasets.at(request.number("id")).node;
        node.level.deserialized = request.flag("deserialized");
        node.encoding = encodingIn(request);
        return {};
    }
    Mutator objects(heap_);
    const Ref value = call == "deserialize"
                          ? codec::deserialize(objects, request.batches.at(0).bytes, encodingIn(request))
                          : given(objects, request);
    if (call == "size") {
        return {{"bytes", heap::deepSize(objects, {&value, 1})}};
    }
    if (call == "formats") {
        workbench::compareFormats(objects, value, request.count("copies"), context_.around.inbox);
        context_.around.inbox.post(pickleTried(request));
    } else {
        request.attach(heap::writeImage(objects, value));
    }
    return {};
}

json::object Objects::defineClasses(const Request& request) {
    heap::Classes& classes = context_.cluster.classes;
    json::array ids;
    for (const json::value& one : request.fields.at("classes").as_array()) {
        heap::Class type{.name = std::string(one.at("name").as_string()),
                         .serialVersionUid = one.at("uid").is_null() ? 0 : one.at("uid").to_number<std::int64_t>(),
                         .serializable = one.at("serializable").as_bool(),
                         .isCase = one.at("case").as_bool(),
                         .isDeclared = true};
        for (const json::value& field : one.at("fields").as_array()) {
            type.fields.push_back(
                {std::string(field.at(0).as_string()), std::string(field.at(1).as_string()), field.at(2).as_bool()});
        }
        if (const auto* written = one.at("written").if_array()) {
            type.handWritten.emplace();
            for (const json::value& field : *written) {
                type.handWritten->push_back({field.at(0).to_number<int>(), field.at(1).as_string().front()});
            }
        }
        ids.push_back(classes.define(std::move(type), !one.at("uid").is_null()).id);
    }
    std::ranges::for_each(request.strings("arraysOf"),
                          [&](const std::string& element) { classes.defineArray(element); });
    json::array descriptors;
    for (std::size_t id = 0; id < classes.size(); ++id) {
        descriptors.emplace_back(classes[id].descriptor());
    }
    return {{"ids", std::move(ids)}, {"descriptors", std::move(descriptors)}};
}

Ref Objects::given(Mutator& objects, const Request& request, std::size_t batch) const {
    return heap::readImage(objects, request.batches.at(batch).bytes, [&](int id) { return held_.at(id)->refs[0]; });
}

heap::Function Objects::ship(const Request& request) {
    Mutator objects(heap_);
    return shipClosure(objects, given(objects, request), request.fields.at("function").as_object(),
                       context_.around.inbox);
}

exec::OnObjects Objects::operationFor(const Request& request) {
    static const auto names = split("range decode map filter combine group reduce count take", ' ');
    exec::OnObjects step{Kind(std::ranges::find(names, request.string("operation")) - names.begin())};
    if (request.fields.contains("function")) {
        step.functions.push_back(ship(request));
    }
    if (request.fields.contains("encoding")) {
        step.encoding = encodingIn(request);
    }
    if (step.kind == Kind::Range) {
        std::tie(step.start, step.stride, step.numbers) =
            std::tuple(request.count("start"), request.count("stride"), request.string("numbers")[0]);
    }
    step.count = request.fields.contains("count") ? request.count("count") : 0;
    if (request.batches.size() > 1) {
        Mutator objects(heap_);
        step.zero = codec::serializeToBuffer(objects, given(objects, request, 1), step.encoding);
    }
    return step;
}

json::object Objects::defineNode(Request request) {
    const bool isSlices = !request.fields.contains("operation") && request.string("kind") == "parallelize";
    const auto step = request.fields.contains("operation") ? std::optional(operationFor(request)) : std::nullopt;
    const Encoding encoding = step ? Encoding() : encodingIn(request);
    std::vector<Batch> slices;
    if (isSlices) { // each is a stream of its own, in its task's description
        Mutator objects(heap_);
        const Ref array = given(objects, request);
        const Count count = checkedPartitions(request.count("partitions"));
        for (Count slice = 0; slice < count; ++slice) {
            slices.push_back(recordsIn(objects, array, slice * objects.length(array) / count,
                                       (slice + 1) * objects.length(array) / count));
        }
    }
    request.batches.clear();
    trace::Meter meter(context_.around.inbox, {.boundary = trace::Boundary::Task, .line = request.number("line")});
    meter.countTimeOnly();
    for (const auto serializer = codec::objectStream(heap_, encoding); const Batch& slice : slices) {
        cluster::BlockWriter writer({serializer.get(), false}, meter);
        writer.add(slice);
        request.batches.push_back({std::move(writer.ready), slice.records});
    }
    exec::Node& node = context_.datasets.at(context_.define(std::move(request)).id).node;
    if (step) {
        node.operation = *step;
    } else if (!isSlices) {
        node.operation = exec::Shuffled{.encoding = encoding};
    }
    return {{"id", node.id}, {"partitions", node.partitions}};
}

json::object Objects::hold(std::shared_ptr<const heap::Roots> value) {
    held_[++lastHeld_] = std::move(value);
    return {{"held", lastHeld_}};
}

json::object Objects::collect(const Request& request) {
    const exec::CollectObjects sink{request.number("arrayClass"), encodingIn(request), request.number("line")};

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
    auto results = context_.runJob({.name = request.string("name"),
                                    .line = sink.line,
                                    .root = request.number("id"),
                                    .sink = sink,
                                    .rebuild = rebuild},
                                   request.numbers("partitions"));
    std::vector<Batch> parts(std::from_range, std::exchange(results, {}) | std::views::join | std::views::as_rvalue);
    if (request.fields.contains("function")) {
        const heap::Function merge = ship(request);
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

json::object Objects::broadcast(const Request& request) {
    const int id = request.number("id");
    const Encoding encoding = encodingIn(request);
    Mutator objects(heap_);
    const auto value = objects.keep(given(objects, request));
    const trace::Stopwatch watch;
    cluster::publish(context_.cluster, id, codec::serialize(objects, value->refs[0], encoding), watch,
                     trace::Cargo::BroadcastValue, request.number("line"),
                     [&](std::string_view bytes, Annotator& notes) {
                         codec::objectStream(heap_, encoding)->annotate(bytes, notes);
                     });
    context_.cluster.broadcasts.at(id).encoding = encoding;
    broadcasts_[id] = value;
    return hold(value);
}

json::object Objects::serialize(const Request& request) {
    const Encoding encoding = encodingIn(request);
    std::string bytes;
    Batch records;
    if (Mutator objects(heap_); request.flag("stream")) {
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
