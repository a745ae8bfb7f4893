#include "ui/editor/gutter.h"

#include "analysis/vocabulary.h"

namespace crossings::ui {

bool paintMeasured(const Canvas& canvas, const QRectF& chip, int line) {
    const Scene& scene = canvas.scene;
    const auto sent = scene.recording().lines.find(line);
    const auto cell = std::ranges::find_last_if(scene.recording().cells,
                                                [&](auto& one) { return one.line == line && startsCell(one.source); });
    if (sent == scene.recording().lines.end() && cell.empty()) {
        return false;
    }
    const auto bytes = [&](const analysis::BoundaryTerm& term) {
        return cell.empty() ? sent->second[term.boundary].at(scene.time())
                            : scene.recording().bytesOf(cell.front(), term.boundary, scene.time());
    };
    const bool narrowed = scene.selection.boundaries.count() == 1;
    const auto& most = *std::ranges::max_element(analysis::boundaryTerms(), {}, [&](const auto& term) {
        return std::pair(narrowed && scene.selection.has(term.boundary) && bytes(term) > 0,
                         bytes(term) * analysis::weightOf(term.boundary));
    });
    if (bytes(most) == 0) {
        return false;
    }
    const bool dimmed = narrowed && !scene.selection.has(most.boundary);
    canvas.box(chip, faded(colorOf(most.boundary), dimmed ? 0.25 : 1), Qt::transparent, 0.25);
    canvas.text(chip, showBytes(bytes(most)),
                {.size = 0.8,
                 .bold = true,
                 .muted = true,
                 .align = Qt::AlignHCenter,
                 .color = dimmed ? std::nullopt : std::optional(inkOn(colorOf(most.boundary)))});
    const auto total =
        double(std::ranges::fold_left(analysis::boundaryTerms() | std::views::transform(bytes), Bytes(), std::plus()));
    double x = 0;
    for (const auto& term : analysis::boundaryTerms()) {
        const double wide = chip.width() * double(bytes(term)) / total;
        canvas.painter.fillRect(QRectF(std::exchange(x, x + wide), chip.bottom() + 1, wide, 2), colorOf(term.boundary));
    }
    return true;
}

void paintMarks(const Canvas& canvas, const QRectF& chip, const std::vector<trace::Mark>& marks) {
    if (marks.empty()) {
        return;
    }
    const MarkLook& look =
        lookOf(*std::ranges::min_element(marks, {}, [](auto& mark) { return lookOf(mark).boundary.has_value(); }));
    const QColor color = look.boundary ? colorOf(*look.boundary) : canvas.theme.danger;
    canvas.box(chip.adjusted(1, 0.5, 0, 1.5), faded(color, 0.1), color, 0.25, 1.2);
    canvas.text(chip.translated(0, 1), look.label + std::string(marks.size() > 1 ? "+" : ""),
                {.size = 0.8, .bold = true, .align = Qt::AlignHCenter});
}

} // namespace crossings::ui
