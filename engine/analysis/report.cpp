#include "analysis/report.h"

#include "analysis/findings.h"
#include "analysis/narration.h"
#include "analysis/vocabulary.h"
#include "base/text.h"

#include <boost/json.hpp>

namespace crossings::analysis {
namespace {

namespace json = boost::json;
using trace::Metric;
using trace::Status;

struct Field {
    Metric metric;
    const char* inStage; ///< Null where only task summaries have it.
    const char* inSummary;
    bool milliseconds = false;
};

constexpr auto fields = std::to_array<Field>({
    {Metric::Duration, nullptr, "/duration", true},
    {Metric::SchedulerDelay, nullptr, "/schedulerDelay", true},
    {Metric::GettingResultTime, nullptr, "/gettingResultTime", true},
    {Metric::DeserializeTime, "executorDeserializeTime", "/executorDeserializeTime", true},
    {Metric::DeserializeCpuTime, "executorDeserializeCpuTime", "/executorDeserializeCpuTime"},
    {Metric::RunTime, "executorRunTime", "/executorRunTime", true},
    {Metric::CpuTime, "executorCpuTime", "/executorCpuTime"},
    {Metric::ResultSize, "resultSize", "/resultSize"},
    {Metric::GcTime, "jvmGcTime", "/jvmGcTime", true},
    {Metric::ResultSerializationTime, "resultSerializationTime", "/resultSerializationTime", true},
    {Metric::MemorySpilled, "memoryBytesSpilled", "/memoryBytesSpilled"},
    {Metric::DiskSpilled, "diskBytesSpilled", "/diskBytesSpilled"},
    {Metric::PeakExecutionMemory, "peakExecutionMemory", "/peakExecutionMemory"},
    {Metric::InputBytes, "inputBytes", "/inputMetrics/bytesRead"},
    {Metric::InputRecords, "inputRecords", "/inputMetrics/recordsRead"},
    {Metric::OutputBytes, "outputBytes", "/outputMetrics/bytesWritten"},
    {Metric::OutputRecords, "outputRecords", "/outputMetrics/recordsWritten"},
    {Metric::FetchWaitTime, "shuffleFetchWaitTime", "/shuffleReadMetrics/fetchWaitTime", true},
    {Metric::ShuffleRemoteBytes, "shuffleRemoteBytesRead", "/shuffleReadMetrics/remoteBytesRead"},
    {Metric::ShuffleReadBytes, "shuffleReadBytes", "/shuffleReadMetrics/readBytes"},
    {Metric::ShuffleReadRecords, "shuffleReadRecords", "/shuffleReadMetrics/readRecords"},
    {Metric::ShuffleWriteBytes, "shuffleWriteBytes", "/shuffleWriteMetrics/writeBytes"},
    {Metric::ShuffleWriteRecords, "shuffleWriteRecords", "/shuffleWriteMetrics/writeRecords"},
    {Metric::ShuffleWriteTime, "shuffleWriteTime", "/shuffleWriteMetrics/writeTime"},
    {Metric::WorkerStartTime, "pythonWorkerStartTime", "/pythonMetrics/workerStartTime", true},
    {Metric::UnpickleFunctionTime, "pythonUnpickleFunctionTime", "/pythonMetrics/unpickleFunctionTime", true},
    {Metric::UnpickleRowsTime, "pythonUnpickleRowsTime", "/pythonMetrics/unpickleRowsTime", true},
    {Metric::UserCodeTime, "pythonUserCodeTime", "/pythonMetrics/userCodeTime", true},
    {Metric::PickleTime, "pythonPickleTime", "/pythonMetrics/pickleTime", true},
});

Metric metricOf(const Field& field, const trace::Recording& recording) {
    return field.metric == Metric::GcTime ? recording.gcMetric() : field.metric;
}

json::value figure(std::optional<std::int64_t> value, bool milliseconds = false) {
    return !value ? json::value() : milliseconds ? json::value(toMilliseconds(Duration(*value))) : json::value(*value);
}

json::value ifAbove(int value, int absent) {
    return value > absent ? json::value(value) : json::value();
}

/// Unset times are absent, as in Spark's answers.
void putTime(json::object& object, const char* name, const trace::Recording& recording, Time time) {
    using namespace std::chrono;
    if (time != trace::never) {
        const sys_time<milliseconds> moment(milliseconds(recording.run.epochMilliseconds) + floor<milliseconds>(time));
        object[name] = text("{:%FT%T}GMT", moment);
    }
}

json::object application(const Replay& replay) {
    const auto& recording = replay.recording();
    const std::int64_t start = recording.run.epochMilliseconds;
    const std::int64_t duration = recording.end ? std::llround(toMilliseconds(recording.horizon)) : 0;
    const auto skipped = [&](std::string_view kind) {
        const auto found = std::ranges::find(recording.warnings, kind, &trace::Warned::kind);
        return found == recording.warnings.end() ? 0 : found->count;
    };
    const bool logged = recording.run.ranOnSpark;
    return {{"id", logged ? recording.run.applicationId : text("local-{}", start)},
            {"appSparkVersion", logged ? json::value(recording.run.sparkVersion) : json::value()},
            {"skippedLines", skipped("skipped-lines")},
            {"unknownEvents", skipped("unknown-events")},
            {"name", recording.cluster ? recording.cluster->application : recording.run.script},
            {"completed", recording.end.has_value()},
            {"startTimeEpoch", start},
            {"endTimeEpoch", recording.end ? start + duration : -1},
            {"duration", duration},
            {"title", recording.run.title},
            {"engine", logged ? "Spark" : "Crossings"},
            {"standIns", json::value_from(recording.run.standIns)},
            {"machine", recording.run.machine},
            {"gcTimeSource", logged                 ? "the JVM"
                             : recording.usesHeap() ? "the engine's heap"
                                                    : "Python's collector"}};
}

/// The partitions that some task of these stages finished since then.
Count completedIndices(const trace::Recording& recording, std::span<const int> stages, Time from = {}) {
    std::vector<std::pair<int, int>> done;
    for (const int id : stages) {
        for (const int position : recording.stages.at(id).group.ended.values) {
            if (const trace::Task& task = recording.tasks[position];
                task.outcome == trace::Outcome::Succeeded && task.ended >= from) {
                done.emplace_back(trace::stageNumber(id), task.index);
            }
        }
    }
    std::ranges::sort(done);
    return std::ranges::unique(done).begin() - done.begin();
}

json::object jobJson(const trace::Recording& recording, const trace::Job& job) {
    static constexpr std::array statuses{"UNKNOWN", "RUNNING", "SUCCEEDED", "FAILED", "FAILED"};
    std::map<std::string, Count> counts;
    std::set<int> numbers;
    std::set<int> completed;
    std::vector<int> ran;
    for (const int id : job.stages) {
        const trace::Stage& stage = recording.stages.at(id);
        const bool skipped = stage.started > job.ended; // a later job may have run it
        const auto sums = stage.group.sumsAt(recording.tasks, skipped ? Time() : trace::atTheEnd);
        const auto before = stage.group.sumsAt(recording.tasks, job.started); // an earlier job may have begun it
        const Status status = skipped ? Status::Skipped : stage.Lifetime::statusAt(trace::atTheEnd);
        counts["numTasks"] += numbers.insert(trace::stageNumber(id)).second ? stage.tasks : 0;
        counts["numActiveTasks"] += sums.running();
        counts["numCompletedTasks"] += sums.succeeded - before.succeeded;
        counts["numFailedTasks"] += sums.failed - before.failed;
        counts["numKilledTasks"] += sums.stopped - before.stopped;
        counts["numSkippedTasks"] += skipped ? stage.tasks : 0;
        counts["numActiveStages"] += status == Status::Running ? 1 : 0;
        counts["numSkippedStages"] += skipped ? 1 : 0;
        counts["numFailedStages"] += status == Status::Failed || status == Status::Stopped ? 1 : 0;
        status == Status::Succeeded ? void(completed.insert(trace::stageNumber(id)))
                                    : void(completed.erase(trace::stageNumber(id)));
        ran.insert(ran.end(), skipped ? 0 : 1, id);
    }
    counts["numCompletedStages"] = std::ssize(completed);
    counts["numCompletedIndices"] = completedIndices(recording, ran, job.started);
    json::object object{{"jobId", job.id},
                        {"name", job.name},
                        {"status", statuses.at(std::to_underlying(job.statusAt(trace::atTheEnd)))},
                        {"stageIds", json::value_from(numbers)}};
    putTime(object, "submissionTime", recording, job.started);
    putTime(object, "completionTime", recording, job.ended);
    object.insert(counts.begin(), counts.end());
    return object;
}

/// `reported` has the metrics that any task of the run has.
json::object stageJson(const trace::Recording& recording, const trace::Stage& stage, const trace::Metrics& reported) {
    static constexpr std::array statuses{"PENDING", "ACTIVE", "COMPLETE", "FAILED", "FAILED", "SKIPPED"};
    const auto sums = stage.group.sumsAt(recording.tasks, trace::atTheEnd);
    json::object object{{"stageId", trace::stageNumber(stage.id)},
                        {"attemptId", trace::stageAttempt(stage.id)},
                        {"name", stage.name},
                        {"status", statuses.at(std::to_underlying(recording.jobs.at(stage.job).ended == trace::never
                                                                      ? stage.Lifetime::statusAt(trace::atTheEnd)
                                                                      : stage.statusAt(trace::atTheEnd)))},
                        {"numTasks", stage.tasks},
                        {"numActiveTasks", sums.running()},
                        {"numCompleteTasks", sums.succeeded},
                        {"numFailedTasks", sums.failed},
                        {"numKilledTasks", sums.stopped},
                        {"numCompletedIndices", completedIndices(recording, {&stage.id, 1})}};
    putTime(object, "submissionTime", recording, stage.started);
    putTime(object, "firstTaskLaunchedTime", recording, sums.started > 0 ? stage.group.started.times[0] : trace::never);
    putTime(object, "completionTime", recording, stage.ended);
    if (!stage.failure.empty()) {
        object["failureReason"] = stage.failure;
    }
    trace::Metrics metrics = sums.metrics;
    for (auto&& [sum, anywhere] : std::views::zip(metrics.values, reported.values)) { // a sum of none is 0
        sum = sum < 0 && (recording.run.ranOnSpark ? anywhere >= 0 : stage.group.ended.values.empty()) ? 0 : sum;
    }
    for (const Field& field : fields) {
        if (field.inStage != nullptr) {
            object[field.inStage] = figure(metrics[metricOf(field, recording)], field.milliseconds);
        }
    }
    object["shuffleLocalBytesRead"] = figure(metrics[Metric::ShuffleReadBytes].transform(
        [&](Bytes all) { return all - metrics[Metric::ShuffleRemoteBytes].value_or(0); }));
    return object;
}

json::value summaryJson(const Replay& replay, const trace::Stage& stage) {
    json::value summary = json::object{{"stageId", trace::stageNumber(stage.id)},
                                       {"attemptId", trace::stageAttempt(stage.id)},
                                       {"quantiles", json::value_from(quantilePoints)}};
    for (const Field& field : fields) {
        json::value values;
        if (const auto quantiles = replay.quantiles(stage, metricOf(field, replay.recording()), trace::atTheEnd)) {
            auto& list = values.emplace_array();
            std::ranges::for_each(*quantiles, [&](auto value) { list.push_back(figure(value, field.milliseconds)); });
        }
        summary.set_at_pointer(field.inSummary, values);
    }
    return summary;
}

json::object executorJson(const trace::Recording& recording, int id) {
    const auto sums = recording.executors[id].group.sumsAt(recording.tasks, trace::atTheEnd);
    const auto gauge = [&](trace::Gauge kind) {
        return figure(recording.gaugeAt(kind, {trace::Site::Executor, id}, trace::atTheEnd));
    };
    const auto total = [&](Metric metric, bool milliseconds = false) {
        return figure(sums.metrics[metric].value_or(0), milliseconds);
    };
    return {{"id", executorId(recording, id)},
            {"isActive", recording.executors[id].removed == trace::never},
            {"rddBlocks", recording.executors[id].cachedBlocks.last()},
            {"memoryUsed", gauge(trace::Gauge::StorageMemory)},
            {"diskUsed", gauge(trace::Gauge::DiskUsed)},
            {"totalCores", recording.executors[id].known.slots},
            {"maxTasks", recording.executors[id].known.slots},
            {"maxMemory", recording.executors[id].known.pool},
            {"activeTasks", sums.running()},
            {"failedTasks", sums.failed},
            {"completedTasks", sums.succeeded},
            {"totalTasks", sums.started},
            {"totalDuration", total(Metric::Duration, true)},
            {"totalGCTime", total(recording.gcMetric(), true)},
            {"totalInputBytes", total(Metric::InputBytes)},
            {"totalShuffleRead", total(Metric::ShuffleReadBytes)},
            {"totalShuffleWrite", total(Metric::ShuffleWriteBytes)}};
}

json::object storageJson(const trace::Dataset& dataset) {
    trace::Dataset::Usage fullest;
    for (const auto& usage : dataset.usage.values) {
        if (usage.memory + usage.disk > fullest.memory + fullest.disk) {
            fullest = usage;
        }
    }
    return {{"id", dataset.dataset},
            {"name", dataset.name},
            {"storageLevel", dataset.level},
            {"numPartitions", dataset.partitions},
            {"numCachedPartitions", fullest.partitions},
            {"memoryUsed", fullest.memory},
            {"diskUsed", fullest.disk}};
}

json::object closureJson(const trace::ClosureShipped& closure) {
    const auto size = [&](Bytes bytes) { return closure.failure.empty() ? json::value(bytes) : json::value(); };
    auto sorted = closure.captures;
    std::ranges::stable_sort(sorted, std::greater(), &trace::Capture::bytes);
    json::array captures;
    for (const auto& capture : sorted) {
        captures.push_back(
            json::object{{"path", capture.path}, {"type", capture.type}, {"bytes", size(capture.bytes)}});
    }
    return {{"name", closure.name},
            {"line", closure.line},
            {"bytes", size(closure.bytes)},
            {"captures", std::move(captures)}};
}

/// Indented, and with plain decimals where Boost would write 1.5E0.
void print(std::string& out, const json::value& value, const std::string& indent) {
    const bool flat = value.is_array() && std::ranges::all_of(value.get_array(), &json::value::is_primitive);
    const std::string inner = flat ? "" : "\n " + indent;
    const char* separator = "";
    if (value.is_object()) {
        out += '{';
        for (const auto& [key, member] : value.get_object()) {
            out += std::exchange(separator, ",") + inner + json::serialize(key) + ": ";
            print(out, member, indent + " ");
        }
        out += (value.get_object().empty() ? "" : "\n" + indent) + "}";
    } else if (value.is_array()) {
        out += '[';
        for (const auto& item : value.get_array()) {
            out += std::exchange(separator, flat ? ", " : ",") + inner;
            print(out, item, indent + " ");
        }
        out += (flat ? "" : "\n" + indent) + "]";
    } else {
        out += value.is_double() ? text("{:.15g}", value.get_double()) : json::serialize(value);
    }
}

} // namespace

std::string toJsonText(const json::value& value) {
    std::string out;
    print(out, value, "");
    return out + "\n";
}

std::string summaryText(const Replay& replay) {
    const auto& recording = replay.recording();
    std::string out = text("{} · {}\n{}\n", replay.title(), describeCluster(recording), outcome(replay));
    for (const auto& make : {cellTable, boundaryTable, formatTable}) {
        if (const Table table = make({replay}); table.size > 0) {
            out += "\n" + toText(table);
        }
    }

    for (const Finding& finding : findings(recording)) {
        out += text("\nFinding{} ({}{}): {}\n  {}\n", finding.line > 0 ? text(" on line {}", finding.line) : "",
                    finding.kind,
                    finding.lost && recording.run.ranOnSpark ? text(", {} lost", showDuration(*finding.lost)) : "",
                    finding.evidence, finding.fix);
    }
    return out;
}

std::string reportJson(const Replay& replay) {
    const auto& recording = replay.recording();
    json::object report{{"application", application(replay)}};
    for (const char* key :
         {"jobs", "stages", "taskSummaries", "executors", "storage", "cells", "lines", "closures", "findings"}) {
        report[key].emplace_array();
    }
    const auto add = [&](const char* key, json::value item) { report[key].get_array().push_back(std::move(item)); };
    for (const auto& [id, job] : recording.jobs) {
        add("jobs", jobJson(recording, job));
    }
    trace::Metrics reported(recording.tasks.empty() ? 0 : trace::Metrics::unknown);
    for (const trace::Executor& executor : recording.executors) {
        reported += executor.group.sumsAt(recording.tasks, trace::atTheEnd).metrics;
    }
    std::vector ids(std::from_range, recording.stages | std::views::keys);
    std::ranges::stable_sort(ids, {}, trace::stageNumber);
    for (const int id : ids) {
        const trace::Stage& stage = recording.stages.at(id);
        add("stages", stageJson(recording, stage, reported));
        if (replay.quantiles(stage, Metric::Duration, trace::atTheEnd)) {
            add("taskSummaries", summaryJson(replay, stage));
        }
    }
    for (int id = 0; id < std::ssize(recording.executors); ++id) {
        add("executors", executorJson(recording, id));
    }
    for (const auto& [id, dataset] : recording.datasets) {
        add("storage", storageJson(dataset));
    }
    for (const auto& [line, sent] : recording.lines) {
        json::object bytes;
        for (const BoundaryTerm& term : boundaryTerms()) {
            if (sent[term.boundary].last() > 0) {
                bytes[term.key] = sent[term.boundary].last();
            }
        }
        add("lines", json::object{{"line", line}, {"bytes", std::move(bytes)}});
    }
    for (const trace::CellRun& cell : recording.cells) {
        json::object bytes;
        for (const BoundaryTerm& term : boundaryTerms()) {
            if (const Bytes sent = recording.bytesOf(cell, term.boundary, trace::atTheEnd); sent > 0) {
                bytes[term.key] = sent;
            }
        }
        add("cells", json::object{{"line", cell.line}, {"jobs", cell.jobs}, {"bytes", std::move(bytes)}});
    }
    for (const auto* closure : closures(recording)) {
        add("closures", closureJson(*closure));
    }
    for (const Finding& finding : findings(recording)) {
        add("findings",
            json::object{
                {"kind", finding.kind},
                {"message", finding.message()},
                {"line", ifAbove(finding.line, 0)},
                {"stageId", ifAbove(trace::stageNumber(finding.stage), trace::none)},
                {"timeLostMs", figure(finding.lost.transform([](Duration lost) { return lost.count(); }), true)}});
    }
    json::object crossings;
    for (const BoundaryTerm& term : boundaryTerms()) {
        const auto totals = recording.totals[term.boundary].last();
        const auto known = [&](std::int64_t sum, bool milliseconds = false) {
            return recording.run.ranOnSpark && sum == 0 ? json::value() : figure(sum, milliseconds);
        };
        crossings[term.key] = {{"bytes", recording.knows(term.boundary) ? json::value(totals.bytes) : json::value()},
                               {"records", known(totals.records)},
                               {"encodeMs", known(totals.encodeTime.count(), true)},
                               {"decodeMs", known(totals.decodeTime.count(), true)},
                               {"decodedBytes", known(totals.decodedBytes)}};
    }
    report["crossings"] = std::move(crossings);
    report["error"] = nullptr;
    if (const auto& end = recording.end; end && end->outcome != trace::Outcome::Succeeded) {
        report["error"] = {{"message", end->error.empty() ? outcome(replay) : end->error},
                           {"line", ifAbove(end->line, 0)}};
    }
    return toJsonText(report);
}

std::string comparisonJson(const Comparison& comparison) {
    json::array runs;
    for (std::size_t index = 0; index < comparison.variants.size(); ++index) {
        json::array measures;
        for (const auto& row : comparison.measures) {
            const double scale = row.unit == Unit::Time ? 1e-6 : 1;
            const auto& known = row.byVariant[index];
            const auto& first = row.byVariant.front();
            const auto number = [&](double Measurement::* member) {
                return known ? json::value(*known.*member * scale) : json::value();
            };
            measures.push_back(
                json::object{{"name", row.name},
                             {"unit", row.unit == Unit::Time ? "ms" : "bytes"},
                             {"median", number(&Measurement::median)},
                             {"lowest", number(&Measurement::lowest)},
                             {"highest", number(&Measurement::highest)},
                             {"ratio", known && first && first->median > 0 ? json::value(known->median / first->median)
                                                                           : json::value()},
                             {"verdict", row.verdict(index)}});
        }
        const Variant& variant = comparison.variants[index];
        runs.push_back(
            json::object{{"name", variant.name}, {"repeats", variant.runs.size()}, {"measures", std::move(measures)}});
    }
    return toJsonText(runs);
}

} // namespace crossings::analysis
