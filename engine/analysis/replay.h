#pragma once

#include "analysis/quantiles.h"
#include "analysis/telling.h"
#include "base/files.h"
#include "trace/journal.h"

#include <functional>
#include <stop_token>

namespace crossings::analysis {

/// A recording with what it takes to play it and to save it. Live runs and opened files both become one.
class Replay {
public:
    /// Throws an Error that names the file and the cause. A file that is cut short opens as far as it goes.
    /// It holds one run, a sweep's many, or a Spark event log.
    static std::vector<std::shared_ptr<Replay>> load(const Path& path, const std::stop_token& stop = {},
                                                     const std::function<void(double)>& progress = {});

    void append(std::vector<trace::Event> events);

    const trace::Recording& recording() const { return recording_; }
    std::shared_ptr<const Telling> tell(const Subject& subject) const { return tellings_.of(recording_, subject); }
    /// It is good until the run next grows.
    const Story& story(const Subject& subject = {}) const { return tell(subject)->story; }
    /// What is saved. Throws an Error for a large log, which is its own file.
    std::string file(trace::Data data) const;
    /// Roughly.
    Bytes fileSize() const { return journal_ ? journal_->size() : 0; }
    /// What reports and exports are made from. It cannot be saved.
    static std::shared_ptr<const Replay> disclosed(const std::shared_ptr<const Replay>& run, trace::Data data);
    void disclose(trace::Data data);
    bool isCutShort() const { return cutShort_; }
    bool isEmpty() const { return recording_.run.script.empty(); }
    const std::string& title() const { return recording_.run.title; }
    /// Kept in the file as a later announcement of the same run.
    void rename(std::string title);
    std::optional<Quantiles> quantiles(const trace::Stage& stage, trace::Metric metric, Time time) const;

private:
    void readLog(const Path& path, const std::stop_token& stop, const std::function<void(double)>& progress);
    void finishLoading();
    void take(std::vector<trace::Event> events);

    trace::Recording recording_;
    Tellings tellings_;
    std::map<int, Ranking> rankings_;
    Secrets secrets_;
    std::optional<trace::Journal> journal_ = trace::Journal();
    std::optional<trace::Data> disclosedAs_;
    bool cutShort_ = false;
};

} // namespace crossings::analysis
