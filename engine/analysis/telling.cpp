#include "analysis/telling.h"

namespace crossings::analysis {
namespace {

template <class Model>
Telling widened(Told<Model> told) {
    return {std::move(told.model), std::move(told.story), std::move(told.summary)};
}

Telling tellAbout(const trace::Recording& recording, const Subject& subject) {
    switch (subject.topic) {
    case Topic::Map:
        return widened(tellCluster(recording, subject.housekeeping));
    case Topic::Shuffle:
        return widened(tellShuffle(recording, subject.focus.stage));
    case Topic::Closure:
        return widened(tellClosure(recording));
    case Topic::Memory:
        return widened(tellMemory(recording, subject.focus.task));
    case Topic::Pipe:
        return widened(tellPipe(recording, subject.focus.stage));
    case Topic::Driver:
        return widened(tellDriver(recording));
    case Topic::Record:
        return widened(tellRecord(recording, subject.focus));
    }
    std::unreachable();
}

} // namespace

Topic topicNamed(std::string_view name) {
    const auto* found = std::ranges::find(topicTerms, name, &TopicTerm::name);
    return found != topicTerms.end() ? found->topic : Topic::Map;
}

Topic topicOf(trace::Boundary boundary) {
    using enum trace::Boundary;
    switch (boundary) {
    case Task:
    case Broadcast:
    case FromDriverPython:
        return Topic::Closure;
    case Shuffle:
        return Topic::Shuffle;
    case Spill:
    case Cache:
        return Topic::Memory;
    case ToPython:
    case FromPython:
        return Topic::Pipe;
    case Result:
    case ToDriverPython:
        return Topic::Driver;
    case Input:
    case Output:
        return Topic::Record;
    }
    std::unreachable();
}

Subject::Subject(Topic shown, const Focus& selection, bool withHousekeeping) : topic(shown) {
    if (topic == Topic::Map) {
        housekeeping = withHousekeeping;
    } else if (topic == Topic::Shuffle || topic == Topic::Pipe) {
        focus.stage = selection.stage;
    } else if (topic == Topic::Memory) {
        focus.task = selection.task;
    } else if (topic == Topic::Record) {
        focus = selection;
    }
}

std::shared_ptr<const Telling> Tellings::of(const trace::Recording& recording, const Subject& subject) const {
    constexpr std::size_t mostKept = 24;
    const std::scoped_lock lock(mutex_);
    if (const auto known = std::ranges::find(told_, subject, [](auto& one) { return one.first; });
        known != told_.end()) {
        std::ranges::rotate(known, known + 1, told_.end()); // so that what is in use is the last to go
        return told_.back().second;
    }
    if (told_.size() == mostKept) {
        told_.erase(told_.begin());
    }
    const auto start = Clock::now();
    told_.emplace_back(subject, std::make_shared<Telling>(tellAbout(recording, subject)));
    keptUntil_ = std::max(keptUntil_, Clock::now() + (50 * (Clock::now() - start)));
    return told_.back().second;
}

void Tellings::forget() {
    const std::scoped_lock lock(mutex_);
    told_.clear();
}

void Tellings::forgetIfCheap() {
    if (Clock::now() >= keptUntil_) {
        forget();
    }
}

bool isUsed(const trace::Recording& recording, Topic topic) {
    const auto crossed = [&](trace::Boundary boundary) { return recording.totals[boundary].last().bytes > 0; };
    switch (topic) {
    case Topic::Map:
        return true;
    case Topic::Shuffle:
        return crossed(trace::Boundary::Shuffle) || (crossed(trace::Boundary::Broadcast) && !recording.queries.empty());
    case Topic::Closure:
        return !recording.closures.empty();
    case Topic::Memory:
        return !recording.blockChanges.empty() || crossed(trace::Boundary::Spill) || recording.usesHeap();
    case Topic::Pipe:
        return crossed(trace::Boundary::ToPython) || crossed(trace::Boundary::FromPython);
    case Topic::Driver:
        return crossed(trace::Boundary::Result);
    case Topic::Record:
        return !recording.samples.empty();
    }
    std::unreachable();
}

} // namespace crossings::analysis
