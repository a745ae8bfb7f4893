#pragma once

#include "trace/recording.h"

#include <QPainterPath>
#include <QRectF>

namespace crossings::ui {

/// A cubic Bézier curve, from where bytes leave to where they arrive.
struct Curve {
    std::array<QPointF, 4> points;

    QPointF at(double progress) const;
    QPainterPath path() const;
};

/// Where everything on the map lies, for a size and a number of executors.
struct MapLayout {
    /// Many executors share a few rows.
    MapLayout(const QRectF& bounds, int executorCount);

    struct Row {
        QRectF executor;
        QRectF cache; ///< Inside the executor; its memory gauge, where the row is low.
        QRectF disk;
        QRectF worker;
    };

    /// The paths that the idle diagram shows.
    std::vector<trace::Route> standingRoutes() const;
    Curve curveOf(const trace::Route& route) const;
    QRectF boxOf(trace::Place place) const;
    int rowOf(int executor) const { return std::min(executor / perRow, int(rows.size()) - 1); }
    /// The same path for all the executors of a row.
    trace::Route shared(trace::Route route) const;
    /// Where a boundary's name stands: the middle of its label, and the width that the label may take.
    std::pair<QPointF, double> labelOf(trace::Boundary boundary) const;

    int perRow;
    QRectF area;
    double em;
    QRectF script;
    QRectF driver;
    QRectF storage;
    std::vector<Row> rows;
    bool roomy; ///< Whether executors have room for more than two lines.
    double networkX;
    double pythonX;
    double widestPath;
};

} // namespace crossings::ui
