#pragma once

#include "base/annotation.h"
#include "base/format.h"

#include <array>
#include <map>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

/// What a run reports. Each type has a twin of the same name and fields in recording.capnp; enums and the Event
/// variant match theirs by position, so they only ever grow at the end.
namespace crossings::trace {

enum class Boundary : std::uint8_t {
    Task,
    Broadcast,
    Shuffle,
    Spill,
    Cache,
    Result,
    ToPython,
    FromPython,
    ToDriverPython,
    FromDriverPython,
    Input,
    Output,
};
inline constexpr std::size_t boundaryCount = 12;

/// Bytes are encoded once, and may then be copied and decoded many times.
enum class Step : std::uint8_t { Encode, Copy, Decode };
enum class Cargo : std::uint8_t {
    Rows,
    Function,
    TaskBinary,
    TaskDescription,
    BroadcastValue,
    TaskResult,
    Table,
    Uncombined, ///< Only of a sample: the pairs as they were before a map task combined them.
};
using crossings::Format;
enum class Site : std::uint8_t { DriverPython, Driver, Executor, Memory, Disk, Worker, Storage };
enum class Outcome : std::uint8_t { Succeeded, Failed, Stopped };
enum class Stream : std::uint8_t { DriverOut, DriverError, Task, Engine };

enum class Gauge : std::uint8_t {
    StorageMemory,
    ExecutionMemory,
    DiskUsed,
    ProcessMemory, ///< Resident size of a Python process.
    HeldResults,   ///< Results of the running job, which count against the driver's memory and maxResultSize.
    LargestTask,   ///< The running stage's largest task description.
    HeapOld,
    HeapYoung,
};

/// Times are in nanoseconds.
enum class Metric : std::uint8_t {
    Duration,
    SchedulerDelay,
    DeserializeTime,
    DeserializeCpuTime,
    RunTime,
    CpuTime,
    GcTime,
    ResultSerializationTime,
    GettingResultTime,
    ResultSize,
    PeakExecutionMemory,
    MemorySpilled,
    DiskSpilled,
    InputBytes,
    InputRecords,
    OutputBytes,
    OutputRecords,
    FetchWaitTime,
    ShuffleReadBytes,
    ShuffleRemoteBytes,
    ShuffleReadRecords,
    ShuffleWriteBytes,
    ShuffleWriteRecords,
    ShuffleWriteTime,
    WorkerStartTime,
    UnpickleFunctionTime,
    UnpickleRowsTime,
    UserCodeTime,
    PickleTime,
    HeapGcTime,
    JvmGcTime,
    PythonTime,
    PythonBytes,
};
inline constexpr std::size_t metricCount = 33;

/// A figure for each Metric, any of which may be unknown.
struct Metrics {
    static constexpr std::int64_t unknown = -1;
    std::array<std::int64_t, metricCount> values;

