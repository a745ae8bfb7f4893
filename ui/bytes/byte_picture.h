#pragma once

#include "analysis/bytes.h"
#include "ui/picture.h"

namespace crossings::ui {

/// Of the selection, or with none of the parcel in flight.
analysis::Inspection inspect(const Scene& scene);
std::unique_ptr<Picture> makeByteInspector(bool titled);

/// Each run as a coloured chip of its bytes, over what they mean. They flow as words do, and it returns how many
/// fitted.
std::size_t paintRuns(Canvas& canvas, const QRectF& area, std::span<const ByteRun> runs, std::size_t mostBytes = 10);
void paintShares(const Canvas& canvas, const QRectF& bar, const std::vector<analysis::Inspection::Share>& shares);

} // namespace crossings::ui
