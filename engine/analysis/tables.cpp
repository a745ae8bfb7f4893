#include "analysis/tables.h"

#include "analysis/findings.h"
#include "analysis/narration.h"
#include "analysis/vocabulary.h"
#include "base/text.h"

namespace crossings::analysis {
namespace {

using trace::Gauge;
using trace::Metric;
using trace::Site;

constexpr auto noStage = "No stage has started yet. Press Run, or move the playhead on.";

Column columnFor(const Moment& moment, Metric metric, const char* name = nullptr) {
    return {name != nullptr ? name : termFor(metric).name, termFor(metric).help(moment.recording())};
}

Cell lineCell(int line) {
    return {Unit::Id, line > 0 ? std::optional<double>(line) : std::nullopt};
}

std::string fraction(Count part, Count whole, Count failed = 0, Count skipped = 0) {
    return text("{}/{}{}{}", showCount(part), showCount(whole), failed > 0 ? text(" ({} failed)", failed) : "",
                skipped > 0 ? text(" ({} skipped)", skipped) : "");
}

/// As in Spark's UI, the metrics of reading, writing and spilling appear only in stages that do so.
std::vector<const MetricTerm*> metricsOf(const Moment& moment, const trace::Stage& stage) {
    const trace::Metrics sums = stage.group.sumsAt(moment.recording().tasks, trace::atTheEnd).metrics;
    std::vector<const MetricTerm*> terms;
    for (const MetricTerm& term : metricTerms()) {
        const bool always = term.metric == moment.recording().gcMetric() ||
                            (term.metric <= Metric::ResultSize && term.metric != Metric::GcTime);
        if (always || sums[term.metric] > 0) {
            terms.push_back(&term);
        }
    }
    return terms;
}

std::string cleanerNote(const trace::ClosureShipped& closure) {
    const auto removed = std::ranges::count_if(closure.captures, &trace::Capture::removed);
    return closure.format != Format::Java ? ""
           : removed == 0                 ? "The cleaner removed nothing."
                                          : text("The cleaner removed {}.", showCount(removed, "field"));
}

} // namespace

const trace::Stage* Moment::stage() const {
    const auto& started = recording().currentStage;
    return recording().findStage(stageId == trace::none && started.countAt(time) > 0 ? started.at(time) : stageId);
}

Table boundaryTable(const Moment& moment) {
    Table table{"Bytes and time at each boundary",
                "Nothing has crossed yet.",
                {{"Boundary"},
                 {"Bytes", "As sent or stored, counted once however often they are read."},
                 {"Records", "The script's own records, however they are batched."},
                 {"Encoding", "Turning objects into these bytes, summed over tasks."},
                 {"Decoding", "Fetching these bytes and turning them back, summed over tasks."}}};
    std::vector<Row> rows;
    for (const BoundaryTerm& term : boundaryTerms()) {
        if (const auto totals = moment.recording().totals[term.boundary].at(moment.time); totals.bytes > 0) {
            const auto cell = [&](Unit unit, Count value) { return figure(moment.recording(), unit, value); };
            rows.push_back({{term.name,
                             {Unit::Bytes, totals.bytes},
                             cell(Unit::Count, totals.records),
                             cell(Unit::Time, totals.encodeTime.count()),
                             cell(Unit::Time, totals.decodeTime.count())},
                            Focus::on(term.boundary),
                            term.explanation});
        } else if (!moment.recording().knows(term.boundary) && !moment.recording().jobs.empty()) {
            rows.push_back({{term.name, {Unit::Bytes, std::nullopt}, "", "", ""},
                            Focus::on(term.boundary),
                            "The event log does not say."});
        }
    }
    table.setRows(std::move(rows));
    return table;
}

Table findingTable(const Moment& moment) {
    const bool logged = moment.recording().run.ranOnSpark;
    Table table{"Findings",
                "Nothing to report so far.",
                {logged ? Column{"Time lost", "Summed over tasks; for skew, by how much one task held up its stage. A "
                                              "log does not time spills."}
                        : Column{"Line"},
                 {"Kind"},
                 {"Evidence"},
                 {"Fix"}}};
    std::vector<Row> rows;
    for (const Finding& finding : findings(moment.recording(), moment.time)) {
        rows.push_back(
            {{logged ? Cell(finding.lost) : lineCell(finding.line), finding.kind, finding.evidence, finding.fix},
             {.stage = logged ? finding.stage : trace::none, .line = finding.line}});
    }
    table.setRows(std::move(rows));
    return table;
}

Table jobTable(const Moment& moment) {
    Table table{"Jobs",
                "No job has started yet. Each action, such as collect, starts one.",
                {{"Job Id"},
                 {"Description", "The action, and where the script calls it."},
                 {"Status"},
                 {"Duration", "The whole job.\nFormula: completion − submission\nSource: Timed on the driver."},
                 {"Stages", "Succeeded / total. A stage is skipped when its shuffle files are already there."},
                 {"Tasks", "Succeeded / total, over the stages that were not skipped."}}};
    const auto& recording = moment.recording();
    std::vector<const trace::Job*> jobs;
    for (const auto& [id, job] : recording.jobs) {
        if (job.started <= moment.time) {
            jobs.push_back(&job);
        }
    }
    table.size = jobs.size();
    table.row = [&recording, jobs, time = moment.time](std::size_t index) {
        const trace::Job& job = *jobs[index];
        std::map<trace::Status, Count> stages;
        Count done = 0;
        Count failed = 0;
        Count tasks = 0;
        for (const int id : job.stages) {
            const trace::Stage& stage = recording.stages.at(id);
            const auto sums = stage.group.sumsAt(recording.tasks, time);
            ++stages[stage.statusAt(time)];
            done += sums.succeeded;
            failed += sums.failed;
            tasks += stage.statusAt(time) == trace::Status::Skipped ? 0 : stage.tasks;
        }
        const Count skipped = stages[trace::Status::Skipped];
        return Row{{{Unit::Id, job.id},
                    job.name,
                    statusName(job.statusAt(time)),
                    job.elapsedAt(time),
                    fraction(stages[trace::Status::Succeeded], std::ssize(job.stages) - skipped,
                             stages[trace::Status::Failed], skipped),
                    fraction(done, tasks, failed)},
                   {.stage = job.stages.empty() ? trace::none : job.stages.back()}};
    };
    return table;
}

Table stageTable(const Moment& moment) {
    static constexpr std::array sums{Metric::InputBytes, Metric::OutputBytes, Metric::ShuffleReadBytes,
                                     Metric::ShuffleWriteBytes};
    Table table{
        "Stages", noStage, {{"Stage Id"}, {"Description"}, {"Status"}, {"Duration"}, {"Tasks", "Succeeded / total."}}};
    for (const Metric metric : sums) {
        table.columns.push_back(columnFor(moment, metric));
    }
    const auto& recording = moment.recording();
    std::vector<const trace::Stage*> stages;
    for (const auto& [id, stage] : recording.stages) {
        if (recording.jobs.at(stage.job).started <= moment.time) {
            stages.push_back(&stage);
        }
    }
    table.size = stages.size();
    table.row = [&recording, stages, time = moment.time](std::size_t index) {
        const trace::Stage& stage = *stages[index];
        const auto totals = stage.group.sumsAt(recording.tasks, time);
        Row row{
            {{Unit::Id, trace::stageNumber(stage.id)},
             (trace::stageAttempt(stage.id) > 0 ? text("Retry {}: ", trace::stageAttempt(stage.id)) : "") + stage.name,
             statusName(stage.statusAt(time)),
             stage.elapsedAt(time),
             fraction(totals.succeeded, stage.tasks, totals.failed)},
            {.stage = stage.id}};
        for (const Metric metric : sums) {
            row.cells.push_back(termFor(metric).cell(totals.metrics));
        }
        return row;
    };
    return table;
}

Table quantileTable(const Moment& moment) {
    Table table{"Summary metrics", noStage, {{"Metric"}, {"Min"}, {"25th"}, {"Median"}, {"75th"}, {"Max"}}};
    const trace::Stage* stage = moment.stage();
    if (stage == nullptr) {
        return table;
    }
    table.title =
        text("Stage {}: summary metrics for {}", trace::stageName(stage->id),
             showCount(stage->group.sumsAt(moment.recording().tasks, moment.time).succeeded, "completed task"));
    std::vector<Row> rows;
    for (const MetricTerm* term : metricsOf(moment, *stage)) {
        Row& row = rows.emplace_back(Row{{term->name}, {}, term->help(moment.recording())});
        const auto quantiles = moment.replay.quantiles(*stage, term->metric, moment.time);
        for (std::size_t point = 0; point < quantilePoints.size(); ++point) {
            row.cells.emplace_back(term->unit, quantiles.transform([&](auto& known) { return double(known[point]); }));
        }
    }
    table.setRows(std::move(rows));
    return table;
}

Table taskTable(const Moment& moment) {
    Table table{
        "Tasks",
        noStage,
        {{"Index"}, {"Task ID"}, {"Attempt"}, {"Status"}, {"Executor ID"}, {"Launch Time", "Since the run began."}}};
    const trace::Stage* stage = moment.stage();
    if (stage == nullptr) {
        return table;
    }
    const auto terms = metricsOf(moment, *stage);
    for (const MetricTerm* term : terms) {
        table.columns.push_back(columnFor(moment, term->metric));
    }
    table.columns.push_back({"Errors"});
    table.title = text("Stage {}: tasks", trace::stageName(stage->id));
    table.hint = "No task of this stage has started.";
    table.size = stage->group.started.countAt(moment.time);
    table.row = [&recording = moment.recording(), stage, terms, time = moment.time](std::size_t index) {
        const trace::Task& task = recording.tasks[stage->group.started.values[index]];
        const bool ended = task.ended <= time;
        Row row{{{Unit::Id, task.index},
                 {Unit::Id, task.id},
                 {Unit::Id, task.attempt},
                 text("{}{}", ended && task.failure == "Resubmitted" ? "Resubmitted" : statusName(task.statusAt(time)),
                      task.speculative ? " (speculative)" : ""),
                 executorId(recording, task.executor),
                 task.started},
                {.task = task.id}};
        row.cells.reserve(row.cells.size() + terms.size() + 1);
        for (const MetricTerm* term : terms) {
            row.cells.push_back(ended ? term->cell(task.metrics) : Cell(term->unit, std::nullopt));
        }
        row.cells.emplace_back(ended ? task.failure : "");
        return row;
    };
    return table;
}

Table storageTable(const Moment& moment) {
    Table table{
        "Storage",
        moment.recording().run.ranOnSpark
            ? "A log holds cached blocks only with spark.eventLog.logBlockUpdates.enabled. This one has none so far."
            : "Nothing is cached. Call cache() or persist() on an RDD or a DataFrame, and then an action.",
        {{"ID"},
         {"RDD Name"},
         {"Storage Level"},
         {"Cached Partitions", "Partitions of which some executor holds a copy."},
         {"Fraction Cached", "How much of the RDD need not be computed again.\nFormula: cached partitions / "
                             "partitions, with replicas counted once\nSource: The executors' block stores."},
         {"Size in Memory", "Stored bytes, with replicas.\nSource: The executors' block stores."},
         {"Size on Disk", "Stored bytes, with replicas.\nSource: The executors' block stores."}}};
    std::vector<Row> rows;
    for (const auto& [id, dataset] : moment.recording().datasets) {
        if (dataset.usage.countAt(moment.time) > 0) {
            const auto usage = dataset.usage.at(moment.time);
            rows.push_back({{{Unit::Id, id},
                             dataset.name,
                             dataset.level,
                             {Unit::Count, usage.partitions},
                             {Unit::Percent, 100.0 * usage.partitions / std::max(dataset.partitions, 1)},
                             {Unit::Bytes, usage.memory},
                             {Unit::Bytes, usage.disk}},
                            {.line = dataset.line}});
        }
    }
    table.setRows(std::move(rows));
    return table;
}

Table blockTable(const Moment& moment) {
    Table table{"Block changes",
                "Each partition that is stored, evicted or turned away will be listed here.",
                {{"Time"}, {"Block Name"}, {"Executor ID"}, {"Change"}, {"Size in Memory"}, {"Size on Disk"}}};
    table.size = trace::until(moment.recording().blockChanges, moment.time).size();
    table.row = [&recording = moment.recording()](std::size_t index) {
        const auto& block = recording.blockChanges[index];
        const std::array changes{"Stored", block.disk > 0 ? "Evicted to disk" : "Evicted", "Did not fit",
                                 "Unpersisted"};
        return Row{{block.at,
                    text("rdd_{}_{}", block.dataset, block.partition),
                    executorId(recording, block.executor),
                    changes.at(std::to_underlying(block.change)),
                    {Unit::Bytes, block.memory},
                    {Unit::Bytes, block.disk}},
                   {.line = recording.datasets.at(block.dataset).line}};
    };
    return table;
}

Table collectionTable(const Moment& moment) {
    Table table{"Collections of the executors' heaps",
                "No heap has been collected. Only scripts that use crossings.jvm have one.",
                {{"Time"},
                 {"Executor ID"},
                 {"Kind", "A minor collection visits only young objects, and a full one visits all."},
                 {"Pause"},
                 {"Objects traced"},
                 {"Promoted", "Moved to the old generation."},
                 {"Freed"}}};
    table.size = trace::until(moment.recording().collections, moment.time).size();
    table.row = [&recording = moment.recording()](std::size_t index) {
        const trace::Collected& one = recording.collections[index];
        return Row{{one.at,
                    executorId(recording, one.executor),
                    one.full ? "Full" : "Minor",
                    one.pause,
                    {Unit::Count, one.traced},
                    {Unit::Bytes, one.promoted},
                    {Unit::Bytes, one.freed}}};
    };
    return table;
}

Table formatTable(const Moment& moment) {
    const auto& formats = moment.recording().formats;
    const std::string many = showCount(formats.empty() || formats[0].trials.empty() ? 0 : formats[0].trials[1].records);
    Table table{"One record in each format",
                "Open the format workbench, or call jvm.compare_formats(record) in a script.",
                {{"Format"},
                 {"One record"},
                 {"Encode"},
                 {"Decode"},
                 {many + " copies"},
                 {"Encode all"},
                 {"Decode all"},
                 {"Note"}}};
    std::vector<Row> rows;
    for (const trace::FormatTried& format : formats) {
        Row& row = rows.emplace_back(Row{{format.name}, {.format = format.name}});
        for (const auto& [records, bytes, encode, decode] :
             format.trials.empty() ? std::vector<trace::Trial>(2) : format.trials) {
            const auto known = [](Duration time) { return time < Duration() ? std::nullopt : std::optional(time); };
            row.cells.append_range(std::to_array<Cell>(
                {{Unit::Bytes, records > 0 ? std::optional(bytes) : std::nullopt}, known(encode), known(decode)}));
        }
        row.cells.emplace_back(format.failure.empty() && format.name == "Cap'n Proto"
                                   ? "Read in place: nothing is decoded."
                                   : format.failure);
    }
    table.setRows(std::move(rows));
    return table;
}

Table cellTable(const Moment& moment) {
    const auto& recording = moment.recording();
    Table table{"Bytes of each cell",
                "Cells appear here when a notebook or a scratchpad runs.",
                {{"Cell"}, {"Line"}, {"Status"}, {"Jobs"}}};
    const std::vector<BoundaryTerm> terms(std::from_range, boundaryTerms() | std::views::filter([&](auto& term) {
                                                               return recording.totals[term.boundary].last().bytes > 0;
                                                           }));
    std::ranges::for_each(terms, [&](auto& term) { table.columns.push_back({term.name, term.explanation}); });
    table.size = trace::until(recording.cells, moment.time).size();
    table.row = [&recording, terms, time = moment.time](std::size_t index) {
        const trace::CellRun& cell = recording.cells[index];
        const trace::Lifetime life{cell.at, cell.end ? cell.end->at : trace::never,
                                   cell.end ? cell.end->ending.outcome : trace::Outcome::Succeeded};
        const bool planOnly = life.ended <= time && cell.jobs == 0 && !cell.end->lazy.empty();
        Row row{{{Unit::Id, index + 1},
                 lineCell(cell.line),
                 planOnly ? "Plan only" : statusName(life.statusAt(time)),
                 {Unit::Count, cell.jobs}},
                {.line = cell.line},
                shortened(cell.source, 300)};
        std::ranges::for_each(terms, [&](auto& term) {
            row.cells.emplace_back(Unit::Bytes, recording.bytesOf(cell, term.boundary, time));
        });
        return row;
    };
    return table;
}

Table executorTable(const Moment& moment) {
    const std::array sums{moment.recording().gcMetric(), Metric::InputBytes, Metric::ShuffleReadBytes,
                          Metric::ShuffleWriteBytes};
    Table table{"Executors",
                "The executors start when the script creates its SparkSession.",
                {{"Executor ID"},
                 {"RDD Blocks", "Cached partitions, in memory or on disk."},
                 {"Storage Memory", "Cached partitions and broadcast pieces in memory.\nSource: The block store."},
                 {"Pool", "What storage and execution share.\nFormula: (memory − reserve) × spark.memory.fraction"},
                 {"Disk Used", "Shuffle files, cached blocks and broadcast values.\nSource: The block store."},
                 {"Cores"},
                 {"Active Tasks"},
                 {"Failed Tasks"},
                 {"Complete Tasks"},
                 {"Total Tasks"},
                 columnFor(moment, Metric::Duration, "Task Time")}};
    for (const Metric metric : sums) {
        table.columns.push_back(columnFor(moment, metric));
    }
    const auto& recording = moment.recording();
    if (recording.run.ranOnSpark) {
        table.columns.push_back({"Removed", "When and why an executor was lost or given back."});
    }
    table.size = recording.executors.size();
    table.row = [&recording, sums, time = moment.time](std::size_t index) {
        const int id = int(index);
        const trace::Executor& executor = recording.executors[id];
        const auto gauge = [&](Gauge kind) {
            return Cell(Unit::Bytes, recording.gaugeAt(kind, {Site::Executor, id}, time));
        };
        const auto totals = executor.group.sumsAt(recording.tasks, time);
        Row row{{executorId(recording, id),
                 figure(recording, Unit::Count, executor.cachedBlocks.at(time)),
                 gauge(Gauge::StorageMemory),
                 figure(recording, Unit::Bytes, executor.known.pool),
                 gauge(Gauge::DiskUsed),
                 figure(recording, Unit::Count, executor.known.slots),
                 {Unit::Count, totals.running()},
                 {Unit::Count, totals.failed},
                 {Unit::Count, totals.succeeded},
                 {Unit::Count, totals.started},
                 termFor(Metric::Duration).cell(totals.metrics)}};
        for (const Metric metric : sums) {
            row.cells.push_back(termFor(metric).cell(totals.metrics));
        }
        if (recording.run.ranOnSpark) {
            row.cells.emplace_back(executor.removed <= time
                                       ? text("After {}: {}", showDuration(executor.removed), executor.known.removal)
                                       : "");
        }
        return row;
    };
    return table;
}

Table environmentTable(const Moment& moment) {
    Table table{"Environment",
                "The settings appear when the script creates its SparkSession.",
                {{"Name"}, {"Value"}, {"Set By"}, {"Meaning"}}};
    const auto& recording = moment.recording();
    if (recording.cluster) {
        std::vector<Row> rows{
            {{"Engine", "Crossings", "", "Stands where Spark's JVM stands: " + describeCluster(recording) + "."}},
            {{"Machine", recording.run.machine, "", "Where this run was timed."}}};
        if (recording.run.ranOnSpark) {
            rows = {{{"Engine", engineName(recording), "", describeCluster(recording)}}};
        }
        for (const trace::Setting& setting : recording.cluster->settings) {
            rows.push_back({{setting.name, setting.value,
                             setting.given              ? "this run"
                             : recording.run.ranOnSpark ? ""
                                                        : "default",
                             setting.note}});
        }
        table.setRows(std::move(rows));
    }
    return table;
}

Table closureTable(const Moment& moment) {
    Table table{
        "What each function captured",
        moment.recording().run.ranOnSpark
            ? "An event log does not hold what a function captured."
            : "No function has been shipped yet. Each is serialized, with all that it refers to, when a job needs it.",
        {{"Function or capture"},
         {"Type"},
         {"Serialized", "With all that it holds. An object that is reached twice counts where it is met first."},
         {"Line"},
         {"Note"}}};
    std::vector<Row> rows;
    for (const auto* closure : closures(moment.recording(), moment.time)) {
        const bool failed = !closure->failure.empty();
        const auto size = [&](Bytes bytes) {
            return Cell(Unit::Bytes, failed ? std::nullopt : std::optional<double>(bytes));
        };
        rows.push_back({{closure->name, failed ? "not shipped" : "shipped", size(closure->bytes),
                         lineCell(closure->line), failed ? closure->fix : cleanerNote(*closure)},
                        {.line = closure->line},
                        closure->fix});
        for (const trace::Capture& capture : closure->captures) {
            std::string indent;
            for (int level = 0; level < std::min(capture.depth, 12); ++level) {
                indent += "\u2003";
            }
            const bool culprit = failed && &capture == &closure->captures.back();
            rows.push_back({{indent + "\u2003› " + capture.path, capture.type,
                             capture.removed ? Cell(Unit::Bytes, std::nullopt) : size(capture.bytes), "",
                             culprit           ? "This cannot be serialized."
                             : capture.removed ? "There before the cleaner, gone after."
                                               : ""},
                            {.line = closure->line},
                            {},
                            failed});
        }
    }
    table.setRows(std::move(rows));
    return table;
}

} // namespace crossings::analysis
