#pragma once

#include <QPolygonF>
#include <QRectF>

#include <vector>

namespace crossings::ui {

/// Starts and stops gently.
double eased(double progress);
/// How far `progress` is between two points of its way, from 0 to 1.
double between(double progress, double from, double to);
QRectF blended(const QRectF& from, const QRectF& to, double share);
QRectF centred(QPointF centre, QSizeF size);
/// With that share of its area, though never too small to see.
QRectF withArea(const QRectF& whole, double share);
/// The part of `area` between two shares of its width.
QRectF columnOf(const QRectF& area, double from, double to);
/// Each cuts a strip off `area`, and returns it.
QRectF cutTop(QRectF& area, double height);
QRectF cutBottom(QRectF& area, double height);

/// A line through some points, with its corners rounded.
class Way {
public:
    explicit Way(QPolygonF corners);
    QPointF at(double share) const;
    const QPolygonF& points() const { return points_; }

private:
    QPolygonF points_;
    std::vector<double> distances_;
};

/// Places for equal marks, row by row.
class Grid {
public:
    enum class From : std::uint8_t { Top, Bottom };
    Grid(const QRectF& area, QSizeF pitch, From from);
    Grid(const QRectF& area, double pitch, From from) : Grid(area, {pitch, pitch}, from) {}

    /// The largest pitch, up to `most`, at which that many square marks fit.
    static double pitchFor(QSizeF room, double count, double most);
    QRectF at(std::size_t index) const;
    int columns() const { return columns_; }
    int capacity() const;

private:
    QRectF area_;
    QSizeF pitch_;
    From from_;
    int columns_;
};

/// The next power of two, and the next of 1, 2, 5, 10 and so on: units that can be read out.
double roundBytes(double bytes);
double roundCount(double count);

} // namespace crossings::ui
