#pragma once

#include "data/batch.h"
#include "heap/values.h"

namespace crossings::workbench {

/// What a format with a schema must know beforehand, learnt from one record.
struct Shape {
    char kind = 'L';
    const heap::Class* type = nullptr; ///< None for a primitive, or for what is always null.
    std::string name;
    int field = 0;            ///< Its position in its owner's class.
    std::vector<Shape> parts; ///< The fields that are not transient, or an array's element.

    bool isString() const { return type != nullptr && type->id == heap::Classes::String; }
    bool isArray() const { return type != nullptr && type->isArray(); }
    heap::Value in(const heap::Mutator& objects, heap::Ref owner) const {
        return objects.get(owner, objects.classOf(owner).fields[field]);
    }
};

/// Throws an Error for a cycle, or for an array of mixed classes.
Shape shapeOf(const heap::Mutator& objects, heap::Ref record);

/// A way from live objects to bytes and back.
struct Contender {
    std::function<std::string(const data::Batch&)> encode;
    std::function<void(std::string_view, Count)> decode;
    std::function<void(const data::Batch&, std::string_view, Annotator&)> annotate;
};

Contender unsafeRows(heap::Heap& heap, const Shape& shape);
Contender arrowStream(heap::Heap& heap, const Shape& shape);
/// As a C++ struct of values would be archived.
Contender boostArchive(heap::Heap& heap, const Shape& shape);
/// Its `decode` only opens the message, since fields are read where they lie.
Contender capnpMessage(heap::Heap& heap, const Shape& shape);

} // namespace crossings::workbench
