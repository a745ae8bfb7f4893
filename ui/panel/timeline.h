#pragma once

#include "ui/picture.h"

namespace crossings::ui {

/// Spark's event timeline of one stage: a bar of seven segments for each task, in its executor's slot.
std::unique_ptr<Picture> makeTimeline();

} // namespace crossings::ui
