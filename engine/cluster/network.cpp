#include "cluster/network.h"

#include "base/checkpoint.h"

#include <thread>

namespace crossings::cluster {
namespace {

/// Short, so that transfers which share a link take turns, and Stop is obeyed soon.
constexpr double packetSeconds = 0.005;

} // namespace

Network::Network(const Config& config) {
    if (config.linkRate && !config.local) {
        bytesPerSecond_ = *config.linkRate / 8;
    }
}

void Network::carry(int from, int to, Bytes size) {
    if (!bytesPerSecond_ || from == to) {
        return;
    }
    const auto packet = Bytes(std::clamp(*bytesPerSecond_ * packetSeconds, 1.0, double(GiB)));
    // Each packet follows the one before, and not the moment at which this thread happens to wake.
    Clock::time_point arrival = Clock::now();
    for (Bytes sent = 0; sent < size; sent += packet) {
        checkpoint();
        arrival = queue(from, to, std::min(packet, size - sent), arrival);
        std::this_thread::sleep_until(arrival);
    }
}

Clock::time_point Network::queue(int from, int to, Bytes size, Clock::time_point ready) {
    const auto onWire =
        std::chrono::duration_cast<Duration>(std::chrono::duration<double>(double(size) / *bytesPerSecond_));
    const std::scoped_lock lock(mutex_);
    const Clock::time_point leaves = std::max(ready, links_[from].sending);
    links_[from].sending = leaves + onWire;
    links_[to].receiving = std::max(leaves, links_[to].receiving) + onWire;
    return links_[to].receiving;
}

} // namespace crossings::cluster
