#include "cluster/scheduler.h"

#include "cluster/broadcast.h"
#include "codec/annotations.h"

namespace crossings::cluster {
namespace {

using trace::Boundary;
using trace::Cargo;
using trace::Meter;
using trace::Metric;
using trace::Outcome;
using trace::Site;
using trace::Stopwatch;

constexpr Bytes warnAbove = 1000 * KiB; // TaskSetManager.TASK_SIZE_TO_WARN_KIB

struct Attempt {
    int stage; ///< Position in the job.
    int index;
    int number = 0;
    int executor = 0;
    std::vector<int> preferred;
};

struct StageState {
    bool started = false;
    bool ended = false;
    int remaining = 0;
    Bytes largestTask = 0;
};

class JobRun {
public:
    JobRun(Cluster& cluster, TaskSlots& slots, Counters& counters, JobPlan plan)
        : cluster_(cluster), config_(cluster.config), slots_(slots), counters_(counters), plan_(std::move(plan)),
          firstStage_(counters.stages), states_(plan_.stages.size()), freeSlots_(config_.executors, config_.cores),
          queues_(config_.executors + 1) {}

    JobResult run(const std::stop_token& stop) {
        const int job = announce();
        const std::stop_callback forward(stop, [&] { cancel_.request_stop(); });
        result_.partitions.resize(plan_.stages.back().partitions.size());
        guarded([&] { startReadyStages(); });
        for (guarded([&] { fillSlots(); }); !running_.empty(); guarded([&] { fillSlots(); })) {
            guarded([&] { receive(slots_.next()); });
        }
        if (!result_.failure && !states_.back().ended) {
            result_.failure = Error("Job cancelled because SparkContext was shut down");
        }
        const Outcome outcome = stop.stop_requested() ? Outcome::Stopped
                                : result_.failure     ? Outcome::Failed
                                                      : Outcome::Succeeded;
        for (int stage = 0; stage < std::ssize(states_); ++stage) {
            if (states_[stage].started && !states_[stage].ended) {
                cluster_.inbox.post(trace::StageEnded{{}, idOf(stage), outcome, result_.failure->what()});
            }
            withdraw(cluster_, binaryOf(stage), true);
        }
        cluster_.inbox.post(trace::JobEnded{{}, job, outcome});
        return std::move(result_);
    }

private:
    int idOf(int stage) const { return firstStage_ + stage; }
    /// Task binaries take the negative broadcast ids, apart from the script's own.
    int binaryOf(int stage) const { return -1 - idOf(stage); }

    /// A failure on the driver's side aborts the job, but running tasks must still be waited for.
    void guarded(const std::function<void()>& work) {
        try {
            work();
        } catch (const Stopped&) {
            cancel_.request_stop();
        } catch (const std::exception& error) {
            abort(error.what());
        }
    }

    void abort(const std::string& reason, int line = 0, Fault fault = {}) {
        if (cancel_.request_stop()) {
            result_.failure = Error("Job aborted due to stage failure: " + reason, line, std::move(fault));
        }
    }

    int announce() {
        trace::JobStarted started{{}, counters_.jobs++, plan_.name, plan_.line};
        for (const StagePlan& stage : plan_.stages) {
            trace::StageInfo& info = started.stages.emplace_back(stage.info);
            info.id = idOf(info.id);
            std::ranges::for_each(info.parents, [&](int& parent) { parent = idOf(parent); });
            cluster_.broadcasts[binaryOf(stage.info.id)]; // made now, since tasks read the map while others start
        }
        counters_.stages += static_cast<int>(plan_.stages.size());
        cluster_.inbox.post(started);
        cluster_.inbox.post(trace::Gauged{.gauge = trace::Gauge::HeldResults});
        return started.job;
    }

    void warn(std::string kind, const std::string& source, std::string message, int line, int stage) {
        cluster_.warn(text("WARN {}: {}", source, message));
        cluster_.inbox.post(trace::Warned{{},
                                          std::move(kind),
                                          std::move(message),
                                          line,
                                          idOf(stage),
                                          "Make the data on the executors, read it from storage, or broadcast it."});
    }

    void startReadyStages() {
        for (int stage = 0; stage < std::ssize(states_) && !cancel_.stop_requested(); ++stage) {
            const auto finished = [&](int parent) { return !plan_.stages[parent].needed || states_[parent].ended; };
            if (plan_.stages[stage].needed && !states_[stage].started &&
                std::ranges::all_of(plan_.stages[stage].info.parents, finished)) {
                start(stage);
            }
        }
    }

