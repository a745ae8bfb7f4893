#include "base/text.h"
#include "codec/annotations.h"
#include "workbench/contender.h"

#include <capnp/any.h>
#include <capnp/message.h>
#include <capnp/serialize.h>

namespace crossings::workbench {
namespace {

using capnp::AnyPointer;
using capnp::AnyStruct;
using heap::Mutator;
using heap::Ref;

/// A struct's fields as a schema would place them: numbers by width, then a bit for each boolean, then pointers.
struct Layout {
    explicit Layout(const Shape& record) : shape(record), places(record.parts.size()) {
        unsigned bits = 0;
        for (const char kind : {'J', 'D', 'I', 'B', 'Z', 'L', '['}) {
            for (auto&& [part, place] : std::views::zip(shape.parts, places)) {
                if (part.kind == kind) {
                    place = heap::isReference(kind)
                                ? pointers++
                                : std::exchange(bits, bits + (kind == 'Z' ? 1 : 8 * heap::widthOf(kind)));
                }
            }
        }
        words = (bits + 63) / 64;
        parts.append_range(shape.parts | std::views::transform([](const Shape& part) { return Layout(part); }));
    }
    bool isStruct() const { return shape.type != nullptr && !shape.isString() && !shape.isArray(); }

    Shape shape;
    std::vector<unsigned> places; ///< A bit in the data section, or a pointer's number.
    std::vector<Layout> parts;
    unsigned words = 0;
    unsigned pointers = 0;
};

void setPointer(const Mutator& objects, Ref object, const Layout& layout, AnyPointer::Builder target);

void setStruct(const Mutator& objects, Ref object, const Layout& layout, AnyStruct::Builder target) {
    for (const auto& [part, place] : std::views::zip(layout.parts, layout.places)) {
        const heap::Value value = object == 0 ? 0 : part.shape.in(objects, object);
        if (heap::isReference(part.shape.kind)) {
            setPointer(objects, Ref(value), part, target.getPointerSection()[place]);
        } else if (part.shape.kind == 'Z') {
            target.getDataSection()[place / 8] |= value << (place % 8);
        } else {
            std::memcpy(&target.getDataSection()[place / 8], &value, heap::widthOf(part.shape.kind));
        }
    }
}

void setList(const Mutator& objects, std::span<const Ref> items, const Layout& element, AnyPointer::Builder target) {
    if (element.isStruct()) {
        auto list = target.initAsListOfAnyStruct(element.words, element.pointers, items.size());
        for (unsigned index = 0; index < items.size(); ++index) {
            setStruct(objects, items[index], element, list[index]);
        }
    } else {
        auto list = target.initAsAnyList(capnp::ElementSize::POINTER, items.size()).as<capnp::List<AnyPointer>>();
        for (unsigned index = 0; index < items.size(); ++index) {
            setPointer(objects, items[index], element, list[index]);
        }
    }
}

void setPointer(const Mutator& objects, Ref object, const Layout& layout, AnyPointer::Builder target) {
    if (object == 0) {
        return;
    }
    if (layout.shape.isString()) {
        const std::string letters = heap::lettersOf(objects, object).utf8();
        return target.setAs<capnp::Text>({letters.c_str(), letters.size()});
    }
    if (layout.isStruct()) {
        return setStruct(objects, object, layout, target.initAsAnyStruct(layout.words, layout.pointers));
    }
    const std::size_t length = objects.length(object);
    const char* items = objects.elements(object);
    const auto copy = [&]<class Number>(Number) {
        auto list = target.initAs<capnp::List<Number>>(length);
        for (unsigned index = 0; index < length; ++index) {
            list.set(index, Mutator::load<Number>(items + (index * sizeof(Number))));
        }
    };
    const char kind = layout.parts[0].shape.kind;
    heap::isReference(kind) ? setList(objects, {reinterpret_cast<const Ref*>(items), length}, layout.parts[0], target)
    : kind == 'Z'           ? copy(bool())
    : kind == 'B'           ? copy(std::int8_t())
    : kind == 'I'           ? copy(std::int32_t())
                            : copy(std::int64_t());
}

/// Finds where each part of a record lies in a message.
class Finder {
public:
    explicit Finder(const Mutator& objects) : objects_(objects) {}

