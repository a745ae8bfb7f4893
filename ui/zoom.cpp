#include "ui/zoom.h"

#include "ui/scenes/geometry.h"

namespace crossings::ui {

Zoom::Zoom(QPixmap before, QPointF place, bool inward) : before_(std::move(before)), place_(place), inward_(inward) {
    clock_.start();
}

bool Zoom::paint(QPainter& painter, const QRectF& area, const std::function<void()>& paintNew) const {
    constexpr double milliseconds = 400;
    const double progress = double(clock_.elapsed()) / milliseconds;
    if (progress >= 1) {
        return false;
    }
    const QRectF inner = blended(centred(place_, area.size() / 30), area, eased(inward_ ? progress : 1 - progress));
    if (inward_) {
        painter.drawPixmap(area.topLeft(), before_);
        painter.save();
        painter.translate(inner.topLeft());
        painter.scale(inner.width() / area.width(), inner.height() / area.height());
        paintNew();
        painter.restore();
    } else {
        paintNew();
        painter.drawPixmap(inner, before_, before_.rect());
    }
    painter.setBrush(Qt::NoBrush);
    painter.setPen(Qt::gray);
    painter.drawRect(inner);
    return true;
}

} // namespace crossings::ui
