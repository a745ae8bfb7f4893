#include "ui/runs.h"

#include "analysis/comparison.h"
#include "base/text.h"
#include <QDir>

namespace crossings::ui {
namespace {

std::vector<SharedReplay> preferringTimed(const std::vector<const Runs::Entry*>& entries) {
    const bool anyTimed = std::ranges::any_of(entries, &Runs::Entry::timed);
    std::vector<SharedReplay> runs;
    for (const auto* entry : entries) {
        if (entry->timed == anyTimed) {
            runs.push_back(entry->replay);
        }
    }
    return runs;
}

/// The folder in which the app happened to be launched means nothing to its user. Text that has no file yet has only a
/// name, and starts in the home folder.
Path workingFolderFor(const Path& script) {
    const bool hasFolder = script.is_absolute() && is_directory(script.parent_path());
    return hasFolder ? script.parent_path() : Path(QDir::homePath().toStdString());
}

} // namespace

bool isSameRun(const trace::RunRequest& one, const trace::RunRequest& other) {
    const auto identity = [](const trace::RunRequest& run) {
        return std::tie(run.script, run.source, run.arguments, run.settings, run.python, run.sources, run.cells,
                        run.sparkMaster);
    };
    return identity(one) == identity(other);
}

Runs::Runs(trace::Runner engine) : engine_(std::move(engine)) {
    drainer_.setInterval(33);
    connect(&drainer_, &QTimer::timeout, this, &Runs::drain);
}

void Runs::start(trace::RunRequest request) {
    if (isBusy()) {
        return;
    }
    const auto same =
        std::ranges::find_if(history_, [&](const Entry& entry) { return isSameRun(entry.request, request); });
    const std::string base = request.title;
    for (int number = 2;
         std::ranges::contains(history_, request.title, [](const Entry& entry) { return entry.replay->title(); });
         ++number) {
        request.title = text("{} ({})", base, number);
    }
    request.title = same != history_.end() ? same->replay->title() : request.title;
    enqueue({{{}, std::move(request)}});
}

/// Behind a session, if one is still ending.
void Runs::enqueue(std::vector<Entry> entries) {
    endSession();
    const bool free = queue_.empty();
    planned_ = entries.size();
    std::ranges::move(entries, std::back_inserter(queue_));
    session_ = queue_.back().request.cells;
    free ? startNext() : Q_EMIT changed();
}

void Runs::follow(const Path& log) {
    stopFollowing();
    enqueue({{{}, {.title = log.filename().string(), .script = log, .followsLog = true}}});
}

void Runs::stopFollowing() {
    if (isBusy() && queue_.front().request.followsLog) {
        stop();
    }
}

void Runs::runCells(trace::RunRequest request, std::vector<Cell> cells) {
    if (!session_ && (!isBusy() || (queue_.size() == 1 && queue_.front().request.cells))) {
        request.cells = std::make_shared<trace::CellQueue>();
        enqueue({{{}, std::move(request)}});
    }
    if (session_) {
        session_->add(std::move(cells));
        idle_ = false;
        Q_EMIT changed();
    }
}

void Runs::endSession() {
    if (const auto ending = std::exchange(session_, {})) {
        ending->interrupt();
        ending->close();
        idle_ = false;
    }
}

void Runs::startSweep(const std::vector<trace::RunRequest>& requests) {
    if (!isBusy()) {
        sweep_.clear();
        enqueue({std::from_range,
                 requests | std::views::transform([](auto& request) { return Entry{{}, request, true}; })});
    }
}

void Runs::startTimed(const std::vector<trace::RunRequest>& requests, int repeats) {
    if (isBusy()) {
        return;
    }
    std::vector<Entry> entries;
    for (const auto& request : std::views::repeat(requests, repeats) | std::views::join) {
        std::erase_if(history_, [&](const Entry& entry) { return isSameRun(entry.request, request); });
        entries.push_back({{}, request, true});
    }
    enqueue(std::move(entries));
}

void Runs::stop() {
    if (session_ && queue_.size() == 1 && !session_->isInterrupted()) {
        session_->interrupt();
    } else {
        session_.reset();
        queue_.resize(std::min(queue_.size(), 1UZ));
        thread_.request_stop();
    }
    Q_EMIT changed();
}

std::string Runs::progress() const {
    if (thread_.get_stop_token().stop_requested()) {
        return "Stopping…";
    }
    if (session_ && session_->isInterrupted()) {
        return "Stopping the cell… Stop again ends the session.";
    }
    if (isBusy() && !isTiming() && (queue_.front().request.followsLog || !queue_.front().request.sparkMaster.empty())) {
        return queue_.front().request.followsLog ? "Following the log…" : "Running on real Spark…";
    }
    return isTiming()
               ? text("Timing run {} of {}: {}", planned_ - queue_.size() + 1, planned_, queue_.front().request.title)
               : "Running…";
}

void Runs::startNext() {
    Entry& entry = queue_.front();
    entry.request.workingFolder = workingFolderFor(entry.request.script);
    entry.replay = std::make_shared<analysis::Replay>();
    inbox_ = std::make_unique<trace::Inbox>();
    thread_ =
        std::jthread([this, request = entry.request](const std::stop_token& stop) { engine_(request, *inbox_, stop); });
    drainer_.start();
    Q_EMIT changed();
}

void Runs::drain() {
    Entry& entry = queue_.front();
    const bool wasEmpty = entry.replay->isEmpty();
    const std::size_t cellsBefore = entry.replay->recording().cells.size();
    const bool idle =
        session_ && queue_.size() == 1 && session_->isIdle(); // asked first, so that its last events are in
    auto events = inbox_->take();
    if (events.empty() && idle == idle_) {
        return;
    }
    try {
        entry.replay->append(std::move(events));
    } catch (const Error& error) { // only a log can contradict itself
        entry.replay->append(
            {trace::RunEnded{entry.replay->recording().horizon, trace::Outcome::Failed, error.what()}});
    }
    if (!entry.timed && !entry.replay->isEmpty()) {
        if (wasEmpty) {
            Q_EMIT started(entry.replay);
        }
        if (entry.replay->recording().cells.size() > cellsBefore) {
            Q_EMIT cellStarted(entry.replay);
        }
        Q_EMIT grew();
    }
    if (!entry.replay->recording().end) {
        if (std::exchange(idle_, idle) != idle) {
            Q_EMIT changed();
        }
        return;
    }
    idle_ = false;
    session_ = session_ == entry.request.cells ? nullptr : session_;
    thread_ = {};
    drainer_.stop();
    const bool timed = entry.timed;
    Entry done = std::move(entry);
    queue_.pop_front();
    const bool swept = !done.request.varied.empty();
    if (!swept) {
        remember(std::move(done));
    } else if (done.replay->recording().end->outcome != trace::Outcome::Stopped) {
        sweep_.push_back(done.replay);
    }
    if (isBusy()) {
        if (!drainer_.isActive()) { // unless whoever heard of the change has started a run
            startNext();
        }
    } else if (swept) {
        Q_EMIT changed();
    } else if (timed) {
        Q_EMIT timingEnded();
    }
}

void Runs::add(std::shared_ptr<analysis::Replay> replay) {
    std::erase_if(history_, [&](const Entry& entry) {
        return entry.replay->title() == replay->title() &&
               entry.replay->recording().horizon == replay->recording().horizon &&
               entry.replay->recording().run.epochMilliseconds == replay->recording().run.epochMilliseconds;
    });
    remember({std::move(replay)});
}

void Runs::remember(Entry entry) {
    history_.push_back(std::move(entry));
    const auto sizes = history_ | std::views::transform([](const Entry& kept) {
                           return kept.replay->fileSize() + (100 * std::ssize(kept.replay->recording().tasks));
                       });
    while (history_.size() > mostKept ||
           (history_.size() > timedRepeats && std::ranges::fold_left(sizes, Bytes(), std::plus()) > 200 * MiB)) {
        history_.pop_front();
    }
    Q_EMIT changed();
}

void Runs::rename(const std::vector<SharedReplay>& runs, const std::string& title) {
    for (const Entry& entry : history_) {
        if (std::ranges::contains(runs, entry.replay)) {
            entry.replay->rename(title);
        }
    }
}

std::vector<std::vector<SharedReplay>> Runs::groups() const {
    std::map<const analysis::Replay*, const Entry*> entries;
    std::vector<const analysis::Replay*> all;
    for (const Entry& entry : history_) {
        entries[all.emplace_back(entry.replay.get())] = &entry;
    }
    std::vector<std::vector<SharedReplay>> groups;
    for (const auto& variant : analysis::groupRepeats(all)) {
        groups.push_back(preferringTimed(variant.runs | std::views::transform([&](auto* run) { return entries[run]; }) |
                                         std::ranges::to<std::vector>()));
    }
    return groups;
}

std::vector<SharedReplay> Runs::runsOf(const trace::RunRequest& request) const {
    std::vector<const Entry*> matching;
    for (const Entry& entry : history_) {
        if (isSameRun(entry.request, request) && entry.replay->recording().end->outcome != trace::Outcome::Stopped) {
            matching.push_back(&entry);
        }
    }
    return preferringTimed(matching);
}

} // namespace crossings::ui
