#include "analysis/story.h"

#include <cmath>
#include <numeric>

namespace crossings::analysis {
namespace {

using namespace std::chrono_literals;

constexpr StoryTime opening = 400ms;
constexpr StoryTime notableFlight = 2200ms; ///< Long enough to read the caption.
constexpr StoryTime shortestFlight = 700ms;
constexpr StoryTime longestLeadIn = 2000ms;
constexpr StoryTime restOfAKind = 3500ms;
constexpr StoryTime holdOnFailure = 3000ms;
constexpr std::size_t fewCues = 12; ///< So few are all notable.

constexpr std::size_t cuesOneAtATime = 40; ///< Up to so many, no two flights overlap.

std::vector<StoryTime> lengthsOf(const std::vector<Cue>& cues) {
    std::map<int, Count> counts;
    std::ranges::for_each(cues, [&](const Cue& cue) { ++counts[cue.kind]; });
    std::map<int, Count> seen;
    std::vector<StoryTime> lengths;
    lengths.reserve(cues.size());
    for (const Cue& cue : cues) {
        const bool notable = seen[cue.kind]++ == 0 || cues.size() <= fewCues;
        if (notable) {
            lengths.push_back(notableFlight * cue.dwell);
        } else if (cues.size() <= cuesOneAtATime) {
            lengths.push_back(shortestFlight);
        } else {
            lengths.push_back(std::min(restOfAKind / counts[cue.kind], shortestFlight));
        }
    }
    const auto leadIn = std::span(lengths).first(std::ranges::find(cues, false, &Cue::leadsIn) - cues.begin());
    if (const StoryTime total = std::reduce(leadIn.begin(), leadIn.end()); total > longestLeadIn) {
        const double squeeze = toSeconds(longestLeadIn) / toSeconds(total);
        std::ranges::for_each(leadIn, [&](StoryTime& length) { length = fromSeconds(toSeconds(length) * squeeze); });
    }
    return lengths;
}

/// `part` of `whole`, on the scale of `onto`.
std::int64_t rescaled(std::int64_t part, std::int64_t whole, std::int64_t onto) {
    return std::int64_t(__int128(part) * onto / whole);
}

} // namespace

double Span::progress(StoryTime position) const {
    if (position >= end) {
        return 1;
    }
    return position <= start ? 0 : toSeconds(position - start) / toSeconds(end - start);
}

Span Span::turn(std::size_t index, std::size_t count) const {
    const StoryTime spare = count > 1 ? (end - start) * 2 / 5 : StoryTime();
    const StoryTime wait = spare * Count(index) / std::max<Count>(Count(count) - 1, 1);
    return {start + wait, end - spare + wait};
}

Story::Story(const trace::Recording& recording, std::vector<Cue> cues, const Captioner& captionOf) {
    if (cues.empty() && recording.horizon == Time()) {
        return;
    }
    std::ranges::stable_sort(cues, {}, &Cue::at);
    for (const auto& [cue, length] : std::views::zip(cues, lengthsOf(cues))) {
        landings_.try_emplace(cue.name, cue.at).first->second.last = cue.at;
        const StoryTime start = std::max(knots_.back().story, opening);
        if (cue.at > knots_.back().real) {
            knots_.push_back({cue.at, start + std::max(length, StoryTime(1))});
            if (length >= notableFlight / 2) {
                beats_.push_back({{start, start + length}, cue.boundary, cue.crossing, captionOf(cue)});
            }
        } else if (length >= notableFlight && (beats_.empty() || beats_.back().end < start)) { // a log's times tie
            knots_.back().story += length;
            beats_.push_back({{start, start + length}, cue.boundary, cue.crossing, captionOf(cue)});
        }
    }
    const StoryTime hold = recording.hasFailed() ? holdOnFailure : shortestFlight;
    knots_.push_back({std::max(recording.horizon, knots_.back().real + Time(1)), knots_.back().story + hold});
}

StoryTime Story::at(Time time) const {
    const auto next = std::ranges::lower_bound(knots_, time, {}, &Knot::real);
    if (next == knots_.end() || next == knots_.begin()) {
        return next == knots_.end() ? length() : StoryTime();
    }
    const Knot& last = *std::prev(next);
    return last.story + StoryTime(rescaled((time - last.real).count(), (next->real - last.real).count(),
                                           (next->story - last.story).count()));
}

StoryTime Story::landedBy(Time time) const {
    return std::prev(std::ranges::upper_bound(knots_, std::max(time, Time()), {}, &Knot::real))->story;
}

Time Story::realAt(StoryTime position) const {
    const auto next = std::ranges::upper_bound(knots_, std::max(position, StoryTime()), {}, &Knot::story);
    const Knot& last = *std::prev(next);
    if (next == knots_.end()) {
        return std::max(last.real, Time());
    }
    const Time since(rescaled((position - last.story).count(), (next->story - last.story).count(),
                              (next->real - last.real).count()));
    return std::max(last.real + since, Time());
}

const Story::Beat* Story::beatAt(StoryTime position) const {
    const auto next = std::ranges::upper_bound(beats_, position, {}, &Beat::start);
    return next == beats_.begin() ? nullptr : &*std::prev(next);
}

Span Story::leadingTo(Time time) const {
    if (time == trace::never) {
        return {StoryTime::max(), StoryTime::max()};
    }
    const StoryTime end = at(time);
    StoryTime start = end - shortestFlight;
    if (const auto knot = std::ranges::lower_bound(knots_, time, {}, &Knot::real);
        knot != knots_.end() && knot != knots_.begin() && knot->real == time) {
        start = std::min(start, std::max(std::prev(knot)->story, opening));
    }
    return {std::max(start, StoryTime()), end};
}

Span flightAt(const Story& story, const trace::Series<Bytes>& total, double amount) {
    const std::size_t index = std::ranges::lower_bound(total.values, Bytes(std::ceil(amount))) - total.values.begin();
    if (index == total.values.size()) {
        return story.leadingTo(trace::never);
    }
    constexpr std::size_t turns = 1000;
    const double before = index > 0 ? double(total.values[index - 1]) : 0;
    const double share = std::clamp((amount - before) / std::max(double(total.values[index]) - before, 1.0), 0.0, 1.0);
    return story.leadingTo(total.times[index]).turn(std::size_t(share * (turns - 1)), turns);
}

std::vector<Grain> grainsOf(const Story& story, const trace::Series<Bytes>& total, double unit) {
    constexpr std::size_t mostGrains = 1000;
    const auto all = double(total.last());
    std::vector<Grain> grains;
    while (double(grains.size()) * unit < all && grains.size() < mostGrains) {
        const double before = double(grains.size()) * unit;
        const double after = std::min(before + unit, all);
        grains.push_back({(after - before) / unit, flightAt(story, total, after)});
    }
    return grains;
}

} // namespace crossings::analysis
