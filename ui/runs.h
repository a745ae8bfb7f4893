#pragma once

#include "analysis/replay.h"
#include "trace/run_request.h"

#include <QTimer>

#include <thread>

namespace crossings::ui {

using SharedReplay = std::shared_ptr<const analysis::Replay>;

/// Runs scripts one after another off the GUI thread, and keeps the history of runs and opened recordings.
class Runs : public QObject {
    Q_OBJECT

public:
    explicit Runs(trace::Runner engine);

    static constexpr int timedRepeats = 3;
    static constexpr std::size_t mostKept = 60;

    struct Entry {
        std::shared_ptr<analysis::Replay> replay;
        trace::RunRequest request; ///< Empty for an opened recording.
        bool timed = false;        ///< Made with nothing animating, so that its times are fit to compare.
    };

    const trace::Runner& engine() const { return engine_; }
    void start(trace::RunRequest request);
    /// Each of them three times, in turns.
    void startTimed(const std::vector<trace::RunRequest>& requests);
    void stop();
    bool isBusy() const { return !queue_.empty(); }
    bool isTiming() const { return isBusy() && queue_.front().timed; }
    /// What is being done, in words.
    std::string progress() const;

    void add(std::shared_ptr<analysis::Replay> replay);
    void rename(const std::vector<SharedReplay>& runs, const std::string& title);
    const std::deque<Entry>& history() const { return history_; }
    /// The history with repeats gathered. Where some of them were timed, only those.
    std::vector<std::vector<SharedReplay>> groups() const;
    /// The same for the runs of one request that were not stopped.
    std::vector<SharedReplay> runsOf(const trace::RunRequest& request) const;

Q_SIGNALS:
    /// Not for timed runs, which are not shown.
    void started(crossings::ui::SharedReplay replay);
    void grew();
    void changed();
    void timingEnded();

private:
    void startNext();
    void drain();
    void remember(Entry entry);

    trace::Runner engine_;
    std::deque<Entry> history_;
    std::deque<Entry> queue_; ///< The first is running.
    std::size_t planned_ = 0;
    QTimer drainer_;
    std::unique_ptr<trace::Inbox> inbox_;
    std::jthread thread_;
};

} // namespace crossings::ui