    Metrics() : Metrics(unknown) {}
    explicit Metrics(std::int64_t initial) { values.fill(initial); }
    std::optional<std::int64_t> operator[](Metric metric) const {
        const std::int64_t value = values[std::to_underlying(metric)];
        return value < 0 ? std::nullopt : std::optional(value);
    }
    void set(Metric metric, std::int64_t value) { values[std::to_underlying(metric)] = value; }
    void add(Metric metric, std::int64_t amount) { set(metric, (*this)[metric].value_or(0) + amount); }
    void add(Metric metric, Duration time) { add(metric, time.count()); }
    Metrics& operator+=(const Metrics& other);
};

struct Place {
    Site site = Site::Driver;
    int executor = 0; ///< Whose memory, disk or worker it is; `none` where a log does not say.
    auto operator<=>(const Place&) const = default;
};

inline constexpr int none = -1;
inline constexpr int maxExecutors = 100'000;

/// Each attempt at a stage is a stage here, whose id is the stage's number plus so many for each earlier attempt.
inline constexpr int stagesPerAttempt = 4'000'000;
inline int stageNumber(int id) {
    return id % stagesPerAttempt;
}
inline int stageAttempt(int id) {
    return id / stagesPerAttempt;
}

struct Setting {
    std::string name;
    std::string value;
    std::string note;
    bool given = false;
};

/// How a lesson wants its runs to be shown.
struct Showing {
    std::string scene;       ///< The view to open with.
    std::string noun;        ///< What one of its records is called, such as "sale".
    bool madeUpData = false; ///< Its records are the lesson's own, and so are saved.
};

struct RunStarted {
    Time at;
    std::string title;
    std::string script; ///< The file's name, without its folder.
    std::string source;
    std::vector<std::string> arguments;
    std::string machine;
    int cores = 0;
    std::int64_t epochMilliseconds = 0;
    std::vector<std::string> standIns; ///< The sources for which other data stood in.
    std::string variant;               ///< In a sweep: its line, and what it varied.
    std::vector<Setting> varied;
    bool ranOnSpark = false; ///< And so is known only by its event log.
    std::string sparkVersion;
    std::string applicationId;
    Showing showing;
};

struct ClusterStarted {
    Time at;
    std::string application;
    bool local = false;
    int executors = 0;
    int slots = 0; ///< Of each executor.
    Bytes pool = 0;
    Bytes driverMemory = 0;
    Bytes workerMemory = 0;
    Bytes maxResultSize = 0;
    Bytes maxMessageSize = 0;
    std::vector<Setting> settings;
    Bytes heap = 0; ///< Of each executor.
};

/// One call in the script, as a stage graph shows it.
struct Operation {
    std::string name;
    int line = 0;
    bool cached = false;
};

struct StageInfo {
    int id = 0;
    std::string name;
    int line = 0;
    int tasks = 0;
    std::vector<int> parents;
    std::vector<Operation> operations;
};

struct JobStarted {
    Time at;
    int job = 0;
    std::string name;
    int line = 0;
    std::vector<StageInfo> stages; ///< Parents first. Those that never start were skipped.
};

struct JobEnded {
    Time at;
    int job = 0;
    Outcome outcome = Outcome::Succeeded;
};

struct StageStarted {
    Time at;
    int stage = 0;
    std::string name; ///< If set, this and the next replace what its job announced.
    int tasks = 0;
};

struct StageEnded {
    Time at;
    int stage = 0;
    Outcome outcome = Outcome::Succeeded;
    std::string failure;
};

struct TaskStarted {
    Time at;
    int task = 0;
    int stage = 0;
    int index = 0;
    int attempt = 0;
    int executor = 0;
    bool speculative = false;
    int partition = none; ///< Its index, unless the job runs only some partitions. Not in format 1 or older logs.
};

struct TaskEnded {
    Time at;
    int task = 0;
    Outcome outcome = Outcome::Succeeded;
    std::string failure;
    Metrics metrics;
};

/// One step of bytes across a boundary, ending at `at`. It stays in one place when `from` equals `to`.
struct Crossing {
    Time at;
    Step step = Step::Encode;
    Boundary boundary = Boundary::Task;
    Cargo cargo = Cargo::Rows;
    Place from;
    Place to;
    int task = none;
    int stage = none;
    int line = 0;
    Count records = 0;
    Bytes encodedBytes = 0; ///< Before compression.
    Bytes bytes = 0;        ///< As sent or stored.
    Duration wall{};
    Duration cpu{};
    Format format = Format::Pickle;
    Count batches = 0;

    bool moves() const { return from != to; }
};

struct Gauged {
    Time at;
    Gauge gauge = Gauge::StorageMemory;
    Place place;
    Bytes bytes = 0;
};

/// Collector pauses of one Python process since it last reported.
struct Paused {
    Time at;
    Place place;
    int task = none;
    Duration total{};
};

/// One pause of an executor's heap.
struct Collected {
    Time at;
    int executor = 0;
    bool full = false;
    Duration pause{};
    Count traced = 0;
    Bytes promoted = 0;
    Bytes freed = 0;
};

struct Trial {
    Count records = 0;
    Bytes bytes = 0;
    Duration encode{-1}; ///< Negative for live objects.
    Duration decode{-1};
};

/// A record in one of the workbench's formats. The script asked to show it, so it is saved as its output is.
struct FormatTried {
    Time at;
    std::string name;
    Annotation notes;
    std::vector<Trial> trials; ///< Of one record, and of many.
    std::string failure;
};

/// One batch of records, weighed as live objects and as bytes.
struct Weighed {
    Time at;
    int stage = none;
    int line = 0;
    Count records = 0;
    Bytes liveBytes = 0;
    Bytes encodedBytes = 0;
};

struct Persisted {
    Time at;
    int dataset = 0;
    std::string name;
    std::string level;
    int partitions = 0;
    int line = 0;
};

enum class BlockChange : std::uint8_t { Stored, Evicted, Rejected, Removed };

/// A cached partition's size on one executor from now on.
struct BlockChanged {
    Time at;
    BlockChange change = BlockChange::Stored;
    int dataset = 0;
    int partition = 0;
    int executor = 0;
    Bytes memory = 0;
    Bytes disk = 0;
};

/// A row of a closure's tree, which is listed depth first, heaviest first.
struct Capture {
    std::string path;
    std::string type;
    int depth = 0;
    Bytes bytes = 0;
    bool removed = false; ///< By the closure cleaner.
};

struct ClosureShipped {
    Time at;
    std::string name;
    int line = 0;
    Bytes bytes = 0;
    std::vector<Capture> captures; ///< If pickling failed: the chain that leads to the culprit.
    std::string failure;
    std::string fix;
    Format format = Format::Pickle;
};

/// Something that the engine noticed, and that is worth a finding.
struct Warned {
    Time at;
    std::string kind;
    std::string message;
    int line = 0;
    int stage = none;
    std::string fix;
    std::string subject; ///< A source that could not be reached.
    Count count = 0;     ///< Of what was skipped in a log.
};

struct PlanNode {
    int id = 0;
    int parent = none;
    std::string name;
    std::string detail;
    int line = 0;
    int span = 0; ///< Shared by the operators for which Spark would generate one piece of code; 0 for none.
    bool crosses = false;
    Boundary boundary = Boundary::Task;
    int call = none; ///< Of a UDF: the same in every query that is built on one call of it.
};

struct QueryPlanned {
    Time at;
    std::string name;
    int line = 0;
    Duration planning{}; ///< With the analysis of each call that built the DataFrame.
    Count logicalSteps = 0;
    std::vector<PlanNode> nodes; ///< Depth first, from the top.
    int execution = none;        ///< Spark's id, which the plans of one adaptive query share.
};

struct OperatorMetrics {
    int node = 0;
    Count rows = 0;
    Bytes bytes = 0;         ///< What crossed; for an operator that crosses nothing, its output as it lay in memory.
    Bytes returnedBytes = 0; ///< From Python.
    Duration time{};         ///< Without that of its inputs.

