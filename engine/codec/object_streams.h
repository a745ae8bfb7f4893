#pragma once

#include "base/text.h"
#include "data/batch.h"
#include "heap/encoding.h"
#include "heap/heap.h"

/// Java serialization and Kryo, as Spark sets them up, between a heap's objects and bytes.
namespace crossings::codec {

inline Format formatOf(const heap::Encoding& encoding) {
    return encoding.kind == heap::Encoding::Kind::Java ? Format::Java : Format::Kryo;
}

/// Records one after another. With `pairs`, each is a Tuple2 that travels as its key and then its value.
std::shared_ptr<const data::Serializer> objectStream(heap::Heap& heap, heap::Encoding encoding, bool pairs = false);

/// One step of the way from a root to an object: a field of `owner`, or with none an element.
struct Link {
    heap::Ref owner;
    const heap::Field* field;
    Count index;
};

/// Thrown by Java serialization, with Spark's "Serialization stack".
class NotSerializable : public Error {
public:
    NotSerializable(const std::string& message, std::vector<Link> way, heap::Ref object)
        : Error("java.io.NotSerializableException: " + message, 0,
                {.condition = {ErrorKind::NotSerializable}, .message = message}),
          path(std::move(way)), culprit(object) {}
    std::vector<Link> path;
    heap::Ref culprit;
};

/// Hears of each object that Java serialization has written, with all that was first met through it.
using WrittenObject = std::function<void(std::span<const Link> path, heap::Ref object, Bytes bytes)>;

/// One object as a stream of its own.
std::string serialize(const heap::Mutator& objects, heap::Ref root, const heap::Encoding& encoding);
/// The same into Kryo's buffer, which has a limit, as SerializerInstance.serialize does.
std::string serializeToBuffer(const heap::Mutator& objects, heap::Ref root, const heap::Encoding& encoding);
std::string serializeClosure(const heap::Mutator& objects, heap::Ref root, const WrittenObject& written);
/// Throws an Error in the serializer's words.
heap::Ref deserialize(heap::Mutator& objects, std::string_view bytes, const heap::Encoding& encoding);

} // namespace crossings::codec
