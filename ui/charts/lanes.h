#pragma once

#include "ui/picture.h"

namespace crossings::ui {

/// A bar for each category, with its series end to end. Those that stand `apart` follow a gap, in outline.
void paintLanes(Canvas& canvas, const analysis::Chart& chart, const QRectF& area);

} // namespace crossings::ui
