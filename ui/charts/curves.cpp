#include "ui/charts/curves.h"

#include "base/text.h"
#include "ui/charts/labels.h"

namespace crossings::ui {
namespace {

using analysis::Chart;

/// Powers of ten that enclose the values; for bytes, 1, 10 and 100 of each unit.
std::vector<double> logTicks(double lowest, double highest, analysis::Unit unit) {
    std::vector<double> ticks;
    for (int power = 0; ticks.size() < 2 || ticks.back() < highest; ++power) {
        const double tick =
            unit == analysis::Unit::Bytes ? std::ldexp(std::pow(10, power % 3), 10 * (power / 3)) : std::pow(10, power);
        ticks.resize(tick <= lowest ? 0 : ticks.size());
        ticks.push_back(tick);
    }
    return ticks;
}

struct Scale {
    double lowest;
    double highest;
    bool logarithmic;

    double shareOf(double value) const {
        const auto warped = [&](double plain) { return logarithmic ? std::log(std::max(plain, lowest)) : plain; };
        return highest > lowest ? (warped(value) - warped(lowest)) / (warped(highest) - warped(lowest)) : 0.5;
    }
};

} // namespace

void paintCurves(Canvas& canvas, const Chart& chart, const QRectF& area) {
    const double em = canvas.em;
    const Canvas::Type small{.size = 0.88, .muted = true, .align = Qt::AlignHCenter};
    double lowest = chart.highest();
    bool anyFailed = false;
    for (const auto& point : chart.series | std::views::transform(&Chart::Series::points) | std::views::join) {
        lowest = point.range ? std::min(lowest, point.range->first) : lowest;
        anyFailed |= point.failed;
    }
    const auto ticks = chart.logY ? logTicks(lowest, chart.highest(), chart.unit)
                                  : ticksFor(chart.highest(), chart.unit, std::min(int(area.height() / (3 * em)), 6));
    const bool namesLines = namesLinesDirectly(canvas, chart, area);
    const double margin = namesLines ? lineEndWidth(canvas, chart, area) : 5 * em;
    const QRectF plot =
        area.adjusted(canvas.width("999.9 MiB", small) + (0.5 * em), (anyFailed ? 2.4 : 0.6) * em, -margin, -2.9 * em);
    const Scale across{std::ranges::min(chart.positions), std::ranges::max(chart.positions), chart.logX};
    const auto x = [&](double category) {
        return plot.left() + (2 * em) +
               ((plot.width() - (2.5 * em)) * across.shareOf(chart.positions[std::size_t(category)]));
    };
    const auto y = [&, up = Scale{ticks.front(), ticks.back(), chart.logY}](double value) {
        return plot.bottom() - (plot.height() * up.shareOf(value));
    };
    const auto onLeft = [&](double at, const std::string& words) {
        canvas.text({area.left(), at - em, plot.left() - area.left() - (0.4 * em), 2 * em}, words,
                    {.size = 0.88, .muted = true, .align = Qt::AlignRight});
    };
    for (const double tick : ticks) {
        canvas.line({plot.left(), y(tick)}, {plot.right(), y(tick)}, faded(canvas.theme.border, 0.7));
        onLeft(y(tick), analysis::Cell(chart.unit, tick).show());
    }
    onLeft(plot.top() - (1.6 * em), anyFailed ? "failed" : "");
    std::vector<QRectF> labelled;
    const auto labelIfRoom = [&](const QRectF& place, const std::string& words, const Canvas::Type& type) {
        if (std::ranges::none_of(labelled, [&](const QRectF& other) { return other.intersects(place); })) {
            canvas.text(labelled.emplace_back(place), words, type);
        }
    };
    for (const auto& [index, category] : chart.categories | std::views::enumerate) {
        const double wide = canvas.width(category.name, small) + (0.6 * em);
        labelIfRoom({x(double(index)) - (wide / 2), plot.bottom() + (0.2 * em), wide, 1.3 * em}, category.name, small);
    }
    const char* logs = chart.logX && chart.logY ? " (both axes logarithmic)"
                       : chart.logX             ? " (logarithmic)"
                       : chart.logY             ? " (values logarithmic)"
                                                : "";
    canvas.text({plot.left(), plot.bottom() + (1.5 * em), plot.width(), 1.4 * em}, chart.categoryName + logs, small);

    std::vector<LineEnd> ends;
    std::optional<QPointF> pointedAt;
    for (const auto& [index, series] : chart.series | std::views::enumerate) {
        const QColor color = lineColor(canvas, chart, series);
        std::optional<QPointF> last;
        for (const auto& point : series.points) {
            const double nudge = (double(index) - (double(chart.series.size() - 1) / 2)) * 0.8 *
                                 em; // so that crosses do not hide each other
            const QPointF at = point.failed ? QPointF(x(point.x) + nudge, plot.top() - (1.6 * em))
                                            : QPointF(x(point.x), y(point.value));
            const QRectF mark(at - QPointF(0.32 * em, 0.32 * em), QSizeF(0.64 * em, 0.64 * em));
            if (point.failed) {
                canvas.line(mark.topLeft(), mark.bottomRight(), color, 0.18 * em);
                canvas.line(mark.topRight(), mark.bottomLeft(), color, 0.18 * em);
            } else {
                canvas.line(std::exchange(last, at).value_or(at), at, color, 0.17 * em);
                canvas.line({at.x(), y(point.range->first)}, {at.x(), y(point.range->second)}, faded(color, 0.45),
                            0.4 * em);
                canvas.box(mark, color, canvas.theme.card, index % 2 == 0 ? 0.32 : 0, 0.08 * em);
            }
            const std::string tip = text("{}, {} {}\n{}\nClick to open this run.", series.name, chart.categoryName,
                                         chart.categories[std::size_t(point.x)].name,
                                         point.failed ? point.note : analysis::Cell(chart.unit, point.value).show());
            canvas.spots.push_back({mark.adjusted(-0.3 * em, -0.3 * em, 0.3 * em, 0.3 * em), {.run = point.run}, [tip] {
                                        return std::string(tip);
                                    }});
        }
        const auto end = std::ranges::find_last(series.points, false, &Chart::Point::failed);
        const std::string figure = end.empty() ? "failed" : analysis::Cell(chart.unit, end.front().value).show();
        ends.push_back({last ? last->y() : plot.top(), namesLines ? series.name + " " + figure : figure, color});
        if (!pointedAt || canvas.lights(series.name)) {
            pointedAt = last;
        }
    }
    paintLineEnds(canvas, ends, {plot.topRight(), QSizeF(margin, plot.height())});
    if (pointedAt) {
        paintCalloutOfPoint(canvas, *pointedAt, plot);
    }
}

} // namespace crossings::ui
