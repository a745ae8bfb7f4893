#include "ui/picture_view.h"

#include "ui/inspector.h"
#include "ui/widgets.h"

#include <QHelpEvent>
#include <QToolTip>

namespace crossings::ui {

PictureView::PictureView(Player& player, const QString& name, std::unique_ptr<Picture> picture, Pace pace)
    : player_(player), picture_(std::move(picture)) {
    setAccessibleName(name);
    setObjectName(name);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    if (pace == Pace::EveryFrame) {
        connect(&player, &Player::changed, this, qOverload<>(&QWidget::update));
        connect(&player, &Player::leavingTopic, this, &PictureView::startZoom);
    } else {
        player.follow(this, [this] { update(); });
    }
    connect(&player, &Player::shown, this, [this] {
        spots_.clear();
        pressed_.reset();
        picture_->zoom(0, 0);
    });
}

void PictureView::setPicture(std::unique_ptr<Picture> picture) {
    spots_.clear();
    picture_ = std::move(picture);
    update();
}

void PictureView::startZoom(analysis::Topic next) {
    zoom_.reset();
    if (isVisible() && !player_.replay()->isEmpty() && !player_.poster()) {
        const bool outward = next == analysis::Topic::Map || player_.topic() == analysis::Topic::Record;
        const QPointF place = pointer_.value_or(rect().center());
        zoom_.emplace(grab(), place, !outward);
    }
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (zoom_ && !player_.poster() && zoom_->paint(painter, rect(), [&] { paintPicture(painter); })) {
        QTimer::singleShot(std::chrono::milliseconds(12), this, qOverload<>(&QWidget::update));
        return;
    }
    zoom_.reset();
    paintPicture(painter);
}

void PictureView::paintPicture(QPainter& painter) {
    Scene scene = player_.scene();
    scene.pointer = pointer_;
    if (adjust) {
        adjust(scene);
    }
    painter.fillRect(rect(), scene.theme->card);
    spots_.clear();
    Canvas canvas(painter, scene, spots_);
    picture_->paint(canvas, QRectF(rect()).adjusted(3, 3, -3, -3));
}

const Spot* PictureView::spotAt(QPointF point) const {
    const auto found = std::ranges::find_last_if(spots_, [&](const Spot& spot) { return spot.area.contains(point); });
    return found.empty() || (adjust && !chosen) ? nullptr : &found.front();
}

bool PictureView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const Spot* spot = spotAt(help->pos());
    const std::string tip = spot == nullptr ? ""
                            : spot->tip     ? spot->tip()
                                            : explain(player_.scene(), spot->focus).asText();
    QToolTip::showText(help->globalPos(), tooltip(tip), this);
    return true;
}

// What was under the press is what gets selected, since a mark has moved on by the release.
void PictureView::mousePressEvent(QMouseEvent* event) {
    const Spot* spot = spotAt(dragFrom_ = event->position());
    if (event->button() == Qt::LeftButton && (!adjust || chosen)) {
        pressed_ = spot != nullptr ? *spot : Spot();
    }
}

void PictureView::mouseMoveEvent(QMouseEvent* event) {
    const double distance = dragFrom_.x() - event->position().x();
    if (event->buttons().testFlag(Qt::LeftButton) && (!pressed_ || std::abs(distance) > 4) &&
        picture_->pan(distance / width())) {
        dragFrom_ = event->position();
        pressed_.reset();
        update();
    }
    const Spot* spot = spotAt(event->position());
    const bool leadsOn =
        spot != nullptr && (spot->opens || (spot->focus != analysis::Focus() && spot->focus != player_.selection()));
    setCursor(leadsOn ? Qt::PointingHandCursor : Qt::ArrowCursor);
    pointer_ = event->position();
    repaintIf(picture_->followsPointer());
}

void PictureView::leaveEvent(QEvent* /*event*/) {
    pointer_.reset();
    repaintIf(picture_->followsPointer());
}

void PictureView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    const auto spot = std::exchange(pressed_, std::nullopt);
    if (spot && chosen) {
        chosen(spot->focus);
    } else if (spot && !player_.poster() &&
               (spot->focus != analysis::Focus() || spot->opens || player_.topic() != analysis::Topic::Record)) {
        player_.select(spot->focus);
        if (spot->opens) {
            player_.setTopic(*spot->opens);
        }
    }
}

void PictureView::wheelEvent(QWheelEvent* event) {
    repaintIf(picture_->zoom(std::pow(1.3, event->angleDelta().y() / 120.0), event->position().x() / width()));
}

void PictureView::keyPressEvent(QKeyEvent* event) {
    const QString key = event->text();
    if (key == "+" || key == "-") {
        repaintIf(picture_->zoom(key == "+" ? 1.5 : 1 / 1.5, 0.5));
    } else if (key == "," || key == ".") {
        repaintIf(picture_->pan(key == "," ? -0.2 : 0.2));
    } else {
        QWidget::keyPressEvent(event);
    }
}

void PictureView::repaintIf(bool changed) {
    if (changed) {
        update();
    }
}

} // namespace crossings::ui
