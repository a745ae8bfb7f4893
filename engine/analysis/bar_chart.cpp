#include "analysis/bar_chart.h"

namespace crossings::analysis {

Chart barChart(const std::vector<Variant>& variants, const Quantity& quantity) {
    Chart chart{.title = quantity.label,
                .hint = "These runs do not hold that figure.",
                .unit = quantity.unit,
                .categoryName = "Variant",
                .series = {{quantity.label}}};
    for (const Variant& variant : variants) {
        const auto measured = measure(variant, quantity.probe);
        if (!measured) {
            continue;
        }
        Chart::Point point{.x = double(chart.categories.size()), .value = measured->median};
        if (measured->lowest < measured->highest && quantity.unit == Unit::Time) {
            point.range = {measured->lowest, measured->highest};
        }
        if (variant.runs.front()->recording().hasFailed()) {
            point.note = "failed";
        }
        chart.categories.push_back(
            {.name = variant.name, .tint = Tint{Tint::Palette::Series, int(&variant - variants.data())}});
        chart.series.front().points.push_back(point);
    }
    return chart;
}

} // namespace crossings::analysis
