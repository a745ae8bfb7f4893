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

/// One for each notable crossing on the map, one for the end, and one for each scene that the run used.
std::vector<Beat> beatsOfRun(const std::shared_ptr<const analysis::Replay>& run) {
    const auto told = run->tell({});
    std::vector<Beat> beats;
    analysis::StoryTime reached{};
    for (const auto& [index, notable] :
         told->story.beats() | std::views::take(mostCrossingsTold) | std::views::enumerate) {
        const analysis::Span span{reached, std::max(notable.middle(), reached)};
        beats.push_back(
            {.title = text("Step {}: {}", index + 1, analysis::termFor(notable.boundary).name),
             .say = asProse(analysis::describe(run->recording(), run->recording().crossings.at(notable.crossing))),
             .show = Saved{.run = run, .span = span},
             .light = {analysis::termFor(notable.boundary).key}});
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
    for (const analysis::Variant& variant : variants) {
        const auto run = *std::ranges::find(runs, variant.runs.front(), [](const auto& one) { return one.get(); });
        order.steps.push_back({.title = variant.name, .beats = beatsOfRun(run)});
    }
    if (variants.size() > 1) {
        Order::Step comparison{.title = "Compared"};
        for (const std::string& metric : {analysis::mostTellingMetric(variants), std::string("time")}) {
            const std::string label = analysis::quantityNamed(metric).label;
            if (!std::ranges::contains(comparison.beats, label, &Beat::title)) {
                comparison.beats.push_back({.title = label,
                                            .say = "Each bar is one run, or the median of its repeats.",
                                            .show = Compared{.runs = runs, .metric = metric}});
            }
        }
        order.steps.push_back(std::move(comparison));
    }
    return order;
}

} // namespace crossings::lesson
