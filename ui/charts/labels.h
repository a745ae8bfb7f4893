#pragma once

#include "ui/picture.h"

/// Words that stand next to what they name, so that no legend is needed.
namespace crossings::ui {

struct LineEnd {
    double y;
    std::string words;
    QColor color;
};

/// Whether that chart's lines are few enough, and its room wide enough, for each to be named at its end.
bool namesLinesDirectly(const Canvas& canvas, const analysis::Chart& chart, const QRectF& area);
/// What those names need to the right of the lines.
double lineEndWidth(const Canvas& canvas, const analysis::Chart& chart, const QRectF& area);
/// Each as near its line as the others allow.
void paintLineEnds(const Canvas& canvas, std::vector<LineEnd> ends, const QRectF& margin);
/// Greys the lines that are not lit, if any is.
QColor lineColor(const Canvas& canvas, const analysis::Chart& chart, const analysis::Chart::Series& series);

/// The scene's callout, if it has one: beside the bar if there is room, and otherwise on it.
void paintCalloutOfBar(const Canvas& canvas, const QRectF& bar, const QRectF& beside);
/// Likewise, above or below a point of a line, within `room`.
void paintCalloutOfPoint(const Canvas& canvas, QPointF point, const QRectF& room);

} // namespace crossings::ui
