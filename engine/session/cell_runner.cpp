#include "session/cell_runner.h"

#include <boost/json.hpp>

namespace crossings::session {

CellRunner::CellRunner(const trace::RunRequest& request, const std::string& source, trace::Inbox& inbox,
                       Console& console, platform::Child& driver)
    : queue_(request.cells), live_(queue_ != nullptr), inbox_(inbox), console_(console), driver_(driver),
      transcript_(split(plainLines(source), '\n')) {
    if (!live_) {
        queue_ = std::make_shared<trace::CellQueue>();
        queue_->add({std::from_range, cellsOf(source) | std::views::filter(hasCode)});
        queue_->close();
    }
}

// What a line number means must never change, since bytes are put down to it long after it ran. So a cell keeps its
// numbers if the run's text has it there, and is otherwise added at the end.
int CellRunner::place(const Cell& cell) {
    const auto lines = split(cell.source, '\n');
    if (std::ranges::equal(transcript_ | std::views::drop(cell.line - 1) | std::views::take(lines.size()), lines)) {
        return cell.line;
    }
    if (const auto earlier = std::ranges::search(transcript_, lines); !earlier.empty() && startsCell(lines[0])) {
        return int(earlier.begin() - transcript_.begin()) + 1;
    }
    transcript_.resize(std::max<std::size_t>(transcript_.size(), cell.line - 1));
    transcript_.append_range(lines);
    return int(transcript_.size() - lines.size()) + 1;
}

Answer CellRunner::next(const ask::NextCell& asked, const Request& request, const std::stop_token& stop) {
    signal_.reset();
    if (asked.ending) {
        console_.catchUp();
        const auto& [error, errorLine, lazy] = *asked.ending;
        const auto outcome = error.empty()                    ? trace::Outcome::Succeeded
                             : interruption_.stop_requested() ? trace::Outcome::Stopped
                                                              : trace::Outcome::Failed;
        inbox_.post(trace::CellEnded{{}, {{}, outcome, error, errorLine}, lazy});
        if (!error.empty()) {
            queue_->interrupt(); // those after it would only fail too
            failure = live_ ? std::nullopt : std::optional(trace::RunEnded{{}, outcome, error, errorLine});
        }
    }
    console_.watch(nullptr);
    inbox_.setPaused(true);
    auto taken = queue_->next(stop);
    inbox_.setPaused(false);
    console_.watch(&driver_);
    if (!taken) {
        return {};
    }
    const int line = place(taken->first);
    inbox_.post(trace::CellStarted{{}, line, taken->first.source});
    interruption_ = taken->second;
    signal_.emplace(interruption_, [this] { driver_.interrupt(); });
    request.attach(taken->first.source);
    return {{"first", line}};
}

} // namespace crossings::session
