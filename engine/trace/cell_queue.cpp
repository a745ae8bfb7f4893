#include "trace/cell_queue.h"

namespace crossings::trace {

void CellQueue::add(std::vector<Cell> cells) {
    const std::scoped_lock lock(mutex_);
    std::ranges::move(cells, std::back_inserter(waiting_));
    changed_.notify_all();
}

void CellQueue::interrupt() {
    const std::scoped_lock lock(mutex_);
    waiting_.clear();
    current_.request_stop();
}

void CellQueue::close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
}

bool CellQueue::isIdle() const {
    const std::scoped_lock lock(mutex_);
    return !running_ && !closed_ && waiting_.empty();
}

bool CellQueue::isInterrupted() const {
    const std::scoped_lock lock(mutex_);
    return running_ && current_.stop_requested();
}

std::optional<std::pair<Cell, std::stop_token>> CellQueue::next(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    running_ = false;
    if (!changed_.wait(lock, stop, [&] { return closed_ || !waiting_.empty(); }) || waiting_.empty()) {
        return std::nullopt;
    }
    running_ = true;
    current_ = {};
    Cell cell = std::move(waiting_.front());
    waiting_.pop_front();
    return std::pair(std::move(cell), current_.get_token());
}

} // namespace crossings::trace
