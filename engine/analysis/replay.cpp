#include "analysis/replay.h"

#include "base/text.h"
#include "trace/recording_file.h"

namespace crossings::analysis {

Replay::Replay() : file_(trace::fileHeader()) {}

Replay Replay::load(const Path& path, const std::stop_token& stop) {
    Replay replay;
    replay.file_ = trace::readRecordingFile(path);
    const auto whole = trace::readChunks(replay.file_, path.string(), [&](std::vector<trace::Event> events) {
        replay.take(std::move(events));
        return !stop.stop_requested();
    });
    replay.file_.resize(whole);
    if (std::ranges::any_of(replay.recording_.samples,
                            [](auto& entry) { return !entry.second.notes.runs[0].head.empty(); })) {
        const std::string withData =
            std::exchange(replay, Replay()).file_; // so that saving it again leaves the data out
        trace::readChunks(withData, path.string(),
                          [&](std::vector<trace::Event> events) { return !replay.append(std::move(events)).empty(); });
    }
    replay.cutShort_ = !replay.recording_.end;
    for (const auto& [id, stage] : replay.recording_.stages) {
        replay.rankings_[id].update(replay.recording_, stage);
    }
    return replay;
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
    file_ += trace::fileChunks(events);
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