    void start(int stage) {
        const StagePlan& plan = plan_.stages[stage];
        states_[stage] = {.started = true, .remaining = static_cast<int>(plan.partitions.size())};
        cluster_.inbox.post(trace::StageStarted{{}, idOf(stage)});
        const Stopwatch packing;
        std::string binary = plan.packBinary();
        if (std::ssize(binary) > warnAbove) {
            warn("large-task", "DAGScheduler",
                 text("Broadcasting large task binary with size {}", showBytes(std::ssize(binary))), plan.functionLine,
                 stage);
        }
        const auto annotate = [&](std::string_view bytes, Annotator& notes) {
            const Bytes closures =
                std::ranges::fold_left(plan.closures | std::views::transform(std::ranges::ssize), Bytes(), std::plus());
            notes.notes.parts = {{"Operators", std::ssize(bytes) - closures}, {"Closure", closures}};
            notes.name("Boost.Serialization");
            codec::annotateEnvelope(bytes, "some of the operators", plan.closures, notes);
        };
        publish(cluster_, binaryOf(stage), std::move(binary), packing, Cargo::TaskBinary, plan.functionLine, annotate,
                idOf(stage));
        for (int index = 0; index < std::ssize(plan.partitions); ++index) {
            checkpoint();
            enqueue({.stage = stage, .index = index, .preferred = plan.holders(plan.partitions[index])}, false);
        }
        endIfDone(stage);
    }

    /// The last queue is for tasks that may run anywhere. With replicas, the shortest queue takes the task.
    void enqueue(Attempt attempt, bool first) {
        const auto shortest = std::ranges::min_element(attempt.preferred, {}, [&](int e) { return queues_[e].size(); });
        auto& queue = shortest == attempt.preferred.end() ? queues_.back() : queues_[*shortest];
        queue.insert(first ? queue.begin() : queue.end(), std::move(attempt));
    }

    /// One task for each executor in turn, so that few tasks still spread out.
    void fillSlots() {
        for (bool launched = true; std::exchange(launched, false);) {
            for (int executor = 0; executor < config_.executors && !cancel_.stop_requested(); ++executor) {
                auto& queue = queues_[executor].empty() ? queues_.back() : queues_[executor];
                if (freeSlots_[executor] > 0 && !queue.empty()) {
                    Attempt attempt = std::move(queue.front());
                    queue.pop_front();
                    attempt.executor = executor;
                    launch(std::move(attempt));
                    launched = true;
                }
            }
        }
    }

    void launch(Attempt attempt) {
        const StagePlan& plan = plan_.stages[attempt.stage];
        const int stage = idOf(attempt.stage);
        const int task = counters_.tasks++;
        const int partition = plan.partitions[attempt.index];
        const Stopwatch watch;
        auto [inputs, inputLine] = plan.inputs(partition);
        Count records = 0;
        for (const TaskInput& input : inputs) {
            std::ranges::for_each(input.batches, [&](const data::Batch& batch) { records += batch.records; });
        }
        std::string message = encode(TaskDescription{task, stage, partition, attempt.number, binaryOf(attempt.stage),
                                                     plan.info.line, std::move(inputs)});
        const int line = records > 0 ? inputLine : plan.info.line;
        if (!checkSize(attempt, task, std::ssize(message), line)) {
            return;
        }
        cluster_.inbox.post(trace::TaskStarted{.task = task,
                                               .stage = stage,
                                               .index = attempt.index,
                                               .attempt = attempt.number,
                                               .executor = attempt.executor,
                                               .partition = partition});
        Meter meter(cluster_.inbox, {{},
                                     trace::Step::Encode,
                                     Boundary::Task,
                                     Cargo::TaskDescription,
                                     {Site::Driver},
                                     {Site::Executor, attempt.executor},
                                     task,
                                     stage,
                                     line});
        meter.add(watch, Meter::plain(records, message.size()));
        meter.flush();
        meter.sample([&](Annotator& notes) { annotateDescription(message, notes); });
        --freeSlots_[attempt.executor];
        slots_.launch(attempt.executor, task, std::move(message), cancel_.get_token());
        running_.emplace(task, std::move(attempt));
    }

    bool checkSize(const Attempt& attempt, int task, Bytes size, int line) {
        Bytes& largest = states_[attempt.stage].largestTask;
        if (size > warnAbove && largest <= warnAbove) {
            warn("large-task", "TaskSetManager",
                 text("Stage {} contains a task of very large size ({} KiB). The maximum recommended task size is "
                      "{} KiB.",
                      idOf(attempt.stage), size / KiB, warnAbove / KiB),
                 line, attempt.stage);
        }
        if (size > largest) {
            largest = size;
            cluster_.inbox.post(trace::Gauged{.gauge = trace::Gauge::LargestTask, .bytes = size});
        }
        // A local master sends no message, and so has no such limit.
        if (config_.local || size < config_.maxMessageSize) {
            return true;
        }
        abort(
            text("Serialized task {}:{} was {} bytes, which exceeds max allowed: spark.rpc.message.maxSize ({} bytes). "
                 "Consider increasing spark.rpc.message.maxSize or using broadcast variables for large values.",
                 task, attempt.index, size, config_.maxMessageSize),
            line);
        return false;
    }

