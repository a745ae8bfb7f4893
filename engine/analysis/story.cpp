#include "analysis/story.h"

#include <bit>

namespace crossings::analysis {
namespace {

using namespace std::chrono_literals;

constexpr StoryTime flight = 700ms;
constexpr std::size_t mostParcels = 24;

/// Work that stays in one place is shown only where it is the lesson: a large function or value being rebuilt.
bool isShown(const trace::Crossing& crossing) {
    return crossing.moves() || (crossing.cargo != trace::Cargo::Rows && crossing.step != trace::Step::Copy &&
                                crossing.encodedBytes >= 64 * KiB);
}

/// Long enough to read the caption at first, and ever shorter as the kind becomes familiar.
StoryTime dwellFor(const trace::Crossing& crossing, int inStage, int earlierStages) {
    if (inStage > 0) {
        return inStage < 8 && earlierStages < 4 ? 160ms : 0ms;
    }
    const bool plumbing = crossing.cargo != trace::Cargo::Rows && crossing.encodedBytes < 64 * KiB;
    if (earlierStages == 0 || (!plumbing && earlierStages < 3)) {
        return plumbing ? 1800ms : 2600ms;
    }
    return earlierStages < 8 ? 700ms : earlierStages < 40 ? 100ms : 10ms;
}

} // namespace

void Story::extend(const trace::Recording& recording) {
    const Time before = std::exchange(horizon_, recording.horizon);
    if (std::exchange(crossings_, recording.crossings.size()) == crossings_ || before == horizon_) {
        dwell(before, dwellForHeap(recording));
        return;
    }
    const trace::Crossing& crossing = recording.crossings.back();
    if (!isShown(crossing)) {
        return;
    }
    const bool betweenExecutors = crossing.step == trace::Step::Copy && crossing.from.site != trace::Site::Driver &&
                                  crossing.from.executor != crossing.to.executor;
    const Kind kind{crossing.boundary, crossing.cargo, crossing.step, crossing.to.site, betweenExecutors};
    // What the driver does between stages is told apart by the stage that came before.
    const int scope = crossing.stage != trace::none ? crossing.stage : -1 - int(recording.currentStage.values.size());
    const int inStage = seenInStage_[{scope, kind}]++;
    const int earlierStages = inStage == 0 ? stagesSeen_[kind]++ : stagesSeen_[kind] - 1;
    const StoryTime length = dwellFor(crossing, inStage, earlierStages);
    if (length == StoryTime::zero()) {
        return;
    }
    const Time began = std::clamp(crossing.at - std::min(crossing.wall, crossing.at), before, crossing.at - Time(1));
    const StoryTime start = at(began);
    dwell(began, length);
    if (inStage == 0) {
        beats_.push_back({static_cast<int>(crossings_) - 1, start, knots_.back().story});
    }
}

void Story::dwell(Time from, StoryTime length) {
    if (length > StoryTime::zero() && from < horizon_) {
        const StoryTime start = at(from);
        if (from > knots_.back().real) {
            knots_.push_back({from, start});
        }
        knots_.push_back({horizon_, start + std::max<StoryTime>(length, horizon_ - from)});
    }
}

/// The first executor's heap is seen to fill a few times, and the first collections of each kind are read out.
StoryTime Story::dwellForHeap(const trace::Recording& recording) {
    if (recording.collections.size() > collections_[0] + collections_[1]) {
        const std::size_t ordinal = ++collections_.at(recording.collections.back().full ? 1 : 0);
        return ordinal <= 2 ? 2600ms : ordinal <= 12 ? 300ms : 0ms;
    }
    const auto young = recording.gauges.find({trace::Gauge::HeapYoung, {trace::Site::Executor, 0}});
    return young != recording.gauges.end() && young->second.times.back() == horizon_ && young->second.times.size() <= 60
               ? 120ms
               : 0ms;
}

// Rounding up here and down in realAt makes the round trip exact, since no slope is below 1.
StoryTime Story::at(Time time) const {
    const auto next = std::ranges::upper_bound(knots_, std::max(time, Time()), {}, &Knot::real);
    const Knot& last = *std::prev(next);
    if (next == knots_.end()) {
        return last.story + (time - last.real);
    }
    const __int128 run = (next->real - last.real).count();
    const __int128 rise = (next->story - last.story).count();
    return last.story + StoryTime(((std::max(time, Time()) - last.real).count() * rise + run - 1) / run);
}

Time Story::realAt(StoryTime time) const {
    time = std::max(time, StoryTime());
    const auto next = std::ranges::upper_bound(knots_, time, {}, &Knot::story);
    const Knot& last = *std::prev(next);
    if (next == knots_.end()) {
        return last.real + (time - last.story);
    }
    const __int128 run = (next->real - last.real).count();
    return last.real + Time((time - last.story).count() * run / (next->story - last.story).count());
}

const Story::Beat* Story::beatAt(StoryTime time) const {
    const auto next = std::ranges::upper_bound(beats_, time, {}, &Beat::start);
    return next == beats_.begin() ? nullptr : &*std::prev(next);
}

std::vector<Parcel> parcelsAt(const trace::Recording& recording, const Story& story, StoryTime time) {
    std::vector<Parcel> parcels;
    const auto* beat = story.beatAt(time);
    if (beat != nullptr && time < beat->end) {
        parcels.push_back({beat->crossing, toSeconds(time - beat->start) / toSeconds(beat->end - beat->start), true});
    }
    const std::size_t first = trace::until(recording.crossings, story.realAt(time)).size();
    const std::size_t last = trace::until(recording.crossings, story.realAt(time + flight)).size();
    const std::size_t stride = std::bit_ceil(((last - first) / mostParcels) + 1);
    for (std::size_t group = first / stride; group * stride < last; ++group) {
        // A different member of each group, or the sample would fall into step with the tasks' rhythm.
        const std::size_t index = (group * stride) + (group * 7 % stride);
        if (index < first || index >= last || !isShown(recording.crossings[index]) ||
            std::ranges::binary_search(story.beats(), int(index), {}, &Story::Beat::crossing)) {
            continue;
        }
        const StoryTime left = story.at(recording.crossings[index].at) - time;
        parcels.push_back({static_cast<int>(index), 1 - (toSeconds(left) / toSeconds(flight)), false});
    }
    return parcels;
}

} // namespace crossings::analysis
