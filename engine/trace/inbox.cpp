#include "trace/inbox.h"

namespace crossings::trace {

void Inbox::post(Event event) {
    const std::scoped_lock lock(mutex_);
    last_ = timeOf(event) = std::max<Time>(Clock::now() - start_, last_ + Time(1));
    if (std::holds_alternative<RunEnded>(events_.emplace_back(std::move(event)))) {
        ended_.notify_all();
    }
}

std::vector<Event> Inbox::take(Duration patience) {
    std::unique_lock lock(mutex_);
    if (patience > Duration::zero()) {
        ended_.wait_for(lock, patience,
                        [&] { return !events_.empty() && std::holds_alternative<RunEnded>(events_.back()); });
    }
    return std::exchange(events_, {});
}

int Inbox::admitSample(const Sampled& kind) {
    constexpr int perStage = 4;
    constexpr int perRun = 500; // after which each line gets one more for each kind
    const std::scoped_lock lock(mutex_);
    const bool plenty = samples_ >= perRun;
    int& taken = sampled_[{kind.boundary, kind.cargo, kind.line, plenty ? none - 1 : kind.stage}];
    return taken++ < (plenty ? 1 : perStage) ? samples_++ : none;
}

} // namespace crossings::trace