    void inList(AnyPointer::Reader source, const char* address, std::span<const Ref> items, const Layout& element) {
        const auto list = source.getAs<capnp::AnyList>();
        // A list pointer holds, above its first two bits, how many words lie between it and the list.
        const char* start = address + 8 + (Count{8} * (Mutator::load<std::int32_t>(address) >> 2));
        for (unsigned index = 0; index < items.size(); ++index) {
            if (!element.isStruct()) {
                inPointer(list.as<capnp::List<AnyPointer>>()[index], start + (8UZ * index), items[index], element);
            } else if (const auto one = list.as<capnp::List<AnyStruct>>()[index]; items[index] != 0) {
                regions.resize(regions.size() + (index == 0 ? 1 : 0),
                               {{addressOf(one) - 8, 8}, Role::Length, "count and layout"});
                inStruct(one, items[index], element);
            }
        }
    }

    std::vector<codec::Region> regions;

private:
    static const char* addressOf(AnyStruct::Reader one) { return one.getDataSection().asChars().begin(); }

    void inStruct(AnyStruct::Reader source, Ref object, const Layout& layout) {
        for (const auto& [part, place] : std::views::zip(layout.parts, layout.places)) {
            const Shape& shape = part.shape;
            if (heap::isReference(shape.kind)) {
                inPointer(source.getPointerSection()[place], addressOf(source) + (8UZ * (layout.words + place)),
                          Ref(shape.in(objects_, object)), part);
            } else if (place % 8 == 0) {
                regions.push_back({{addressOf(source) + (place / 8), std::size_t(heap::widthOf(shape.kind))},
                                   Role::Value,
                                   shape.name,
                                   heap::show(objects_, shape.in(objects_, object), shape.kind)});
            }
        }
    }

    void inPointer(AnyPointer::Reader source, const char* address, Ref object, const Layout& layout) {
        regions.push_back({{address, 8}, Role::Reference, layout.shape.name, object == 0 ? "null" : "pointer"});
        if (object == 0) {
            return;
        }
        if (layout.isStruct()) {
            return inStruct(source.getAs<AnyStruct>(), object, layout);
        }
        if (layout.shape.isArray() && heap::isReference(layout.parts[0].shape.kind)) {
            return inList(
                source, address,
                {reinterpret_cast<const Ref*>(objects_.elements(object)), std::size_t(objects_.length(object))},
                layout.parts[0]);
        }
        const auto bytes = source.getAs<capnp::AnyList>().getRawBytes().asChars();
        regions.push_back({{bytes.begin(), bytes.size() - (layout.shape.isString() ? 1 : 0)},
                           Role::Value,
                           layout.shape.name,
                           heap::show(objects_, object)});
    }

    const Mutator& objects_;
};

capnp::FlatArrayMessageReader open(std::string_view bytes) {
    return {kj::arrayPtr(reinterpret_cast<const capnp::word*>(bytes.data()), bytes.size() / 8),
            {.traversalLimitInWords = kj::maxValue}};
}

} // namespace

Contender capnpMessage(heap::Heap& heap, const Shape& shape) {
    const Layout layout(shape);
    return {[=, &heap](const data::Batch& batch) {
                const Mutator objects(heap, Mutator::Reads);
                capnp::MallocMessageBuilder message;
                setList(objects, heap::recordsOf(objects, *batch.objects), layout, message.getRoot<AnyPointer>());
                std::string bytes(capnp::computeSerializedSizeInWords(message) * 8, 0);
                kj::ArrayOutputStream stream(kj::arrayPtr(bytes.data(), bytes.size()).asBytes());
                capnp::writeMessage(stream, message);
                return bytes;
            },
            [](std::string_view bytes, Count count) {
                if (auto reader = open(bytes); reader.getRoot<AnyPointer>().getAs<capnp::AnyList>().size() != count) {
                    fail("The message holds another number of records.");
                }
            },
            [=, &heap](const data::Batch& batch, std::string_view bytes, Annotator& notes) {
                const Mutator objects(heap, Mutator::Reads);
                auto reader = open(bytes);
                const char* root = reader.getSegment(0).asChars().begin();
                Finder finder(objects);
                finder.regions = {{{bytes.begin(), root}, Role::Framing, "segment table"},
                                  {{root, 8}, Role::Reference, "root", "pointer"}};
                finder.inList(reader.getRoot<AnyPointer>(), root, heap::recordsOf(objects, *batch.objects), layout);
                codec::annotateRegions(bytes, finder.regions, Role::Padding, "padding", notes);
            }};
}

} // namespace crossings::workbench
