#pragma once

#include "ui/picture.h"

namespace crossings::ui {

/// A line through each series' points, with their ranges. A failed point is a cross above the plot.
void paintCurves(Canvas& canvas, const analysis::Chart& chart, const QRectF& area);

} // namespace crossings::ui
