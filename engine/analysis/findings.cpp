#include "analysis/findings.h"

#include "base/text.h"

namespace crossings::analysis {
namespace {

using namespace std::chrono_literals;
using trace::Metric;

// Below these, a cost is too small to be worth a learner's attention. docs/metrics.md lists them.
constexpr Bytes fatClosure = 256 * KiB;
constexpr Bytes notableShuffle = 64 * KiB;
constexpr Bytes largeResult = 4 * MiB;
constexpr Duration notablePauses = 200ms;
constexpr int skewRatio = 3;
constexpr Count notableRows = 100;

struct StageView {
    const trace::Recording& recording;
    const trace::Stage& stage;
    trace::Metrics sums;

    std::int64_t operator[](Metric metric) const { return sums[metric].value_or(0); }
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
                   text("Stage {} ran short of memory and spilled {} to disk.", view.stage.id,
                        showBytes(view[Metric::DiskSpilled])),
                   "Use more partitions, combine before grouping, or raise the memory limit.",
                   call != nullptr ? call->line : view.stage.line};
}

std::optional<Finding> skew(const StageView& view) {
    const auto& ended = view.stage.group.ended.values;
    if (ended.size() < 3 || view[Metric::ShuffleReadBytes] < notableShuffle) {
        return std::nullopt;
    }
    std::vector<Bytes> sizes;
    sizes.reserve(ended.size());
    for (const int position : ended) {
        sizes.push_back(view.recording.tasks[position].metrics[Metric::ShuffleReadBytes].value_or(0));
    }
    const auto median = sizes.begin() + (std::ssize(sizes) / 2);
    std::ranges::nth_element(sizes, median);
    const Bytes largest = std::ranges::max(sizes);
    if (largest < notableShuffle || largest < skewRatio * *median) {
        return std::nullopt;
    }
    const auto* call = view.call(true);
    return Finding{"skew",
                   text("One task of stage {} read {} of the shuffle, against a median of {}.", view.stage.id,
                        showBytes(largest), showBytes(*median)),
                   "Spread the busiest keys with a salt, or combine before the shuffle.",
                   call != nullptr ? call->line : view.stage.line};
}

std::optional<Finding> gcPressure(const StageView& view) {
    const Duration paused(view[view.recording.gcMetric()]);
    const Duration ran(view[Metric::RunTime]);
    if (paused < notablePauses || paused * 4 < ran) {
        return std::nullopt;
    }
    return Finding{"gc-pressure",
                   text("{} collector paused stage {} for {} of its {} of task time.",
                        view.recording.usesHeap() ? "The heap's" : "Python's", view.stage.id, showDuration(paused),
                        showDuration(ran)),
                   "Hold fewer objects at once: stream the records, use more partitions, or cache them serialized.",
                   view.stage.line};
}

std::optional<Finding> largeResults(const StageView& view) {
    const auto* call = view.call(false);
    if (call == nullptr ||
        !(call->name.starts_with("collect") || call->name == "toPandas" || call->name == "toArrow") ||
        view[Metric::ResultSize] < largeResult) {
        return std::nullopt;
    }
    return Finding{"unbounded-result",
                   text("{} sent {} to the driver, and that grows with the data.", call->name,
                        showBytes(view[Metric::ResultSize])),
                   "Aggregate first, take a few records, or write to storage.", view.stage.line};
}

std::optional<Finding> partialCache(const trace::Dataset& dataset, Time time) {
    const Count lost = dataset.lost.at(time);
    if (lost == 0) {
        return std::nullopt;
    }
    return Finding{"partial-cache",
                   text("{} does not stay in memory: {} dropped or turned away, to be computed again when read.",
                        dataset.name, showCount(lost, "partition")),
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
    std::set<std::pair<std::string, int>> seen; // a loop repeats its stages, but one finding for a line is enough
    const auto add = [&](std::optional<Finding> finding, int stage = trace::none) {
        if (finding && seen.emplace(finding->kind, finding->line).second) {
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
            const StageView view{recording, stage, stage.group.sumsAt(recording.tasks, time).metrics};
            for (const auto& rule : {groupByKey, spill, skew, gcPressure, largeResults}) {
                add(rule(view), id);
            }
        }
    }
    std::ranges::for_each(udfsRunTwice(recording, time), add);
    for (const auto& [id, dataset] : recording.datasets) {
        add(partialCache(dataset, time));
    }
    return found;
}

} // namespace crossings::analysis
