#include "ui/scenes/geometry.h"

#include <QLineF>

#include <algorithm>
#include <cmath>

namespace crossings::ui {

double eased(double progress) {
    return progress * progress * (3 - (2 * progress));
}

double between(double progress, double from, double to) {
    return std::clamp((progress - from) / (to - from), 0.0, 1.0);
}

QRectF blended(const QRectF& from, const QRectF& to, double share) {
    return {from.topLeft() + ((to.topLeft() - from.topLeft()) * share),
            from.size() + ((to.size() - from.size()) * share)};
}

QRectF centred(QPointF centre, QSizeF size) {
    return {centre - QPointF(size.width() / 2, size.height() / 2), size};
}

QRectF withArea(const QRectF& whole, double share) {
    constexpr QSizeF speck(3, 3);
    return centred(whole.center(), (whole.size() * std::sqrt(std::clamp(share, 0.0, 1.0))).expandedTo(speck));
}

QRectF columnOf(const QRectF& area, double from, double to) {
    return {area.left() + (area.width() * from), area.top(), area.width() * (to - from), area.height()};
}

QRectF cutTop(QRectF& area, double height) {
    const QRectF strip(area.topLeft(), QSizeF(area.width(), height));
    area.setTop(strip.bottom());
    return strip;
}

QRectF cutBottom(QRectF& area, double height) {
    area.setBottom(area.bottom() - height);
    return {area.bottomLeft(), QSizeF(area.width(), height)};
}

Way::Way(QPolygonF corners) : points_(std::move(corners)) {
    for (int round = 0; round < 3 && points_.size() > 2; ++round) { // Chaikin's corner cutting
        QPolygonF smoother{points_.front()};
        for (qsizetype index = 1; index + 1 < points_.size(); ++index) {
            smoother << (points_[index] * 0.75) + (points_[index - 1] * 0.25)
                     << (points_[index] * 0.75) + (points_[index + 1] * 0.25);
        }
        points_ = smoother << points_.back();
    }
    distances_.push_back(0);
    for (qsizetype index = 1; index < points_.size(); ++index) {
        distances_.push_back(distances_.back() + QLineF(points_[index - 1], points_[index]).length() + 1e-6);
    }
}

QPointF Way::at(double share) const {
    const double distance = share * distances_.back();
    const auto next = std::clamp<qsizetype>(std::ranges::upper_bound(distances_, distance) - distances_.begin(), 1,
                                            points_.size() - 1);
    return QLineF(points_[next - 1], points_[next]).pointAt(between(distance, distances_[next - 1], distances_[next]));
}

Grid::Grid(const QRectF& area, QSizeF pitch, From from)
    : area_(area), pitch_(pitch.expandedTo({1, 1})), from_(from),
      columns_(std::max(int((area.width() + 0.01) / pitch_.width()), 1)) {}

double Grid::pitchFor(QSizeF room, double count, double most) {
    double pitch = std::min({most, room.width(), room.height()});
    while (pitch > 2 && std::floor(room.width() / pitch) * std::floor(room.height() / pitch) < count) {
        pitch *= 0.96;
    }
    return std::max(pitch, 1.0);
}

QRectF Grid::at(std::size_t index) const {
    const std::size_t row = index / columns_;
    const double margin = (area_.width() - (columns_ * pitch_.width())) / 2;
    const double x = area_.left() + margin + (double(index % columns_) * pitch_.width());
    const double y = from_ == From::Top ? area_.top() + (double(row) * pitch_.height())
                                        : area_.bottom() - (double(row + 1) * pitch_.height());
    const double gap = pitch_.height() * 0.06;
    return QRectF(QPointF(x, y), pitch_).adjusted(gap, gap, -gap, -gap);
}

int Grid::capacity() const {
    return columns_ * std::max(int((area_.height() + 0.01) / pitch_.height()), 1);
}

double roundBytes(double bytes) {
    return std::exp2(std::ceil(std::log2(std::max(bytes, 1.0))));
}

double roundCount(double count) {
    const double decade = std::pow(10, std::floor(std::log10(std::max(count, 1.0))));
    for (const double multiple : {1, 2, 5}) {
        if (multiple * decade >= count) {
            return multiple * decade;
        }
    }
    return 10 * decade;
}

} // namespace crossings::ui
