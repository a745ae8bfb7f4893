#include "ui/charts/chart_picture.h"

#include "base/text.h"
#include "ui/charts/curves.h"
#include "ui/charts/finding.h"
#include "ui/charts/labels.h"
#include "ui/charts/lanes.h"
#include "ui/scenes/geometry.h"

#include <QBarSet>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QHorizontalBarSeries>
#include <QHorizontalStackedBarSeries>
#include <QLegend>
#include <QLineSeries>
#include <QStackedBarSeries>
#include <QValueAxis>

namespace crossings::ui {
namespace {

using analysis::Chart;
using Kind = Chart::Kind;

constexpr double barShare = 0.72;
const Canvas::Type small{.size = 0.85, .muted = true};
const Canvas::Type valueType{.size = 0.92, .bold = true};

bool coloursByCategory(const Chart& chart) {
    return (chart.kind == Kind::Bars || chart.kind == Kind::Finding) && chart.series.size() == 1 &&
           !chart.categories.empty() && chart.categories[0].tint;
}

/// Qt Charts draws the marks. All text is ours, since it reads labels as HTML and knows neither KiB nor µs.
class ChartMarks {
public:
    ChartMarks(const Canvas& canvas, const Chart& chart, QSizeF size, double highest) : chart_(new QChart) {
        scene_.setItemIndexMethod(QGraphicsScene::NoIndex);
        scene_.addItem(chart_);
        chart_->legend()->hide();
        chart_->setBackgroundVisible(false);
        chart_->setMargins({});
        chart_->layout()->setContentsMargins(0, 0, 0, 0);
        const bool sideways = chart.kind == Kind::Bars;
        const auto count = double(chart.categories.size());
        QValueAxis* values = addAxis(sideways ? Qt::AlignBottom : Qt::AlignLeft);
        QValueAxis* places = addAxis(sideways ? Qt::AlignLeft : Qt::AlignBottom);
        for (QAbstractSeries* series : chart.kind == Kind::Lines ? lines(canvas, chart) : std::vector{bars(chart)}) {
            chart_->addSeries(series);
            series->attachAxis(values);
            series->attachAxis(places);
        }
        values->setRange(0, highest);
        places->setRange(chart.kind == Kind::Lines ? 0 : -0.5, chart.kind == Kind::Lines ? chart.span : count - 0.5);
        chart_->resize(size);
        chart_->setPlotArea({{}, size});
        chart_->layout()->activate();
    }

    void paint(QPainter& painter, const QRectF& plot) { scene_.render(&painter, plot, {{}, plot.size()}); }

private:
    QValueAxis* addAxis(Qt::Alignment side) {
        auto* axis = new QValueAxis;
        axis->setVisible(false);
        axis->setTickCount(2);
        chart_->addAxis(axis, side);
        return axis;
    }

    static QAbstractSeries* bars(const Chart& chart) {
        const bool stacked = coloursByCategory(chart); // a set has one colour, so each bar is a set of its own
        QAbstractBarSeries* bars = chart.kind == Kind::Columns ? static_cast<QAbstractBarSeries*>(new QStackedBarSeries)
                                   : stacked ? static_cast<QAbstractBarSeries*>(new QHorizontalStackedBarSeries)
                                             : new QHorizontalBarSeries;
        bars->setBarWidth(barShare);
        const auto add = [&](std::span<const Chart::Point> points, analysis::Tint tint) {
            QList<double> values(std::ssize(chart.categories));
            for (const auto& point : points) { // Qt Charts counts upwards, and we read downwards
                values[chart.kind == Kind::Bars ? values.size() - 1 - int(point.x) : int(point.x)] = point.value;
            }
            auto* set = new QBarSet({});
            set->append(values);
            set->setBrush(colorOf(tint));
            set->setPen(QPen(Qt::NoPen));
            bars->append(set);
        };
        for (const auto& series : chart.series | std::views::reverse) {
            if (!stacked) {
                add(series.points, series.tint);
                continue;
            }
            for (const auto& point : series.points) {
                add({&point, 1}, *chart.categories[std::size_t(point.x)].tint);
            }
        }
        return bars;
    }

    static std::vector<QAbstractSeries*> lines(const Canvas& canvas, const Chart& chart) {
        std::vector<QAbstractSeries*> all;
        for (const auto& series : chart.series) {
            QList<QPointF> steps;
            for (const auto& point : series.points) {
                if (!steps.isEmpty()) {
                    steps.append({point.x, steps.back().y()});
                }
                steps.append({point.x, point.value});
            }
            auto* line = new QLineSeries;
            line->replace(steps);
            line->setPen(QPen(lineColor(canvas, chart, series), 0.16 * canvas.em));
            all.push_back(line);
        }
        return all;
    }

