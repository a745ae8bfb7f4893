#pragma once

#include "ui/player.h"
#include "ui/zoom.h"

namespace crossings::ui {

/// Shows a Picture of the player's scene. A click selects, and hovering explains.
class PictureView : public QWidget {
public:
    enum class Pace : std::uint8_t { EveryFrame, InTurn };
    PictureView(Player& player, const QString& name, std::unique_ptr<Picture> picture, Pace pace = Pace::InTurn);

    void setPicture(std::unique_ptr<Picture> picture);
    const std::vector<Spot>& spots() const { return spots_; }
    QSize minimumSizeHint() const override { return {80, 60}; }

    /// Changes the scene before each painting. Such a picture is of other runs, so clicks in it select nothing.
    std::function<void(Scene&)> adjust;
    /// If set, it hears of clicks in such a picture.
    std::function<void(const analysis::Focus&)> chosen;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    const Spot* spotAt(QPointF point) const;
    void repaintIf(bool changed);
    void startZoom(analysis::Topic next);
    void paintPicture(QPainter& painter);

    Player& player_;
    std::unique_ptr<Picture> picture_;
    std::vector<Spot> spots_;
    QPointF dragFrom_;
    std::optional<Spot> pressed_;
    std::optional<QPointF> pointer_;
    std::optional<Zoom> zoom_;
};

} // namespace crossings::ui
