#pragma once

#include "base/annotation.h"
#include "heap/values.h"

namespace crossings::heap {

/// The first of what `root` holds, depth first. A string counts as one object, with its letters.
std::vector<LiveObject> listObjects(const Mutator& objects, Ref root);

} // namespace crossings::heap
