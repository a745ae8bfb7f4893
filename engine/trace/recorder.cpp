#include "base/text.h"
#include "trace/recording.h"

namespace crossings::trace {
namespace {

constexpr Time maxRunTime = std::chrono::years(10);

Totals totalsOf(const Crossing& crossing) {
    if (crossing.step == Step::Encode) {
        return {.bytes = crossing.bytes,
                .encodedBytes = crossing.encodedBytes,
                .records = crossing.records,
                .encodeTime = crossing.wall};
    }
    return {.decodedBytes = crossing.step == Step::Decode ? crossing.encodedBytes : 0, .decodeTime = crossing.wall};
}

/// What is left of a task's duration after the phases that were timed, as in Spark's AppStatusUtils.
void deriveTimes(Task& task, bool logged) {
    const std::int64_t span = (task.ended - task.started).count();
    std::int64_t rest = logged ? task.metrics[Metric::Duration].value_or(span) : span;
    task.metrics.set(Metric::Duration, rest);
    for (const Metric phase :
         {Metric::DeserializeTime, Metric::RunTime, Metric::ResultSerializationTime, Metric::GettingResultTime}) {
        if (!task.metrics[phase]) {
            task.metrics.set(Metric::SchedulerDelay, Metrics::unknown);
            return;
        }
        rest -= *task.metrics[phase];
    }
    task.metrics.set(Metric::SchedulerDelay, std::max<std::int64_t>(rest, 0));
}

template <class Map>
auto& known(Map& map, int id, std::string_view kind) {
    const auto found = map.find(id);
    if (found == map.end()) {
        fail("an event names {} {}, which was never announced", kind, id);
    }
    return found->second;
}

} // namespace

/// Files each kind of event in a Recording.
class Recorder {
public:
    explicit Recorder(Recording& recording) : r_(recording) {}

    void operator()(RunStarted& event) { r_.run = std::move(event); }
    void operator()(Confided& /*event*/) {}
    void operator()(RunEnded& event) { r_.end = std::move(event); }
    void operator()(ClosureShipped& event) { r_.closures.push_back(std::move(event)); }
    void operator()(QueryPlanned& event) { r_.queries.push_back(std::move(event)); }
    void operator()(OperatorsRan& event) {
        std::ranges::for_each(event.operators, [&](auto& one) { r_.operators[one.node].add(event.at, one); });
    }
    void operator()(Sampled& event) {
        if (event.notes.runs.empty()) {
            fail("a sample holds no bytes");
        }
        r_.samples.try_emplace(event.id, event).first->second.notes = std::move(event.notes);
    }
    void operator()(RoundTripped& event) {
        for (const auto [leg, time] : event.legs) {
            r_.legs[{event.stage, leg}].add(event.at, time);
            r_.legs[{none, leg}].add(event.at, time);
        }
    }
    void operator()(Collected& event) {
        executor(event.executor).heapPauses.add(event.at, event.pause);
        r_.collections.push_back(event);
    }
    void operator()(FormatTried& event) {
        if (std::ranges::contains(r_.formats, event.name, &FormatTried::name)) {
            r_.formats.clear();
        }
        event.trials.resize(event.failure.empty() ? 2 : 0);
        r_.formats.push_back(std::move(event));
    }
    void operator()(CellStarted& event) {
        const Count lines = std::ranges::count(r_.run.source, '\n') + 1;
        if (event.line < 1 || event.line > lines + 1'000'000) {
            fail("a cell's line is out of range");
        }
        if (event.line > lines) {
            r_.run.source.append(event.line - lines, '\n').append(event.source);
        }
        r_.cells.push_back({std::move(event), {}, std::ssize(r_.jobs)});
    }
    void operator()(CellEnded& event) {
        if (r_.cells.empty()) {
            fail("a cell ends that never began");
        }
        r_.cells.back().jobs = std::ssize(r_.jobs) - r_.cells.back().jobsBefore;
        r_.cells.back().end = std::move(event);
    }
    void operator()(ShuffleWritten& event) {
        if (r_.findTask(event.task) == nullptr) {
            fail("a shuffle file names task {}, which was never announced", event.task);
        }
        r_.shuffleFiles[event.task] = std::move(event);
    }
    void operator()(Weighed& event) { r_.weighings.push_back(event); }
    void operator()(Warned& event) { r_.warnings.push_back(std::move(event)); }
    void operator()(Printed& event) { r_.output.push_back(std::move(event)); }
    void operator()(Gauged& event) { r_.gauges[{event.gauge, checked(event.place)}].set(event.at, event.bytes); }
    void operator()(Persisted& event) { static_cast<Persisted&>(r_.datasets[event.dataset]) = event; }

