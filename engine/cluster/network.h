#pragma once

#include "base/settings.h"

#include <mutex>

namespace crossings::cluster {

/// A link for each machine, which sends and receives at the rate that the user set. Bytes queue in it.
class Network {
public:
    /// Machines go by their executor's number, and the driver's by this.
    static constexpr int driver = -1;

    explicit Network(const Config& config);

    /// Returns when the last byte has arrived, which is at once within a machine or on an unlimited link.
    /// Safe from any thread, and obeys its checkpoint.
    void carry(int from, int to, Bytes size);

private:
    /// When each direction has dealt with all that is queued in it.
    struct Link {
        Clock::time_point sending;
        Clock::time_point receiving;
    };

    /// Queues a packet that is ready at that time, and says when it arrives.
    Clock::time_point queue(int from, int to, Bytes size, Clock::time_point ready);

    std::optional<double> bytesPerSecond_;
    std::mutex mutex_;
    std::map<int, Link> links_;
};

} // namespace crossings::cluster
