#pragma once

#include "analysis/quantiles.h"
#include "analysis/story.h"
#include "base/files.h"

#include <functional>
#include <stop_token>

namespace crossings::analysis {

/// A recording with what it takes to play it and to save it. Live runs and opened files both become one.
class Replay {
public:
    Replay();
    /// Throws an Error that names the file and the cause. A file that is cut short opens as far as it goes.
    /// It holds one run, a sweep's many, or a Spark event log.
    static std::vector<std::shared_ptr<Replay>> load(const Path& path, const std::stop_token& stop = {},
                                                     const std::function<void(double)>& progress = {});

    /// Returns the bytes by which `file` grew.
    std::string_view append(std::vector<trace::Event> events);

    const trace::Recording& recording() const { return recording_; }
    const Story& story() const { return story_; }
    /// Without the user's data, unless `sampledData` is added to its end. Empty for a large log, which is its own file.
    const std::string& file() const { return file_; }
    std::string sampledData() const;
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
    Story story_;
    std::map<int, Ranking> rankings_;
    std::string file_;
    bool cutShort_ = false;
};

} // namespace crossings::analysis
