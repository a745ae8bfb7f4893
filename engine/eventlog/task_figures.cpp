#include "eventlog/task_figures.h"

namespace crossings::eventlog {
namespace {

using trace::Metric;
constexpr std::int64_t millisecond = 1'000'000;

struct Figure {
    std::string_view name;
    Metric metric;
    std::int64_t scale = 1;
};

std::int64_t scaled(std::int64_t value, std::int64_t scale) {
    return value < 0 || value > (std::int64_t{1} << 50) / scale ? trace::Metrics::unknown : value * scale;
}

} // namespace

trace::Metrics metricsOf(const Json& event, bool countsRecords) {
    trace::Metrics metrics;
    const Json info = event["Task Info"];
    const auto finished = amount(info["Finish Time"]);
    const auto fetching = amount(info["Getting Result Time"]);
    metrics.set(Metric::Duration, scaled(finished - amount(info["Launch Time"]), millisecond));
    metrics.set(Metric::GettingResultTime, fetching > 0 ? scaled(finished - fetching, millisecond) : 0);
    const Json all = event["Task Metrics"];
    if (!exists(all)) {
        return metrics;
    }
    // Spark 1.x leaves out a group in which nothing happened.
    const auto read = [&](const Json& group, std::initializer_list<Figure> figures) {
        for (const auto& [name, metric, scale] : figures) {
            const bool written = countsRecords || !name.contains("Records");
            metrics.set(metric, exists(group) || !written ? scaled(amount(group[name]), scale) : 0);
        }
    };
    read(all, {{"Executor Deserialize Time", Metric::DeserializeTime, millisecond},
               {"Executor Deserialize CPU Time", Metric::DeserializeCpuTime},
               {"Executor Run Time", Metric::RunTime, millisecond},
               {"Executor CPU Time", Metric::CpuTime},
               {"Peak Execution Memory", Metric::PeakExecutionMemory},
               {"Result Size", Metric::ResultSize},
               {"JVM GC Time", Metric::JvmGcTime, millisecond},
               {"Result Serialization Time", Metric::ResultSerializationTime, millisecond},
               {"Memory Bytes Spilled", Metric::MemorySpilled},
               {"Disk Bytes Spilled", Metric::DiskSpilled}});
    read(all["Shuffle Read Metrics"], {{"Fetch Wait Time", Metric::FetchWaitTime, millisecond},
                                       {"Remote Bytes Read", Metric::ShuffleRemoteBytes},
                                       {"Local Bytes Read", Metric::ShuffleReadBytes},
                                       {"Total Records Read", Metric::ShuffleReadRecords}});
    metrics.add(Metric::ShuffleReadBytes, metrics[Metric::ShuffleRemoteBytes].value_or(0));
    read(all["Shuffle Write Metrics"], {{"Shuffle Bytes Written", Metric::ShuffleWriteBytes},
                                        {"Shuffle Write Time", Metric::ShuffleWriteTime},
                                        {"Shuffle Records Written", Metric::ShuffleWriteRecords}});
    read(all["Input Metrics"], {{"Bytes Read", Metric::InputBytes}, {"Records Read", Metric::InputRecords}});
    read(all["Output Metrics"], {{"Bytes Written", Metric::OutputBytes}, {"Records Written", Metric::OutputRecords}});
    return metrics;
}

void addCrossings(std::vector<trace::Crossing>& crossings, const trace::Metrics& metrics,
                  const SqlPlans::Python& python, int executor) {
    using trace::Boundary;
    using trace::Site;
    using trace::Step;
    const auto of = [&](Metric metric) { return metrics[metric].value_or(0); };
    const auto add = [&](Step step, Boundary boundary, trace::Place from, trace::Place to, Bytes bytes,
                         Count records = 0, std::int64_t wall = 0) {
        if (bytes > 0) {
            crossings.push_back({.step = step,
                                 .boundary = boundary,
                                 .from = from,
                                 .to = to,
                                 .records = records,
                                 .encodedBytes = bytes,
                                 .bytes = bytes,
                                 .wall = Duration(wall),
                                 .format = Format::Unknown});
        }
    };
    const trace::Place here{Site::Executor, executor};
    const trace::Place disk{Site::Disk, executor};
    const trace::Place worker{Site::Worker, executor};
    const Bytes remote = of(Metric::ShuffleRemoteBytes);
    add(Step::Encode, Boundary::Input, {Site::Storage}, here, of(Metric::InputBytes), of(Metric::InputRecords));
    add(Step::Decode, Boundary::Shuffle, disk, here, of(Metric::ShuffleReadBytes) - remote);
    add(Step::Decode, Boundary::Shuffle, {Site::Disk, trace::none}, here, remote);
    add(Step::Encode, Boundary::ToPython, here, worker, python.sent);
    add(Step::Encode, Boundary::FromPython, worker, here, python.returned);
    add(Step::Encode, Boundary::Spill, here, disk, of(Metric::DiskSpilled));
    add(Step::Encode, Boundary::Shuffle, here, disk, of(Metric::ShuffleWriteBytes), of(Metric::ShuffleWriteRecords),
        of(Metric::ShuffleWriteTime));
    add(Step::Encode, Boundary::Output, here, {Site::Storage}, of(Metric::OutputBytes), of(Metric::OutputRecords));
    add(Step::Encode, Boundary::Result, here, {Site::Driver}, of(Metric::ResultSize), 0,
        of(Metric::ResultSerializationTime));
}

} // namespace crossings::eventlog
