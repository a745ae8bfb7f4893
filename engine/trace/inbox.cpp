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

} // namespace crossings::trace