    OperatorMetrics& operator+=(const OperatorMetrics& other) {
        return *this = {other.node, rows + other.rows, bytes + other.bytes, returnedBytes + other.returnedBytes,
                        time + other.time};
    }
};

struct OperatorsRan {
    Time at;
    std::vector<OperatorMetrics> operators;
};

/// The first bytes of one task's crossings of a kind. A later one with the same id adds the data that a file left out.
struct Sampled {
    Time at;
    int id = 0;
    Boundary boundary = Boundary::Task;
    Cargo cargo = Cargo::Rows;
    int task = none;
    int stage = none;
    int line = 0;
    Annotation notes;
};

/// Where a round trip to Python spends CPU time, in order. The two that wait are wall time.
enum class Leg : std::uint8_t {
    EngineEncode,
    EnginePipe,
    EngineDecode,
    EngineWait,
    WorkerStart,
    WorkerFunction,
    WorkerPipe,
    WorkerDecode,
    ConvertIn,
    UserCode,
    ConvertOut,
    WorkerEncode,
    WorkerOther,
    WorkerWait,
};

struct LegTime {
    Leg leg = Leg::EngineEncode;
    Duration time{};
};

/// One side's part of a task's round trip.
struct RoundTripped {
    Time at;
    int stage = none;
    std::vector<LegTime> legs;
};

struct Printed {
    Time at;
    Stream stream = Stream::DriverOut;
    std::string text;
};

struct RunEnded {
    Time at;
    Outcome outcome = Outcome::Succeeded;
    std::string error;
    int line = 0;
};

/// Lines past the end of the run's source are added to it.
struct CellStarted {
    Time at;
    int line = 0;
    std::string source;
};

struct CellEnded {
    Time at;
    RunEnded ending;
    std::string lazy; ///< The variable that holds the last plan that it made.
};

/// One of a real cluster's executors, as it is from now on.
struct ExecutorChanged {
    Time at;
    int executor = 0;
    std::string id;
    int slots = 0;
    Bytes pool = 0;
    std::string removal; ///< Why it has gone.
};

struct ShuffleBlock {
    int reducer = 0;
    Count records = 0;
    Bytes bytes = 0;
};

/// A shuffle of more blocks than this is known only by what each reducer fetched from each executor.
inline constexpr Count mostListedBlocks = 20'000;

/// A map task's file is complete.
struct ShuffleWritten {
    Time at;
    int task = 0;
    Count combined = 0; ///< How many pairs it combined into its records; 0 if it did not, or that is unknown.
    std::vector<ShuffleBlock> blocks;
    bool grouped = false; ///< It only listed each key's values, and so kept them all.
};

/// Settings and variables that may be secret, told so that they can be hidden. It is never saved.
struct Confided {
    Time at;
    std::vector<Setting> settings;
};

inline Confided confided(const std::map<std::string, std::string>& settings) {
    Confided event{};
    for (const auto& [name, value] : settings) {
        event.settings.push_back({.name = name, .value = value});
    }
    return event;
}

using Event = std::variant<RunStarted, ClusterStarted, JobStarted, JobEnded, StageStarted, StageEnded, TaskStarted,
                           TaskEnded, Crossing, Gauged, Paused, Weighed, Persisted, BlockChanged, ClosureShipped,
                           Warned, Printed, RunEnded, QueryPlanned, OperatorsRan, Sampled, RoundTripped, Collected,
                           FormatTried, CellStarted, CellEnded, ExecutorChanged, Confided, ShuffleWritten>;

inline Time& timeOf(Event& event) {
    return std::visit([](auto& body) -> Time& { return body.at; }, event);
}

inline Metrics& Metrics::operator+=(const Metrics& other) {
    for (std::size_t i = 0; i < metricCount; ++i) {
        if (other.values[i] >= 0) {
            add(static_cast<Metric>(i), other.values[i]);
        }
    }
    return *this;
}

} // namespace crossings::trace
