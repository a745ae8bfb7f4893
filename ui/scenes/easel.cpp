#include "ui/scenes/easel.h"

namespace crossings::ui {
namespace {

/// 18 px where the window's own type is 19, as it is in Present at 1280x720.
Canvas::Type readable(Canvas::Type type) {
    type.size = std::max(type.size * 0.95, 0.95);
    return type;
}

} // namespace

Easel::Easel(const Canvas& target, double typeHeight)
    : canvas(target), theme(target.theme), em(typeHeight), lineHeight(1.35 * typeHeight) {
    canvas.em = typeHeight;
    canvas.smallestType = 0; // a scene's type and shapes are in proportion
}

void Easel::mark(const Shape& shape, const QColor& color) const {
    const double radius = shape.roundness * std::min(shape.area.width(), shape.area.height()) / 2;
    if (radius < 0.5) {
        canvas.painter.fillRect(shape.area, color);
        return;
    }
    canvas.box(shape.area, color, Qt::transparent, radius / em);
}

void Easel::ghost(const Shape& shape, const QColor& color) const {
    mark(shape, faded(color, theme.dark ? 0.3 : 0.2));
}

void Easel::fly(const Shape& from, const Shape& to, double progress, const QColor& color) const {
    if (progress > 0 && progress < 1) {
        const double change = between(progress, 0.25, 0.75);
        const QRectF area = blended(from.area, to.area, eased(progress));
        mark({area, std::lerp(from.roundness, to.roundness, change)}, color);
        notePassing(area);
    }
}

void Easel::fly(const Shape& from, const Way& way, QSizeF packed, const Shape& to, double progress,
                const QColor& color) const {
    constexpr double sets = 0.22;
    constexpr double lands = 0.75;
    if (progress < sets) {
        fly(from, bytes(centred(way.at(0), packed)), between(progress, 0, sets), color);
    } else if (progress <= lands) {
        const QRectF area = centred(way.at(eased(between(progress, sets, lands))), packed);
        mark(bytes(area), color);
        notePassing(area);
    } else {
        fly(bytes(centred(way.at(1), packed)), to, between(progress, lands, 1), color);
    }
}

// As one filled outline, which Qt draws several times faster than a wide pen's stroke.
void Easel::ribbon(const Way& way, double width, const QColor& color) const {
    const QPolygonF& points = way.points();
    QPolygonF outline(2 * points.size());
    for (qsizetype index = 0; index < points.size(); ++index) {
        const QPointF along =
            points[std::min(index + 1, points.size() - 1)] - points[std::max<qsizetype>(index - 1, 0)];
        const QPointF across = QPointF(-along.y(), along.x()) *
                               (std::max(width, 1.5) / 2 / std::max(std::hypot(along.x(), along.y()), 1e-6));
        outline[index] = points[index] + across;
        outline[outline.size() - 1 - index] = points[index] - across;
    }
    canvas.painter.setPen(Qt::NoPen);
    canvas.painter.setBrush(color);
    canvas.painter.drawPolygon(outline, Qt::WindingFill);
}

QRectF Easel::machine(const QRectF& area, const std::string& title) {
    canvas.box(area, theme.box, theme.border, 0.6);
    QRectF inside = area.adjusted(0.45 * em, 0.1 * em, -0.45 * em, -0.35 * em);
    label(cutTop(inside, lineHeight), title, {.bold = true});
    return inside;
}

QRectF Easel::room(const QRectF& area, const std::string& title, const QColor& outline) {
    canvas.box(area, theme.card, outline, 0.35);
    QRectF inside = area.adjusted(0.25 * em, 0.1 * em, -0.25 * em, -0.2 * em);
    if (!title.empty()) {
        label(cutTop(inside, lineHeight), title, {.align = Qt::AlignHCenter});
    }
    return inside;
}

void Easel::part(const std::string& name, const QRectF& area) {
    if (canvas.lights(name)) {
        lit_.push_back(area);
    }
}

void Easel::network(const QRectF& band) {
    part("network", band);
    canvas.box(band, faded(theme.accent, theme.dark ? 0.16 : 0.1), Qt::transparent, 0.35);
    const Canvas::Type type{.bold = true, .color = theme.accent};
    if (band.width() > band.height()) {
        label(band.adjusted(0.5 * em, 0, 0, 0), linkRate.empty() ? "NETWORK" : "NETWORK, " + linkRate, type);
        return;
    }
    QRectF rest(band.left(), band.top() + (0.3 * em), std::min(band.width(), 1.6 * em), band.height());
    for (const char letter : std::string_view("NETWORK")) {
        label(cutTop(rest, em), {letter}, {.bold = true, .align = Qt::AlignHCenter, .color = theme.accent});
    }
    writeLinkRate(rest.adjusted(0, 0.6 * em, 0, 0));
}

/// Down the strip, which is too narrow for it to go across.
void Easel::writeLinkRate(const QRectF& strip) const {
    Canvas turned = canvas;
    turned.lettering = nullptr; // which is kept in the picture's own coordinates
    turned.painter.save();
    turned.painter.translate(strip.topRight());
    turned.painter.rotate(90);
    turned.text({0, 0, strip.height(), strip.width()}, linkRate, {.bold = true, .color = theme.accent});
    turned.painter.restore();
}

void Easel::label(const QRectF& area, std::string words, Canvas::Type type) {
    if (!words.empty()) {
        labels_.push_back({area, std::move(words), readable(type)});
    }
}

void Easel::inscribe(const QRectF& mark, std::string words, Canvas::Type type) {
    type.align = Qt::AlignHCenter;
    labels_.push_back({mark, std::move(words), readable(type), true});
}

std::string Easel::fitted(std::string words, double width, Canvas::Type type) const {
    type = readable(type);
    const QFontMetricsF metrics(textFont(em * type.size, type.bold, type.mono));
    std::ranges::replace(words, '\n', ' ');
    return metrics.elidedText(qt(words), Qt::ElideRight, width - 1).toStdString();
}

double Easel::width(const std::string& words, Canvas::Type type) const {
    return canvas.width(words, readable(type));
}

void Easel::spot(const QRectF& area, const analysis::Focus& focus, std::optional<analysis::Topic> opens,
                 std::string tip) const {
    canvas.spots.push_back({.area = area, .focus = focus, .opens = opens});
    if (!tip.empty()) {
        canvas.spots.back().tip = [words = std::move(tip)] { return words; };
    }
}

void Easel::clearGround(const Label& one) const {
    const auto touches = [&](const QRectF& area) { return area.intersects(one.area); };
    if (one.onMark || std::ranges::none_of(passing_, touches)) {
        return;
    }
    QRectF ink = centred(one.area.center(), {canvas.width(one.words, one.type) + (0.3 * em), 1.2 * em});
    if (one.type.align == Qt::AlignLeft) {
        ink.moveLeft(one.area.left() - (0.15 * em));
    } else if (one.type.align == Qt::AlignRight) {
        ink.moveRight(one.area.right() + (0.15 * em));
    }
    for (const QRectF& area : passing_) {
        canvas.painter.fillRect(area.intersected(ink), faded(theme.box, 0.8));
    }
}

void Easel::finish() {
    std::ranges::for_each(std::exchange(lit_, {}), [this](const QRectF& area) { canvas.halo(area); });
    std::ranges::for_each(labels_, [this](const Label& one) { clearGround(one); });
    passing_.clear();
    for (const Label& one : std::exchange(labels_, {})) {
        canvas.text(one.area, one.words, one.type);
    }
}

QColor keyColor(std::size_t index) {
    constexpr auto colors =
        std::to_array<QRgb>({0x3b5bdb, 0x0c8f7f, 0xc2255c, 0x8648d0, 0x5c8a0d, 0x1386b5, 0x8a5a00, 0xc2410c});
    return QColor(colors.at(index % colors.size())).lighter(index / colors.size() % 2 == 0 ? 100 : 135);
}

} // namespace crossings::ui
