#pragma once

#include "heap/heap.h"

/// A graph of objects as it passes between the script and the driver's heap; crossings/jvm/images.py is the other end.
/// It stands for no crossing, since a Scala script's objects are in that heap from the start.
namespace crossings::heap {

/// `held` gives the object that a negative reference names.
Ref readImage(Mutator& objects, std::string_view image, const std::function<Ref(int)>& held);
std::string writeImage(const Mutator& objects, Ref root);

} // namespace crossings::heap
