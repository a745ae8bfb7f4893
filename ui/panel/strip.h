#pragma once

#include "ui/picture.h"

namespace crossings::ui {

/// The panel folded to one line: what the tasks that have ended spent on unpacking, on GC and on their results.
std::unique_ptr<Picture> makeStrip();

} // namespace crossings::ui
