#include "analysis/quantities.h"

#include "analysis/findings.h"
#include "analysis/narration.h"
#include "analysis/vocabulary.h"
#include "base/text.h"

namespace crossings::analysis {
namespace {

using trace::Collected;
using trace::Recording;

/// The number after "label:" in what the script printed.
std::optional<double> printedNumber(const Recording& recording, const std::string& label) {
    std::string output;
    for (const auto& printed : recording.output) {
        output += printed.stream == trace::Stream::DriverOut ? printed.text : "";
    }
    for (const auto& line : split(output, '\n')) {
        if (line.starts_with(label + ":")) {
            return parseNumber<double>(trimmed(std::string_view(line).substr(label.size() + 1)));
        }
    }
    return std::nullopt;
}

template <class Items, class Amount>
double sumOf(const Items& items, Amount amount) {
    return std::ranges::fold_left(items | std::views::transform(amount), 0.0, std::plus());
}

/// From the session's start to the script's last job or output, which leaves out Python's own start and exit.
std::optional<double> scriptTime(const Recording& run) {
    if (!run.cluster) {
        return std::nullopt;
    }
    Time end = run.run.ranOnSpark ? run.horizon : run.cluster->at;
    for (const trace::Printed& printed : run.output) {
        end = printed.stream == trace::Stream::DriverOut ? std::max(end, printed.at) : end;
    }
    for (const trace::Job& job : run.jobs | std::views::values) {
        end = job.ended != trace::never ? std::max(end, job.ended) : end;
    }
    return double((end - run.cluster->at).count());
}

std::vector<Quantity> makeQuantities() {
    const auto ofHeaps = [](Count (*amount)(const Collected&)) {
        return [=](const Recording& run) { return sumOf(run.collections, amount); };
    };
    std::vector<Quantity> all{
        {"time", "Job time", Unit::Time, [](auto& run) { return Cell(jobTime(run)).number; }},
        {"lastJob", "Time of the last job", Unit::Time,
         [](auto& run) {
             return Cell(run.jobs.empty() ? std::nullopt : run.jobs.rbegin()->second.elapsedAt(trace::atTheEnd)).number;
         }},
        {"whole", "Time of the whole run", Unit::Time, [](auto& run) { return double(run.horizon.count()); }},
        {"script", "Time of the script", Unit::Time, scriptTime},
        {"planning", "Planning time", Unit::Time,
         [](auto& run) { return sumOf(run.queries, [](auto& query) { return query.planning.count(); }); }},
        {"steps", "Steps of the last plan", Unit::Count,
         [](auto& run) { return run.queries.empty() ? 0.0 : double(run.queries.back().logicalSteps); }},
        {"jobs", "Jobs", Unit::Count, [](auto& run) { return double(run.jobs.size()); }},
        {"tasks", "Tasks", Unit::Count, [](auto& run) { return double(run.tasks.size()); }},
        {"failed", "Whether it failed", Unit::Count, [](auto& run) { return double(run.hasFailed()); }},
        {"closure", "Heaviest closure", Unit::Bytes,
         [](auto& run) { return closures(run).empty() ? 0.0 : double(closures(run).front()->bytes); }},
        {"unpickled", "Closures unpickled", Unit::Bytes, [](auto& run) { return double(run.unpickledShipments); }},
        {"largestRead", "Largest shuffle read", Unit::Bytes,
         [](auto& run) {
             return double(std::ranges::fold_left(run.tasks, Bytes(), [](Bytes most, const trace::Task& task) {
                 return std::max(most, task.metrics[trace::Metric::ShuffleReadBytes].value_or(0));
             }));
         }},
        {"cached", "Cached in memory", Unit::Bytes, [](auto& run) { return double(run.mostCached()); }},
        {"evicted", "Blocks evicted", Unit::Count,
         [](auto& run) {
             return double(
                 std::ranges::count(run.blockChanges, trace::BlockChange::Evicted, &trace::BlockChanged::change));
         }},
        {"gc.time", "Heap pauses", Unit::Time, ofHeaps([](auto& one) { return one.pause.count(); })},
        {"gc.fullTime", "Heap pauses, full", Unit::Time,
         ofHeaps([](auto& one) { return one.full ? one.pause.count() : 0; })},
        {"gc.minor", "Minor collections", Unit::Count, ofHeaps([](auto& one) { return Count{!one.full}; })},
        {"gc.full", "Full collections", Unit::Count, ofHeaps([](auto& one) { return Count{one.full}; })},
        {"gc.traced", "Objects traced", Unit::Count, ofHeaps([](auto& one) { return one.traced; })},
        {"gc.promoted", "Bytes promoted", Unit::Bytes, ofHeaps([](auto& one) { return one.promoted; })},
    };
    for (const auto& term : boundaryTerms()) {
        const auto add = [&](const char* suffix, const char* label, Unit unit, Count (*amount)(const trace::Totals&)) {
            all.push_back(
                {text("{}.{}", term.key, suffix), text("{}: {}", label, term.name), unit, [=](const Recording& run) {
                     return run.knows(term.boundary) ? std::optional(double(amount(run.totals[term.boundary].last())))
                                                     : std::nullopt;
                 }});
        };
        add("bytes", "Bytes", Unit::Bytes, [](auto& totals) { return totals.bytes; });
        add("records", "Records", Unit::Count, [](auto& totals) { return totals.records; });
        add("time", "Encoding and decoding", Unit::Time,
            [](auto& totals) { return (totals.encodeTime + totals.decodeTime).count(); });
        add("decoded", "Bytes decoded", Unit::Bytes, [](auto& totals) { return totals.decodedBytes; });
    }
    for (const MetricTerm& term : metricTerms()) {
        std::string name = lowered(term.name);
        std::erase_if(name, [](char letter) { return letter < 'a'; });
        all.push_back({"tasks." + name, text("All tasks: {}", term.name), term.unit,
                       [metric = term.metric](const Recording& run) {
                           trace::Metrics sums;
                           std::ranges::for_each(run.executors, [&](auto& one) {
                               sums += one.group.sumsAt(run.tasks, trace::atTheEnd).metrics;
                           });
                           return std::optional<double>(sums[metric]);
                       }});
    }
    return all;
}

} // namespace

const std::vector<Quantity>& quantities() {
    static const auto all = makeQuantities();
    return all;
}

Quantity quantityNamed(const std::string& name) {
    if (constexpr std::string_view prefix = "printed."; name.starts_with(prefix)) {
        const std::string label = join(split(name.substr(prefix.size()), '_'), " ");
        return {name, label, Unit::Count, [label](auto& run) { return printedNumber(run, label); }};
    }
    const auto found = std::ranges::find(quantities(), name, &Quantity::name);
    if (found == quantities().end()) {
        const std::vector<std::string> names(std::from_range, quantities() | std::views::transform(&Quantity::name));
        const auto meant = nearest(name, names);
        fail("there is no figure '{}'{}", name,
             meant ? text("; did you mean '{}'?", *meant) : ". The figures are: " + join(names, ", "));
    }
    return *found;
}

} // namespace crossings::analysis
