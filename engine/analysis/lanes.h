#pragma once

#include "trace/recording.h"

namespace crossings::analysis {

/// The machines that a picture draws. Where there are more executors than lanes, the last lane stands for the rest.
struct Lanes {
    Lanes() = default;
    Lanes(const trace::Recording& recording, int most);

    /// An executor that a log does not name is among the rest.
    int of(int executor) const { return executor < 0 ? count - 1 : std::min(executor, count - 1); }
    int executorsIn(int lane) const { return lane == count - 1 ? executors - lane : 1; }

    int executors = 1;
    int count = 1;
    bool local = false; ///< The driver and its executor are one process.
    std::vector<std::string> names;
};

/// What one of the run's records is called.
std::string nounOf(const trace::Recording& recording);

} // namespace crossings::analysis
