#include "analysis/bar_chart.h"

#include "analysis/narration.h"
#include "base/text.h"

namespace crossings::analysis {
namespace {

struct Bar {
    std::string name;
    Measurement measured;
    bool failed = false;
    int color = 0;

    double value() const { return measured.median; }
};

bool isWallTime(const Quantity& quantity) {
    return std::ranges::contains(std::array<std::string_view, 4>{"time", "lastJob", "script", "whole"}, quantity.name);
}

std::string contrastOf(const Bar& subject, const Bar& other, const Quantity& quantity) {
    const bool isLess = subject.value() < other.value();
    const Bar& low = isLess ? subject : other;
    const Bar& high = isLess ? other : subject;
    if (low.value() == high.value()) {
        return text("{} and {} come out the same", subject.name, other.name);
    }
    if (low.value() <= 0) {
        return text("{}: {}, against {} for {}", subject.name, Cell(quantity.unit, subject.value()).show(),
                    Cell(quantity.unit, other.value()).show(), other.name);
    }
    if (!differClearly(low.measured, high.measured, quantity.unit)) {
        return text("No clear difference between {} and {}", subject.name, other.name);
    }
    const std::string ratio = showRatio(high.value() / low.value());
    if (isWallTime(quantity)) {
        return isLess ? text("{}: {} as fast as {}", subject.name, ratio, other.name)
                      : text("{}: {} as slow as {}", subject.name, ratio, other.name);
    }
    if (quantity.unit == Unit::Count) {
        return text("{}: {} {} {}", subject.name, ratio, isLess ? "fewer than" : "as many as", other.name);
    }
    return text("{}: {} {} {}", subject.name, ratio, isLess ? "less than" : "as much as", other.name);
}

/// What a run measured before it failed is no figure to set against another's.
std::string headlineOf(std::vector<Bar> bars, const Quantity& quantity, std::span<const std::string> subjects) {
    const std::string subject = subjects.empty() ? "" : subjects.front();
    if (bars.empty()) {
        return quantity.label;
    }
    std::vector<std::string> failures;
    for (const Bar& bar : bars) {
        if (bar.failed) {
            failures.push_back(bar.name);
        }
    }
    const bool subjectFailed = std::ranges::contains(failures, subject);
    std::erase_if(bars, [](const Bar& bar) { return bar.failed; });
    if (subjectFailed || (!failures.empty() && bars.size() < 2)) {
        return failures.size() > 2 ? text("{} of these failed", failures.size()) : join(failures, " and ") + " failed";
    }
    if (bars.size() == 1) {
        return text("{}: {}", bars.front().name, Cell(quantity.unit, bars.front().value()).show());
    }
    std::ranges::stable_sort(bars, {}, &Bar::value);
    const auto named = std::ranges::find(bars, subject, &Bar::name);
    const Bar& chosen = named != bars.end() ? *named : bars.front();
    if (const auto rival = subjects.size() > 1 ? std::ranges::find(bars, subjects[1], &Bar::name) : bars.end();
        rival != bars.end()) {
        return contrastOf(chosen, *rival, quantity);
    }
    const bool isNearerTheTop = chosen.value() * chosen.value() > bars.front().value() * bars.back().value();
    return contrastOf(chosen, isNearerTheTop || &chosen == &bars.back() ? bars.front() : bars.back(), quantity);
}

void addMeasured(std::vector<Bar>& bars, const std::string& name, const Variant& variant, const Quantity& quantity,
                 std::ptrdiff_t place) {
    if (const auto measured = measure(variant, quantity.probe)) {
        bars.push_back({name, *measured, variant.runs.front()->recording().hasFailed(), int(place)});
    }
}

Chart chartOf(const std::vector<Bar>& bars, const Quantity& quantity, std::span<const std::string> subjects) {
    Chart chart{.kind = Chart::Kind::Finding,
                .title = quantity.label,
                .hint = text("None of these runs holds the figure '{}'.", quantity.name),
                .unit = quantity.unit,
                .categoryName = "Variant",
                .series = {{quantity.label}}};
    for (const Bar& bar : bars) {
        Chart::Point point{.x = double(chart.categories.size()), .value = bar.value(), .failed = bar.failed};
        if (bar.measured.lowest < bar.measured.highest && quantity.unit == Unit::Time) {
            point.range = {bar.measured.lowest, bar.measured.highest};
        }
        chart.categories.push_back({.name = bar.name, .tint = Tint{.index = bar.color}});
        chart.series.front().points.push_back(point);
    }
    chart.headline = headlineOf(bars, quantity, subjects);
    return chart;
}

} // namespace

Chart barChart(const std::vector<Variant>& variants, const Quantity& quantity, std::span<const std::string> subjects) {
    std::vector<Bar> bars;
    for (const auto& [place, variant] : variants | std::views::enumerate) {
        addMeasured(bars, variant.name, variant, quantity, place);
    }
    return chartOf(bars, quantity, subjects);
}

Chart barChart(const Variant& variant, const std::vector<Quantity>& figures, std::span<const std::string> subjects) {
    std::vector<Bar> bars;
    for (const auto& [place, figure] : figures | std::views::enumerate) {
        addMeasured(bars, figure.label, variant, figure, place);
    }
    return chartOf(bars, figures.front(), subjects);
}

std::string mostTellingMetric(const std::vector<Variant>& variants) {
    std::string metric = "time";
    double widestGap = 10 * KiB;
    for (const Quantity& quantity : quantities()) {
        if (!quantity.name.ends_with(".bytes")) {
            continue;
        }
        const auto points = barChart(variants, quantity).series.front().points;
        if (points.size() < 2) {
            continue;
        }
        const auto [least, most] = std::ranges::minmax(points | std::views::transform(&Chart::Point::value));
        if (most > 2 * least && most - least > widestGap) {
            widestGap = most - least;
            metric = quantity.name;
        }
    }
    return metric;
}

std::vector<Variant> withEngines(std::vector<Variant> variants) {
    const auto isSparks = [](const Variant& variant) { return variant.runs.front()->recording().run.ranOnSpark; };
    if (std::ranges::any_of(variants, isSparks) && !std::ranges::all_of(variants, isSparks)) {
        for (Variant& variant : variants) {
            const Replay& run = *variant.runs.front();
            const std::string title = run.title().substr(0, run.title().rfind(", on real Spark"));
            variant.name = text("{}, on {}", title, engineName(run.recording()));
        }
    }
    return variants;
}

} // namespace crossings::analysis
