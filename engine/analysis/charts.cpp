#include "analysis/charts.h"

#include "analysis/bytes.h"
#include "analysis/vocabulary.h"
#include "base/text.h"

namespace crossings::analysis {
namespace {

using trace::Gauge;
using trace::Metric;
using trace::Site;

constexpr std::size_t mostPoints = 200;
constexpr std::size_t mostColumns = 64;
constexpr auto noTask = "No task has finished yet.";

Table tableOfFinding(const Chart& chart) {
    Table table{chart.title, chart.hint, {{chart.categoryName}, {"Median"}, {"Lowest"}, {"Highest"}, {"Failed"}}};
    std::vector<Row> rows;
    for (const auto& [category, point] : std::views::zip(chart.categories, chart.series.front().points)) {
        const auto [lowest, highest] = point.range.value_or(std::pair(point.value, point.value));
        const auto cellOf = [&](double value) {
            return Cell(chart.unit, point.unknown ? std::nullopt : std::optional(value));
        };
        rows.push_back(
            {{category.name, cellOf(point.value), cellOf(lowest), cellOf(highest), point.failed ? "true" : "false"}});
    }
    table.setRows(std::move(rows));
    return table;
}

/// The setting that a failed run's results passed, with its size.
std::optional<std::pair<const char*, Bytes>> limitPassed(const trace::Recording& recording) {
    const auto held = recording.gauges.find({Gauge::HeldResults, trace::Place()});
    if (!recording.hasFailed() || !recording.cluster || held == recording.gauges.end()) {
        return std::nullopt;
    }
    for (const auto& limit : {std::pair("spark.driver.maxResultSize", recording.cluster->maxResultSize),
                              std::pair("spark.driver.memory", recording.cluster->driverMemory)}) {
        if (limit.second > 0 && std::ranges::max(held->second.values) > limit.second) {
            return limit;
        }
    }
    return std::nullopt;
}

void addBar(Chart& chart, Chart::Category category, double value) {
    chart.series.at(0).points.push_back({double(chart.categories.size()), value});
    chart.categories.push_back(std::move(category));
}

/// Over one stage if the moment names it, and otherwise over all.
trace::Metrics sums(const Moment& moment, Time time) {
    const auto& recording = moment.recording();
    if (const auto* stage = recording.findStage(moment.stageId)) {
        return stage->group.sumsAt(recording.tasks, time).metrics;
    }
    trace::Metrics total;
    for (const auto& executor : recording.executors) {
        total += executor.group.sumsAt(recording.tasks, time).metrics;
    }
    return total;
}

std::string scopeOf(const Moment& moment) {
    return moment.stageId == trace::none ? "all tasks" : text("stage {}", trace::stageName(moment.stageId));
}

/// As steps. A long series keeps the highest value of each stretch, so that no peak is lost.
template <class Value>
void addLine(Chart& chart, const Moment& moment, std::string name, const trace::Series<Value>& series) {
    const auto number = [](Value value) { return double(Duration(value).count()); };
    if (series.values.empty() || std::ranges::max(series.values) == Value()) {
        return;
    }
    if (constexpr std::size_t mostLines = 24; chart.series.size() == mostLines) {
        chart.title += chart.title.ends_with(')') ? "" : text(" (the first {} lines)", mostLines);
        return;
    }
    chart.maximum = std::max(chart.maximum, number(std::ranges::max(series.values)));
    chart.span = double(moment.recording().horizon.count());
    auto& points = chart.series.emplace_back(std::move(name), Tint{.index = int(chart.series.size())}).points;
    const std::size_t stride = (series.values.size() / mostPoints) + 1;
    const std::size_t count = series.countAt(moment.time);
    for (std::size_t first = 0; first < count; first += stride) {
        const auto stretch = std::span(series.values).subspan(first, std::min(stride, count - first));
        points.push_back({double(series.times[first].count()), number(std::ranges::max(stretch))});
    }
    if (count > 0) {
        points.push_back({std::min(double(moment.time.count()), chart.span), number(series.values[count - 1])});
    }
}

} // namespace

bool Chart::isEmpty() const {
    return std::ranges::all_of(series, [](const Series& one) { return one.points.empty(); });
}

double Chart::highest() const {
    double most = maximum;
    for (const Series& one : series) {
        for (const Point& point : one.points) {
            most = std::max({most, point.value, point.range ? point.range->second : 0});
        }
    }
    return most;
}

Table toTable(const Chart& chart) {
    Table table{chart.title, chart.hint, {{"Series"}, {chart.categoryName}, {"Value"}}};
    if (chart.kind == Chart::Kind::Curves) {
        table.columns = {{"Series"}, {chart.categoryName}, {"Median"}, {"Lowest"}, {"Highest"}, {"Failure"}};
    }
    if (chart.kind == Chart::Kind::Finding) {
        return tableOfFinding(chart);
    }
    std::vector<Row> rows;
    for (const auto& series : chart.series) {
        for (const auto& point : series.points) {
            const Cell where = chart.kind == Chart::Kind::Lines ? Cell(Unit::Time, point.x)
                                                                : Cell(chart.categories.at(std::size_t(point.x)).name);
            auto& cells =
                rows
                    .emplace_back(Row{
                        {series.name, where, {chart.unit, point.failed ? std::nullopt : std::optional(point.value)}}})
                    .cells;
            if (chart.kind == Chart::Kind::Curves) {
                if (where.words.find_first_not_of("0123456789,") == std::string::npos) {
                    cells[1] = {Unit::Count, chart.positions[std::size_t(point.x)]};
                }
                cells.emplace_back(chart.unit, point.range.transform([](auto range) { return range.first; }));
                cells.emplace_back(chart.unit, point.range.transform([](auto range) { return range.second; }));
                cells.emplace_back(point.note);
            }
        }
    }
    table.setRows(std::move(rows));
    return table;
}

Chart boundaryChart(const Moment& moment) {
    Chart chart{.title = "Bytes across each boundary",
                .hint = moment.ranNoJob() ? "Nothing crossed in this run." : "Totals appear here as data crosses.",
                .categoryName = "Boundary",
                .series = {{"Bytes"}}};
    const auto& totals = moment.recording().totals;
    std::vector<BoundaryTerm> terms(std::from_range, boundaryTerms());
    std::ranges::stable_sort(terms, std::greater(), [&](auto& term) { return totals[term.boundary].last().bytes; });
    for (const BoundaryTerm& term : terms) {
        if (const Bytes final = totals[term.boundary].last().bytes; final > 0) {
            addBar(chart, {term.name, Focus::on(term.boundary), Tint::of(term.boundary)},
                   double(totals[term.boundary].at(moment.time).bytes));
            chart.maximum = std::max(chart.maximum, double(final));
        }
    }
    return chart;
}

Chart phaseChart(const Moment& moment) {
    Chart chart{.title = "Time in each phase, " + scopeOf(moment),
                .hint = noTask,
                .unit = Unit::Time,
                .categoryName = "Phase",
                .series = {{"Task time"}}};
    const auto now = sums(moment, moment.time);
    const auto times = phasesOf(now);
    for (int phase = 0; now[Metric::Duration] && phase < std::ssize(times); ++phase) {
        addBar(chart, {phaseNames.at(phase), {}, Tint{Tint::Palette::Phase, phase}}, double(times.at(phase).count()));
    }
    chart.maximum = double(std::ranges::max(phasesOf(sums(moment, trace::atTheEnd))).count());
    return chart;
}

Chart roundTripChart(const Moment& moment) {
    using enum trace::Leg;
    static const std::vector<std::tuple<trace::Leg, const char*, Tint>> legs{
        {EngineEncode, "Encode", {.index = 1}},
        {EnginePipe, "Pipe", {.index = 6}},
        {EngineDecode, "Decode results", {.index = 4}},
        {EngineWait, "Waiting", {}},
        {WorkerStart, "Start and imports", {.index = 5}},
        {WorkerFunction, "Load function", {.index = 13}},
        {WorkerPipe, "Pipe", {.index = 6}},
        {WorkerDecode, "Decode", {.index = 1}},
        {ConvertIn, "Convert in", {.index = 7}},
        {UserCode, "Your function", {.index = 2}},
        {ConvertOut, "Convert out", {.index = 3}},
        {WorkerEncode, "Encode results", {.index = 4}},
        {WorkerOther, "Spill and sampling", {.index = 0}},
        {WorkerWait, "Waiting", {}}};
    Chart chart{.kind = Chart::Kind::Lanes,
                .hint = "No task has been to a Python worker yet.",
                .unit = Unit::Time,
                .categoryName = "Lane",
                .categories = {{"Engine"}, {"Worker"}}};
    std::array<double, 2> lengths{};
    double work = 0;
    double own = 0;
    for (const auto& [leg, name, tint] : legs) {
        const auto known = moment.recording().legs.find({moment.stageId, leg});
        if (known != moment.recording().legs.end() && known->second.at(moment.time) > Duration()) {
            const auto time = double(known->second.at(moment.time).count());
            const bool waits = leg == EngineWait || leg == WorkerWait;
            chart.series.push_back({name, tint, {{double(leg > EngineWait), time}}, waits});
            lengths.at(leg > EngineWait ? 1 : 0) += double(known->second.last().count());
            work += waits || leg == WorkerStart || leg == WorkerOther ? 0 : time;
            own += leg == UserCode ? time : 0;
        }
    }
    chart.maximum = std::ranges::max(lengths);
    chart.title =
        text("Round trip to Python, {}{}", scopeOf(moment),
             work > 0 ? text(": your function is {:.0f}% of the CPU time after start-up", 100 * own / work) : "");
    return chart;
}

Chart sizeChart(const Moment& moment) {
    Chart chart{.title = "A record's size, live and encoded, from one batch of each stage",
                .hint = "Records are weighed when they come back from Python, or when JVM objects are serialized.",
                .categoryName = "Batch",
                .series = {{"As live objects", {.index = 0}}, {"Encoded", {.index = 1}}}};
    const auto add = [&](int stage, int line, const std::string& what, double live, double encoded) {
        const std::string name = text("Stage {}, line {}: {}", stage, line, what);
        if (const auto position = double(chart.categories.size());
            position < 6 && !std::ranges::contains(chart.categories, name, &Chart::Category::name)) {
            chart.categories.push_back({name, {.stage = stage, .line = line}});
            chart.series[0].points.push_back({position, live, showRatio(live / std::max(encoded, 1e-3))});
            chart.series[1].points.push_back({position, encoded});
        }
    };
    const auto each = [](Bytes bytes, Count records) { return double(bytes) / double(std::max<Count>(records, 1)); };
    for (const auto& batch : trace::until(moment.recording().weighings, moment.time) | std::views::take(6)) {
        add(batch.stage, batch.line, "pickle", each(batch.liveBytes, batch.records),
            each(batch.encodedBytes, batch.records));
    }
    for (const trace::Sampled& sample : moment.recording().samples | std::views::values) {
        if (sample.at <= moment.time && sample.notes.weighedRecords > 0 && chart.categories.size() < 6) {
            if (const auto sum = encodingOf(moment.recording(), sample); isOfObjects(sum.format) && sum.records > 0) {
                add(sample.stage, sample.line, termFor(sample.boundary).name,
                    each(sample.notes.liveBytes, sample.notes.weighedRecords), each(sum.encodedBytes, sum.records));
            }
        }
    }
    return chart;
}

Chart memoryChart(const Moment& moment) {
    Chart chart{.kind = Chart::Kind::Lines,
                .title = "Memory over time, summed over executors",
                .hint = moment.recording().run.ranOnSpark ? "This log holds no block updates."
                                                          : "Memory is sampled once the script runs.",
                .categoryName = "Time"};
    const auto add = [&](const char* name, Gauge gauge, Site site) {
        std::vector<std::pair<Time, Bytes>> changes;
        for (const auto& [key, series] : moment.recording().gauges) {
            for (std::size_t at = 0; key.first == gauge && key.second.site == site && at < series.times.size(); ++at) {
                changes.emplace_back(series.times[at], series.values[at] - (at > 0 ? series.values[at - 1] : 0));
            }
        }
        std::ranges::stable_sort(changes, {}, &std::pair<Time, Bytes>::first);
        trace::Series<Bytes> total;
        std::ranges::for_each(changes, [&](auto change) { total.add(change.first, change.second); });
        addLine(chart, moment, name, total);
    };
    if (const auto limit = limitPassed(moment.recording())) {
        chart.title = "Results held by the driver, against its limit";
        add("Results", Gauge::HeldResults, Site::Driver);
        trace::Series<Bytes> level;
        level.add(Time(), limit->second);
        addLine(chart, moment, limit->first, level);
        return chart;
    }
    add("Storage", Gauge::StorageMemory, Site::Executor);
    add("Execution", Gauge::ExecutionMemory, Site::Executor);
    add("Old generation", Gauge::HeapOld, Site::Executor);
    add("Young generation", Gauge::HeapYoung, Site::Executor);
    add("Python workers", Gauge::ProcessMemory, Site::Worker);
    add("Script's Python", Gauge::ProcessMemory, Site::DriverPython);
    return chart;
}

Chart pauseChart(const Moment& moment) {
    Chart chart{.kind = Chart::Kind::Lines,
                .title = "GC pauses so far, of each collector",
                .hint = moment.recording().run.ranOnSpark ? "A log holds only each task's GC time. See Stages."
                                                          : "No collector has paused yet.",
                .unit = Unit::Time,
                .categoryName = "Time"};
    const auto& recording = moment.recording();
    addLine(chart, moment, "Script's Python", recording.driverPauses);
    for (int id = 0; id < std::ssize(recording.executors); ++id) {
        addLine(chart, moment, "Python worker " + executorId(recording, id), recording.executors[id].pauses);
        addLine(chart, moment, "Heap " + executorId(recording, id), recording.executors[id].heapPauses);
    }
    return chart;
}

Chart partitionChart(const Moment& moment) {
    Chart chart{.kind = Chart::Kind::Columns, .title = "Partition sizes", .hint = noTask, .categoryName = "Partition"};
    const auto& recording = moment.recording();
    const trace::Stage* stage = moment.stage();
    if (stage == nullptr || stage->group.ended.countAt(moment.time) == 0) {
        return chart;
    }
    const auto totals = stage->group.sumsAt(recording.tasks, trace::atTheEnd).metrics;
    const std::array<std::pair<Metric, trace::Boundary>, 5> sizes{
        {{Metric::ShuffleReadBytes, trace::Boundary::Shuffle},
         {Metric::InputBytes, trace::Boundary::Input},
         {Metric::ShuffleWriteBytes, trace::Boundary::Shuffle},
         {Metric::OutputBytes, trace::Boundary::Output},
         {Metric::ResultSize, trace::Boundary::Result}}};
    const auto [metric, boundary] =
        *std::ranges::find_if(sizes.begin(), sizes.end() - 1, [&](auto s) { return totals[s.first] > 0; });
    const int stride = (std::max(stage->tasks - 1, 0) / int(mostColumns)) + 1;
    chart.title = text("Stage {}: {} of each partition{}", trace::stageName(stage->id), termFor(metric).name,
                       stride > 1 ? text(" (the largest of every {})", stride) : "");
    chart.series.push_back({termFor(metric).name, Tint::of(boundary)});
    for (Count first = 0; first < stage->tasks; first += stride) {
        addBar(chart, {std::to_string(first)}, 0);
    }
    for (const int position : stage->group.ended.values) {
        const trace::Task& task = recording.tasks[position];
        const auto size = double(task.metrics[metric].value_or(0));
        const auto column = std::size_t(task.index / stride);
        chart.maximum = std::max(chart.maximum, size);
        if (task.ended <= moment.time && column < chart.categories.size() &&
            size >= chart.series[0].points[column].value) {
            chart.series[0].points[column].value = size;
            chart.categories[column].focus = {.task = task.id};
        }
    }
    return chart;
}

} // namespace crossings::analysis
