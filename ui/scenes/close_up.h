#pragma once

#include "analysis/bytes.h"
#include "ui/scenes/easel.h"

namespace crossings::ui {

/// A record's objects, the bytes that they become, and the copy that is built from those.
struct CloseUp {
    const Annotation& notes;
    int record = 0; ///< Of `notes.seen`.
    std::string from;
    std::string to;
    bool cameAsBytes = false; ///< And so it has no objects on the left; as the next has none on the right.
    bool staysBytes = false;
    std::string between; ///< What the bytes cross.
    QColor color;
    double packed = 1; ///< How far each step has come.
    double compressed = 1;
    double travelled = 1;
    double rebuilt = 1;
    double compression = 1; ///< The share of its size that is left.
};

void paintCloseUp(Easel& easel, QRectF area, const CloseUp& view);
void paintShares(const Canvas& canvas, const QRectF& bar, const std::vector<analysis::Inspection::Share>& shares);

} // namespace crossings::ui
