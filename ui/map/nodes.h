#pragma once

#include "ui/map/layout.h"
#include "ui/picture.h"

namespace crossings::ui {

/// The map's boxes, with their tasks and gauges as they stood at the playhead.
void paintNodes(Canvas& canvas, const MapLayout& layout);

} // namespace crossings::ui
