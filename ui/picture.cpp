#include "ui/picture.h"

#include <QFontMetricsF>
#include <QPainterPath>
#include <QTextLayout>

namespace crossings::ui {
namespace {

/// Control characters would make an SVG unreadable.
QString printable(const std::string& words) {
    QString letters = qt(words).left(2000);
    for (QChar& letter : letters) {
        letter = letter.category() == QChar::Other_Control || letter.isNonCharacter() ? QChar(' ') : letter;
    }
    return letters;
}

} // namespace

analysis::Subject subjectBeside(analysis::Subject subject) {
    subject.focus = {.boundaries = subject.focus.boundaries};
    return subject;
}

analysis::StoryTime Scene::length() const {
    analysis::StoryTime longest = story().length();
    for (const analysis::Replay* other : beside) {
        longest = std::max(longest, other->story(subjectBeside(subject())).length());
    }
    return longest;
}

Canvas::Canvas(QPainter& target, const Scene& shown, std::vector<Spot>& found)
    : painter(target), scene(shown), theme(*shown.theme), spots(found), em(shown.em), smallestType(shown.smallestType) {
    painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
}

Canvas::Canvas(const Canvas& whole, const Scene& shown, std::vector<Spot>& found)
    : Canvas(whole.painter, shown, found) {
    lettering = whole.lettering;
    parts = whole.parts;
    hints = whole.hints;
    pointable = whole.pointable;
}

void Canvas::write(QPointF origin, const QString& letters, const QFont& font, const Type& type) const {
    QColor color = type.color.value_or(type.muted ? theme.muted : theme.text);
    if (scene.outlinesText) { // over which the text itself lies unseen, to be searched and read aloud
        QPainterPath shapes;
        shapes.addText(origin, font, letters);
        shapes.setFillRule(Qt::WindingFill);
        painter.fillPath(shapes, color);
        color.setAlpha(0);
    }
    painter.setFont(font);
    painter.setPen(color);
    painter.drawText(origin, letters);
}

void Canvas::hint(const QRectF& area, const std::string& words, double size) const {
    if (hints != nullptr) {
        hints->emplace_back(area, words);
    }
    paragraph(area, words, {.size = size, .muted = true});
}

void Canvas::headline(const QRectF& area, const std::string& words, Type type) const {
    type.size *= std::clamp(0.97 * area.width() / std::max(width(words, type), 1.0), 0.55, 1.0);
    text(area, words, type);
}

void Canvas::text(const QRectF& area, const std::string& words, const Type& type) const {
    if (scene.wordless) {
        return;
    }
    const QFont font = textFont(std::max(em * type.size, smallestType), type.bold, type.mono);
    const QFontMetricsF metrics(font);
    QString letters = printable(words);
    double taken = metrics.horizontalAdvance(letters);
    const bool cut = taken > area.width() + 0.5;
    if (cut) {
        letters = metrics.elidedText(letters, Qt::ElideRight, area.width());
        taken = metrics.horizontalAdvance(letters);
    }
    const double share = type.align == Qt::AlignLeft ? 0 : type.align == Qt::AlignRight ? 1 : 0.5;
    const QPointF origin(area.left() + ((area.width() - taken) * share),
                         std::round(area.center().y() + (metrics.capHeight() / 2)));
    write(origin, letters, font, type);
    if (lettering != nullptr) {
        lettering->push_back({words, metrics.tightBoundingRect(letters).translated(origin), font.pixelSize(), cut});
    }
}

bool Canvas::lights(const std::string& part) const {
    if (parts != nullptr) {
        parts->insert(part);
    }
    return std::ranges::contains(scene.lit, part);
}

void Canvas::halo(const QRectF& area) const {
    const QRectF outline = area.adjusted(-0.1 * em, -0.1 * em, 0.1 * em, 0.1 * em);
    box(outline, Qt::transparent, faded(theme.accent, 0.22), 0.4, 0.45 * em);
    box(outline, Qt::transparent, theme.accent, 0.4, 0.15 * em);
}

void Canvas::paragraph(const QRectF& area, const std::string& words, const Type& type) const {
    if (scene.wordless) {
        return;
    }
    constexpr int flags = Qt::AlignCenter | Qt::TextWordWrap;
    QString letters = printable(words);
    const auto fits = [&](double size) {
        const QRectF needed =
            QFontMetricsF(textFont(std::max(em * size, smallestType), type.bold)).boundingRect(area, flags, letters);
        return needed.height() <= area.height() + 1 && needed.width() <= area.width() + 1;
    };
    const double size = fits(type.size) ? type.size : type.size * 0.85;
    while (letters.size() > 8 && !fits(size)) {
        letters = letters.left(letters.size() * 9 / 10) + "…";
    }
    const QFont font = textFont(std::max(em * size, smallestType), type.bold);
    const QFontMetricsF metrics(font);
    const QRectF ink = metrics.boundingRect(area, flags, letters);
    QTextLayout layout(letters, font);
    layout.beginLayout();
    double baseline = ink.top() + metrics.ascent();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(area.width());
        const QString piece = letters.mid(line.textStart(), line.textLength()).trimmed();
        write({area.center().x() - (metrics.horizontalAdvance(piece) / 2), std::round(baseline)}, piece, font, type);
        baseline += metrics.lineSpacing();
    }
    layout.endLayout();
    if (lettering != nullptr) {
        lettering->push_back({words, ink, font.pixelSize(), letters != printable(words)});
    }
}

