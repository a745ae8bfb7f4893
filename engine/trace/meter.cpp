#include "trace/meter.h"

#include "base/platform.h"

namespace crossings::trace {

Stopwatch::Stopwatch() : cpuStart_(platform::threadCpuTime()) {
    wallStart_ = Clock::now(); // last, to leave out the system call above
}

Duration Stopwatch::wall() const {
    return Clock::now() - wallStart_;
}

Duration Stopwatch::cpu() const {
    return platform::threadCpuTime() - cpuStart_;
}

void Meter::add(const Stopwatch& watch, Amount amount) {
    const Duration wall = watch.wall();
    pending_.wall += wall;
    const Duration cpu = std::min(watch.cpu(), wall);
    pending_.cpu += cpu;
    totalCpu_ += cpu;
    pending_.records += amount.records;
    pending_.batches += amount.records > 0 ? 1 : 0;
    pending_.encodedBytes += amount.encodedBytes;
    pending_.bytes += amount.bytes;
    totalTime_ += wall;
    total_ = {total_.records + amount.records, total_.encodedBytes + amount.encodedBytes, total_.bytes + amount.bytes};
    firstPending_ = firstPending_.value_or(Clock::now());
    // Only when bytes moved: until then they sit in a compressor's buffer, and more time is still to come.
    if (amount.bytes > 0 && Clock::now() - *firstPending_ >= std::chrono::milliseconds(50)) {
        flush();
    }
}

void Meter::flush() {
    if (pending_.bytes > 0 || pending_.encodedBytes > 0) {
        if (timeOnly_) {
            pending_.records = pending_.encodedBytes = pending_.bytes = 0;
        }
        inbox_.post(pending_);
        pending_.wall = pending_.cpu = {};
        pending_.batches = 0;
        pending_.records = pending_.encodedBytes = pending_.bytes = 0;
        firstPending_.reset();
    }
}

} // namespace crossings::trace
