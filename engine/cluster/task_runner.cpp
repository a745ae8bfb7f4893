#include "cluster/task_runner.h"

#include "cluster/broadcast.h"

namespace crossings::cluster {
namespace {

using trace::Boundary;
using trace::Cargo;
using trace::Meter;
using trace::Metric;
using trace::Stopwatch;

constexpr auto outOfMemory = "java.lang.OutOfMemoryError: Java heap space";

class RunningAttempt {
public:
    RunningAttempt(Cluster& cluster, int executor, const std::stop_token& stop) : task_{cluster, executor, stop} {}

    TaskBody deserialize(std::string_view message, const Unpacker& unpack) {
        const Stopwatch phase;
        const AtExit timed{[&] {
            task_.metrics.add(Metric::DeserializeTime, phase.wall());
            task_.metrics.add(Metric::DeserializeCpuTime, phase.cpu());
        }};
        TaskDescription description = decodeDescription(message);
        task_.task = description.task;
        task_.stage = description.stage;
        task_.partition = description.partition;
        task_.attempt = description.attempt;
        task_.line = description.line;
        task_.decoding(Boundary::Task, task_.line, Cargo::TaskDescription).add(phase, Meter::plain(0, message.size()));
        const std::string& binary = broadcastValue(task_, description.binary);
        return unpack(task_, binary, std::move(description.inputs));
    }

    void run(const TaskBody& body) {
        const Stopwatch phase;
        const AtExit timed{[&] {
            task_.metrics.add(Metric::RunTime, phase.wall().count() - *task_.metrics[Metric::ResultSerializationTime]);
            task_.metrics.add(Metric::CpuTime, phase.cpu() - task_.earlyResultCpu);
        }};
        const Config& config = task_.cluster.config;
        for (data::Batch batch : body(task_)) {
            checkpoint();
            size_ += std::ssize(batch.bytes);
            records_ += batch.records;
            if (size_ > config.executorMemory) {
                fail("{} (a result of more than {}, the executor's memory)", outOfMemory,
                     showBytes(config.executorMemory));
            }
            if (tooLarge()) {
                result_.batches.clear(); // it will be dropped, so only its size matters
            } else {
                result_.batches.push_back(std::move(batch));
            }
        }
    }

    std::string serialize() {
        if (tooLarge()) {
            task_.cluster.warn(text("WARN Executor: Finished task {}.{} in stage {}.0 (TID {}). Result is larger than "
                                    "maxResultSize ({} > {}), dropping it.",
                                    task_.partition, task_.attempt, task_.stage, task_.task, showBytes(size_),
                                    showBytes(task_.cluster.config.maxResultSize)));
            task_.metrics.set(Metric::ResultSize, size_);
            return {};
        }
        auto meter = task_.meter(trace::Step::Encode, Boundary::Result, task_.at(trace::Site::Executor),
                                 {trace::Site::Driver}, task_.line, Cargo::TaskResult);
        const Stopwatch phase;
        result_.accumulatorUpdates = std::move(task_.accumulatorUpdates);
        result_.metrics = task_.metrics;
        std::string message = encode(result_);
        meter.add(phase, Meter::plain(records_, message.size()));
        meter.sample([&](Annotator& notes) { annotateResult(message, notes); });
        task_.metrics.add(Metric::ResultSerializationTime, meter.totalTime());
        task_.metrics.set(Metric::ResultSize, std::ssize(message));
        const Stopwatch travel;
        task_.cluster.network.carry(task_.executor, Network::driver, std::ssize(message));
        if (!isDirectResult(task_.cluster.config, std::ssize(message))) {
            task_.metrics.add(Metric::GettingResultTime, travel.wall());
        }
        return message;
    }

    const trace::Metrics& metrics() const { return task_.metrics; }

private:
    bool tooLarge() const {
        return task_.cluster.config.maxResultSize > 0 && size_ > task_.cluster.config.maxResultSize;
    }

    TaskContext task_;
    TaskResult result_;

    Bytes size_ = 0;
    Count records_ = 0;
};

} // namespace

bool isDirectResult(const Config& config, Bytes size) {
    return size <= std::min(config.maxDirectResultSize, config.maxMessageSize);
}

TaskReport runTask(Cluster& cluster, int executor, std::string_view description, const Unpacker& unpack,
                   const std::stop_token& stop) {
    const Stoppable stoppable(stop);
    const memory::Charging charging(&cluster.accounts[executor]);
    RunningAttempt attempt(cluster, executor, stop);
    const Duration pausedBefore = cluster.heapPauses(executor).value_or(Duration());
    TaskReport report;
    try {
        cluster.network.carry(Network::driver, executor, std::ssize(description));
        attempt.run(attempt.deserialize(description, unpack));
        report.result = attempt.serialize();
    } catch (const Error& error) {
        report = {trace::Outcome::Failed, error.what(), error.line, error.fault};
    } catch (const memory::OutOfMemory& error) {
        report = {trace::Outcome::Failed, error.what()};
    } catch (const std::bad_alloc&) {
        report = {trace::Outcome::Failed, outOfMemory};
    } catch (const std::exception& error) {
        report = {trace::Outcome::Failed, error.what()};
    }
    if (report.outcome == trace::Outcome::Failed && stop.stop_requested()) {
        report = {trace::Outcome::Stopped, Stopped().what()};
    }
    report.metrics = attempt.metrics();
    report.metrics.add(Metric::HeapGcTime, cluster.heapPauses(executor).value_or(Duration()) - pausedBefore);
    return report;
}

} // namespace crossings::cluster
