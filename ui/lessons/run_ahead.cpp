#include "ui/lessons/run_ahead.h"

namespace crossings::ui {

RunAhead::RunAhead(Runs& history) : history_(history), maker_(history.engine()) {
    connect(&maker_, &Runs::timingEnded, this, &RunAhead::finish);
    connect(&history, &Runs::changed, this, &RunAhead::giveWay, Qt::QueuedConnection);
}

void RunAhead::want(const std::vector<trace::RunRequest>& requests, std::size_t awaited) {
    wanted_.assign(requests.begin(), requests.end());
    if (!running_) {
        startNext();
        return;
    }
    const auto useful = std::span(requests).first(awaited > 0 ? awaited : requests.size());
    if (std::ranges::none_of(useful, [&](const trace::RunRequest& one) { return isSameRun(one, *running_); })) {
        maker_.stop();
    }
}

/// Or it would take a core from runs whose times are being compared.
void RunAhead::giveWay() {
    if (!running_) {
        startNext();
        Q_EMIT arrived(); // the user may have made the run that was wanted
    } else if (history_.isTiming()) {
        wanted_.push_front(*running_);
        maker_.stop();
    }
}

void RunAhead::startNext() {
    while (!wanted_.empty() && !history_.runsOf(wanted_.front()).empty()) {
        wanted_.pop_front();
    }
    if (!wanted_.empty() && !history_.isTiming()) {
        running_ = std::move(wanted_.front());
        wanted_.pop_front();
        maker_.startTimed({*running_}, 1);
    }
}

void RunAhead::finish() {
    running_.reset();
    for (Runs::Entry& entry : maker_.takeHistory()) {
        if (entry.replay->recording().end->outcome != trace::Outcome::Stopped) {
            entry.timed = false; // the picture may have been moving
            history_.remember(std::move(entry));
        }
    }
    startNext();
    Q_EMIT arrived();
}

} // namespace crossings::ui