    void operator()(ClusterStarted& event) {
        if (std::min(event.executors, event.slots) < (r_.run.ranOnSpark ? 0 : 1) || event.executors > maxExecutors) {
            fail("a cluster of {} executors with {} slots is out of range", event.executors, event.slots);
        }
        r_.executors.resize(std::max<std::size_t>(r_.executors.size(), event.executors));
        for (Executor& executor : r_.executors) { // a second context starts with empty stores
            executor.known = {.slots = event.slots, .pool = event.pool};
            executor.cachedBytes.set(event.at, 0);
            executor.cachedBlocks.set(event.at, 0);
        }
        r_.cluster = std::move(event);
    }

    void operator()(ExecutorChanged& event) {
        if (!r_.cluster || event.executor < 0 || event.executor >= maxExecutors) {
            fail("executor {} is out of range", event.executor);
        }
        r_.cluster->executors = std::max(int(r_.executors.size()), event.executor + 1);
        r_.cluster->slots = std::max(r_.cluster->slots, event.slots);
        r_.cluster->pool = std::max(r_.cluster->pool, event.pool);
        r_.executors.resize(r_.cluster->executors);
        Executor& host = r_.executors[event.executor];
        host.added = host.known.id.empty() ? event.at : host.added;
        host.removed = event.removal.empty() ? never : std::min(host.removed, event.at);
        host.known = std::move(event);
    }

    void operator()(JobStarted& event) {
        Job& job = r_.jobs[event.job];
        job.started = event.at;
        job.id = event.job;
        job.name = std::move(event.name);
        job.line = event.line;
        job.totals = std::exchange(r_.beforeNextJob_, {});
        for (StageInfo& info : event.stages) {
            job.stages.push_back(info.id);
            Stage& stage = r_.stages[info.id];
            if (stage.started == never) { // unless it shares the stage with an earlier job
                static_cast<StageInfo&>(stage) = std::move(info);
                stage.job = job.id;
            }
        }
    }

    void operator()(JobEnded& event) {
        Job& job = known(r_.jobs, event.job, "job");
        job.ended = event.at;
        job.outcome = event.outcome;
        for (const int id : job.stages) {
            skipIfUnstarted(r_.stages.at(id), event.at);
        }
    }

    void operator()(StageStarted& event) {
        if (!r_.stages.contains(event.stage)) {
            addAttempt(event.stage);
        }
        Stage& stage = r_.stages.at(event.stage);
        if (!event.name.empty()) {
            stage.name = std::move(event.name);
            stage.tasks = event.tasks;
        }
        stage.started = event.at;
        stage.skipped = never;
        r_.currentStage.set(event.at, stage.id);
        for (const int parent : stage.parents) {
            skipIfUnstarted(known(r_.stages, parent, "stage"), event.at);
        }
    }

    void operator()(StageEnded& event) {
        Stage& stage = known(r_.stages, event.stage, "stage");
        stage.ended = event.at;
        stage.outcome = event.outcome;
        stage.failure = std::move(event.failure);
    }

    void operator()(TaskStarted& event) {
        Stage& stage = known(r_.stages, event.stage, "stage");
        Executor& host = executor(event.executor);
        const auto slot = std::ranges::find_if(host.slots, [&](auto& s) { return r_.tasks[s.last()].ended != never; }) -
                          host.slots.begin();
        const int position = static_cast<int>(r_.tasks.size());
        r_.tasks.push_back({{.started = event.at},
                            event.task,
                            event.stage,
                            event.index,
                            event.attempt,
                            event.executor,
                            int(slot),
                            event.speculative,
                            event.partition != none ? event.partition : event.index});
        r_.taskPositions_[event.task] = position;
        host.slots.resize(std::max<std::size_t>(host.slots.size(), slot + 1));
        host.slots[slot].set(event.at, position);
        host.group.started.set(event.at, position);
        stage.group.started.set(event.at, position);
    }

