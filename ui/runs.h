#pragma once

#include "analysis/replay.h"
#include "trace/run_request.h"

#include <QTimer>

#include <thread>

namespace crossings::ui {

using SharedReplay = std::shared_ptr<const analysis::Replay>;

/// Whether they differ by no more than their titles and how they are shown.
bool isSameRun(const trace::RunRequest& one, const trace::RunRequest& other);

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
    /// Each of them several times, in turns.
    void startTimed(const std::vector<trace::RunRequest>& requests, int repeats = timedRepeats);
    /// Their runs replace the latest sweep, and stay out of the history.
    void startSweep(const std::vector<trace::RunRequest>& requests);
    /// In the session that is alive, or else in a new one of this request.
    void runCells(trace::RunRequest request, std::vector<Cell> cells);
    void endSession();
    /// An event log that Spark is still writing.
    void follow(const Path& log);
    void stopFollowing();
    bool hasSession() const { return session_ != nullptr; }
    /// In a session it stops only the cell, unless that has ignored it already.
    void stop();
    bool isBusy() const { return !queue_.empty() && !idle_; }
    double shareDone() const { return planned_ > 0 ? 1 - (double(queue_.size()) / double(planned_)) : 0; }
    bool isTiming() const { return isBusy() && queue_.front().timed; }
    /// What is being done, in words.
    std::string progress() const;

    /// Into the history.
    void remember(Entry entry);
    void add(std::shared_ptr<analysis::Replay> replay);
    const std::vector<SharedReplay>& sweep() const { return sweep_; }
    void setSweep(std::vector<SharedReplay> runs) { sweep_ = std::move(runs); }
    void rename(const std::vector<SharedReplay>& runs, const std::string& title);
    const std::deque<Entry>& history() const { return history_; }
    std::deque<Entry> takeHistory() { return std::exchange(history_, {}); }
    /// The history with repeats gathered. Where some of them were timed, only those.
    std::vector<std::vector<SharedReplay>> groups() const;
    /// The same for the runs of one request that were not stopped.
    std::vector<SharedReplay> runsOf(const trace::RunRequest& request) const;

Q_SIGNALS:
    /// Not for timed runs, which are not shown.
    void started(crossings::ui::SharedReplay replay);
    void grew();
    void cellStarted(crossings::ui::SharedReplay replay);
    void changed();
    void timingEnded();

private:
    void enqueue(std::vector<Entry> entries);
    void startNext();
    void drain();

    trace::Runner engine_;
    std::deque<Entry> history_;
    std::deque<Entry> queue_; ///< The first is running.
    std::size_t planned_ = 0;
    std::vector<SharedReplay> sweep_;
    std::shared_ptr<trace::CellQueue> session_;
    bool idle_ = false; ///< The session that runs is waiting for a cell.
    QTimer drainer_;
    std::unique_ptr<trace::Inbox> inbox_;
    std::jthread thread_;
};

} // namespace crossings::ui
