#include "analysis/replay.h"

#include "base/text.h"
#include "eventlog/log_files.h"
#include "eventlog/reader.h"
#include "trace/recording_file.h"

#include <future>

namespace crossings::analysis {

Replay::Replay() : file_(trace::fileHeader()) {}

std::vector<std::shared_ptr<Replay>> Replay::load(const Path& path, const std::stop_token& stop,
                                                  const std::function<void(double)>& progress) {
    if (eventlog::looksLikeLog(path)) {
        const auto replay = std::make_shared<Replay>();
        replay->readLog(path, stop, progress);
        return {replay};
    }
    const std::string file = trace::readRecordingFile(path);
    std::vector<std::shared_ptr<Replay>> runs;
    for (std::string_view rest = file; trace::startsRecording(rest) && !stop.stop_requested();) {
        Replay& replay = *runs.emplace_back(std::make_shared<Replay>());
        const auto whole = trace::readChunks(rest, path.string(), [&](std::vector<trace::Event> events) {
            replay.take(std::move(events));
            return !stop.stop_requested();
        });
        replay.file_ = std::exchange(rest, rest.substr(whole)).substr(0, whole);
        if (std::ranges::any_of(replay.recording_.samples,
                                [](auto& entry) { return !entry.second.notes.runs[0].head.empty(); })) {
            const std::string withData =
                std::exchange(replay, Replay()).file_; // so that saving it again leaves the data out
            trace::readChunks(withData, path.string(), [&](std::vector<trace::Event> events) {
                return !replay.append(std::move(events)).empty();
            });
        }
        replay.finishLoading();
    }
    return runs;
}

void Replay::readLog(const Path& path, const std::stop_token& stop, const std::function<void(double)>& progress) {
    constexpr Bytes mostKept = 4 * MiB; // encoding is slower than reading the log
    const auto keep = [&](std::vector<trace::Event> events, double share) {
        file_ = file_.empty() || file_.size() > mostKept ? "" : std::move(file_) + trace::fileChunks(events);
        take(std::move(events));
        if (progress) {
            progress(share);
        }
    };
    std::future<void> keeping = std::async(std::launch::deferred, [] {}); // while the next events are read
    const auto hand = [&](std::vector<trace::Event> events, double share) {
        keeping.get();
        keeping = std::async(std::launch::async, keep, std::move(events), share);
    };
    const bool ended = eventlog::read({path, hand, stop});
    if (keeping.get(); ended) {
        keep({trace::RunEnded{recording_.horizon}}, 1);
    }
    finishLoading();
}

void Replay::finishLoading() {
    cutShort_ = recording_.ending() == nullptr;
    std::ranges::for_each(recording_.stages | std::views::keys, [&](int id) { rankings_[id]; });
    std::atomic<std::size_t> next = 0;
    const std::vector ids(std::from_range, rankings_ | std::views::keys);
    const auto rank = [&] {
        for (std::size_t index = 0; (index = next++) < ids.size();) {
            rankings_.at(ids[index]).update(recording_, recording_.stages.at(ids[index]));
        }
    };
    const std::jthread helper(rank);
    rank();
}

std::string_view Replay::append(std::vector<trace::Event> events) {
    const std::size_t before = file_.size();
    std::set<int> touched;
    std::vector<std::pair<Annotation*, Annotation>> withheld;
    for (trace::Event& event : events) {
        if (auto* sample = std::get_if<trace::Sampled>(&event)) {
            withheld.emplace_back(&sample->notes, sample->notes).first->dropData();
        }
        if (const auto* ended = std::get_if<trace::TaskEnded>(&event)) {
            touched.insert(ended->task);
        }
    }
    file_ += file_.empty() ? "" : trace::fileChunks(events);
    std::ranges::for_each(withheld, [](auto& entry) { *entry.first = std::move(entry.second); });
    take(std::move(events));
    for (const int task : touched) {
        const trace::Stage& stage = *recording_.findStage(recording_.findTask(task)->stage);
        rankings_[stage.id].update(recording_, stage);
    }
    return std::string_view(file_).substr(before);
}

std::string Replay::sampledData() const {
    std::vector<trace::Event> events(std::from_range, recording_.samples | std::views::values);
    std::ranges::for_each(events, [&](trace::Event& event) { trace::timeOf(event) = recording_.horizon; });
    return trace::fileChunks(events);
}

void Replay::rename(std::string title) {
    trace::RunStarted run = recording_.run;
    run.at = recording_.horizon;
    run.title = std::move(title);
    append({std::move(run)});
}

void Replay::take(std::vector<trace::Event> events) {
    for (trace::Event& event : events) {
        recording_.add(std::move(event));
        story_.extend(recording_);
    }
}

std::optional<Quantiles> Replay::quantiles(const trace::Stage& stage, trace::Metric metric, Time time) const {
    const auto ranking = rankings_.find(stage.id);
    return ranking == rankings_.end() ? std::nullopt : ranking->second.at(recording_, stage, metric, time);
}

} // namespace crossings::analysis