    void receive(TaskSlots::Finished finished) {
        auto& [task, report] = finished;
        Attempt attempt = std::move(running_.extract(task).mapped());
        ++freeSlots_[attempt.executor];
        if (report.outcome == Outcome::Succeeded) {
            try {
                accept(task, attempt, report);
            } catch (const memory::OutOfMemory& error) { // it fitted as bytes, but not beside what is made of them
                cluster_.warn(text("ERROR TaskResultGetter: {}", error.what()));
                loseResult(report);
            } catch (const Error& error) {
                report.outcome = Outcome::Stopped;
                report.failure = text("Exception while getting task result: {}", error.what());
                abort(report.failure);
            }
        }
        const std::string_view failure = trimmed(report.failure);
        // Python's traceback ends with its exception, and the JVM's begins with it.
        const std::string cause(report.fault.condition.kind == ErrorKind::Python
                                    ? failure.substr(failure.rfind('\n') + 1)
                                    : failure.substr(0, failure.find('\n')));
        cluster_.inbox.post(trace::TaskEnded{{}, task, report.outcome, cause, report.metrics});
        if (report.outcome == Outcome::Succeeded) {
            --states_[attempt.stage].remaining;
            if (endIfDone(attempt.stage)) {
                startReadyStages();
            }
        } else if (report.outcome == Outcome::Failed) {
            const std::string lost =
                text("Lost task {}.{} in stage {}.0 (TID {}) (localhost executor {})", attempt.index, attempt.number,
                     idOf(attempt.stage), task, cluster_.executorName(attempt.executor));
            if (report.fault.condition.kind == ErrorKind::NotSerializable) {
                abort(text("task {}.{} in stage {}.0 (TID {}) had a not serializable result: {}", attempt.index,
                           attempt.number, idOf(attempt.stage), task, report.fault.message),
                      report.failureLine);
            } else if (++attempt.number < config_.maxFailures) {
                cluster_.warn(text("WARN TaskSetManager: {}: {}", lost, cause));
                enqueue(std::move(attempt), true);
            } else {
                abort(text("Task {} in stage {}.0 failed {} times, most recent failure: {}: {}", attempt.index,
                           idOf(attempt.stage), attempt.number, lost, failure),
                      report.failureLine, report.fault);
            }
        }
    }

    static void loseResult(TaskReport& report) {
        report.outcome = Outcome::Failed;
        report.failure = "TaskResultLost (result lost from block manager)";
    }

    /// Takes in a result, or marks the task as killed or failed where the driver's limits do not allow it.
    void accept(int task, const Attempt& attempt, TaskReport& report) {
        const StagePlan& plan = plan_.stages[attempt.stage];
        const Bytes size = *report.metrics[Metric::ResultSize];
        if (!plan.shuffle || report.result.empty()) {
            const Bytes held = heldResults_ + size;
            cluster_.inbox.post(trace::Gauged{.gauge = trace::Gauge::HeldResults, .bytes = held});
            if (config_.maxResultSize > 0 && held > config_.maxResultSize) {
                report.outcome = Outcome::Stopped;
                report.failure = "TaskKilled (Tasks result size has exceeded maxResultSize)";
                abort(
                    text("Total size of serialized results of {} tasks ({}) is bigger than spark.driver.maxResultSize "
                         "({})",
                         resultCount_ + 1, showBytes(held), showBytes(config_.maxResultSize)));
                return;
            }
            if (held > config_.driverMemory) {
                cluster_.warn(text("ERROR TaskResultGetter: java.lang.OutOfMemoryError: Java heap space (results of {} "
                                   "in a driver of {})",
                                   showBytes(held), showBytes(config_.driverMemory)));
                loseResult(report);
                return;
            }
            heldResults_ = held;
            ++resultCount_;
        }
        Meter meter(cluster_.inbox, {{},
                                     trace::Step::Decode,
                                     Boundary::Result,
                                     Cargo::TaskResult,
                                     {},
                                     {},
                                     task,
                                     idOf(attempt.stage),
                                     plan.info.line});
        const Stopwatch watch;
        const bool direct = isDirectResult(config_, size);
        TaskResult result = decodeResult(direct ? std::exchange(report.result, {}) : std::string(report.result));
        meter.add(watch, Meter::plain(0, size));
        if (!plan.shuffle && plan_.rebuild) {
            plan_.rebuild(result.batches);
        }
        report.metrics.add(Metric::GettingResultTime, direct ? Duration() : watch.wall());
        result_.accumulatorUpdates.append_range(std::move(result.accumulatorUpdates));
        if (!plan.shuffle) {
            result_.partitions[attempt.index] = std::move(result.batches);
        }
    }

    bool endIfDone(int stage) {
        if (states_[stage].remaining == 0) {
            states_[stage].ended = true;
            cluster_.inbox.post(trace::StageEnded{{}, idOf(stage)});
        }
        return states_[stage].ended;
    }

    Cluster& cluster_;
    const Config& config_;
    TaskSlots& slots_;
    Counters& counters_;
    JobPlan plan_;
    int firstStage_;
    std::vector<StageState> states_;
    std::vector<int> freeSlots_;
    std::vector<std::deque<Attempt>> queues_;
    std::map<int, Attempt> running_;
    std::stop_source cancel_;
    JobResult result_;
    Bytes heldResults_ = 0;
    int resultCount_ = 0;
};

} // namespace

JobResult runJob(Cluster& cluster, TaskSlots& slots, Counters& counters, JobPlan plan, const std::stop_token& stop) {
    return JobRun(cluster, slots, counters, std::move(plan)).run(stop);
}

} // namespace crossings::cluster