    QGraphicsScene scene_;
    QChart* chart_;
};

/// Takes out the groups of bars that are too short to see and much the same in every series, and returns their names.
std::vector<std::string> dropSlightGroups(Chart& chart) {
    std::vector<std::string> names;
    auto points = chart.series | std::views::transform(&Chart::Series::points) | std::views::join;
    const double visible = std::ranges::max(points | std::views::transform(&Chart::Point::value)) / 100;
    for (auto index = std::ssize(chart.categories) - 1; index >= 0; --index) {
        const auto isHere = [&](const Chart::Point& point) { return point.x == double(index); };
        const auto [least, most] = std::ranges::minmax(chart.series | std::views::transform([&](auto& series) {
                                                           const auto point =
                                                               std::ranges::find_if(series.points, isHere);
                                                           return point == series.points.end() ? 0 : point->value;
                                                       }));
        if (most < visible && most < 2 * least) {
            names.insert(names.begin(), chart.categories[index].name);
            chart.categories.erase(chart.categories.begin() + index);
            for (auto& series : chart.series) {
                std::erase_if(series.points, isHere);
                std::ranges::for_each(series.points, [&](auto& point) { point.x -= point.x > double(index) ? 1 : 0; });
            }
        }
    }
    return names;
}

class ChartPicture final : public Picture {
public:
    ChartPicture(ChartSource source, bool titled) : source_(std::move(source)), titled_(titled) {}

    void paint(Canvas& canvas, const QRectF& whole) override {
        const Chart chart = filtered(source_(canvas.scene), canvas.scene);
        QRectF area = whole;
        if (titled_) {
            const bool hasHeadline = !chart.headline.empty();
            canvas.headline(cutTop(area, (hasHeadline ? 2.6 : 1.7) * canvas.em),
                            hasHeadline ? chart.headline : chart.title, {.size = hasHeadline ? 1.7 : 1, .bold = true});
        }
        if (!chart.headline.empty()) { // which says what was found, and not what was measured
            canvas.text(cutTop(area, 1.7 * canvas.em), chart.title, {.size = 1.15, .muted = true});
            cutTop(area, 0.8 * canvas.em);
        }
        if (chart.kind == Kind::Finding && !chart.categories.empty()) {
            return paintFinding(canvas, chart, area);
        }
        if (chart.isEmpty()) {
            canvas.hint(area, chart.hint);
            return;
        }
        if (chart.kind == Kind::Lanes) {
            return paintLanes(canvas, chart, area);
        }
        const bool hasLines = chart.kind == Kind::Lines || chart.kind == Kind::Curves;
        if (hasLines ? !namesLinesDirectly(canvas, chart, area) : chart.series.size() > 1) {
            std::vector<std::pair<std::string, QColor>> entries;
            entries.reserve(chart.series.size());
            for (const auto& series : chart.series) {
                entries.emplace_back(series.name, colorOf(series.tint));
            }
            area.setTop(area.top() + canvas.legend(area, entries) + (0.4 * canvas.em));
        }
        if (chart.kind == Kind::Bars) {
            paintBars(canvas, chart, area);
        } else if (chart.kind == Kind::Curves) {
            paintCurves(canvas, chart, area);
        } else {
            paintUpright(canvas, chart, area);
        }
        canvas.em = canvas.scene.em;
    }

private:
    void paintMarks(Canvas& canvas, const Chart& chart, const QRectF& plot, double highest) {
        if (plot.width() < 4 || plot.height() < 4) {
            return;
        }
        if (auto key = std::tuple(chart, plot.size(), highest, canvas.em, canvas.scene.lit); !marks_ || key != key_) {
            marks_.emplace(canvas, chart, plot.size(), highest);
            key_ = std::move(key);
        }
        marks_->paint(canvas.painter, plot);
    }

