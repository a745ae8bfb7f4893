#pragma once

#include "ui/scenes/easel.h"

namespace crossings::ui {

/// Places in `room` for pills that are wide enough for every record's words. Empty unless the sample holds every
/// record, and all fit.
std::vector<Easel::Shape> pillsFor(const Easel& easel, const analysis::RecordSample& sample, const QRectF& room,
                                   Grid::From from);
/// Writes the record on its mark if there is room, and lets a click open it. One that is not `present` has left.
void nameRecord(Easel& easel, const QRectF& mark, const analysis::RecordSample::Record& record, bool present);
/// Cuts a row off the bottom of `area`, for the first few records of a run whose marks are not single records.
void paintSampleRow(Easel& easel, QRectF& area, const analysis::RecordSample& sample, const QColor& color);

} // namespace crossings::ui
