#pragma once

#include "base/files.h"
#include "base/settings.h"
#include "trace/events.h"

#include <functional>
#include <stop_token>

namespace crossings::eventlog {

inline constexpr Bytes longestLine = 128 * MiB;
inline constexpr int mostExpansion = 1000;
inline constexpr Count mostLines = 50'000'000;

struct Reading {
    Path path;
    /// Gets the events in order, and the share of the log that has been read.
    std::function<void(std::vector<trace::Event>, double)> take;
    std::stop_token stop;
    /// If set, the log is followed as it grows, for as long as this holds.
    std::function<bool()> isAlive;
    trace::RunStarted run{}; ///< What is known beside the log.
    Settings given;
};

/// Returns whether the application had ended; the caller ends the run. Throws an Error that names the file if it is no
/// log or is past a limit.
bool read(const Reading& reading);

} // namespace crossings::eventlog