    void paintBars(Canvas& canvas, Chart chart, QRectF area) {
        if (const auto bars = double(chart.categories.size() * chart.series.size());
            chart.series.size() > 1 && bars * canvas.em > area.height() * barShare) {
            if (const auto names = dropSlightGroups(chart); !names.empty()) {
                area.setBottom(area.bottom() - (1.5 * canvas.em));
                canvas.text({area.bottomLeft(), QSizeF(area.width(), 1.5 * canvas.em)},
                            "Small and alike, so not drawn: " + join(names, ", "), small);
            }
        }
        const auto count = double(chart.categories.size());
        const auto perBand = double(chart.series.size());
        const bool axis = area.width() > 26 * canvas.em;
        const double axisHeight = axis ? 1.5 * canvas.em : 0;
        const double widestBand = canvas.scene.fillsFrame ? area.height() : (1.6 + (1.5 * perBand)) * canvas.em;
        const double band = std::min((area.height() - axisHeight) / count, widestBand);
        const double thickness = band * barShare / perBand;
        canvas.em = std::min(canvas.em * (axis ? 1 : 0.9), perBand > 1 ? thickness * 1.05 : band / 1.2);
        double nameWidth = 0;
        for (const auto& category : chart.categories) {
            nameWidth = std::min(std::max(nameWidth, canvas.width(category.name, {})), area.width() * 0.42);
        }
        double labelWidth = canvas.width("999.9 MiB", valueType);
        for (const auto& point : chart.series | std::views::transform(&Chart::Series::points) | std::views::join) {
            labelWidth = std::max(labelWidth, canvas.width(analysis::Cell(chart.unit, point.value).show() +
                                                               (point.note.empty() ? "" : "  " + point.note),
                                                           valueType));
        }
        const double gap = 0.6 * canvas.em;
        const QRectF plot(QPointF(area.left() + nameWidth + gap, area.top()),
                          QPointF(area.right() - labelWidth - gap, area.top() + (band * count)));
        const double highest = std::max({chart.highest(), canvas.scene.axisMaximum, 1.0});
        const auto x = [&](double value) { return plot.left() + (plot.width() * value / highest); };
        for (const auto& [index, category] : chart.categories | std::views::enumerate) {
            const QRectF line(area.left(), plot.top() + (double(index) * band), area.width(), band);
            if (canvas.lights(category.name) || canvas.scene.selection.covers(category.focus)) {
                canvas.box(line.adjusted(-2, 0, 2, 0), canvas.theme.highlight, Qt::transparent, 0.3);
            }
            canvas.text({line.topLeft(), QSizeF(nameWidth, band)}, category.name, {});
            if (category.focus != analysis::Focus()) {
                canvas.spots.push_back({line, category.focus});
            }
        }
        for (const double tick : ticksFor(highest, chart.unit, int(plot.width() / (6 * canvas.em)))) {
            if (axis && tick <= highest) {
                canvas.line({x(tick), plot.top()}, {x(tick), plot.bottom()}, faded(canvas.theme.border, 0.6));
                canvas.text({x(tick) - (3 * canvas.em), plot.bottom(), 6 * canvas.em, axisHeight},
                            analysis::Cell(chart.unit, tick).show(),
                            {.size = 0.85, .muted = true, .align = Qt::AlignHCenter});
            }
        }
        paintMarks(canvas, chart, plot, highest);
        for (const auto& [index, series] : chart.series | std::views::enumerate) {
            for (const auto& point : series.points) {
                const double y =
                    plot.top() + ((point.x + 0.5) * band) + ((double(index) + 0.5 - (perBand / 2)) * thickness);
                if (point.value > 0 && x(point.value) < plot.left() + 2) { // too small for a bar, but not nothing
                    const auto tint = chart.categories[std::size_t(point.x)].tint.value_or(series.tint);
                    canvas.box({plot.left(), y - (thickness / 2), 2, thickness}, colorOf(tint), Qt::transparent, 0);
                }
                if (point.range) {
                    canvas.line({x(point.range->first), y}, {x(point.range->second), y}, canvas.theme.text,
                                0.12 * canvas.em);
                }
                const std::string value = analysis::Cell(chart.unit, point.value).show();
                QRectF label(x(point.range ? point.range->second : point.value) + gap, y - canvas.em, labelWidth,
                             2 * canvas.em);
                canvas.text(label, value, valueType);
                label.setLeft(label.left() + canvas.width(value + "  ", valueType));
                canvas.text(label, point.note, {.size = 0.92, .muted = true});
            }
        }
    }

