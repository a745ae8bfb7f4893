#pragma once

#include "trace/sampler.h"

namespace crossings::trace {

/// Wall and CPU time of the calling thread since construction.
class Stopwatch {
public:
    Stopwatch();
    Duration wall() const;
    Duration cpu() const;

private:
    Clock::time_point wallStart_;
    Duration cpuStart_;
};

/// Measures one kind of crossing on one thread. It posts at most every 50 ms, and once more when it is destroyed, so a
/// recording grows with tasks and time, not with rows.
class Meter {
public:
    Meter(Inbox& inbox, const Crossing& kind) : inbox_(inbox), pending_(kind), sampler_(inbox, kind) {}
    Meter(const Meter&) = delete;
    Meter& operator=(const Meter&) = delete;
    ~Meter() { flush(); }

    struct Amount {
        Count records = 0;
        Bytes encodedBytes = 0;
        Bytes bytes = 0;
    };
    static Amount plain(Count records, std::size_t bytes) { return {records, Bytes(bytes), Bytes(bytes)}; }

    /// Adds the work done since `watch` was started.
    void add(const Stopwatch& watch, Amount amount);
    /// For bytes that turn out to have another destination, before they are posted.
    void redirect(Place to) { pending_.to = to; }
    void setFormat(Format format) { pending_.format = format; }
    /// For work on bytes that another meter counts, such as rows that go on to be part of a task's result.
    void countTimeOnly() { timeOnly_ = true; }
    template <class Annotate>
    void sample(const Annotate& annotate) {
        sampler_.add(annotate);
    }
    bool isSampling() const { return !sampler_.isDone(); }
    void flush();

    Duration totalTime() const { return totalTime_; }
    Duration totalCpu() const { return totalCpu_; }
    const Amount& total() const { return total_; }

private:
    Inbox& inbox_;
    Crossing pending_;
    Sampler sampler_;
    Duration totalCpu_{};
    std::optional<Clock::time_point> firstPending_;
    Duration totalTime_{};
    Amount total_;
    bool timeOnly_ = false;
};

} // namespace crossings::trace
