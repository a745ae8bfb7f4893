#pragma once

#include "base/platform.h"
#include "trace/run_request.h"

#include <thread>

namespace crossings::session {

/// Gathers what a run's processes print, on a thread of its own.
class Console {
public:
    static constexpr Bytes maxRecorded = 1 * MiB;

    Console(const trace::RunRequest& request, trace::Inbox& inbox);
    ~Console();

    /// Where a child process should write that stream.
    int descriptor(trace::Stream stream) const { return pipes_.at(std::to_underlying(stream)).writer.descriptor(); }
    /// A line of the engine's own; safe from any thread.
    void say(const std::string& line);
    /// Takes in what has been printed so far, so that it comes before the next event.
    void catchUp();
    /// Also samples the driver's memory ten times a second, which keeps a live view's clock going.
    void watch(const platform::Child* driver);

private:
    bool drain();
    void pass(trace::Stream stream, std::string_view words);

    const trace::RunRequest& request_;
    trace::Inbox& inbox_;
    std::array<platform::Pipe, 3> pipes_;
    platform::Pipe closing_;
    std::mutex draining_;
    std::mutex mutex_;
    const platform::Child* driver_ = nullptr;
    Bytes recorded_ = 0;
    std::jthread thread_;
};

} // namespace crossings::session
