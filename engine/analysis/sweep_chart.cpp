#include "analysis/sweep_chart.h"

#include "analysis/narration.h"
#include "analysis/quantities.h"
#include "base/settings.h"
#include "base/text.h"

namespace crossings::analysis {
namespace {

std::optional<double> numberIn(const std::string& value) {
    return parseNumber<double>(value).or_else([&] { return std::optional<double>(parseSize(value, 1)); });
}

bool spansWidely(const std::vector<double>& values, double ratio) {
    return !values.empty() && std::ranges::min(values) > 0 &&
           std::ranges::max(values) >= ratio * std::ranges::min(values);
}

template <class Item>
std::size_t placeOf(std::vector<Item>& items, const std::string& name) {
    const std::size_t place = std::ranges::find(items, name, &Item::name) - items.begin();
    items.resize(std::max(items.size(), place + 1), {name});
    return place;
}

} // namespace

bool isSweep(const std::vector<const Replay*>& runs) {
    return std::ranges::any_of(runs, [](const Replay* run) { return !run->recording().run.varied.empty(); });
}

Chart sweepChart(const std::vector<const Replay*>& runs, const ChartLook& look) {
    const Quantity quantity = quantityNamed(look.metric);
    Chart chart{.kind = Chart::Kind::Curves,
                .title = quantity.label,
                .hint = "Choose what to vary, and press Start. Each finished run adds a point.",
                .unit = quantity.unit};
    std::map<std::pair<std::size_t, std::size_t>, std::vector<int>> points;
    for (const auto& [index, replay] : runs | std::views::enumerate) {
        if (const trace::RunStarted& run = replay->recording().run; !run.varied.empty()) {
            std::vector<std::string> line(run.variant.empty() ? 0 : 1, run.variant);
            line.append_range(run.varied | std::views::drop(1) |
                              std::views::transform([](auto& one) { return one.name + " " + one.value; }));
            chart.categoryName = run.varied[0].name;
            const std::size_t series = placeOf(chart.series, line.empty() ? run.script : join(line, ", "));
            points[{series, placeOf(chart.categories, run.varied[0].value)}].push_back(int(index));
        }
    }
    const bool numeric =
        std::ranges::all_of(chart.categories, [](auto& one) { return numberIn(one.name).has_value(); });
    for (Chart::Category& category : chart.categories) {
        chart.positions.push_back(numeric ? *numberIn(category.name) : double(chart.positions.size()));
        category.name = parseNumber<Count>(category.name)
                            .transform([](Count count) { return showCount(count); })
                            .value_or(category.name);
    }
    std::vector<double> values;
    for (const auto& [place, members] : points) {
        // What a failed run measured is of part of the work, so it is marked and not plotted.
        const auto failed =
            std::ranges::find_if(members, [&](int index) { return runs[index]->recording().hasFailed(); });
        Variant finished;
        finished.runs.append_range(members | std::views::transform([&](int index) { return runs[index]; }) |
                                   std::views::filter([](auto* run) { return !run->recording().hasFailed(); }));
        Chart::Series& series = chart.series[place.first];
        series.tint.index = int(place.first);
        if (failed != members.end()) {
            series.points.push_back(
                {.x = double(place.second), .note = outcome(*runs[*failed]), .run = *failed, .failed = true});
        }
        if (const auto known = measure(finished, quantity.probe)) {
            series.points.push_back({double(place.second),
                                     known->median,
                                     {},
                                     std::pair(known->lowest, known->highest),
                                     int(std::ranges::find(runs, finished.runs[0]) - runs.begin())});
            values.push_back(known->lowest);
        }
    }
    for (Chart::Series& series : chart.series) {
        std::ranges::stable_sort(series.points, {},
                                 [&](const Chart::Point& point) { return chart.positions[std::size_t(point.x)]; });
    }
    // A log axis has no place for zero.
    chart.logX = numeric && spansWidely(chart.positions, look.logX ? 1 : 20) && look.logX.value_or(true);
    chart.logY = spansWidely(values, look.logY ? 1 : 50) && look.logY.value_or(true);
    chart.title += chart.categoryName.empty() ? "" : " against " + chart.categoryName;
    return chart;
}

} // namespace crossings::analysis
