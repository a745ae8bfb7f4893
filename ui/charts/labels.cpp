#include "ui/charts/labels.h"

namespace crossings::ui {
namespace {

constexpr Canvas::Type lineEndType{.size = 0.95, .bold = true};
constexpr Canvas::Type noteType{.size = 1.15, .bold = true};

/// The size of the callout, in as many lines as it needs.
QRectF noteOf(const Canvas& canvas, double widest) {
    const double padding = 1.4 * canvas.em;
    const double needed = canvas.width(canvas.scene.chart.callout, noteType);
    const double width = std::min(needed + padding, widest);
    const double lines = width < needed + padding ? std::ceil(1.15 * needed / std::max(width - padding, canvas.em)) : 1;
    return {0, 0, width, ((1.6 * std::min(lines, 4.0)) + 0.5) * canvas.em};
}

void paintNote(const Canvas& canvas, const QRectF& note) {
    canvas.box(note, canvas.theme.highlight, canvas.theme.text, 0.4, 0.07 * canvas.em);
    canvas.paragraph(note.adjusted(0.4 * canvas.em, 0, -0.4 * canvas.em, 0), canvas.scene.chart.callout, noteType);
}

} // namespace

bool namesLinesDirectly(const Canvas& canvas, const analysis::Chart& chart, const QRectF& area) {
    return area.width() > 30 * canvas.em && double(chart.series.size()) * 1.3 * canvas.em < 0.7 * area.height();
}

double lineEndWidth(const Canvas& canvas, const analysis::Chart& chart, const QRectF& area) {
    double widest = 0;
    for (const auto& series : chart.series) {
        widest = std::max(widest, canvas.width(series.name + " 999.9 MiB", lineEndType));
    }
    return std::min(widest + canvas.em, 0.4 * area.width());
}

void paintLineEnds(const Canvas& canvas, std::vector<LineEnd> ends, const QRectF& margin) {
    const double pitch = 1.3 * canvas.em;
    std::ranges::sort(ends, {}, &LineEnd::y);
    for (double above = margin.top() - pitch; LineEnd& end : ends) {
        above = end.y = std::max(end.y, above + pitch);
    }
    for (double below = margin.bottom() + pitch; LineEnd& end : ends | std::views::reverse) {
        below = end.y = std::min(end.y, below - pitch);
    }
    for (const LineEnd& end : ends) {
        Canvas::Type type = lineEndType;
        type.color = end.color;
        canvas.text({margin.left() + (0.5 * canvas.em), end.y - (pitch / 2), margin.width() - (0.5 * canvas.em), pitch},
                    end.words, type);
    }
}

QColor lineColor(const Canvas& canvas, const analysis::Chart& chart, const analysis::Chart::Series& series) {
    const bool anyLit = std::ranges::any_of(chart.series, [&](auto& one) { return canvas.lights(one.name); });
    if (!anyLit || canvas.lights(series.name)) {
        return colorOf(series.tint);
    }
    return canvas.theme.muted.lighter(canvas.theme.dark ? 70 : 140);
}

void paintCalloutOfBar(const Canvas& canvas, const QRectF& bar, const QRectF& beside) {
    if (canvas.scene.chart.callout.empty()) {
        return;
    }
    const double em = canvas.em;
    const double roomBeside = beside.width() - (2 * em);
    const bool goesBeside = roomBeside >= std::min(noteOf(canvas, beside.width()).width(), bar.width() - em);
    QRectF note = noteOf(canvas, goesBeside ? roomBeside : bar.width() - em);
    note.moveCenter(bar.center());
    if (goesBeside) {
        note.moveLeft(beside.left() + (2 * em));
        canvas.line({beside.left() + (0.4 * em), note.center().y()}, {note.left(), note.center().y()},
                    canvas.theme.text, 0.1 * em);
    } else {
        note.moveRight(bar.right() - (0.5 * em));
    }
    paintNote(canvas, note);
}

void paintCalloutOfPoint(const Canvas& canvas, QPointF point, const QRectF& room) {
    if (canvas.scene.chart.callout.empty()) {
        return;
    }
    const double em = canvas.em;
    QRectF note = noteOf(canvas, 0.7 * room.width());
    note.moveBottomRight({std::max(point.x() - em, room.left() + note.width()), point.y() - em});
    if (note.top() < room.top()) {
        note.moveTop(point.y() + (1.5 * em));
    }
    canvas.line({note.right() - em, note.center().y()}, point, canvas.theme.text, 0.1 * em);
    paintNote(canvas, note);
}

} // namespace crossings::ui
