#include "ui/charts/labels.h"

namespace crossings::ui {
namespace {

constexpr Canvas::Type lineEndType{.size = 0.95, .bold = true};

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
    return anyLit && !canvas.lights(series.name) ? canvas.theme.muted.lighter(canvas.theme.dark ? 70 : 140)
                                                 : colorOf(series.tint);
}

void paintCallout(const Canvas& canvas, const QRectF& target, const QRectF& room) {
    const std::string& words = canvas.scene.chart.callout;
    if (words.empty()) {
        return;
    }
    const double em = canvas.em;
    const Canvas::Type type{.size = 1.15, .bold = true, .color = canvas.theme.text};
    QRectF note(0, 0, std::min(canvas.width(words, type) + (1.4 * em), 0.7 * room.width()), 2.1 * em);
    QLineF pointer;
    if (room.right() - target.right() > note.width() + (2.2 * em)) {
        note.moveTopLeft({target.right() + (2 * em), target.center().y() - (note.height() / 2)});
        pointer = {target.right() + (0.4 * em), target.center().y(), note.left(), target.center().y()};
    } else {
        note.moveBottomRight({std::min(target.right(), room.right()), target.top() - (0.5 * em)});
        note.moveLeft(std::max(note.left(), room.left()));
        pointer = {note.right() - em, note.bottom(), note.right() - em, target.top()};
    }
    canvas.line(pointer.p1(), pointer.p2(), canvas.theme.text, 0.1 * em);
    canvas.box(note, canvas.theme.highlight, canvas.theme.text, 0.4, 0.07 * em);
    canvas.headline(note.adjusted(0.6 * em, 0, -0.3 * em, 0), words, type);
}

} // namespace crossings::ui
