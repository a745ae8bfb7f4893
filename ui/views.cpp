#include "ui/views.h"

#include "analysis/narration.h"
#include "analysis/queries.h"
#include "base/text.h"

#include "analysis/bar_chart.h"
#include "ui/bytes/format_picture.h"
#include "ui/panel/plan_graph.h"
#include "ui/panel/stage_graph.h"
#include "ui/panel/table_picture.h"
#include "ui/panel/timeline.h"
#include "ui/scenes/geometry.h"
#include "ui/scenes/scene_picture.h"

namespace crossings::ui {
namespace {

using namespace analysis;

class SideBySide final : public Picture {
public:
    SideBySide(std::unique_ptr<Picture> left, std::unique_ptr<Picture> right)
        : left_(std::move(left)), right_(std::move(right)) {}

    void paint(Canvas& canvas, const QRectF& area) override {
        QRectF rest = area;
        const bool stacks = area.height() > 0.75 * area.width();
        left_->paint(canvas, stacks ? cutTop(rest, 0.54 * area.height()) : columnOf(area, 0, 0.52));
        Scene unlocked = canvas.scene; // a locked axis is in the left chart's unit
        unlocked.axisMaximum = 0;
        Canvas second(canvas, unlocked, canvas.spots);
        right_->paint(second, stacks ? rest.adjusted(0, canvas.em, 0, 0) : columnOf(area, 0.56, 1));
    }

private:
    std::unique_ptr<Picture> left_;
    std::unique_ptr<Picture> right_;
};

TableSource atPlayhead(Table (*make)(const Moment&)) {
    return [make](const Scene& scene) { return make(scene.moment()); };
}

std::string named(const Scene& scene, const std::string& subject) {
    return scene.replay->isEmpty() ? subject : scene.replay->title() + " · " + subject;
}

View ofTable(const char* name, const char* label, Table (*make)(const Moment&)) {
    const TableSource table = atPlayhead(make);
    return {name, label, [table](bool) { return makeTablePicture(table); }, table,
            [table](const Scene& scene) { return named(scene, table(scene).title); }};
}

View ofChart(const char* name, const char* label, Chart (*make)(const Moment&)) {
    const ChartSource chart = [make](const Scene& scene) { return make(scene.moment()); };
    return {name,
            label,
            [chart](bool titled) { return makeChart(chart, titled); },
            [chart](const Scene& scene) { return toTable(filtered(chart(scene), scene)); },
            [chart](const Scene& scene) { return named(scene, chart(scene).title); },
            {chart}};
}

View ofPicture(const char* name, const char* label, std::unique_ptr<Picture> (*make)(), TableSource table,
               const std::function<std::string(const Scene&)>& subject) {
    return {name, label, [make](bool) { return make(); }, std::move(table),
            [subject](const Scene& scene) { return named(scene, subject(scene)); }};
}

Table stepTable(const Scene& scene) {
    const auto told = scene.replay->tell(scene.subject());
    Table table{
        "Steps", "Nothing has crossed yet.", {{"Step"}, {"Time"}, {"Bytes"}, {"Caption"}}, told->story.beats().size()};
    table.row = [told, replay = scene.replay](std::size_t index) {
        const Story::Beat& beat = told->story.beats()[index];
        const auto& crossing = replay->recording().crossings.at(beat.crossing);
        return Row{{{Unit::Id, index + 1}, crossing.at, {Unit::Bytes, crossing.bytes}, beat.caption}};
    };
    return table;
}

/// The figures behind the scene's topic.
Table topicTable(const Scene& scene) {
    switch (scene.topic) {
    case Topic::Shuffle:
        return shuffleTable(std::get<ShuffleModel>(scene.replay->tell(scene.subject())->model));
    case Topic::Closure:
        return closureTable(scene.moment());
    case Topic::Memory:
        return blockTable(scene.moment());
    case Topic::Record:
        return toTable(inspect(scene.recording(), scene.selection));
    default:
        return boundaryTable(scene.moment());
    }
}

View ofTopic(const char* name, const char* label, Topic topic) {
    const auto title = [topic](const Scene& scene) -> std::string {
        return scene.beside.empty() ? named(scene, termFor(topic).title) : termFor(topic).title;
    };
    return {.name = name,
            .label = label,
            .picture = [](bool) { return makeScenePicture(); },
            .table = topicTable,
            .title = title,
            .topic = topic};
}

std::vector<View> makeViews() {
    const auto where = [](const Scene&) { return "Where objects become bytes"; };
    using Axis = Comparison::Axis;
    const auto comparing = [](Axis axis) -> ChartSource {
        return [axis](const Scene& scene) { return Comparison(scene.compared, scene.job).chart(axis); };
    };
    const auto comparingBoth = [=](Axis left, Axis right) {
        return [=](bool) {
            return std::make_unique<SideBySide>(makeChart(comparing(left), true), makeChart(comparing(right), true));
        };
    };
    const ChartSource bars = [](const Scene& scene) {
        auto variants = withEngines(groupRepeats(scene.compared));
        std::erase_if(variants, [&](const Variant& variant) { return scene.hiddenSeries.contains(variant.name); });
        return barChart(variants, quantityNamed(scene.chart.metric), scene.lit);
    };
    const TableSource compared = [](const Scene& scene) { return Comparison(scene.compared, scene.job).table(); };
    const auto versus = [](const Scene& scene) {
        return join(groupRepeats(scene.compared) | std::views::transform(&Variant::name) |
                        std::ranges::to<std::vector>(),
                    " vs ");
    };
    const ChartSource sweep = [](const Scene& scene) { return sweepChart(scene.compared, scene.chart); };
    return {
        ofTopic("map", "Map of the cluster", Topic::Map),
        ofTopic("shuffle", "Shuffle", Topic::Shuffle),
        ofTopic("closure", "Closure", Topic::Closure),
        ofTopic("memory-blocks", "An executor's memory", Topic::Memory),
        ofTopic("pipe", "Pipe to Python", Topic::Pipe),
        ofTopic("driver", "Driver", Topic::Driver),
        ofTopic("record", "One record, close up", Topic::Record),
        ofPicture("steps", "Steps: a page for each crossing", makeScenePicture, stepTable, where),
        {.name = "lesson",
         .label = "The lesson's picture",
         .picture = [](bool) { return makeScenePicture(); },
         .table = [](const Scene& scene) { return scene.poster ? scene.poster->table() : topicTable(scene); },
         .title =
             [](const Scene& scene) {
                 return scene.poster ? scene.poster->title : named(scene, termFor(scene.topic).title);
             }},
        ofPicture("timeline", "Task timeline", makeTimeline, atPlayhead(taskTable),
                  [](const Scene& scene) {
                      const auto* stage = scene.moment().stage();
                      return stage != nullptr ? text("Stage {}: task timeline", trace::stageName(stage->id))
                                              : "Task timeline";
                  }),
        ofPicture("graph", "Stage graph", makeStageGraph, atPlayhead(stageTable),
                  [](const Scene&) { return "Stages"; }),
        ofPicture("plan", "SQL plan", makePlanGraph, atPlayhead(operatorTable),
                  [](const Scene&) { return "Physical plan"; }),

        ofPicture("formats", "Format workbench", makeFormatPicture, atPlayhead(formatTable),
                  [](const Scene&) { return "One record in each format"; }),
        ofChart("boundaries", "Bytes per boundary", boundaryChart),
        ofChart("phases", "Time per phase", phaseChart),
        ofChart("python", "Round trip to Python", roundTripChart),
        ofChart("sizes", "Encoded against live size", sizeChart),
        ofChart("memory", "Memory", memoryChart),
        ofChart("gc", "GC pauses", pauseChart),
        ofChart("partitions", "Partition sizes", partitionChart),
        ofTable("summary", "Summary of boundaries", boundaryTable),
        ofTable("findings", "Findings", findingTable),
        ofTable("cells", "Cells", cellTable),
        ofTable("jobs", "Jobs", jobTable),
        ofTable("stages", "Stages", stageTable),
        ofTable("quantiles", "Stage quantiles", quantileTable),
        ofTable("tasks", "Tasks", taskTable),
        ofTable("operators", "SQL operators", operatorTable),
        ofTable("storage", "Storage", storageTable),
        ofTable("blocks", "Block changes", blockTable),
        ofTable("collections", "Heap collections", collectionTable),
        ofTable("executors", "Executors", executorTable),
        ofTable("closures", "Closures", closureTable),
        ofTable("environment", "Environment", environmentTable),
        {.name = "bars",
         .label = "Compare: one figure",
         .picture = [=](bool titled) { return makeChart(bars, titled); },
         .table = [=](const Scene& scene) { return toTable(bars(scene)); },
         .title = [=](const Scene& scene) { return bars(scene).headline; },
         .charts = {bars},
         .compares = true},
        {"compare",
         "Compare: bytes and time",
         comparingBoth(Axis::Bytes, Axis::WallTime),
         compared,
         versus,
         {comparing(Axis::Bytes)},
         true},
        {"sweep",
         "Sweep",
         [=](bool titled) { return makeChart(sweep, titled); },
         [=](const Scene& scene) { return toTable(filtered(sweep(scene), scene)); },
         [=](const Scene& scene) { return sweep(scene).title; },
         {sweep},
         true},
        {"compare-bytes",
         "Compare: bytes",
         [=](bool titled) { return makeChart(comparing(Axis::Bytes), titled); },
         compared,
         [=](const Scene& scene) { return versus(scene) + " · " + comparing(Axis::Bytes)(scene).title; },
         {comparing(Axis::Bytes)},
         true},
        {"compare-time",
         "Compare: time",
         comparingBoth(Axis::WallTime, Axis::SummedTime),
         compared,
         versus,
         {comparing(Axis::WallTime)},
         true},
        {"compare-maps", "Compare: maps", [](bool) { return makeComparedMaps(); }, compared, versus, {}, true},
    };
}

} // namespace

const std::vector<View>& views() {
    static const std::vector<View> all = makeViews();
    return all;
}

const View& findView(const std::string& name) {
    const auto found = std::ranges::find(views(), name == "bytes" ? "record" : name, &View::name);
    if (found == views().end()) {
        fail("There is no view '{}'. The views are: {}.", name,
             join(views() | std::views::transform(&View::name) | std::ranges::to<std::vector<std::string>>(), ", "));
    }
    return *found;
}

} // namespace crossings::ui
