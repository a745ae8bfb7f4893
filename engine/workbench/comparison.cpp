#include "workbench/comparison.h"

#include "base/text.h"
#include "codec/annotations.h"
#include "codec/object_streams.h"
#include "heap/image.h"
#include "heap/object_tree.h"
#include "workbench/contender.h"

#include <spanstream>

namespace crossings::workbench {
namespace {

using data::Batch;
using heap::Encoding;
using heap::Mutator;
using heap::Ref;

/// The heap's own bytes, an object at a time and depth first. Each object is one of the annotation's parts.
Annotation liveGraph(const Mutator& objects, Ref root) {
    constexpr std::size_t mostObjects = 40;
    Annotator notes({.listed = 1000});
    std::set<Ref> seen{0};
    for (std::vector<std::tuple<Ref, std::string, int>> pending{{root, "", 0}};
         !pending.empty() && notes.notes.parts.size() < mostObjects;) {
        const auto [object, name, depth] = pending.back();
        pending.pop_back();
        if (!seen.insert(object).second) {
            continue;
        }
        const heap::Class& type = objects.classOf(object);
        const char* start = objects.at(object);
        std::vector<codec::Region> regions{{{start, 8}, Role::Framing, "header"},
                                           {{start + 8, 4}, Role::TypeName, "class"}};
        const std::size_t siblings = pending.size();
        const auto add = [&](const char* at, char kind, heap::Value value, const std::string& label) {
            const bool refers = heap::isReference(kind);
            regions.push_back({{at, std::size_t(heap::widthOf(kind))},
                               refers                             ? Role::Reference
                               : type.id == heap::Classes::String ? Role::Framing
                                                                  : Role::Value,
                               label,
                               !refers                     ? heap::show(objects, value, kind)
                               : value == 0                ? "null"
                               : seen.contains(Ref(value)) ? "↑"
                                                           : "↓"});
            pending.insert(pending.begin() + Count(siblings), refers ? 1 : 0, {Ref(value), label, depth + 1});
        };
        std::ranges::for_each(type.fields, [&](const heap::Field& field) {
            add(start + field.offset, field.kind(), objects.get(object, field), field.name);
        });
        if (type.isArray()) {
            const Count length = objects.length(object);
            const Count listed = heap::isReference(type.element[0]) ? std::min<Count>(length, 12) : 0;
            const int width = heap::widthOf(type.element[0]);
            regions.push_back({{start + heap::headerSize, 4}, Role::Length, "length", std::to_string(length)});
            for (Count index = 0; index < listed; ++index) {
                add(objects.elements(object) + (4 * index), 'L', objects.element(object, index), text("[{}]", index));
            }
            regions.push_back({{objects.elements(object) + (width * listed), std::size_t(width * (length - listed))},
                               listed > 0 ? Role::Reference : Role::Value,
                               "",
                               listed > 0 ? "…" : heap::show(objects, object)});
        }
        codec::annotateRegions({start, std::size_t(objects.shallowSize(object))}, regions, Role::Padding, "padding",
                               notes);
        const std::string className = type.isArray() ? heap::sourceNameOf(type.descriptor()) : type.simpleName();
        notes.notes.parts.push_back(
            {name.empty() ? className : text("{}: {}", name, className), objects.shallowSize(object), depth});
    }
    notes.record(heap::listObjects(objects, root));
    return notes.finish();
}

Contender serializer(heap::Heap& heap, const Encoding& encoding) {
    const auto shared = codec::objectStream(heap, encoding);
    // Spark keeps its Kryo from one use to the next, but a Java stream starts afresh.
    const auto stream = [=] {
        return encoding.kind == Encoding::Kind::Kryo ? shared : std::shared_ptr(shared->newStream());
    };
    return {[=](const Batch& batch) {
                std::string bytes;
                stream()->write(batch, bytes);
                return bytes;
            },
            [=](std::string_view bytes, Count count) { stream()->read(*std::ispanstream(bytes).rdbuf(), count); },
            [=](const Batch&, std::string_view bytes, Annotator& notes) { shared->annotate(bytes, notes); }};
}

/// `before` is not timed.
Duration medianTime(int rounds, const std::function<void()>& before, const std::function<void()>& work) {
    std::vector<Duration> times(rounds);
    for (Duration& time : times) {
        before();
        const auto began = Clock::now();
        work();
        time = Clock::now() - began;
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

trace::Trial trial(heap::Heap& heap, const Contender& format, const Batch& records) {
    const int rounds = records.records > 1 ? 3 : 101;
    std::string bytes;
    const Duration encode = medianTime(rounds, [&] { bytes = {}; }, [&] { bytes = format.encode(records); });
    // A collection comes first, so that none falls inside the timing.
    return {records.records, std::ssize(bytes), encode,
            medianTime(rounds, [&] { heap.collect(false); }, [&] { format.decode(bytes, records.records); })};
}

} // namespace

void compareFormats(const Mutator& source, Ref record, Count copies, trace::Inbox& inbox) {
    const std::string image = heap::writeImage(source, record);
    heap::Heap heap(source.classes, GiB);
    const auto copied = [&](Count count) {
        Mutator objects(heap);
        std::vector<Ref> records(count);
        std::ranges::generate(records, [&] { return heap::readImage(objects, image, {}); });
        return std::pair(Batch{.records = count, .objects = heap::keepAll(objects, records)},
                         heap::deepSize(objects, records));
    };
    const auto [one, oneLive] = copied(1);
    const auto [many, manyLive] = copied(copies);
    inbox.post(trace::FormatTried{{}, "Live objects", liveGraph(source, record), {{1, oneLive}, {copies, manyLive}}});

    Encoding registered{Encoding::Kind::Kryo};
    for (std::size_t id = 0; id < heap.classes.size(); ++id) {
        registered.registered.resize(registered.registered.size() + (heap.classes[id].isDeclared ? 1 : 0),
                                     {heap.classes[id].name});
    }
    const auto shape = [&] { return shapeOf(source, record); };
    const std::vector<std::pair<const char*, std::function<Contender()>>> formats{
        {"Java", [&] { return serializer(heap, {Encoding::Kind::Java}); }},
        {"Kryo", [&] { return serializer(heap, {Encoding::Kind::Kryo}); }},
        {"Kryo, registered", [&] { return serializer(heap, registered); }},
        {"UnsafeRow", [&] { return unsafeRows(heap, shape()); }},
        {"Arrow", [&] { return arrowStream(heap, shape()); }},
        {"Boost", [&] { return boostArchive(heap, shape()); }},
        {"Cap'n Proto", [&] { return capnpMessage(heap, shape()); }}};
    for (const auto& [name, make] : formats) {
        trace::FormatTried tried{.name = name};
        try {
            const Contender format = make();
            Annotator notes;
            format.annotate(one, format.encode(one), notes);
            notes.notes.seen.clear(); // every format is shown beside the same live objects
            notes.record(heap::listObjects(source, record));
            tried.notes = notes.finish();
            tried.trials = {trial(heap, format, one), trial(heap, format, many)};
        } catch (const std::runtime_error& error) {
            tried.failure = split(error.what(), '\n').at(0);
        }
        inbox.post(std::move(tried));
    }
}

} // namespace crossings::workbench
