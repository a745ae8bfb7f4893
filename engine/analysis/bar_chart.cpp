#include "analysis/bar_chart.h"

#include "analysis/narration.h"
#include "analysis/vocabulary.h"
#include "base/text.h"

namespace crossings::analysis {
namespace {

struct Bar {
    std::string name;
    std::optional<Measurement> measured;
    std::string mishap; ///< Empty if its run went well.
    int color = 0;

    double value() const { return measured ? measured->median : 0; }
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
    if (!differClearly(low.measured.value(), high.measured.value(), quantity.unit)) {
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
    std::string verb = "failed";
    for (const Bar& bar : bars) {
        if (!bar.mishap.empty()) {
            failures.push_back(bar.name);
            verb = bar.mishap == "failed" ? verb : "did not finish";
        }
    }
    const bool subjectFailed = std::ranges::contains(failures, subject);
    std::erase_if(bars, [](const Bar& bar) { return !bar.mishap.empty(); });
    if (subjectFailed || (!failures.empty() && bars.size() < 2)) {
        return text("{} {}", failures.size() > 2 ? text("{} of these", failures.size()) : join(failures, " and "),
                    verb);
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

std::string mishapOf(const trace::Recording& recording) {
    if (recording.hasFailed()) {
        return "failed";
    }
    return recording.ending() != nullptr && recording.ending()->outcome == trace::Outcome::Succeeded ? "" : "cut short";
}

void addMeasured(std::vector<Bar>& bars, const std::string& name, const Variant& variant, const Quantity& quantity,
                 std::ptrdiff_t place) {
    Bar bar{name, measure(variant, quantity.probe), mishapOf(variant.runs.front()->recording()), int(place)};
    if (bar.measured || !bar.mishap.empty()) {
        bars.push_back(std::move(bar));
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
        Chart::Point point{.x = double(chart.categories.size()),
                           .value = bar.value(),
                           .note = bar.mishap,
                           .failed = !bar.mishap.empty(),
                           .unknown = !bar.measured};
        if (bar.measured && bar.measured->lowest < bar.measured->highest && quantity.unit == Unit::Time) {
            point.range = {bar.measured->lowest, bar.measured->highest};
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
    double widestGap = 0;
    for (const BoundaryTerm& term : boundaryTerms()) {
        const Quantity quantity = quantityNamed(text("{}.bytes", term.key));
        const auto points = barChart(variants, quantity).series.front().points;
        if (points.size() < 2) {
            continue;
        }
        const auto [least, most] = std::ranges::minmax(points | std::views::transform(&Chart::Point::value));
        const double gap = (most - least) * weightOf(term.boundary);
        if (most > 2 * least && most - least > 10 * KiB && gap > widestGap) {
            widestGap = gap;
            metric = quantity.name;
        }
    }
    return metric;
}

std::vector<Variant> withEngines(std::vector<Variant> variants) {
    const auto isSparks = [](const Variant& variant) { return variant.runs.front()->recording().run.ranOnSpark; };
    if (std::ranges::any_of(variants, isSparks) && !std::ranges::all_of(variants, isSparks)) {
        for (Variant& variant : variants) {
            const std::string engine = engineName(variant.runs.front()->recording());
            variant.name += variant.name.contains(", on real Spark") ? "" : ", on " + engine;
        }
    }
    return variants;
}

} // namespace crossings::analysis
