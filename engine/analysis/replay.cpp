#include "analysis/replay.h"

#include "base/text.h"
#include "eventlog/log_files.h"
#include "eventlog/reader.h"
#include "trace/recording_file.h"

#include <future>

namespace crossings::analysis {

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
        const auto whole =
            trace::readChunks(rest, path.string(), [&](std::string_view chunk, std::vector<trace::Event> events) {
                replay.journal_->addEncoded(chunk, events);
                replay.take(std::move(events));
                return !stop.stop_requested();
            });
        rest.remove_prefix(whole);
        replay.finishLoading();
    }
    return runs;
}

void Replay::readLog(const Path& path, const std::stop_token& stop, const std::function<void(double)>& progress) {
    constexpr Bytes mostKept = 4 * MiB; // encoding is slower than reading the log
    const auto keep = [&](std::vector<trace::Event> events, double share) {
        if (fileSize() > mostKept) {
            journal_.reset();
        }
        if (journal_) {
            journal_->add(events);
        }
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

void Replay::append(std::vector<trace::Event> events) {
    std::set<int> touched;
    for (const trace::Event& event : events) {
        if (const auto* ended = std::get_if<trace::TaskEnded>(&event)) {
            touched.insert(ended->task);
        }
    }
    if (journal_) {
        journal_->add(events);
    }
    take(std::move(events));
    if (recording_.ending() != nullptr) {
        tellings_.forget();
    } else {
        tellings_.forgetIfCheap();
    }
    for (const int task : touched) {
        const trace::Stage& stage = *recording_.findStage(recording_.findTask(task)->stage);
        rankings_[stage.id].update(recording_, stage);
    }
}

std::string Replay::file(trace::Data data) const {
    if (!journal_) {
        fail("This log is too large to save as a recording. Keep the log, which opens the same way.");
    }
    return journal_->file({recording_, secrets_, data});
}

std::shared_ptr<const Replay> Replay::disclosed(const std::shared_ptr<const Replay>& run, trace::Data data) {
    if (run->disclosedAs_ == data) {
        return run;
    }
    const auto copy = std::make_shared<Replay>(*run);
    copy->disclose(data);
    return copy;
}

void Replay::disclose(trace::Data data) {
    journal_.reset();
    tellings_.forget();
    disclosedAs_ = data;
    trace::Disclosure(recording_, secrets_, data).apply(recording_);
}

void Replay::rename(std::string title) {
    trace::RunStarted run = recording_.run;
    run.at = recording_.horizon;
    run.title = std::move(title);
    append({std::move(run)});
}

void Replay::take(std::vector<trace::Event> events) {
    for (const trace::Event& event : events) {
        trace::learnSecrets(event, secrets_);
    }
    for (trace::Event& event : events) {
        if (std::holds_alternative<trace::Confided>(event)) {
            continue;
        }
        trace::hideSecretsOutsideScript(event, secrets_);
        recording_.add(std::move(event));
    }
}

std::optional<Quantiles> Replay::quantiles(const trace::Stage& stage, trace::Metric metric, Time time) const {
    const auto ranking = rankings_.find(stage.id);
    return ranking == rankings_.end() ? std::nullopt : ranking->second.at(recording_, stage, metric, time);
}

} // namespace crossings::analysis
