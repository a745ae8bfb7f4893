#pragma once

#include "trace/events.h"
#include "trace/series.h"

#include <deque>
#include <map>
#include <span>
#include <unordered_map>

namespace crossings::trace {

inline constexpr Time never = Time::max();
/// Later than anything that happened, and earlier than anything that did not.
inline constexpr Time atTheEnd = never - Time(1);

enum class Status : std::uint8_t { Pending, Running, Succeeded, Failed, Stopped, Skipped };

struct Lifetime {
    Time started = never;
    Time ended = never;
    Outcome outcome = Outcome::Succeeded;

    Status statusAt(Time time) const;
    std::optional<Duration> elapsedAt(Time time) const;
};

struct Task : Lifetime {
    int id = 0;
    int stage = 0;
    int index = 0;
    int attempt = 0;
    int executor = 0;
    int slot = 0;
    bool speculative = false;
    int partition = 0;
    Metrics metrics;
    std::string failure;
};

/// The tasks of a stage or an executor, with running sums that are quick to take at any moment.
class TaskGroup {
public:
    struct Sums {
        Count started = 0;
        Count succeeded = 0;
        Count failed = 0;
        Count stopped = 0;
        Metrics metrics;

        Count running() const { return started - succeeded - failed - stopped; }
        void add(const Task& task);
    };

    Series<int> started; ///< Positions in Recording::tasks.
    Series<int> ended;

    void end(const std::deque<Task>& tasks, int position);
    Sums sumsAt(const std::deque<Task>& tasks, Time time) const;

private:
    static constexpr std::size_t stride = 32;
    std::vector<Sums> checkpoints_; ///< After each `stride` ends.
};

struct Stage : Lifetime, StageInfo {
    int job = 0;
    Time skipped = never;
    std::string failure;
    TaskGroup group;

    Status statusAt(Time time) const { return skipped <= time ? Status::Skipped : Lifetime::statusAt(time); }
};

struct Totals {
    Bytes bytes = 0; ///< As sent or stored, counted once.
    Bytes encodedBytes = 0;
    Count records = 0;
    Bytes decodedBytes = 0; ///< Counted each time they are decoded.
    Duration encodeTime{};
    Duration decodeTime{}; ///< Includes copying.

    Totals& operator+=(const Totals& other);
    bool operator==(const Totals&) const = default;
};

template <class Value>
struct PerBoundary : std::array<Value, boundaryCount> {
    Value& operator[](Boundary boundary) { return this->at(std::to_underlying(boundary)); }
    const Value& operator[](Boundary boundary) const { return this->at(std::to_underlying(boundary)); }
};

struct Job : Lifetime {
    int id = 0;
    std::string name;
    int line = 0;
    std::vector<int> stages;
    PerBoundary<Totals> totals{}; ///< With what the driver prepared before the job and unpickled after it.
};

struct Executor {
    ExecutorChanged known; ///< Only a log's executors differ from each other.
    Time added{};
    Time removed = never;
    TaskGroup group;
    std::vector<Series<int>> slots; ///< Positions in Recording::tasks, by start.
    Series<Duration> pauses;        ///< Of its Python workers.
    Series<Duration> heapPauses;
    Series<Bytes> cachedBytes; ///< In memory.
    Series<Count> cachedBlocks;
};

struct Dataset : Persisted {
    struct Usage {
        Count partitions = 0;
        Bytes memory = 0;
        Bytes disk = 0;

        Bytes bytes() const { return memory + disk; }
    };
    Series<Usage> usage;
    Series<Count> lost;                              ///< Blocks that were dropped or never fitted.
    std::map<int, std::map<int, BlockChanged>> held; ///< At the end, by partition and executor.

    Usage fullest(Time until = atTheEnd) const;
};

struct CellRun : CellStarted {
    std::optional<CellEnded> end;
    Count jobsBefore = 0;
    Count jobs = 0;
};

struct Route {
    Boundary boundary = Boundary::Task;
    Place from;
    Place to;
    auto operator<=>(const Route&) const = default;
};

/// All that is known of one run, indexed so that any moment of it is quick to show. It only grows, by `add`.
struct Recording {
    RunStarted run{};
    std::optional<ClusterStarted> cluster;
    std::optional<RunEnded> end;
    Time horizon{}; ///< The time of the last event.

    std::map<int, Job> jobs;
    std::map<int, Stage> stages;
    std::deque<Task> tasks;
    std::vector<Executor> executors;
    std::map<int, Dataset> datasets;
    std::deque<Crossing> crossings;
    std::vector<BlockChanged> blockChanges;
    std::vector<ClosureShipped> closures;
    std::vector<Weighed> weighings;
    std::vector<Warned> warnings;
    std::vector<Printed> output;
    std::vector<QueryPlanned> queries;
    std::map<int, Series<OperatorMetrics>> operators; ///< By plan node.

    std::vector<CellRun> cells;
    std::map<int, ShuffleWritten> shuffleFiles; ///< By map task.
    std::vector<Collected> collections;
    std::vector<FormatTried> formats; ///< Of the latest record.
    std::map<int, Sampled> samples;
    std::map<std::pair<int, Leg>, Series<Duration>> legs; ///< By stage, and under `none` for all.

    PerBoundary<Series<Totals>> totals;
    std::map<Route, Series<Bytes>> routes;
    std::map<int, PerBoundary<Series<Bytes>>> lines;
    std::map<std::pair<Gauge, Place>, Series<Bytes>> gauges;
    Series<int> currentStage; ///< The stage that started last.
    Series<Duration> driverPauses;
    Bytes unpickledShipments = 0; ///< Functions and broadcast values, counted each time a worker unpickles them.

    /// Throws an Error for an event that contradicts those before it.
    void add(Event event);

    /// How the run ended; or in a session, how its last cell did. Null while something runs.
    const RunEnded* ending() const;
    bool hasFailed() const { return ending() != nullptr && ending()->outcome == Outcome::Failed; }
    /// False where an event log says nothing.
    bool knows(Boundary boundary) const;
    Bytes bytesOf(const CellRun& cell, Boundary boundary, Time time) const;
    /// Whether the script made JVM objects.
    bool usesHeap() const { return gauges.contains({Gauge::HeapOld, {}}); }
    /// The two sources of pauses are never added together, so a view with room for one shows this.
    Metric gcMetric() const {
        return run.ranOnSpark ? Metric::JvmGcTime : usesHeap() ? Metric::HeapGcTime : Metric::GcTime;
    }
    /// In memory: each data set at its fullest.
    Bytes mostCached() const;
    const Task* findTask(int id) const;
    const Stage* findStage(int id) const;
    std::optional<Bytes> gaugeAt(Gauge gauge, Place place, Time time) const;
    std::vector<const Task*> runningAt(int executor, Time time) const;

private:
    friend class Recorder;
    std::unordered_map<int, int> taskPositions_;
    PerBoundary<Totals> beforeNextJob_{};
};

/// As Spark's UI names it: "3", or "3 (retry 1)".
std::string stageName(int id);

/// The leading events of a list in time order that had happened by `time`.
template <class Events>
auto until(const Events& events, Time time) {
    return std::ranges::subrange(events.begin(),
                                 std::ranges::upper_bound(events, time, {}, [](const auto& e) { return e.at; }));
}

} // namespace crossings::trace
