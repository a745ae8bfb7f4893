#include "analysis/bar_chart.h"
#include "analysis/narration.h"
#include "analysis/vocabulary.h"
#include "base/text.h"
#include "lesson/figures.h"
#include "lesson/order.h"

namespace crossings::lesson {
namespace {

constexpr std::size_t mostCrossingsTold = 300;
constexpr std::size_t mostRunsTold = 24;

/// One for each row of notable crossings at one boundary, one for the end, and one for each scene that the run used.
std::vector<Beat> beatsOfRun(const std::shared_ptr<const analysis::Replay>& run) {
    const auto told = run->tell({});
    const auto sameBoundary = [](const auto& one, const auto& next) { return one.boundary == next.boundary; };
    std::vector<Beat> beats;
    std::set<trace::Boundary> explained;
    analysis::StoryTime reached{};
    for (const auto row :
         told->story.beats() | std::views::chunk_by(sameBoundary) | std::views::take(mostCrossingsTold)) {
        const analysis::BoundaryTerm& term = analysis::termFor(row.front().boundary);
        const analysis::Span span{reached, std::max(row.back().end, reached)};
        const std::string amount =
            text("So far {} has crossed here, of {} in all.",
                 showBytes(run->recording().totals[term.boundary].at(told->story.realAt(span.end)).bytes),
                 showBytes(run->recording().totals[term.boundary].last().bytes));
        const bool isNew = explained.insert(term.boundary).second;
        beats.push_back({.title = text("Step {}: {}", beats.size() + 1, term.name),
                         .say = isNew ? text("{}\n\n{}", asProse(term.explanation), amount) : amount,
                         .show = Saved{.run = run, .span = span},
                         .light = {term.key}});
        reached = span.end;
    }
    beats.push_back({.title = "How it ended",
                     .say = asProse(analysis::outcome(*run)),
                     .show = Saved{.run = run, .span = {reached, told->story.length()}}});
    for (const analysis::TopicTerm& term : analysis::topicTerms) {
        if (term.topic != analysis::Topic::Map && analysis::isUsed(run->recording(), term.topic)) {
            const auto scene = run->tell({term.topic, {}});
            beats.push_back({.title = term.title,
                             .say = asProse(scene->summary),
                             .show = Saved{.run = run, .topic = term.topic, .span = {{}, scene->story.length()}}});
        }
    }
    return beats;
}

} // namespace

Order orderOfRuns(const Replays& runs) {
    const auto variants = analysis::groupRepeats(variantOf({}, runs).runs);
    if (variants.size() > mostRunsTold) {
        fail("At most {} different runs can be published together, and these are {}.", mostRunsTold, variants.size());
    }
    Order order{.title = join({std::from_range, variants | std::views::transform(&analysis::Variant::name)}, " and ")};
    if (variants.size() > 1) {
        Outline outline{.title = "The runs"};
        for (const analysis::Variant& variant : variants) {
            outline.items.push_back({.heading = variant.name});
        }
        order.steps.push_back({.title = order.title,
                               .beats = {{.title = order.title,
                                          .say = "Each run is shown in turn, and then they are compared.",
                                          .show = std::move(outline)}}});
    }
    for (const analysis::Variant& variant : variants) {
        const auto run = *std::ranges::find(runs, variant.runs.front(), [](const auto& one) { return one.get(); });
        order.steps.push_back({.title = variant.name, .beats = beatsOfRun(run)});
        for (Beat& beat : order.steps.back().beats) {
            beat.title = variants.size() > 1 ? text("{} · {}", variant.name, beat.title) : beat.title;
        }
    }
    if (variants.size() > 1) {
        Order::Step comparison{.title = "Compared"};
        for (const std::string& metric : {analysis::mostTellingMetric(variants), std::string("time")}) {
            const std::string label = analysis::quantityNamed(metric).label;
            const bool isKnown = !analysis::barChart(variants, analysis::quantityNamed(metric)).categories.empty();
            if (isKnown && !std::ranges::contains(comparison.beats, label, &Beat::title)) {
                comparison.beats.push_back({.title = label,
                                            .say = "Each bar is one run, or the median of its repeats.",
                                            .show = Compared{.runs = runs, .metric = metric}});
            }
        }
        if (!comparison.beats.empty()) {
            order.steps.push_back(std::move(comparison));
        }
    }
    return order;
}

} // namespace crossings::lesson
