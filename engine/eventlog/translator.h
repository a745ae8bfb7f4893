#pragma once

#include "eventlog/event_order.h"
#include "eventlog/sql_plans.h"

#include <unordered_set>

namespace crossings::eventlog {

/// Turns the events of Spark's listeners into ours.
class Translator {
public:
    /// `run` holds what is known beside the log, and `given` the settings that the user chose.
    Translator(trace::RunStarted run, Settings given) : run_(std::move(run)), given_(std::move(given)) {}

    /// False for an event of an unknown kind. Throws an Error for one that makes no sense.
    bool take(std::string_view kind, const Json& event);
    void warn(std::string kind, std::string message, std::string fix, Count count);
    bool needsAccumulables() const { return plans_.usesPython(); }
    bool hasBegun() const { return begun_; }
    bool hasEnded() const { return ended_; }
    bool isFull() const { return order_.isFull(); }
    std::vector<trace::Event> due(bool all);

private:
    struct Stage {
        Time since;
        int line = 0;
        bool started = false;
        /// What crossed in tasks that wait to share a parcel, and how many they are.
        std::map<std::tuple<trace::Boundary, trace::Place, trace::Place>, std::pair<trace::Crossing, int>> pooled;
    };
    struct Executor {
        trace::ExecutorChanged state;
        Time since;
        Bytes memoryUsed = 0;
        Bytes diskUsed = 0;
    };

    void environment(const Json& event);
    void applicationStart(const Json& event);
    Executor& executor(std::string_view name, std::int64_t milliseconds);
    void executorChange(std::string_view kind, const Json& event);
    void block(std::string_view holder, std::string_view name, const Json& status);
    trace::StageInfo stageInfo(const Json& info);
    Stage& stage(int key);
    void jobStart(const Json& event);
    void stageStart(const Json& event);
    void stageEnd(const Json& event);
    Time taskStart(const Json& event, bool again);
    void taskEnd(const Json& event);
    void sendPooled(Stage& stage);

    trace::RunStarted run_;
    Settings given_;
    trace::ClusterStarted cluster_{};

    EventOrder order_;
    SqlPlans plans_;
    std::map<std::string, Executor, std::less<>> executors_;
    std::map<int, Time> jobs_;
    std::map<int, Stage> stages_;
    std::map<int, Time> datasets_;
    std::unordered_map<int, Time> running_;
    std::unordered_set<int> endedTasks_;
    std::map<std::pair<int, std::string>, std::pair<Bytes, Bytes>> blocks_; ///< In memory and on disk.
    std::vector<trace::Crossing> crossings_;
    Count tasks_ = 0;
    bool begun_ = false;
    bool announced_ = false;
    bool ended_ = false;
};

} // namespace crossings::eventlog