    void operator()(TaskEnded& event) {
        const int position = known(r_.taskPositions_, event.task, "task");
        Task& task = r_.tasks[position];
        if (task.ended != never) {
            fail("task {} ends twice", task.id);
        }
        task.ended = event.at;
        task.outcome = event.outcome;
        task.failure = std::move(event.failure);
        task.metrics = event.metrics;
        deriveTimes(task, r_.run.ranOnSpark);
        r_.stages.at(task.stage).group.end(r_.tasks, position);
        r_.executors[task.executor].group.end(r_.tasks, position);
    }

    void operator()(Crossing& event) {
        const Route route{event.boundary, checked(event.from), checked(event.to)};
        const Totals amount = totalsOf(event);
        r_.totals[event.boundary].add(event.at, amount);
        jobTotalsFor(event)[event.boundary] += amount;
        if (event.moves()) {
            r_.routes[route].add(event.at, event.bytes);
        }
        if (event.line > 0 && amount.bytes > 0) {
            r_.lines[event.line][event.boundary].add(event.at, amount.bytes);
        }
        if (event.to.site == Site::Worker && event.cargo != Cargo::Rows) {
            r_.unpickledShipments += amount.decodedBytes;
        }
        r_.crossings.push_back(event);
    }

    void operator()(Paused& event) {
        (event.place.site == Site::Worker ? executor(event.place.executor).pauses : r_.driverPauses)
            .add(event.at, event.total);
    }

    void operator()(BlockChanged& event) {
        Dataset& dataset = known(r_.datasets, event.dataset, "data set");
        Executor& host = executor(event.executor);
        auto& copies = dataset.held[event.partition];
        const bool wasHeld = copies.contains(event.executor);
        const BlockChanged before = std::exchange(copies[event.executor], event);
        const bool held = event.change == BlockChange::Stored || event.disk > 0; // an empty partition is cached too
        if (!held) {
            copies.erase(event.executor);
        }
        if (copies.empty()) {
            dataset.held.erase(event.partition);
        }
        const auto usage = dataset.usage.last();
        dataset.usage.set(event.at, {std::ssize(dataset.held), usage.memory + event.memory - before.memory,
                                     usage.disk + event.disk - before.disk});
        if (!held && event.change != BlockChange::Removed) {
            dataset.lost.add(event.at, 1);
        }
        host.cachedBytes.add(event.at, event.memory - before.memory);
        host.cachedBlocks.add(event.at, int(held) - int(wasHeld));
        r_.blockChanges.push_back(event);
    }

private:
    Executor& executor(int id) {
        if (id < 0 || id >= std::ssize(r_.executors)) {
            fail("an event names executor {}, which was never announced", id);
        }
        return r_.executors[id];
    }

    /// Or a stage whose job is missing from a log.
    void addAttempt(int id) {
        if (r_.jobs.empty()) {
            fail("stage {} begins before any job", id);
        }
        const auto* listed = r_.findStage(stageNumber(id));
        const Stage first = listed != nullptr ? *listed : Stage{{}, {id}, r_.jobs.rbegin()->first};
        Stage& again = r_.stages[id];
        static_cast<StageInfo&>(again) = first;
        again.id = id;
        again.job = first.job;
        for (Job& job : r_.jobs | std::views::values) {
            if (job.ended == never && std::ranges::contains(job.stages, first.id)) {
                const auto last = std::ranges::find_last(job.stages, first.id, stageNumber).begin();
                job.stages.insert(last + 1, id);
                again.job = job.id;
            }
        }
    }

    Place checked(Place place) {
        if (place.executor != 0 && (place.executor != none || place.site != Site::Disk)) {
            executor(place.executor);
        }
        return place;
    }

    static void skipIfUnstarted(Stage& stage, Time time) {
        if (stage.started == never) {
            stage.skipped = std::min(stage.skipped, time);
        }
    }

    PerBoundary<Totals>& jobTotalsFor(const Crossing& crossing) {
        if (crossing.stage != none) {
            return r_.jobs.at(known(r_.stages, crossing.stage, "stage").job).totals;
        }
        const bool followsJob =
            (crossing.boundary == Boundary::ToDriverPython || crossing.boundary == Boundary::Result) &&
            !r_.jobs.empty();
        return followsJob ? r_.jobs.rbegin()->second.totals : r_.beforeNextJob_;
    }

    Recording& r_;
};

void Recording::add(Event event) {
    const Time time = timeOf(event);
    if (time < horizon || time > maxRunTime) {
        fail("an event is out of order");
    }
    std::visit(Recorder(*this), event);
    horizon = time;
}

} // namespace crossings::trace
