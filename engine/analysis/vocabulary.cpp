#include "analysis/vocabulary.h"

#include "base/text.h"

namespace crossings::analysis {
namespace {

using trace::Boundary;
using trace::Metric;

constexpr std::array<BoundaryTerm, trace::boundaryCount> boundaries{{
    {Boundary::Task, "task", "task", "Driver → executor",
     "The work itself. A stage's operators and functions are packed once, as its task binary, and each executor "
     "fetches that once. Every task then gets a small description, and unpacks its own copy of the binary."},
    {Boundary::Broadcast, "broadcast", "broadcast", "Driver → every executor",
     "A read-only value, compressed and cut into pieces. Each executor fetches the pieces once, from the driver or "
     "from a peer. A join's small table goes this way, and so does any function over 1 MiB."},
    {Boundary::Shuffle, "shuffle", "shuffle", "Executor → disk → executor",
     "Records on their way to the task that owns their key. Each map task encodes and compresses them into a file on "
     "its own disk, and each reduce task fetches its share from every such file."},
    {Boundary::Spill, "spill", "spill", "Memory → disk → memory",
     "What did not fit in memory while grouping, sorting or shuffling. It is encoded, written to disk and read back "
     "later, which is pure extra work."},
    {Boundary::Cache, "cache", "cache", "Task → executor's memory or disk",
     "A partition kept for later jobs. A Python RDD is cached as compressed pickles, so every read still has to "
     "decompress and unpickle it. A DataFrame is cached as columns, and a read takes only those that it needs. JVM "
     "objects can stay live, and then nothing is encoded."},
    {Boundary::Result, "result", "result", "Executor → driver",
     "What a task hands back: its metrics, its accumulator updates and, in a job's last stage, its part of the "
     "answer. The driver holds all of a job's results at once."},
    {Boundary::ToPython, "toPython", "to Python", "Executor → Python worker",
     "The executor cannot run Python, so it pipes the pickled function and the records to a worker process, which "
     "unpickles them. A vectorised UDF gets Arrow batches instead."},
    {Boundary::FromPython, "fromPython", "from Python", "Python worker → executor",
     "The worker pickles what your function produced, in batches, and pipes it back. The executor carries an RDD's "
     "bytes without looking inside, and decodes a UDF's."},
    {Boundary::ToDriverPython, "toDriverPython", "to script", "Driver's JVM → driver's Python",
     "The last hop of an action. The driver's JVM pipes the gathered results to the Python process that runs your "
     "script, which unpickles them."},
    {Boundary::FromDriverPython, "fromDriverPython", "from script", "Driver's Python → driver's JVM",
     "The first hop of every job. Your script pickles its functions, with all that they capture, its parallelized "
     "data and its broadcast values, and pipes them to the driver's JVM."},
    {Boundary::Input, "input", "input", "Storage → executor",
     "Files being read. Each task reads its own split straight from storage; the data never passes the driver. "
     "An event log also counts here what was read from a cache."},
    {Boundary::Output, "output", "output", "Executor → storage",
     "Files being written. Each task writes its own part straight to storage; the data never passes the driver."},
}};

constexpr auto onDriver = "Timed on the driver, by the engine.";
constexpr auto onExecutor = "Measured on the task's thread, by the engine.";
constexpr auto inWorker = "Timed batch by batch in the Python worker. Spark's UI does not show this.";

constexpr auto metrics = std::to_array<MetricTerm>({
    {Metric::Duration, Unit::Time, "Duration", "A task from its launch until the driver has its result.",
     "finish time − launch time", onDriver},
    {Metric::DeserializeTime, Unit::Time, "Task Deserialization Time",
     "Getting ready to run. A Python function is unpickled later, in the worker, and is not part of this.",
     "decoding the description + fetching and unpacking the task binary", onExecutor},
    {Metric::GcTime, Unit::Time, "GC Time (Python)",
     "Pauses of the Python worker's cycle collector. They fall inside the other phases.",
     "sum of pauses during the task", "Python's gc.callbacks, in the worker."},
    {Metric::HeapGcTime, Unit::Time, "GC Time (heap)",
     "Pauses of the executor's heap while the task ran. They fall inside the other phases.",
     "sum of pauses during the task", "Our engine's collector, which stops every task of the executor."},
    {Metric::JvmGcTime, Unit::Time, "GC Time (JVM)",
     "Pauses of the executor's JVM while the task ran. They fall inside the other phases.",
     "sum of pauses during the task", "The JVM."},
    {Metric::PythonTime, Unit::Time, "Python: Time in Workers", "What Spark 4.1 and later report for a UDF.",
     "sum over the task's Python operators", "Their SQL metrics."},
    {Metric::PythonBytes, Unit::Bytes, "Python: Sent and Returned", "What Spark 3.4 and later report for a UDF.",
     "sum over the task's Python operators", "Their SQL metrics."},
    {Metric::ResultSerializationTime, Unit::Time, "Result Serialization Time",
     "Encoding the task's result for the driver.", "time to write the Cap'n Proto message", onExecutor},
    {Metric::GettingResultTime, Unit::Time, "Getting Result Time",
     "The driver fetching a result too large to be sent to it.",
     "0 up to spark.task.maxDirectResultSize; above it, any wait in the link + decoding", onDriver},
    {Metric::SchedulerDelay, Unit::Time, "Scheduler Delay",
     "Not a measured time, but what the measured ones leave over.",
     "max(0, duration − run − deserialization − result serialization − getting result)", "Derived, as in Spark's UI."},
    {Metric::RunTime, Unit::Time, "Executor Run Time", "Running the task, with all waiting for its Python worker.",
     "end of run − start of run", onExecutor},
    {Metric::ResultSize, Unit::Bytes, "Result Size", "The encoded result, with metrics and accumulator updates.",
     "size of the message", onExecutor},
    {Metric::PeakExecutionMemory, Unit::Bytes, "Peak Execution Memory",
     "The most execution memory that the task held. Python workers use memory of their own.",
     "largest reservation from the executor's pool", onExecutor},
    {Metric::InputBytes, Unit::Bytes, "Input Size", "What was read from files or from the cache.",
     "file bytes + cached block bytes", onExecutor},
    {Metric::InputRecords, Unit::Count, "Input Records",
     "Lines of a file, or pickled batches of a cached block, as on Spark.", "lines + batches", onExecutor},
    {Metric::OutputBytes, Unit::Bytes, "Output Size", "What was written to files.", "file bytes", onExecutor},
    {Metric::OutputRecords, Unit::Count, "Output Records", "Records written to files.", "count", onExecutor},
    {Metric::ShuffleReadBytes, Unit::Bytes, "Shuffle Read Size", "Compressed shuffle data that the task fetched.",
     "local + remote bytes", onExecutor},
    {Metric::ShuffleReadRecords, Unit::Count, "Shuffle Read Records",
     "As on Spark, a Python RDD's shuffle records are pickled batches, not pairs.", "count", onExecutor},
    {Metric::FetchWaitTime, Unit::Time, "Shuffle Read Fetch Wait Time",
     "Waiting for shuffle blocks: reading their files, and any wait in a link that spark.crossings.network limits.",
     "sum over blocks", onExecutor},
    {Metric::ShuffleRemoteBytes, Unit::Bytes, "Shuffle Remote Reads", "Shuffle data fetched from other executors.",
     "sum over blocks", onExecutor},
    {Metric::ShuffleWriteBytes, Unit::Bytes, "Shuffle Write Size", "The task's shuffle file.",
     "bytes after LZ4 compression", onExecutor},
    {Metric::ShuffleWriteRecords, Unit::Count, "Shuffle Write Records",
     "As on Spark, a Python RDD's shuffle records are pickled batches, not pairs.", "count", onExecutor},
    {Metric::ShuffleWriteTime, Unit::Time, "Shuffle Write Time", "Producing the shuffle file.",
     "framing + compressing + writing", onExecutor},
    {Metric::MemorySpilled, Unit::Bytes, "Spill (memory)", "What the spilled data took in memory.",
     "in a worker, by how much the process shrank; in the engine, the buffer's size", "Measured at each spill."},
    {Metric::DiskSpilled, Unit::Bytes, "Spill (disk)", "What the same data took on disk.", "bytes after compression",
     "Measured at each spill."},
    {Metric::WorkerStartTime, Unit::Time, "Python: Worker Start",
     "Starting a worker process, and importing pandas or Arrow in it. Next to 0 when one is reused.",
     "from launching it until it is ready + imports", onExecutor},
    {Metric::UnpickleFunctionTime, Unit::Time, "Python: Unpickle Function",
     "Rebuilding the function with all that it captured, and any broadcast value on first use.", "sum of unpicklings",
     inWorker},
    {Metric::UnpickleRowsTime, Unit::Time, "Python: Unpickle Rows", "Turning input batches into objects.",
     "sum over batches", inWorker},
    {Metric::UserCodeTime, Unit::Time, "Python: User Code", "Your functions, with PySpark's grouping and sorting.",
     "time in the worker − unpickling − pickling − pipes − spilling", inWorker},
    {Metric::PickleTime, Unit::Time, "Python: Pickle Rows", "Turning output records into batches.", "sum over batches",
     inWorker},
});

} // namespace

std::span<const BoundaryTerm> boundaryTerms() {
    return boundaries;
}

const BoundaryTerm& termFor(Boundary boundary) {
    return boundaries.at(std::to_underlying(boundary));
}

std::span<const MetricTerm> metricTerms() {
    return metrics;
}

const MetricTerm& termFor(Metric metric) {
    return metrics.at(std::ranges::find(metrics, metric, &MetricTerm::metric) - metrics.begin());
}

std::string MetricTerm::help(const trace::Recording& recording) const {
    return recording.run.ranOnSpark && metric != Metric::Duration && metric != Metric::SchedulerDelay
               ? text("{}\nSource: Spark's own figure, from its event log.", measures)
               : text("{}\nFormula: {}\nSource: {}", measures, formula, source);
}

Cell MetricTerm::cell(const trace::Metrics& values) const {
    return {unit, values[metric]};
}

std::array<Duration, phaseNames.size()> phasesOf(const trace::Metrics& values) {
    const auto time = [&](Metric metric) { return Duration(values[metric].value_or(0)); };
    const Duration computing = time(Metric::RunTime) - time(Metric::FetchWaitTime) - time(Metric::ShuffleWriteTime) -
                               time(Metric::WorkerStartTime);
    return {time(Metric::SchedulerDelay),          time(Metric::DeserializeTime),   time(Metric::WorkerStartTime),
            time(Metric::FetchWaitTime),           std::max(computing, Duration()), time(Metric::ShuffleWriteTime),
            time(Metric::ResultSerializationTime), time(Metric::GettingResultTime)};
}

Cell figure(const trace::Recording& recording, Unit unit, std::int64_t value) {
    return {unit, recording.run.ranOnSpark && value == 0 ? std::nullopt : std::optional(double(value))};
}

std::string executorId(const trace::Recording& recording, int executor) {
    if (recording.run.ranOnSpark && executor < std::ssize(recording.executors)) {
        return recording.executors[executor].known.id;
    }
    return recording.cluster && recording.cluster->local ? "driver" : std::to_string(executor);
}

std::string placeName(const trace::Recording& recording, trace::Place place) {
    if (place.executor == trace::none) {
        return "other executors (the log does not say which)";
    }
    const bool alone = recording.cluster && recording.cluster->local;
    std::string executor = alone ? "the executor" : "executor " + executorId(recording, place.executor);
    switch (place.site) {
    case trace::Site::DriverPython:
        return "the script";
    case trace::Site::Driver:
        return "the driver";
    case trace::Site::Memory:
        return executor + "'s memory";
    case trace::Site::Disk:
        return executor + "'s disk";
    case trace::Site::Worker:
        return executor + "'s Python worker";
    case trace::Site::Storage:
        return "storage";
    default:
        return executor;
    }
}

const char* statusName(trace::Status status) {
    return std::array{"Pending", "Running", "Succeeded", "Failed", "Killed", "Skipped"}.at(std::to_underlying(status));
}

} // namespace crossings::analysis
