#include "exec/python_runner.h"

#include "cluster/broadcast.h"
#include "codec/annotations.h"
#include "trace/event_codec.h"

#include <boost/json.hpp>

namespace crossings::exec {
namespace {

namespace json = boost::json;
using bridge::FrameKind;
using trace::Meter;
using trace::Metric;
using trace::Site;

/// Small batches are gathered up to this size for each write, as in Spark's spark.buffer.size.
constexpr Bytes writeSize = 64 * KiB;

constexpr auto workerMetrics = std::to_array<std::pair<const char*, Metric>>({
    {"imports", Metric::WorkerStartTime},
    {"function", Metric::UnpickleFunctionTime},
    {"unpickle", Metric::UnpickleRowsTime},
    {"user", Metric::UserCodeTime},
    {"pickle", Metric::PickleTime},
    {"gc", Metric::GcTime},
    {"memorySpilled", Metric::MemorySpilled},
    {"diskSpilled", Metric::DiskSpilled},
});

std::string describeTask(cluster::TaskContext& task, const RunPython& function, int partition, int line) {
    json::object broadcasts;
    for (const int id : function.broadcasts) {
        broadcasts[std::to_string(id)] = cluster::broadcastFile(task, id).string();
    }
    return json::serialize(json::object{{"task", task.task},
                                        {"stage", task.stage},
                                        {"partition", task.partition},
                                        {"attempt", task.attempt},
                                        {"split", partition},
                                        {"inputLine", function.inputLine},
                                        {"functionLine", function.functionLine},
                                        {"outputLine", line},
                                        {"udfs", function.plan},
                                        {"pyFiles", json::value_from(function.pyFiles)},
                                        {"broadcasts", std::move(broadcasts)}});
}

/// For a failure that no frame of the script accounts for.
Error blamed(std::string_view message, const RunPython& function) {
    return Error(function.names.empty() ? std::string(message)
                                        : text("{} (In the UDF {}, applied on line {}.)", trimmed(message),
                                               function.names, function.functionLine),
                 function.functionLine);
}

/// Throws the task's failure, if it had one.
void takeSummary(cluster::TaskContext& task, std::string_view message, const RunPython& function) {
    const json::object summary = json::parse(message).as_object();
    for (const auto& [name, metric] : workerMetrics) {
        task.metrics.add(metric, summary.at(name).to_number<std::int64_t>());
    }
    if (const auto* failure = summary.if_contains("failure")) {
        const std::string exception = "org.apache.spark.api.python.PythonException: ";
        const std::string words = exception + std::string(failure->as_string());
        const int line = summary.at("line").to_number<int>();
        Error error = line > 0 ? Error(words, line) : blamed(words, function);
        error.fault = {.condition = {ErrorKind::Python}, .message = error.what() + exception.size()};
        throw std::move(error);
    }
}

/// The engine's side of one task's talk with a worker.
class Conversation {
public:
    Conversation(cluster::TaskContext& task, bridge::PythonProcess& worker, data::Batches& input,
                 const RunPython& function, int line, const std::optional<trace::Stopwatch>* encodingSince)
        : task_(task), worker_(worker), input_(input), function_(function), encodingSince_(encodingSince),
          meter_(sending(trace::Cargo::Rows, function.inputLine)) {
        if (function.plan.empty()) { // a UDF's results are sampled where their type is known
            returned_.emplace(task.cluster.inbox, kindOf(trace::Boundary::FromPython, line));
        }
        meter_.setFormat(function.plan.empty() || function.plan.starts_with(R"({"kind":"row")") ? trace::Format::Pickle
                                                                                                : trace::Format::Arrow);
    }

    Conversation(const Conversation&) = delete;
    Conversation& operator=(const Conversation&) = delete;
    ~Conversation() {
        using trace::Leg;
        task_.cluster.inbox.post(trace::RoundTripped{{},
                                                     task_.stage,
                                                     {{Leg::EngineEncode, encodeCpu_},
                                                      {Leg::EnginePipe, std::exchange(worker_.pipeCpu, {})},
                                                      {Leg::EngineWait, std::exchange(worker_.waited, {})}}});
    }

    void begin(const std::string& description) {
        const RunPython& function = function_;
        const trace::Stopwatch watch;
        worker_.queue(FrameKind::Control, description);
        worker_.queue(FrameKind::Batch, function.command);
        worker_.pump();
        auto meter = sending(trace::Cargo::Function, function.functionLine);
        meter.add(watch, Meter::plain(0, function.command.size()));
        meter.sample([&](Annotator& notes) { codec::annotatePickle(function.command, notes); });
    }