    void paintUpright(Canvas& canvas, const Chart& chart, const QRectF& area) {
        const double em = canvas.em;
        const auto ticks = ticksFor(std::max(chart.highest(), canvas.scene.axisMaximum), chart.unit,
                                    std::min(int(area.height() / (2.6 * em)), 6));
        const bool namesLines = chart.kind == Kind::Lines && namesLinesDirectly(canvas, chart, area);
        const double margin = namesLines ? lineEndWidth(canvas, chart, area) : 2 * em;
        const QRectF plot = area.adjusted(canvas.width("999.9 MiB", small) + (0.5 * em), 0.6 * em, -margin, -2.7 * em);
        for (const double tick : ticks) {
            const double y = plot.bottom() - (plot.height() * tick / ticks.back());
            canvas.line({plot.left(), y}, {plot.right(), y}, faded(canvas.theme.border, 0.6));
            canvas.text({area.left(), y - em, plot.left() - area.left() - (0.4 * em), 2 * em},
                        analysis::Cell(chart.unit, tick).show(),
                        {.size = 0.85, .muted = true, .align = Qt::AlignRight});
        }
        const auto below = [&](double x, double line, const std::string& words) {
            canvas.text({x - (6 * em), plot.bottom() + (line * 1.3 * em), 12 * em, 1.4 * em}, words,
                        {.size = 0.85, .muted = true, .align = Qt::AlignHCenter});
        };
        const int room = std::max(int(plot.width() / (5.5 * em)), 1);
        for (const double tick : ticksFor(chart.span, analysis::Unit::Time, room)) {
            if (chart.kind == Kind::Lines && tick > 0 && tick <= chart.span) { // the other axis has the corner
                below(plot.left() + (plot.width() * tick / std::max(chart.span, 1.0)), 0,
                      analysis::Cell(analysis::Unit::Time, tick).show());
            }
        }
        const double band = plot.width() / double(std::max(chart.categories.size(), 1UZ));
        for (const auto& [index, category] : chart.categories | std::views::enumerate) {
            const QRectF column(plot.left() + (double(index) * band), plot.top(), band, plot.height());
            if (canvas.scene.selection.covers(category.focus)) {
                canvas.box(column, canvas.theme.highlight, Qt::transparent, 0);
            }
            if (index % ((std::ssize(chart.categories) + room - 1) / room) == 0) {
                below(column.center().x(), 0, category.name);
            }
            if (category.focus != analysis::Focus()) {
                canvas.spots.push_back({column, category.focus});
            }
        }
        below(plot.center().x(), 1, chart.kind == Kind::Lines ? "Time since the run began" : chart.categoryName);
        paintMarks(canvas, chart, plot, ticks.back());
        if (namesLines) {
            nameLines(canvas, chart, {plot.topRight(), QSizeF(margin, plot.height())}, ticks.back());
        }
    }

    static void nameLines(const Canvas& canvas, const Chart& chart, const QRectF& margin, double highest) {
        std::vector<LineEnd> ends;
        for (const auto& series : chart.series) {
            const double last = series.points.empty() ? 0 : series.points.back().value;
            ends.push_back({margin.bottom() - (margin.height() * last / highest),
                            series.name + " " + analysis::Cell(chart.unit, last).show(),
                            lineColor(canvas, chart, series)});
        }
        paintLineEnds(canvas, ends, margin);
    }

    ChartSource source_;
    bool titled_;
    std::optional<ChartMarks> marks_;
    std::tuple<Chart, QSizeF, double, double, std::vector<std::string>> key_;
};

} // namespace

std::unique_ptr<Picture> makeChart(ChartSource source, bool titled) {
    return std::make_unique<ChartPicture>(std::move(source), titled);
}

Chart filtered(Chart chart, const Scene& scene) {
    if (!coloursByCategory(chart)) {
        std::erase_if(chart.series, [&](const auto& series) { return scene.hiddenSeries.contains(series.name); });
    } else if (!scene.hiddenSeries.empty()) {
        const Chart whole = chart;
        chart.maximum = 0;
        chart.categories.clear();
        chart.series[0].points.clear();
        for (const auto& [category, point] : std::views::zip(whole.categories, whole.series[0].points)) {
            if (!scene.hiddenSeries.contains(category.name)) {
                chart.series[0].points.emplace_back(point).x = double(chart.categories.size());
                chart.categories.push_back(category);
            }
        }
    }
    return chart;
}

std::vector<std::string> seriesNames(const Chart& chart) {
    if (coloursByCategory(chart)) {
        return chart.categories | std::views::transform(&Chart::Category::name) | std::ranges::to<std::vector>();
    }
    std::vector<std::string> names;
    for (const auto& series : chart.series) {
        if (!std::ranges::contains(names, series.name)) {
            names.push_back(series.name);
        }
    }
    return names;
}

} // namespace crossings::ui
