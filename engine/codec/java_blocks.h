#pragma once

#include "codec/object_formats.h"

/// What a class's own writeObject adds to a Java stream: plain values in blocks, with no names or types.
namespace crossings::codec {

/// Each includes the mark that ends the blocks.
void writeByHand(const heap::Mutator& objects, heap::Ref object, std::string& out);
void readByHand(heap::Mutator& objects, heap::Ref object, Input& in);

} // namespace crossings::codec
