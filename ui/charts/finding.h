#pragma once

#include "ui/picture.h"

namespace crossings::ui {

/// A few bars that make one point, each with its name and its figure, and no axis. While one is lit, the rest are grey.
void paintFinding(Canvas& canvas, const analysis::Chart& chart, const QRectF& area);

} // namespace crossings::ui
