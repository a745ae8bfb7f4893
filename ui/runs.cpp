#include "ui/runs.h"

#include "analysis/comparison.h"
#include "base/text.h"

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

bool isSameRun(const trace::RunRequest& one, const trace::RunRequest& other) {
    return std::tie(one.script, one.source, one.arguments, one.settings) ==
           std::tie(other.script, other.source, other.arguments, other.settings);
}

} // namespace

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
    queue_.push_back({{}, std::move(request)});
    startNext();
}

void Runs::startTimed(const std::vector<trace::RunRequest>& requests) {
    if (isBusy()) {
        return;
    }
    for (int round = 0; round < timedRepeats; ++round) {
        for (const auto& request : requests) {
            std::erase_if(history_, [&](const Entry& entry) { return isSameRun(entry.request, request); });
            queue_.push_back({{}, request, true});
        }
    }
    planned_ = queue_.size();
    startNext();
}

void Runs::stop() {
    queue_.resize(std::min(queue_.size(), 1UZ));
    thread_.request_stop();
}

std::string Runs::progress() const {
    if (thread_.get_stop_token().stop_requested()) {
        return "Stopping…";
    }
    return isTiming()
               ? text("Timing run {} of {}: {}", planned_ - queue_.size() + 1, planned_, queue_.front().request.title)
               : "Running…";
}

void Runs::startNext() {
    Entry& entry = queue_.front();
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
    entry.replay->append(inbox_->take());
    if (!entry.timed && !entry.replay->isEmpty()) {
        if (wasEmpty) {
            Q_EMIT started(entry.replay);
        }
        Q_EMIT grew();
    }
    if (!entry.replay->recording().end) {
        return;
    }
    thread_ = {};
    drainer_.stop();
    const bool timed = entry.timed;
    Entry done = std::move(entry);
    queue_.pop_front();
    remember(std::move(done));
    if (isBusy()) {
        startNext();
    } else if (timed) {
        Q_EMIT timingEnded();
    }
}

void Runs::add(std::shared_ptr<analysis::Replay> replay) {
    std::erase_if(history_, [&](const Entry& entry) { return entry.replay->file() == replay->file(); });
    remember({std::move(replay)});
}

void Runs::remember(Entry entry) {
    history_.push_back(std::move(entry));
    const auto sizes =
        history_ | std::views::transform([](const Entry& kept) { return std::ssize(kept.replay->file()); });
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