double Canvas::width(const std::string& words, const Type& type) const {
    return QFontMetricsF(textFont(std::max(em * type.size, smallestType), type.bold, type.mono))
        .horizontalAdvance(printable(words));
}

void Canvas::box(const QRectF& area, const QColor& fill, const QColor& outline, double radius, double line) const {
    painter.setBrush(fill.alpha() == 0 ? QBrush() : QBrush(fill));
    painter.setPen(outline.alpha() == 0 ? QPen(Qt::NoPen) : QPen(outline, line));
    const double corner = std::min({radius * em, area.width() / 2, area.height() / 2});
    corner > 0 ? painter.drawRoundedRect(area, corner, corner) : painter.drawRect(area);
}

void Canvas::line(QPointF from, QPointF to, const QColor& color, double width, Qt::PenStyle style) const {
    painter.setPen(QPen(color, width, style, Qt::FlatCap));
    painter.drawLine(from, to);
}

double Canvas::legend(const QRectF& area, const std::vector<std::pair<std::string, QColor>>& entries) const {
    const Type type{.size = 0.85};
    const double height = 1.3 * em;
    QPointF at = area.topLeft();
    for (const auto& [name, color] : entries) {
        const double wide = std::min(width(name, type), area.width() - em);
        if (at.x() > area.left() && at.x() + em + wide > area.right()) {
            at = {area.left(), at.y() + height};
        }
        box({at.x(), at.y() + (0.28 * em), 0.74 * em, 0.74 * em}, color, Qt::transparent, 0.15);
        text({at.x() + em, at.y(), wide, height}, name, type);
        at.rx() += wide + (1.8 * em);
    }
    return at.y() + height - area.top();
}

std::vector<double> ticksFor(double highest, analysis::Unit unit, int most) {
    highest = std::max(highest, 1.0);
    const double rough = std::max(highest / std::max(most, 1), 1.0);
    const double scale = unit == analysis::Unit::Bytes ? std::exp2(10 * std::floor(std::log2(rough) / 10)) : 1;
    const double decade = std::pow(10, std::floor(std::log10(rough / scale)));
    const std::array multiples{1.0, 2.0, 5.0, 10.0};
    double step = *std::ranges::lower_bound(multiples.begin(), multiples.end() - 1, rough / scale / decade) * decade;
    step = (unit == analysis::Unit::Bytes && step >= 1000 ? 1024 : step) * scale;
    std::vector<double> ticks{0};
    while (ticks.back() < highest) {
        ticks.push_back(ticks.back() + step);
    }
    return ticks;
}

} // namespace crossings::ui
