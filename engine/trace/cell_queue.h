#pragma once

#include "base/notebook.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>

namespace crossings::trace {

/// The cells that wait for a session which stays alive between them. Safe from any thread.
class CellQueue {
public:
    void add(std::vector<Cell> cells);
    /// Drops those that wait, and asks the one that runs to stop.
    void interrupt();
    /// The session ends once nothing waits.
    void close();
    bool isIdle() const;
    bool isInterrupted() const;

    /// For the session. Blocks; nothing means that it should end. The token tells of an interruption.
    std::optional<std::pair<Cell, std::stop_token>> next(const std::stop_token& stop);

private:
    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<Cell> waiting_;
    std::stop_source current_;
    bool running_ = false;
    bool closed_ = false;
};

} // namespace crossings::trace
