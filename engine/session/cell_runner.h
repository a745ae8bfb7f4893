#pragma once

#include "bridge/python_process.h"
#include "session/console.h"
#include "session/request.h"
#include "session/requests.h"

namespace crossings::session {

/// Hands the driver one cell after another. crossings/cells.py is the other end.
class CellRunner {
public:
    CellRunner(const trace::RunRequest& request, const std::string& source, trace::Inbox& inbox, Console& console,
               platform::Child& driver);

    /// Takes in how the last cell ended, and waits for the next. An empty answer ends the session.
    Answer next(const ask::NextCell& asked, const Request& request, const std::stop_token& stop);
    std::stop_token interruption() const { return interruption_; }
    /// Of a notebook that runs from end to end: the failure that stopped it.
    std::optional<trace::RunEnded> failure;

private:
    int place(const Cell& cell);

    std::shared_ptr<trace::CellQueue> queue_;
    bool live_;
    trace::Inbox& inbox_;
    Console& console_;
    platform::Child& driver_;
    std::vector<std::string> transcript_;
    std::stop_token interruption_;
    std::optional<std::stop_callback<std::function<void()>>> signal_;
};

} // namespace crossings::session
