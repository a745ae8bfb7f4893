#pragma once

#include <QElapsedTimer>
#include <QPainter>

#include <functional>

namespace crossings::ui {

/// The move from one depth of the main picture to another. The inner picture grows out of the place that leads to it,
/// or shrinks back into it.
class Zoom {
public:
    Zoom(QPixmap before, QPointF place, bool inward);

    /// False once it is over, when it has drawn nothing.
    bool paint(QPainter& painter, const QRectF& area, const std::function<void()>& paintNew) const;

private:
    QPixmap before_;
    QPointF place_;
    bool inward_;
    QElapsedTimer clock_;
};

} // namespace crossings::ui
