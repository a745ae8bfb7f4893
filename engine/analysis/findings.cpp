#include "analysis/findings.h"

#include "base/text.h"
#include <climits>

namespace crossings::analysis {
namespace {

using namespace std::chrono_literals;
using trace::Metric;

// Below these, a cost is too small to be worth a learner's attention. docs/metrics.md lists them.
constexpr Bytes fatClosure = 256 * KiB;
constexpr Bytes notableShuffle = 64 * KiB;
constexpr Bytes largeResult = 4 * MiB;
constexpr Duration notablePauses = 200ms;
constexpr Duration notableLoss = 1s;
constexpr int skewRatio = 3;
constexpr Count notableRows = 100;

struct StageView {
    const trace::Recording& recording;
    const trace::Stage& stage;
    trace::Metrics sums;
    bool anyFailed;

    std::int64_t operator[](Metric metric) const { return sums[metric].value_or(0); }
    bool logged() const { return recording.run.ranOnSpark; }
    std::string name() const { return trace::stageName(stage.id); }
    /// The first call of a reduce stage, or the last of a map stage, is the one that shuffles.
    const trace::Operation* call(bool first) const {
        return stage.operations.empty() ? nullptr : first ? &stage.operations.front() : &stage.operations.back();
    }
};

/// The heaviest variables or attributes that have no parts of their own.
std::string heaviestCaptures(const trace::ClosureShipped& closure) {
    std::vector<const trace::Capture*> leaves;
    for (auto capture = closure.captures.begin(); capture != closure.captures.end(); ++capture) {
        const bool leaf = capture + 1 == closure.captures.end() || (capture + 1)->depth <= capture->depth;
        if (leaf && capture->bytes * 20 >= closure.bytes) {
            leaves.push_back(&*capture);
        }
    }
    std::ranges::stable_sort(leaves, std::greater(), &trace::Capture::bytes);
    std::vector<std::string> named;
    for (const auto* leaf : leaves | std::views::take(3)) {
        named.push_back(text("{} ({})", leaf->path, showBytes(leaf->bytes)));
    }
    return named.empty() ? "" : ", mostly " + join(named, " and ");
}

std::optional<Finding> inClosure(const trace::ClosureShipped& closure) {
    const bool java = closure.format == Format::Java;
    if (!closure.failure.empty()) {
        return Finding{"not-serializable",
                       text("{} cannot be {}: {}.", closure.name, java ? "serialized" : "pickled", closure.failure),
                       closure.fix, closure.line};
    }
    if (closure.bytes < fatClosure) {
        return std::nullopt;
    }
    return Finding{"fat-closure",
                   text("{} {} to {}{}, and every task {} its own copy.", closure.name, java ? "serializes" : "pickles",
                        showBytes(closure.bytes), heaviestCaptures(closure), java ? "deserializes" : "unpickles"),
                   "Capture only the fields that it reads, and broadcast the large ones.", closure.line};
}

std::optional<Finding> groupByKey(const StageView& view) {
    const auto* call = view.call(false);
    if (call == nullptr || (call->name != "groupByKey" && call->name != "groupBy") ||
        view[Metric::ShuffleWriteBytes] < notableShuffle) {
        return std::nullopt;
    }
    return Finding{
        "group-by-key", text("{} shuffled every value: {}.", call->name, showBytes(view[Metric::ShuffleWriteBytes])),
        "If one figure for each key is all you need, reduceByKey or aggregateByKey combines before the shuffle.",
        call->line};
}

std::optional<Finding> spill(const StageView& view) {
    if (view[Metric::DiskSpilled] == 0) {
        return std::nullopt;
    }
    const auto* call = view.call(view[Metric::ShuffleWriteBytes] == 0);
    return Finding{"spill",
                   text("Stage {} ran short of memory and spilled {} to disk.", trace::stageName(view.stage.id),
                        showBytes(view[Metric::DiskSpilled])),
                   "Use more partitions, combine before grouping, or raise the memory limit.",
                   call != nullptr ? call->line : view.stage.line};
}

std::optional<Finding> skew(const StageView& view) {
    const bool ofInput = view.logged() && view[Metric::InputBytes] > view[Metric::ShuffleReadBytes];
    const Metric read = ofInput ? Metric::InputBytes : Metric::ShuffleReadBytes;
    std::vector<std::pair<Bytes, std::int64_t>> tasks;
    for (const int position :
         view.stage.group.ended.values | std::views::take(view[read] < notableShuffle ? 0 : INT_MAX)) {
        if (const trace::Task& task = view.recording.tasks[position]; task.outcome == trace::Outcome::Succeeded) {
            tasks.emplace_back(task.metrics[read].value_or(0), task.metrics[Metric::Duration].value_or(0));
        }
    }
    if (tasks.size() < 3) {
        return std::nullopt;
    }
    const auto median = [&](auto part) {
        std::ranges::nth_element(tasks, tasks.begin() + (std::ssize(tasks) / 2), {}, part);
        return tasks[tasks.size() / 2].*part;
    };
    const auto [largest, took] = std::ranges::max(tasks);
    const Bytes usual = median(&std::pair<Bytes, std::int64_t>::first);
    if (largest < notableShuffle || largest < skewRatio * usual) {
        return std::nullopt;
    }
    const Duration lost(took - median(&std::pair<Bytes, std::int64_t>::second));
    if (view.logged() && lost < notableLoss) {
        return std::nullopt;
    }
    const auto* call = view.call(true);
    return Finding{"skew",
                   text("One task of stage {} read {} of the {}, against a median of {}.", view.name(),
                        showBytes(largest), ofInput ? "input" : "shuffle", showBytes(usual)),
                   ofInput ? "Store the input in files of even size, in a format that can be split."
                           : "Spread the busiest keys with a salt, or combine before the shuffle.",
                   call != nullptr ? call->line : view.stage.line,
                   trace::none,
                   std::max(lost, Duration())};
}

std::optional<Finding> gcPressure(const StageView& view) {
    const Duration paused(view[view.recording.gcMetric()]);
    const Duration ran(view[Metric::RunTime]);
    if (view.logged() ? paused < notableLoss || paused < ran / 10 : paused < notablePauses || paused < ran / 4) {
        return std::nullopt;
    }
    return Finding{"gc-pressure",
                   text("{} collector paused stage {} for {} of its {} of executor run time.",
                        view.logged()               ? "The JVM's"
                        : view.recording.usesHeap() ? "The heap's"
                                                    : "Python's",
                        view.name(), showDuration(paused), showDuration(ran)),
                   "Hold fewer objects at once: stream the records, use more partitions, or cache them serialized.",
                   view.stage.line,
                   trace::none,
                   paused};
}

std::optional<Finding> largeResults(const StageView& view) {
    const auto* call = view.call(false);
    const std::string name = view.logged() ? "Stage " + view.name() : call != nullptr ? call->name : "";
    // Every task reports a few KiB of its own, so in a log only the average tells rows from reports.
    const bool collects = view.logged() ? view[Metric::ResultSize] >= Bytes{view.stage.tasks} * 64 * KiB
                                        : name.starts_with("collect") || name == "toPandas" || name == "toArrow";
    if (!collects || view[Metric::ResultSize] < largeResult) {
        return std::nullopt;
    }
    return Finding{
        "unbounded-result",
        text("{} sent {} to the driver, and that grows with the data.", name, showBytes(view[Metric::ResultSize])),
        "Aggregate first, take a few records, or write to storage.",
        view.stage.line,
        trace::none,
        Duration(view[Metric::ResultSerializationTime] + view[Metric::GettingResultTime])};
}

std::optional<Finding> slowDeserialization(const StageView& view) {
    const Duration lost(view[Metric::DeserializeTime]);
    if (!view.logged() || lost < notableLoss || lost.count() < view[Metric::Duration] / 5) {
        return std::nullopt;
    }
    return Finding{"task-deserialization",
                   text("Stage {} spent {} of its {} of task time deserializing tasks.", view.name(),
                        showDuration(lost), showDuration(Duration(view[Metric::Duration]))),
                   "Broadcast what the closure captures, or use fewer and larger tasks. An executor's first tasks also "
                   "load classes.",
                   view.stage.line,
                   trace::none,
                   lost};
}

std::optional<Finding> failedTasks(const StageView& view) {
    Count failed = 0;
    Duration lost{};
    const trace::Task* first = nullptr;
    for (const int position :
         view.stage.group.ended.values | std::views::take(view.logged() && view.anyFailed ? INT_MAX : 0)) {
        if (const trace::Task& task = view.recording.tasks[position]; task.outcome == trace::Outcome::Failed) {
            first = failed++ == 0 ? &task : first;
            lost += task.ended - task.started;
        }
    }
    if (first == nullptr) {
        return std::nullopt;
    }
    return Finding{"failed-tasks",
                   text("{} of stage {} failed, the first with “{}”.", showCount(failed, "task"), view.name(),
                        shortened(first->failure.substr(0, first->failure.find('\n')), 140)),
                   "The Tasks tab has each error, and the Executors tab says why any was lost.",
                   view.stage.line,
                   trace::none,
                   lost};
}

std::optional<Finding> pythonTransfer(const StageView& view) {
    if (view[Metric::PythonBytes] < MiB) {
        return std::nullopt;
    }
    return Finding{
        "python-transfer",
        text("Stage {} moved {} to and from Python workers.", view.name(), showBytes(view[Metric::PythonBytes])),
        "Use a built-in function, or a pandas or Arrow UDF on only the columns that it needs.",
        view.stage.line,
        trace::none,
        view.sums[Metric::PythonTime].transform([](auto time) { return Duration(time); })};
}

/// With the others that its line persisted, as a loop does.
std::optional<Finding> partialCache(const trace::Recording& recording, const trace::Dataset& dataset, Time time) {
    Count lost = 0;
    Count sets = 0;
    for (const trace::Dataset& one : recording.datasets | std::views::values) {
        lost += one.line == dataset.line ? one.lost.at(time) : 0;
        sets += one.line == dataset.line && one.lost.at(time) > 0 ? 1 : 0;
    }
    return Finding{
        "partial-cache",
        text("{} not stay in memory: {} dropped or turned away, to be computed again when read.",
             sets == 1 ? dataset.name + " does" : text("{} and {} more do", dataset.name, showCount(sets - 1)),
             showCount(lost, "partition")),
        "Persist it with MEMORY_AND_DISK, unpersist what you no longer need, or add memory.", dataset.line};
}

/// The filters below a plan node, which say on what rows it runs.
std::string filtersBelow(std::span<const trace::PlanNode> fromNode) {
    std::set<int> below{fromNode.front().id};
    std::string filters;
    for (auto node = fromNode.begin() + 1; node != fromNode.end() && below.contains(node->parent); ++node) {
        below.insert(node->id);
        filters += node->name == "Filter" ? node->detail : "";
    }
    return filters;
}

/// A query's share of a plan node's rows is what the node gained before the next query began.
std::vector<Finding> udfsRunTwice(const trace::Recording& recording, Time time) {
    std::map<std::tuple<int, int, std::string>, std::vector<Count>> runs;
    const auto queries = trace::until(recording.queries, time);
    for (auto query = queries.begin(); query != queries.end(); ++query) {
        for (auto node = query->nodes.begin(); node != query->nodes.end(); ++node) {
            if (const auto ran = recording.operators.find(node->id);
                node->call != trace::none && ran != recording.operators.end()) {
                const Time next = query + 1 == queries.end() ? time : query[1].at;
                runs[{node->call, node->line, filtersBelow({node, query->nodes.end()})}].push_back(
                    ran->second.at(next).rows - ran->second.at(query->at).rows);
            }
        }
    }
    std::vector<Finding> found;
    for (const auto& [call, counts] : runs) {
        const Count most = std::ranges::max(counts);
        const auto times =
            std::ranges::count_if(counts, [&](Count rows) { return rows * 2 >= most; }); // a peek is no run
        if (times > 1 && most >= notableRows) {
            found.push_back({"udf-ran-twice",
                             text("The UDF ran {} times over the same {}, as its uses share no cache.", times,
                                  showCount(most, "row")),
                             "Call cache() on the DataFrame that holds its result, before the first action.",
                             std::get<1>(call)});
        }
    }
    return found;
}

} // namespace

std::vector<const trace::ClosureShipped*> closures(const trace::Recording& recording, Time time) {
    std::map<std::tuple<int, std::string_view, bool>, const trace::ClosureShipped*> largest;
    for (const auto& closure : trace::until(recording.closures, time)) {
        auto& known = largest[{closure.line, closure.name, closure.failure.empty()}];
        known = known != nullptr && known->bytes >= closure.bytes ? known : &closure;
    }
    auto sorted = largest | std::views::values | std::ranges::to<std::vector>();
    std::ranges::stable_sort(sorted, std::greater(), [](auto* c) { return std::pair(!c->failure.empty(), c->bytes); });
    return sorted;
}

std::vector<Finding> findings(const trace::Recording& recording, Time time) {
    std::vector<Finding> found;
    const auto add = [&](std::optional<Finding> finding, int stage = trace::none) {
        if (finding) {
            finding->stage = stage;
            found.push_back(std::move(*finding));
        }
    };
    for (const auto* closure : closures(recording, time)) {
        add(inClosure(*closure));
    }
    for (const auto& warning : trace::until(recording.warnings, time)) {
        add(Finding{warning.kind, warning.message + (warning.message.ends_with('.') ? "" : "."), warning.fix,
                    warning.line},
            warning.stage);
    }
    for (const auto& [id, stage] : recording.stages) {
        if (stage.ended <= time) {
            const auto sums = stage.group.sumsAt(recording.tasks, time);
            const StageView view{recording, stage, sums.metrics, sums.failed > 0};
            for (const auto& rule : {groupByKey, spill, skew, gcPressure, largeResults, slowDeserialization,
                                     pythonTransfer, failedTasks}) {
                add(rule(view), id);
            }
        }
    }
    std::ranges::for_each(udfsRunTwice(recording, time), add);
    for (std::set<int> lines; const auto& [id, dataset] : recording.datasets) {
        if (dataset.lost.at(time) > 0 && lines.insert(dataset.line).second) {
            add(partialCache(recording, dataset, time));
        }
    }
    if (recording.run.ranOnSpark) {
        std::ranges::stable_sort(found, std::greater(), &Finding::lost);
    }
    // A loop repeats its stages, but one finding for a line is enough; or in a log, a few of the worst for a call.
    std::map<std::tuple<std::string, int, std::string_view>, int> seen;
    std::erase_if(found, [&](const Finding& finding) {
        const trace::Stage* stage = recording.run.ranOnSpark ? recording.findStage(finding.stage) : nullptr;
        return ++seen[{finding.kind, finding.line, stage != nullptr ? std::string_view(stage->name) : ""}] >
               (stage != nullptr ? 3 : 1);
    });
    return found;
}

} // namespace crossings::analysis
