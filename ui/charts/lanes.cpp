#include "ui/charts/lanes.h"

namespace crossings::ui {

void paintLanes(Canvas& canvas, const analysis::Chart& chart, const QRectF& area) {
    const double em = canvas.em;
    const double band =
        std::min(area.height() / double(chart.categories.size()), (canvas.scene.fillsFrame ? 40 : 12) * em);
    const double top =
        area.center().y() - (band * double(chart.categories.size()) / 2) + (band >= 12 * em ? 1.5 * em : 0);
    const double thickness = std::clamp(band - (2.9 * em), 1.1 * em, std::max(5 * em, 0.58 * band));
    const double nameWidth = 4.4 * em;
    const double gap = 0.6 * em;
    const double scale =
        (area.width() - nameWidth - gap - 2) / std::max({chart.highest(), canvas.scene.axisMaximum, 1.0});
    for (const auto& [lane, category] : chart.categories | std::views::enumerate) {
        QRectF block(area.left(), top + (double(lane) * band), nameWidth, thickness);
        canvas.text(block, category.name, {.bold = true});
        std::vector<std::pair<std::string, QColor>> entries;
        for (const auto& series : chart.series) {
            for (const auto& point :
                 series.points | std::views::filter([&](auto& one) { return one.x == double(lane); })) {
                const QColor color = series.apart ? faded(canvas.theme.muted, 0.15) : colorOf(series.tint);
                const std::string label = series.name + " " + analysis::Cell(chart.unit, point.value).show();
                block = {block.right() + (series.apart ? gap : 0), block.top(), point.value * scale, thickness};
                canvas.box(block, color, series.apart ? canvas.theme.muted : Qt::transparent, 0);
                const Canvas::Type type{.size = 0.88,
                                        .bold = true,
                                        .align = Qt::AlignHCenter,
                                        .color = series.apart ? canvas.theme.muted : inkOn(color)};
                if (canvas.width(series.name, type) + gap < block.width()) {
                    canvas.text(block, series.name, type);
                }
                canvas.spots.push_back({block, {}, [label] { return std::string(label); }});
                entries.emplace_back(label, color);
            }
        }
        canvas.legend({area.left() + nameWidth, block.bottom() + (0.1 * em), area.width() - nameWidth, band}, entries);
    }
}

} // namespace crossings::ui
