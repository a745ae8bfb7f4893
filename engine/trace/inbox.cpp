#include "trace/inbox.h"
#include "base/memory.h"

namespace crossings::trace {

void Inbox::post(Event event) {
    const memory::Charging nobody(nullptr); // destructors post, and the recording is no executor's
    const std::scoped_lock lock(mutex_);
    last_ = timeOf(event) = std::max<Time>(pausedAt_.value_or(Clock::now()) - start_, last_ + Time(1));
    if (std::holds_alternative<RunEnded>(events_.emplace_back(std::move(event)))) {
        ended_.notify_all();
    }
}

void Inbox::postTimed(std::vector<Event> events, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    taken_.wait(lock, stop, [&] { return events_.size() < 2000; });
    for (Event& event : events) {
        last_ = timeOf(event) = std::max(timeOf(event), last_ + Time(1));
        events_.push_back(std::move(event));
    }
}

std::vector<Event> Inbox::take(Duration patience) {
    std::unique_lock lock(mutex_);
    if (patience > Duration::zero()) {
        ended_.wait_for(lock, patience,
                        [&] { return !events_.empty() && std::holds_alternative<RunEnded>(events_.back()); });
    }
    taken_.notify_all();
    return std::exchange(events_, {});
}

void Inbox::setPaused(bool paused) {
    const std::scoped_lock lock(mutex_);
    const auto now = Clock::now();
    start_ += now - pausedAt_.value_or(now);
    pausedAt_ = paused ? std::optional(now) : std::nullopt;
}

int Inbox::admitSample(const Sampled& kind) {
    constexpr int perStage = 8;
    constexpr int perRun = 500; // after which each line gets one more for each kind
    const std::scoped_lock lock(mutex_);
    const bool plenty = samples_ >= perRun;
    int& taken = sampled_[{kind.boundary, kind.cargo, kind.line, plenty ? none - 1 : kind.stage}];
    return taken++ < (plenty ? 1 : perStage) ? samples_++ : none;
}

} // namespace crossings::trace