    /// The worker's next batch, or nothing once it has finished.
    std::optional<data::Batch> next() {
        while (true) {
            auto frame = poll();
            if (!frame) {
                feed();
            } else if (frame->kind == FrameKind::Batch) {
                if (returned_) {
                    returned_->add([&](Annotator& notes) { codec::annotatePayload(frame->batch.bytes, notes); });
                }
                return std::move(frame->batch);
            } else if (frame->kind == FrameKind::Spilled) {
                trace::Sampler(task_.cluster.inbox, kindOf(trace::Boundary::Spill, frame->batch.key))
                    .add([&](Annotator& notes) { codec::annotatePickle(frame->batch.bytes, notes); });
            } else if (frame->kind == FrameKind::Combined || frame->kind == FrameKind::Grouped) {
                task_.grouped = frame->kind == FrameKind::Grouped;
                task_.combinedRecords = frame->batch.records;
                trace::Crossing kind = kindOf(trace::Boundary::Shuffle, frame->batch.key);
                kind.cargo = trace::Cargo::Uncombined;
                trace::Sampler(task_.cluster.inbox, kind).add([&](Annotator& notes) {
                    codec::annotatePickle(frame->batch.bytes, notes);
                });
            } else if (frame->kind == FrameKind::Events) {
                std::ranges::for_each(trace::eventsFromJson(frame->batch.bytes),
                                      [&](trace::Event& event) { task_.cluster.inbox.post(std::move(event)); });
            } else if (frame->kind == FrameKind::Accumulators) {
                task_.accumulatorUpdates.push_back(std::move(frame->batch.bytes));
            } else {
                takeSummary(task_, frame->batch.bytes, function_);
                endInput(); // it may have stopped early, as take() does, and skips to the end before its next task
                worker_.flush();
                return std::nullopt;
            }
        }
    }

private:
    trace::Crossing kindOf(trace::Boundary boundary, int line) const {
        return {.boundary = boundary, .task = task_.task, .stage = task_.stage, .line = line};
    }

    Meter sending(trace::Cargo cargo, int line) const {
        return task_.meter(trace::Step::Encode, trace::Boundary::ToPython, task_.at(Site::Executor),
                           task_.at(Site::Worker), line, cargo);
    }

    std::optional<bridge::Frame> poll() {
        try {
            return worker_.poll();
        } catch (const bridge::Disconnected&) {
            worker_.child().kill();
            throw blamed(text("org.apache.spark.SparkException: Python worker exited unexpectedly (crashed), with {}.",
                              bridge::describeExit(worker_.child().wait())),
                         function_);
        }
    }

    void feed() {
        while (!inputEnded_ && worker_.unsent() < writeSize) {
            checkpoint();
            if (next_) {
                ++*next_;
            } else {
                next_ = input_.begin();
            }
            if (*next_ == input_.end()) {
                endInput();
                break;
            }
            const data::Batch& batch = **next_;
            const trace::Stopwatch watch =
                encodingSince_ != nullptr && *encodingSince_ ? **encodingSince_ : trace::Stopwatch();
            worker_.queue(FrameKind::Batch, batch.bytes, batch.records);
            const Duration before = meter_.totalCpu();
            meter_.add(watch, Meter::plain(batch.records, batch.bytes.size()));
            encodeCpu_ += meter_.totalCpu() - before;
            meter_.sample([&](Annotator& notes) {
                codec::annotatePayload(batch.bytes, arrowRow_, notes);
                codec::weighColumns(batch.columns, notes);
            });
        }
        const trace::Stopwatch watch;
        const bool sent = worker_.pump() > 0;
        meter_.add(watch, {});
        if (inputEnded_ && worker_.unsent() == 0) {
            meter_.flush();
        }
        if (!sent) {
            worker_.wait();
        }
    }

    void endInput() {
        if (!std::exchange(inputEnded_, true)) {
            worker_.queue(FrameKind::End, {});
        }
    }

    cluster::TaskContext& task_;
    bridge::PythonProcess& worker_;
    data::Batches& input_;
    const RunPython& function_;
    std::optional<std::ranges::iterator_t<data::Batches>> next_;
    const std::optional<trace::Stopwatch>* encodingSince_;
    bool inputEnded_ = false;
    Meter meter_;
    Duration encodeCpu_{};
    data::Type arrowRow_;
    std::optional<trace::Sampler> returned_;
};

} // namespace

data::Batches runInWorker(cluster::TaskContext& task, bridge::WorkerPool& pool, const RunPython& function,
                          int partition, int line, data::Batches input,
                          const std::optional<trace::Stopwatch>* encodingSince) {
    auto lease = pool.borrow();
    task.metrics.add(Metric::WorkerStartTime, lease.startTime);
    {
        const std::stop_callback killer(task.stop, [&] { lease.worker->child().kill(); });
        Conversation conversation(task, *lease.worker, input, function, line, encodingSince);
        conversation.begin(describeTask(task, function, partition, line));
        while (auto batch = conversation.next()) {
            co_yield std::move(*batch);
        }
    }
    // One that failed, or whose output was dropped half-way, never gets here, and dies with its lease.
    if (task.cluster.config.reuseWorkers && !task.stop.stop_requested()) {
        pool.giveBack(std::move(lease.worker));
    }
}

} // namespace crossings::exec
