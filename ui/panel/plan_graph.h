#pragma once

#include "ui/picture.h"

namespace crossings::ui {

/// A query's physical plan, from its sources on the left to its result on the right.
std::unique_ptr<Picture> makePlanGraph();

} // namespace crossings::ui
