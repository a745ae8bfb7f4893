#pragma once

#include "ui/editor/marks.h"
#include "ui/picture.h"

namespace crossings::ui {

/// The chips beside a line of the script.

/// The line's largest crossing, or the selected boundary's, over a strip with the share of each. False if it had none.
/// On the first line of a cell that has run, it is of the whole cell.
bool paintMeasured(const Canvas& canvas, const QRectF& chip, int line);
/// In outline, since it was found by reading and not measured.
void paintMarks(const Canvas& canvas, const QRectF& chip, const std::vector<trace::Mark>& marks);

inline double chipWidth(const Scene& scene) {
    return 5.5 * std::max(0.8 * scene.em, scene.smallestType);
}

} // namespace crossings::ui
