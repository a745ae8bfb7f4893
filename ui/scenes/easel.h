#pragma once

#include "ui/picture.h"
#include "ui/scenes/geometry.h"

namespace crossings::ui {

/// Draws in the one grammar of all scenes: round things are objects, and square things are bytes. Labels are drawn
/// last, so that nothing covers one.
class Easel {
public:
    Easel(const Canvas& target, double typeHeight);

    /// A mark on its way from being one thing to being another.
    struct Shape {
        QRectF area;
        double roundness = 0; ///< 1 for an object, and 0 for bytes.
    };
    static Shape object(const QRectF& area) { return {area, 1}; }
    static Shape bytes(const QRectF& area) { return {area, 0}; }

    void mark(const Shape& shape, const QColor& color) const;
    /// Where a mark was, or is going to be.
    void ghost(const Shape& shape, const QColor& color) const;
    /// Each draws nothing before it sets off or once it has landed.
    void fly(const Shape& from, const Shape& to, double progress, const QColor& color) const;
    /// It is bytes all the way between its ends.
    void fly(const Shape& from, const Way& way, QSizeF packed, const Shape& to, double progress,
             const QColor& color) const;
    /// Where a mark passes behind a label, the label keeps a pale ground.
    void notePassing(const QRectF& area) const { passing_.push_back(area); }
    void ribbon(const Way& way, double width, const QColor& color) const;

    /// Each returns the room under its title.
    QRectF machine(const QRectF& area, const std::string& title);
    QRectF room(const QRectF& area, const std::string& title, const QColor& outline);
    void network(const QRectF& band);
    /// Names a part, which a lesson can then light.
    void part(const std::string& name, const QRectF& area);

    void label(const QRectF& area, std::string words, Canvas::Type type = {});
    /// Centred on a mark, which is its ground.
    void inscribe(const QRectF& mark, std::string words, Canvas::Type type);
    /// For the script's own text, which may be of any length.
    std::string fitted(std::string words, double width, Canvas::Type type = {}) const;
    double width(const std::string& words, Canvas::Type type = {}) const;
    void spot(const QRectF& area, const analysis::Focus& focus, std::optional<analysis::Topic> opens,
              std::string tip = {}) const;
    /// Draws the labels.
    void finish();

    Canvas canvas;
    const Theme& theme;
    const double em;
    const double lineHeight;
    std::string linkRate; ///< Written on the network, if it is limited.

private:
    struct Label {
        QRectF area;
        std::string words;
        Canvas::Type type;
        bool onMark = false;
    };
    void writeLinkRate(const QRectF& strip) const;
    void clearGround(const Label& one) const;

    mutable std::vector<QRectF> passing_;
    std::vector<QRectF> lit_;
    std::vector<Label> labels_;
};

/// A colour for each key, in turn.
QColor keyColor(std::size_t index);

} // namespace crossings::ui
