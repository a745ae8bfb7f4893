#pragma once

#include "trace/events.h"

#include <condition_variable>
#include <map>
#include <mutex>

namespace crossings::trace {

/// Where every thread of a run posts. Events are stamped on arrival, so they are always in order, and nothing that
/// arrives later can change the past.
class Inbox {
public:
    void post(Event event);
    /// With the times that they have, as far as order allows. Waits while the reader is behind.
    void postTimed(std::vector<Event> events, const std::stop_token& stop);
    /// All that has arrived. With `patience`, first waits that long unless the run has ended.
    std::vector<Event> take(Duration patience = {});

    /// The clock stands still while a session waits for its user.
    void setPaused(bool paused);
    /// An id for the sample, or `none` if there are enough of its kind.
    int admitSample(const Sampled& kind);

private:
    std::mutex mutex_;
    std::condition_variable ended_;
    std::condition_variable_any taken_;
    std::vector<Event> events_;
    Clock::time_point start_ = Clock::now();
    std::optional<Clock::time_point> pausedAt_;
    Time last_{-1};
    std::map<std::tuple<Boundary, Cargo, int, int>, int> sampled_;
    int samples_ = 0;
};

} // namespace crossings::trace
