#pragma once

#include "ui/runs.h"

namespace crossings::ui {

/// Makes the runs that a lesson is going to need, one at a time, and gives way while the user times runs.
class RunAhead : public QObject {
    Q_OBJECT

public:
    /// What it makes joins that history.
    explicit RunAhead(Runs& history);

    /// In place of all earlier wishes. A run that is under way goes on only if it is among them; if someone is
    /// waiting, only if it is among the first `awaited`.
    void want(const std::vector<trace::RunRequest>& requests, std::size_t awaited);
    bool isBusy() const { return running_.has_value(); }

Q_SIGNALS:
    void arrived();

private:
    void startNext();
    void giveWay();
    void finish();

    Runs& history_;
    Runs maker_;
    std::deque<trace::RunRequest> wanted_;
    std::optional<trace::RunRequest> running_;
};

} // namespace crossings::ui
