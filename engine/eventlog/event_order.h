#pragma once

#include "trace/events.h"

namespace crossings::eventlog {

/// A log is only roughly in time order, and a recording is strictly so. Events wait here until none can overtake them.
class EventOrder {
public:
    /// At a time since 1970, or at `now` if that is unknown, and never before `cause`. Returns the time that it took.
    Time add(trace::Event event, std::int64_t milliseconds = -1, Time cause = {});
    Time add(trace::Event event, Time time) { return add(std::move(event), 1, time); }
    /// The latest time so far.
    Time now() const { return now_; }
    bool isFull() const { return waiting_.size() >= 4096; }
    /// All, or the earlier half, with distinct times since `epoch`.
    std::vector<trace::Event> take(Time epoch, bool all);

private:
    std::vector<trace::Event> waiting_;
    Time now_{};
    Time last_{};
};

} // namespace crossings::eventlog
