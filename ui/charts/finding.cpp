#include "ui/charts/finding.h"

#include "ui/charts/labels.h"
#include "ui/scenes/geometry.h"

namespace crossings::ui {
namespace {

using analysis::Chart;

std::string figureOf(const Chart& chart, const Chart::Point& point) {
    if (point.unknown) {
        return point.note;
    }
    const std::string figure = analysis::Cell(chart.unit, point.value).show();
    return point.failed ? figure + ", then " + point.note : figure;
}

class FindingPainter {
public:
    FindingPainter(const Canvas& canvas, const Chart& chart, const QRectF& area)
        : canvas_(canvas), chart_(chart), points_(chart.series.front().points), area_(area), em_(canvas.em),
          rowHeight_(area.height() / double(points_.size())), namesAbove_(rowHeight_ >= 3.3 * em_) {
        const double size = std::clamp(std::min(rowHeight_ / (namesAbove_ ? 4.2 : 1.3), area.width() / 26) / em_, 0.6,
                                       namesAbove_ ? 1.7 : 1.0);
        nameType_ = {.size = namesAbove_ ? std::max(size, 0.9) : size, .bold = namesAbove_};
        figureType_ = {.size = nameType_.size * (namesAbove_ ? 1.2 : 1), .bold = true};
        for (const Chart::Category& category : chart.categories) {
            lit_.push_back(canvas.lights(category.name));
            nameWidth_ = std::max(nameWidth_, canvas.width(category.name, nameType_) + (0.8 * em_));
        }
        nameWidth_ = namesAbove_ ? 0 : std::min(nameWidth_, 0.45 * area.width());
        double figureWidth = 0;
        for (const Chart::Point& point : points_) {
            figureWidth = std::max(figureWidth, canvas.width(figureOf(chart, point), figureType_));
        }
        const double room = area.width() - nameWidth_ - figureWidth - (0.7 * em_);
        scale_ = std::max(room, em_) / std::max({chart.highest(), canvas.scene.axisMaximum, 1.0});
    }

    void paint() const {
        const auto lit = std::ranges::find(lit_, true);
        const auto pointedAt = lit != lit_.end()
                                   ? lit - lit_.begin()
                                   : std::ranges::min_element(points_, {}, &Chart::Point::value) - points_.begin();
        for (std::size_t index = 0; index < points_.size(); ++index) {
            const QRectF row(area_.left(), area_.top() + (double(index) * rowHeight_), area_.width(), rowHeight_);
            const auto [bar, figure] = paintRow(row, index);
            if (std::cmp_equal(index, pointedAt)) {
                const QRectF beside(figure.topRight(), QPointF(row.right(), figure.bottom()));
                paintCalloutOfBar(canvas_, bar, beside);
            }
        }
    }

private:
    /// Returns where the bar and its figure are.
    std::pair<QRectF, QRectF> paintRow(QRectF row, std::size_t index) const {
        const Chart::Point& point = points_[index];
        const Chart::Category& category = chart_.categories[index];
        const bool isDimmed = !lit_[index] && std::ranges::contains(lit_, true);
        row.adjust(0, 0.06 * rowHeight_, 0, -0.12 * rowHeight_);
        cutTop(row, std::max(row.height() - (11 * em_), 0.0) / 2); // a bar or two stand in the middle of a tall frame
        const QRectF name = namesAbove_ ? cutTop(row, 1.5 * nameType_.size * em_)
                                        : QRectF(row.topLeft(), QSizeF(nameWidth_, row.height()));
        canvas_.text(name, category.name, nameType_);
        const QRectF bar(row.left() + nameWidth_, row.top(),
                         std::max(point.value * scale_, point.value > 0 ? 3.0 : 1.0), std::min(row.height(), 8 * em_));
        const QColor color =
            isDimmed ? faded(canvas_.theme.muted, 0.45) : colorOf(category.tint.value_or(analysis::Tint()));
        if (point.failed) {
            canvas_.box(bar, faded(canvas_.theme.danger, 0.15), canvas_.theme.danger, 0, 0.12 * em_);
        } else {
            canvas_.box(bar, color, Qt::transparent, 0.12);
        }
        double end = bar.right();
        if (point.range) {
            end = bar.left() + (point.range->second * scale_);
            canvas_.line({bar.left() + (point.range->first * scale_), bar.center().y()}, {end, bar.center().y()},
                         canvas_.theme.text, 0.1 * em_);
        }
        Canvas::Type type = figureType_;
        type.color = point.failed ? canvas_.theme.danger : canvas_.theme.text;
        const std::string words = figureOf(chart_, point);
        const QRectF figure(end + (0.5 * em_), bar.top(), canvas_.width(words, type) + 1, bar.height());
        canvas_.text(figure, words, type);
        return {bar, figure};
    }

    const Canvas& canvas_;
    const Chart& chart_;
    const std::vector<Chart::Point>& points_;
    QRectF area_;
    double em_;
    double rowHeight_;
    bool namesAbove_;
    Canvas::Type nameType_;
    Canvas::Type figureType_;
    std::vector<bool> lit_;
    double nameWidth_ = 0;
    double scale_ = 1;
};

} // namespace

void paintFinding(Canvas& canvas, const Chart& chart, const QRectF& area) {
    FindingPainter(canvas, chart, area).paint();
}

} // namespace crossings::ui
