#include "eventlog/translator.h"

#include "eventlog/task_figures.h"

namespace crossings::eventlog {
namespace {

using trace::Boundary;
using trace::Outcome;
using trace::Site;

constexpr Count tasksWithOwnParcels = 50'000;
constexpr int tasksInParcel = 32;
constexpr std::size_t longestMessage = 2000;

/// Spark's own events that hold nothing that we show.
bool isOfNoUse(std::string_view kind) {
    return kind.starts_with("org.apache.spark.") ||
           std::ranges::any_of(
               std::array{"ResourceProfileAdded", "BlockManagerRemoved", "TaskGettingResult", "ExecutorMetrics",
                          "lacklisted", "xcluded", "Speculative", "Unschedulable"},
               [&](const char* name) { return kind.starts_with("SparkListener") && kind.contains(name); });
}

int stageKey(const Json& holder) {
    const int stage = id(holder["Stage ID"]);
    const auto attempt = number(holder["Stage Attempt ID"], 0);
    if (stage >= trace::stagesPerAttempt || attempt < 0 || attempt > 500) {
        fail("a stage's id or attempt is out of range");
    }
    return stage + (int(attempt) * trace::stagesPerAttempt);
}

std::string failureOf(const Json& reason) {
    std::string failure(words(reason["Reason"]));
    for (const char* key : {"Class Name", "Description", "Kill Reason", "Loss Reason", "Message"}) {
        failure += words(reason[key]).empty() ? "" : text(": {}", words(reason[key]));
    }
    return failure;
}

} // namespace

bool Translator::take(std::string_view kind, const Json& event) {
    const auto is = [&](std::string_view name) { return kind.starts_with("SparkListener") && kind.substr(13) == name; };
    if (is("TaskStart")) {
        const int task = id(event["Task Info"]["Task ID"]);
        if (running_.contains(task) || endedTasks_.contains(task)) {
            fail("task {} begins twice", task);
        }
        running_[task] = taskStart(event, false);
    } else if (is("TaskEnd")) {
        taskEnd(event);
    } else if (is("StageSubmitted")) {
        stageStart(event);
    } else if (is("StageCompleted")) {
        stageEnd(event);
    } else if (is("JobStart")) {
        jobStart(event);
    } else if (is("JobEnd")) {
        const auto job = jobs_.find(id(event["Job ID"]));
        if (job == jobs_.end()) { // Spark dropped its start, and the History Server leaves it out too
            return true;
        }
        const bool succeeded = words(event["Job Result"]["Result"]) == "JobSucceeded";
        order_.add(trace::JobEnded{{}, job->first, succeeded ? Outcome::Succeeded : Outcome::Failed},
                   number(event["Completion Time"]), job->second);
    } else if (kind.ends_with("SQLExecutionStart") || kind.ends_with("SQLAdaptiveExecutionUpdate")) {
        order_.add(plans_.plan(event), number(event["time"]));
    } else if (is("BlockUpdated")) {
        const Json info = event["Block Updated Info"];
        block(words(info["Block Manager ID"]["Executor ID"]), words(info["Block ID"]), info);
    } else if (is("UnpersistRDD")) {
        const std::string prefix = text("rdd_{}_", id(event["RDD ID"]));
        for (const auto& [name, holder] : executors_) {
            const auto first = [&] { return blocks_.lower_bound({holder.state.executor, prefix}); };
            while (first() != blocks_.end() && first()->first.first == holder.state.executor &&
                   first()->first.second.starts_with(prefix)) {
                block(name, std::string(first()->first.second), event);
            }
        }
    } else if (is("ExecutorAdded") || is("ExecutorRemoved") || is("BlockManagerAdded")) {
        executorChange(kind, event);
    } else if (is("EnvironmentUpdate")) {
        environment(event);
    } else if (is("LogStart")) {
        run_.sparkVersion = shortened(words(event["Spark Version"]), 40);
    } else if (is("ApplicationStart")) {
        applicationStart(event);
    } else if (is("ApplicationEnd")) {
        order_.add(trace::Printed{{}, trace::Stream::Engine}, number(event["Timestamp"]));
        ended_ = true;
    } else {
        return isOfNoUse(kind);
    }
    return true;
}

void Translator::warn(std::string kind, std::string message, std::string fix, Count count) {
    order_.add(
        trace::Warned{.kind = std::move(kind), .message = std::move(message), .fix = std::move(fix), .count = count});
}

std::vector<trace::Event> Translator::due(bool all) {
    for (Stage& stage : stages_ | std::views::values | std::views::take(all ? stages_.size() : 0)) {
        sendPooled(stage);
    }
    std::vector<trace::Event> events = order_.take(std::chrono::milliseconds(run_.epochMilliseconds), all);
    if (!std::exchange(announced_, true)) {
        run_.ranOnSpark = true;
        run_.title =
            run_.title.empty() ? cluster_.application.empty() ? run_.script : cluster_.application : run_.title;
        events.insert(events.begin(), {run_, cluster_});
    }
    return events;
}

void Translator::environment(const Json& event) {
    Settings settings;
    if (simdjson::dom::object properties; event["Spark Properties"].get(properties) == simdjson::SUCCESS) {
        for (auto [name, value] : properties) {
            settings.emplace(name, words(simdjson::dom::element(value)));
        }
    }
    cluster_.settings.clear();
    for (const auto& [name, value] : settings) {
        cluster_.settings.push_back({name, value, {}, given_.contains(name)});
    }
    const auto size = [&](const char* name, const char* usual, Bytes unit) {
        return parseSize(settings.try_emplace(name, usual).first->second, unit).value_or(0);
    };
    const std::string master = settings["spark.master"];
    run_.machine = master;
    if (const auto recorded = settings.find("spark.crossings.recordedAs"); recorded != settings.end()) {
        run_.variant = shortened(recorded->second, 200);
    }
    cluster_.local = master == "local" || master.starts_with("local[");
    cluster_.driverMemory = size("spark.driver.memory", "1g", MiB);
    cluster_.maxResultSize = size("spark.driver.maxResultSize", "1g", 1);
    cluster_.maxMessageSize = size("spark.rpc.message.maxSize", "128", MiB);
    cluster_.workerMemory = size("spark.python.worker.memory", "512m", MiB);
}

void Translator::applicationStart(const Json& event) {
    cluster_.application = shortened(words(event["App Name"]), 200);
    run_.applicationId = shortened(words(event["App ID"]), 200);
    const Time time = order_.add(trace::Printed{{}, trace::Stream::Engine}, number(event["Timestamp"]));
    if (!std::exchange(begun_, true)) {
        run_.epochMilliseconds = std::chrono::floor<std::chrono::milliseconds>(time).count();
    }
}

Translator::Executor& Translator::executor(std::string_view name, std::int64_t milliseconds) {
    name = name == "<driver>" || name == "localhost" ? "driver" : name; // as Spark 1.x called it
    auto found = executors_.find(name);
    if (found == executors_.end()) {
        if (executors_.size() >= trace::maxExecutors) {
            fail("it is past the limit of {} executors", showCount(trace::maxExecutors));
        }
        const trace::ExecutorChanged state{.executor = int(executors_.size()), .id = shortened(name, 60)};
        found = executors_.emplace(name, Executor{state, order_.add(state, milliseconds)}).first;
    }
    return found->second;
}

void Translator::executorChange(std::string_view kind, const Json& event) {
    const bool ofBlocks = kind.ends_with("BlockManagerAdded");
    const std::string_view name = words((ofBlocks ? event["Block Manager ID"] : event)["Executor ID"]);
    if ((name.contains("driver") && ofBlocks && !executors_.contains("driver")) ||
        (kind.ends_with("Removed") && !executors_.contains(name))) {
        return;
    }
    const auto time = begun_ ? number(event["Timestamp"]) : -1; // a shared cluster is older than the application
    Executor& host = executor(name, time);
    if (ofBlocks) {
        host.state.pool = std::max<Bytes>(amount(event["Maximum Memory"]), 0);
    } else if (kind.ends_with("Added")) {
        host.state.slots = int(std::clamp<Count>(number(event["Executor Info"]["Total Cores"]), 0, 100'000));
    } else {
        host.state.removal = shortened(words(event["Removed Reason"]), longestMessage);
        host.state.removal += host.state.removal.empty() ? "No reason was logged." : "";
    }
    host.since = order_.add(host.state, time, host.since);
}

void Translator::block(std::string_view holder, std::string_view name, const Json& status) {
    const Bytes memory = std::max<Bytes>(amount(status["Memory Size"]), 0);
    const Bytes disk = std::max<Bytes>(amount(status["Disk Size"]), 0);
    const bool held = flag(status["Storage Level"]["Use Memory"]) || flag(status["Storage Level"]["Use Disk"]);
    const auto cross = [&](trace::Step step, Boundary boundary, trace::Place from, trace::Place to, Bytes bytes) {
        order_.add(
            trace::Crossing{.step = step,
                            .boundary = boundary,
                            .cargo = boundary == Boundary::Cache ? trace::Cargo::Rows : trace::Cargo::BroadcastValue,
                            .from = from,
                            .to = to,
                            .encodedBytes = bytes,
                            .bytes = bytes,
                            .format = Format::Unknown});
    };
    const bool piece = name.starts_with("broadcast_") && name.contains("_piece") && held;
    if (piece && holder == "driver") {
        cross(trace::Step::Encode, Boundary::Broadcast, {}, {}, memory + disk);
    }
    if (!executors_.contains(holder)) {
        return;
    }
    Executor& host = executor(holder, -1);
    const int index = host.state.executor;
    const std::pair key(index, std::string(name));
    const auto [memoryBefore, diskBefore] = std::exchange(blocks_[key], {held ? memory : 0, held ? disk : 0});
    if (!held) {
        blocks_.erase(key);
    }
    order_.add(trace::Gauged{{},
                             trace::Gauge::StorageMemory,
                             {Site::Executor, index},
                             host.memoryUsed += (held ? memory : 0) - memoryBefore});
    order_.add(trace::Gauged{
        {}, trace::Gauge::DiskUsed, {Site::Executor, index}, host.diskUsed += (held ? disk : 0) - diskBefore});
    if (piece) {
        cross(trace::Step::Copy, Boundary::Broadcast, {}, {Site::Executor, index}, memory + disk);
    }
    const auto parts = split(name, '_');
    const auto dataset = parts.size() == 3 && parts[0] == "rdd" ? parseNumber<int>(parts[1]) : std::nullopt;
    if (dataset && datasets_.contains(*dataset)) {
        using enum trace::BlockChange;
        const bool known = memoryBefore + diskBefore > 0;
        order_.add(trace::BlockChanged{{},
                                       !held                            ? Removed
                                       : known && memory < memoryBefore ? Evicted
                                                                        : Stored,
                                       *dataset,
                                       parseNumber<int>(parts[2]).value_or(0),
                                       index,
                                       held ? memory : 0,
                                       held ? disk : 0});
        if (held && !known) {
            cross(trace::Step::Encode, Boundary::Cache, {Site::Executor, index},
                  {memory > 0 ? Site::Memory : Site::Disk, index}, memory + disk);
        }
    }
}

trace::StageInfo Translator::stageInfo(const Json& info) {
    trace::StageInfo stage{stageKey(info), shortened(words(info["Stage Name"]), 200), 0, id(info["Number of Tasks"])};
    if (const auto place = stage.name.rfind(run_.script + ":"); !run_.source.empty() && place != std::string::npos) {
        stage.line = parseNumber<int>(std::string_view(stage.name).substr(place + run_.script.size() + 1)).value_or(0);
    }
    forEach(info["Parent IDs"], [&](const Json& parent) { stage.parents.push_back(id(parent)); });
    std::map<int, trace::Operation> operations;
    forEach(info["RDD Info"], [&](const Json& rdd) {
        const Json level = rdd["Storage Level"];
        const bool cached = flag(level["Use Memory"]) || flag(level["Use Disk"]);
        const int dataset = id(rdd["RDD ID"]);
        // Its scope, which is JSON within a string, names the call or operator that made it.
        const auto scope = split(words(rdd["Scope"]), '"');
        const std::string name = shortened(words(rdd["Name"]), 80);
        operations[dataset] = {scope.size() > 7 ? shortened(scope[7], 80) : name, stage.line, cached};
        if (cached && !datasets_.contains(dataset)) {
            const std::string kind =
                text("{}{}{} {}x Replicated", flag(level["Use Disk"]) ? "Disk " : "",
                     flag(level["Use Memory"]) ? "Memory " : "",
                     flag(level["Deserialized"]) ? "Deserialized" : "Serialized", number(level["Replication"], 1));
            datasets_[dataset] =
                order_.add(trace::Persisted{{}, dataset, name, kind, id(rdd["Number of Partitions"]), stage.line});
        }
    });
    for (trace::Operation& operation : operations | std::views::values) {
        if (stage.operations.empty() || operation.cached || stage.operations.back().name != operation.name) {
            stage.operations.push_back(std::move(operation));
        }
    }
    return stage;
}

Translator::Stage& Translator::stage(int key) {
    const auto found = stages_.find(key);
    if (found == stages_.end()) {
        fail("it names stage {}, which no job has listed", trace::stageNumber(key));
    }
    return found->second;
}

void Translator::jobStart(const Json& event) {
    trace::JobStarted job{.job = id(event["Job ID"])};
    std::map<int, trace::StageInfo> listed;
    forEach(event["Stage Infos"], [&](const Json& info) { listed[id(info["Stage ID"])] = stageInfo(info); });
    forEach(event["Stage IDs"], [&](const Json& one) { listed.try_emplace(id(one), trace::StageInfo{id(one)}); });
    if (jobs_.contains(job.job)) {
        fail("job {} begins twice", job.job);
    }
    for (trace::StageInfo& info : listed | std::views::values) {
        std::erase_if(info.parents,
                      [&](int parent) { return !listed.contains(parent) || parent >= trace::stageNumber(info.id); });
        std::ranges::for_each(info.parents, [&](int& parent) { parent = listed[parent].id; });
        job.stages.push_back(info);
    }
    job.name = shortened(words(event["Properties"]["spark.job.description"]), 200);
    if (!job.stages.empty()) {
        job.line = job.stages.back().line;
        job.name = job.name.empty() ? job.stages.back().name : job.name;
    }
    if (!begun_) { // the log has lost its first lines
        begun_ = true;
        run_.epochMilliseconds = std::clamp<Count>(eventlog::number(event["Submission Time"]), 0, 9'000'000'000'000);
    }
    const int number = job.job;
    const Time time = jobs_[number] = order_.add(std::move(job), eventlog::number(event["Submission Time"]));
    for (const trace::StageInfo& info : listed | std::views::values) {
        stages_.try_emplace(info.id, time, info.line);
    }
}

void Translator::stageStart(const Json& event) {
    const Json info = event["Stage Info"];
    const int key = stageKey(info);
    const int tasks = id(info["Number of Tasks"]);
    const auto earlier = stages_.contains(key) ? stages_.find(key) : stages_.find(trace::stageNumber(key));
    if (jobs_.empty()) {
        fail("a stage begins before any job");
    }
    // Spark drops events when it is busy, so there may be no job that lists it.
    const Stage first =
        earlier == stages_.end() ? Stage{jobs_.rbegin()->second} : Stage{earlier->second.since, earlier->second.line};
    Stage& started = stages_.try_emplace(key, first).first->second;
    if (!std::exchange(started.started, true)) {
        started.since = order_.add(trace::StageStarted{{}, key, shortened(words(info["Stage Name"]), 200), tasks},
                                   number(info["Submission Time"]), first.since);
    }
}

void Translator::stageEnd(const Json& event) {
    const Json info = event["Stage Info"];
    if (Stage& ended = stage(stageKey(info)); ended.started) {
        sendPooled(ended);
        const Json failure = info["Failure Reason"];
        const Time time = order_.add(trace::StageEnded{{},
                                                       stageKey(info),
                                                       exists(failure) ? Outcome::Failed : Outcome::Succeeded,
                                                       shortened(words(failure), longestMessage)},
                                     number(info["Completion Time"]), ended.since);
        order_.add(plans_.ran(info["Accumulables"]), time);
    }
}

Time Translator::taskStart(const Json& event, bool again) {
    const Json info = event["Task Info"];
    const int key = stageKey(event);
    const auto launched = again ? -1 : number(info["Launch Time"]);
    const Executor& host = executor(words(info["Executor ID"]), launched);
    return order_.add(trace::TaskStarted{{},
                                         id(info["Task ID"]),
                                         key,
                                         id(info["Index"]),
                                         int(number(info["Attempt"], 0)),
                                         host.state.executor,
                                         flag(info["Speculative"]),
                                         int(number(info["Partition ID"], trace::none))},
                      launched, std::max(stage(key).since, host.state.removal.empty() ? host.since : Time()));
}

void Translator::taskEnd(const Json& event) {
    const Json info = event["Task Info"];
    const int task = id(info["Task ID"]);
    const int key = stageKey(event);
    Stage& owner = stage(key);
    const std::string_view reason = words(event["Task End Reason"]["Reason"]);
    // A task whose output was lost ends a second time, which shows as one more attempt of no length.
    const bool again = reason == "Resubmitted";
    const auto running = running_.extract(task);
    if (!again && !endedTasks_.insert(task).second) {
        fail("task {} ends twice", task);
    }
    const Time started = running.empty() ? taskStart(event, again) : running.mapped();
    const Outcome outcome = reason == "Success"                                      ? Outcome::Succeeded
                            : reason == "TaskKilled" || reason == "TaskCommitDenied" ? Outcome::Stopped
                                                                                     : Outcome::Failed;
    trace::Metrics metrics = again ? trace::Metrics() : metricsOf(event, !run_.sparkVersion.empty());
    const auto python = again ? SqlPlans::Python() : plans_.pythonOf(info["Accumulables"]);
    metrics.set(trace::Metric::PythonTime, python.time > Duration() ? python.time.count() : trace::Metrics::unknown);
    metrics.set(trace::Metric::PythonBytes, python.sent > 0 ? python.sent + python.returned : trace::Metrics::unknown);
    const Time ended = order_.add(trace::TaskEnded{{},
                                                   task,
                                                   outcome,
                                                   outcome == Outcome::Succeeded
                                                       ? ""
                                                       : shortened(failureOf(event["Task End Reason"]), longestMessage),
                                                   metrics},
                                  number(info["Finish Time"]), started);
    const std::string_view holder = words(info["Executor ID"]);
    const Executor& host = executor(holder, -1);
    crossings_.clear();
    addCrossings(crossings_, metrics, python, host.state.executor);
    ++tasks_;
    for (trace::Crossing& crossing : crossings_) {
        std::tie(crossing.task, crossing.stage, crossing.line) = std::tie(task, key, owner.line);
        if (tasks_ <= tasksWithOwnParcels) {
            order_.add(crossing, ended);
            continue;
        }
        auto& [sum, count] = owner.pooled[{crossing.boundary, crossing.from, crossing.to}];
        crossing.task = count > 0 ? trace::none : task;
        crossing.encodedBytes = crossing.bytes += sum.bytes;
        crossing.records += sum.records;
        crossing.wall += sum.wall;
        sum = crossing;
        if (++count == tasksInParcel) {
            order_.add(std::exchange(sum, {}), ended);
            count = 0;
        }
    }
    if (run_.sparkVersion < "2") { // later versions log each block by itself
        forEach(event["Task Metrics"]["Updated Blocks"],
                [&](const Json& one) { block(host.state.id, words(one["Block ID"]), one["Status"]); });
    }
}

void Translator::sendPooled(Stage& stage) {
    for (const auto& [sum, count] : std::exchange(stage.pooled, {}) | std::views::values) {
        if (count > 0) {
            order_.add(sum);
        }
    }
}

} // namespace crossings::eventlog
