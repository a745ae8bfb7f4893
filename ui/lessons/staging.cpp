#include "ui/lessons/staging.h"

#include "analysis/bar_chart.h"
#include "analysis/narration.h"
#include "base/text.h"
#include "ui/lessons/code_picture.h"
#include "ui/lessons/posters.h"
#include "ui/panel/table_picture.h"
#include "ui/views.h"

namespace crossings::ui {
namespace {

// Heights in ems.
constexpr double barRowHeight = 4.6;
constexpr double crowdedBarHeight = 2.3;
constexpr double tableRowHeight = 1.9;
constexpr double codeLineHeight = 1.6;

/// The one that the beat names, or else the one whose tasks took longest.
int stageShown(const lesson::Beat& beat, const trace::Recording& recording) {
    std::vector<const trace::Stage*> ran;
    for (const trace::Stage& stage : recording.stages | std::views::values) {
        if (stage.started != trace::never) {
            ran.push_back(&stage);
        }
    }
    if (beat.stage) {
        const auto place = *beat.stage < 0 ? std::ssize(ran) + *beat.stage : *beat.stage;
        if (place < 0 || place >= std::ssize(ran)) {
            fail("there is no stage {}: {} ran", *beat.stage, showCount(std::ssize(ran), "stage"));
        }
        return ran[place]->id;
    }
    const auto longest = std::ranges::max_element(ran, {}, [&](const trace::Stage* stage) {
        return stage->group.sumsAt(recording.tasks, trace::atTheEnd).metrics[trace::Metric::Duration];
    });
    return longest == ran.end() ? trace::none : (*longest)->id;
}

/// Of several rounds, the one that took the middle time.
std::shared_ptr<const analysis::Replay> typicalOf(lesson::Replays runs) {
    std::ranges::sort(runs, {}, [](const auto& run) { return run->recording().horizon; });
    return runs[runs.size() / 2];
}

analysis::Table narrowed(const analysis::Table& whole, const lesson::Page& page) {
    std::vector<std::size_t> kept;
    for (const std::string& name : page.columns) {
        kept.push_back(std::ranges::find(whole.columns, name, &analysis::Column::name) - whole.columns.begin());
        if (kept.back() == whole.columns.size()) {
            fail("the page has no column '{}'. It has: {}", name,
                 join({std::from_range, whole.columns | std::views::transform(&analysis::Column::name)}, ", "));
        }
    }
    if (kept.empty()) {
        kept.assign_range(std::views::iota(0UZ, whole.columns.size()));
    }
    analysis::Table table{.title = whole.title, .hint = "Nothing is listed here."};
    table.columns.assign_range(kept | std::views::transform([&](std::size_t at) { return whole.columns[at]; }));
    std::vector<analysis::Row> rows;
    for (std::size_t index = 0; index < whole.size; ++index) {
        const analysis::Row row = whole.row(index);
        const std::string name = row.cells.front().show();
        if (page.rows.empty() || std::ranges::any_of(page.rows, [&](auto& wanted) { return name.contains(wanted); })) {
            rows.push_back(
                {{std::from_range, kept | std::views::transform([&](std::size_t at) { return row.cells[at]; })}});
        }
    }
    table.setRows(std::move(rows));
    return table;
}

std::vector<lesson::CodeLine> printedBy(const trace::Recording& recording, const std::vector<std::string>& lit) {
    constexpr std::size_t longestLine = 320;
    constexpr int errorLines = 7;
    std::string printed;
    for (const trace::Printed& piece : recording.output) {
        printed += piece.stream == trace::Stream::DriverOut ? piece.text : "";
    }
    std::vector<std::string> texts = split(printed, '\n');
    if (recording.hasFailed()) { // from the exception on, without Python's frames
        const auto error = split(recording.end->error, '\n');
        const auto isFrame = [](const std::string& line) {
            return line.starts_with("Traceback") || line.starts_with("  ");
        };
        texts.append_range(error | std::views::drop_while(isFrame) | std::views::take(errorLines));
    }
    std::vector<lesson::CodeLine> lines;
    for (const std::string& line : texts) {
        if (!trimmed(line).empty()) {
            lines.push_back({.text = shortened(line, longestLine),
                             .lit = std::ranges::any_of(lit, [&](auto& words) { return line.contains(words); })});
        }
    }
    return lines;
}

std::shared_ptr<Poster> posterOf(const lesson::Compared& compared) {
    const auto variants = analysis::withEngines(analysis::groupRepeats(lesson::variantOf({}, compared.runs).runs));
    analysis::Chart chart = analysis::barChart(variants, analysis::quantityNamed(compared.metric));
    const std::string headline = std::exchange(chart.headline, {});
    std::set<std::string> sources;
    for (const analysis::Variant& variant : variants) {
        const trace::Recording& recording = variant.runs.front()->recording();
        sources.insert(text("{}, {}", analysis::engineName(recording), analysis::describeCluster(recording)));
    }
    const Panel panel{.heading = chart.title,
                      .source = "Run on " + join({std::from_range, sources}, "; "),
                      .picture = makeChart([chart](const Scene&) { return chart; }, false),
                      .height = barRowHeight * double(variants.size())};
    return makePanels(headline, "", {panel}, analysis::toTable(chart));
}

/// "shuffle" for "Bytes: shuffle", since the chart says what its bars measure.
analysis::Quantity brieflyNamed(const std::string& metric) {
    analysis::Quantity quantity = analysis::quantityNamed(metric);
    quantity.label = trimmed(split(quantity.label, ':').back());
    return quantity;
}

std::string noteOn(const lesson::Replays& runs) {
    const std::string cluster = analysis::describeCluster(runs.front()->recording());
    return runs.size() > 1 ? text("{} · median and range of {} runs", cluster, runs.size()) : cluster + " · one run";
}

} // namespace

Scene Staged::scene(const Scene& look) const {
    Scene shown{run.get(), span.end, look.theme, look.em, analysis::completed(run->recording(), focus)};
    shown.topic = topic;
    shown.housekeeping = housekeeping;
    shown.smallestType = look.smallestType;
    shown.lit = lit;
    shown.poster = poster;
    if (beside) {
        shown.beside.push_back(beside.get());
    }
    return shown;
}

std::string Stager::sizeOf(const lesson::Beat& beat) const {
    return beat.size == lesson::smallSize && open_.hasTurnedKnobs() ? std::string(lesson::fullSize) : beat.size;
}

std::vector<Stager::Source> Stager::sourcesOf(const lesson::Beat& beat) const {
    const lesson::Setup* setup = lesson_.findRecorded(beat.size);
    if (setup == nullptr) {
        return {{.size = sizeOf(beat)}};
    }
    const Source spark{.size = beat.size, .onSpark = true};
    const bool liveHere = !setup->recordedHere || open_.hasTurnedKnobs();
    const Source here{.size = liveHere ? std::string(lesson::fullSize) : beat.size};
    if (std::holds_alternative<lesson::Watch>(beat.show)) {
        return {setup->recordedHere ? here : spark};
    }
    const bool isPairOfPages = std::holds_alternative<lesson::Page>(beat.show) && beat.variants.size() > 1;
    if (isPairOfPages || (beat.sparkAlone && !open_.hasTurnedKnobs())) {
        return {spark};
    }
    return {spark, here};
}

lesson::Replays Stager::runsOf(const lesson::RunName& name) const {
    return name.isLive() ? find_(open_.requestFor(name)) : shelf_.runsOf(lesson_, name);
}

lesson::Figures Stager::figures() const {
    return lesson::Figures(lesson_, [this](const lesson::RunName& name) { return runsOf(name); });
}

std::optional<std::size_t> Stager::answerTo(const lesson::Beat& beat) const {
    const auto right = std::ranges::find_if(beat.choices, [&](const lesson::Choice& choice) {
        return beat.predicts() ? figures().holds(choice.when) == true : choice.correct;
    });
    return right == beat.choices.end() ? std::nullopt : std::optional(right - beat.choices.begin());
}

std::vector<trace::RunRequest> Stager::lacking(std::span<const lesson::Beat> beats, std::size_t index) const {
    const lesson::Beat& beat = beats[index];
    std::vector<lesson::RunName> needed;
    if (!std::holds_alternative<lesson::Code>(beat.show) && !std::holds_alternative<lesson::Hunt>(beat.show)) {
        for (const auto& [source, variant] : std::views::cartesian_product(sourcesOf(beat), beat.variants)) {
            needed.push_back({.variant = variant, .size = source.size, .onSpark = source.onSpark});
        }
    }
    const lesson::Figures asking(lesson_, [&](const lesson::RunName& name) {
        needed.push_back(name);
        return lesson::Replays();
    });
    asking.fill(beat.say + beat.explanation);
    if (const auto prediction = lesson::predictionSettledAt(beats, index)) {
        for (const lesson::Choice& choice : beats[*prediction].choices) {
            asking.holds(choice.when);
        }
    }
    std::vector<trace::RunRequest> requests;
    for (std::set<lesson::RunName> seen; const lesson::RunName& name : needed) {
        if (name.isLive() && seen.insert(name).second && runsOf(name).empty()) {
            requests.push_back(open_.requestFor(name));
        }
    }
    return requests;
}

lesson::Replays Stager::soundRuns(const std::string& variant, const Source& source) const {
    lesson::Replays runs = runsOf({.variant = variant, .size = source.size, .onSpark = source.onSpark});
    if (runs.empty()) {
        fail("{} has not been run.", titleOf(variant));
    }
    if (runs.back()->recording().hasFailed() && !lesson_.variants[lesson_.variantNamed(variant)].fails) {
        fail("{}: {}", titleOf(variant), analysis::outcome(*runs.back()));
    }
    return runs;
}

std::string Stager::titleOf(const std::string& variant) const {
    return lesson_.variants[lesson_.variantNamed(variant)].title;
}

std::string Stager::titleOf(const std::string& variant, const Source& source) const {
    if (const lesson::Setup* setup = lesson_.findRecorded(source.size)) {
        const auto own = std::ranges::find(setup->variants, variant, &lesson::Variant::name);
        if (own != setup->variants.end() && !own->ownSize.empty()) {
            return text("{} ({})", own->title, own->ownSize);
        }
    }
    return titleOf(variant);
}

std::string Stager::headingOf(const Source& source) const {
    if (const lesson::Setup* setup = lesson_.findRecorded(source.size)) {
        return text("{}: {}", source.onSpark ? "Recorded on real Spark" : "Recorded on Crossings' engine",
                    setup->label);
    }
    if (source.size == lesson::smallSize) {
        return "Run on Crossings' engine: " + lesson_.small->label;
    }
    std::vector<std::string> values;
    for (const auto& [knob, position] : std::views::zip(lesson_.knobs, open_.positions)) {
        if (values.empty() || position != knob.initial) {
            values.push_back(text("{} = {}", lowered(knob.label), knob.shown(position)));
        }
    }
    return values.empty() ? "Run on Crossings' engine" : "Run on Crossings' engine: " + join(values, ", ");
}

Staged Stager::wordsOf(const lesson::Beat& beat) const {
    return {.say = figures().fill(beat.say), .explanation = figures().fill(beat.explanation)};
}

Staged Stager::stage(const lesson::Beat& beat) const {
    Staged staged = wordsOf(beat);
    staged.lit = beat.light;
    std::visit(Overloaded{
                   [&](const lesson::Watch& watch) { stageWatch(beat, watch, staged); },
                   [&](const lesson::Bars& bars) { stageBars(beat, bars, staged); },
                   [&](const lesson::Page& page) { stagePage(beat, page, staged); },
                   [&](const lesson::Output&) { stageOutput(beat, staged); },
                   [&](const lesson::Code&) { stageCode(beat, staged); },
                   [&](const lesson::Hunt&) {},
                   [&](const lesson::Image& image) { staged.poster = makeImagePoster(image.file); },
                   [&](const lesson::Outline& outline) { staged.poster = makeOutlinePoster(outline); },
                   [&](const lesson::Saved& saved) {
                       staged.run = saved.run;
                       staged.topic = saved.topic;
                       staged.span = saved.span;
                   },
                   [&](const lesson::Compared& compared) { staged.poster = posterOf(compared); },
               },
               beat.show);
    if (staged.poster) {
        staged.poster->title = beat.title;
    }
    return staged;
}

void Stager::stageWatch(const lesson::Beat& beat, const lesson::Watch& watch, Staged& staged) const {
    const Source source = sourcesOf(beat).front();
    lesson::Replays runs;
    for (const std::string& variant : beat.variants) {
        runs.push_back(runsOf({.variant = variant, .size = source.size, .onSpark = source.onSpark}).at(0));
    }
    staged.run = runs.front();
    staged.beside = runs.size() > 1 ? runs.back() : nullptr;
    staged.topic = watch.topic;
    staged.housekeeping = watch.housekeeping;
    if (watch.boundary) {
        staged.focus = analysis::Focus::on(*watch.boundary);
    }
    // At other knob values, what the beat stops at may never happen.
    const bool asWritten = !open_.hasTurnedKnobs();
    if (beat.stage && asWritten) {
        staged.focus.stage = stageShown(beat, staged.run->recording());
    }
    const Scene scene = staged.scene({});
    const auto find = [&](const std::string& moment) {
        return moment == "end" ? scene.length() : lesson::positionOf(moment, scene.recording(), scene.story());
    };
    staged.span = asWritten ? analysis::Span{find(watch.from), find(watch.until)} : analysis::Span{{}, scene.length()};
    if (staged.span.start > staged.span.end) {
        fail("'{}' comes after '{}'", watch.from, watch.until);
    }
}

void Stager::stageBars(const lesson::Beat& beat, const lesson::Bars& bars, Staged& staged) const {
    const std::vector figures(std::from_range, bars.metrics | std::views::transform(brieflyNamed));
    for (std::string& part : staged.lit) {
        part = figures.size() > 1 ? brieflyNamed(part).label : titleOf(part);
    }
    std::vector<Panel> panels;
    analysis::Table table{.title = bars.label, .columns = {{"Source"}, {"Variant"}, {bars.label}}};
    std::vector<analysis::Row> rows;
    const double rowHeight = beat.variants.size() * sourcesOf(beat).size() > 4 ? crowdedBarHeight : barRowHeight;
    std::string headline; // of the first source, which is Spark if it is among them
    double highest = 0;
    for (const Source& source : sourcesOf(beat)) {
        if (source.onSpark && open_.hasTurnedKnobs()) {
            panels.push_back(
                {.heading = "On real Spark", .picture = makeNotice("Unknown at these knob values."), .height = 3});
            continue;
        }
        std::vector<analysis::Variant> variants;
        lesson::Replays runs;
        for (const std::string& name : beat.variants) {
            runs = runsOf({.variant = name, .size = source.size, .onSpark = source.onSpark});
            variants.push_back(lesson::variantOf(titleOf(name, source), runs));
        }
        analysis::Chart chart = figures.size() > 1 ? analysis::barChart(variants.front(), figures, staged.lit)
                                                   : analysis::barChart(variants, figures.front(), staged.lit);
        const std::string found = std::exchange(chart.headline, {});
        headline = headline.empty() ? found : headline;
        if (chart.categories.empty()) {
            fail("no run holds the figure '{}'", bars.metrics.front());
        }
        for (const auto& [category, point] : std::views::zip(chart.categories, chart.series.front().points)) {
            rows.push_back({{headingOf(source), category.name, {chart.unit, point.value}}});
        }
        highest = std::max(highest, chart.highest());
        panels.push_back({.heading = headingOf(source),
                          .source = noteOn(runs),
                          .picture = makeChart([chart](const Scene&) { return chart; }, false),
                          .height = rowHeight * double(chart.categories.size())});
        staged.run = runs.back();
    }
    if (const auto sources = sourcesOf(beat); sources.front().size == sources.back().size) {
        std::ranges::for_each(panels, [&](Panel& panel) { panel.axisMaximum = highest; });
    } else if (!open_.hasTurnedKnobs()) {
        panels.back().source += " · on a scale of its own";
    }
    table.setRows(std::move(rows));
    staged.poster = makePanels(headline, bars.label, std::move(panels), std::move(table));
}

void Stager::stagePage(const lesson::Beat& beat, const lesson::Page& page, Staged& staged) const {
    const View& view = findView(page.view);
    std::vector<Panel> panels;
    analysis::Table first;
    for (const auto& [source, variant] : std::views::cartesian_product(sourcesOf(beat), beat.variants)) {
        const auto whole = typicalOf(soundRuns(variant, source));
        const auto run = analysis::Replay::disclosed(whole, trace::Data::Withheld);
        Panel panel{.heading = text("{} · {}", titleOf(variant, source), headingOf(source)),
                    .picture = view.picture(false),
                    .height = 16,
                    .run = run,
                    .stage = stageShown(beat, run->recording())};
        if (const std::string rate = analysis::linkRate(run->recording()); !rate.empty()) {
            panel.source = "Links of " + rate;
        }
        const Scene scene{.replay = run.get(), .position = run->story().length(), .selection = {.stage = panel.stage}};
        analysis::Table table = narrowed(view.table(scene), page);
        if (page.view == "phases") {
            analysis::Chart chart = view.charts.front()(scene);
            chart.kind = analysis::Chart::Kind::Finding;
            panel.picture = makeChart([chart](const Scene&) { return chart; }, false);
        } else if (page.view != "timeline") {
            panel.picture = makeTablePicture([table](const Scene&) { return table; });
            panel.height = tableRowHeight * double(table.size + 2);
        }
        if (panels.empty()) {
            first = table;
            staged.run = whole;
        }
        panels.push_back(std::move(panel));
    }
    static const std::map<std::string, std::string> tabs{{"quantiles", "a stage's Summary Metrics"},
                                                         {"timeline", "a stage's Event Timeline"},
                                                         {"phases", "a stage's task time, summed by phase"},
                                                         {"operators", "the SQL tab"}};
    const std::string tab = tabs.contains(page.view) ? tabs.at(page.view) : text("the {} tab", view.label);
    staged.poster = makePanels("Spark UI: " + tab, "", std::move(panels), std::move(first));
}

void Stager::stageOutput(const lesson::Beat& beat, Staged& staged) const {
    std::vector<Panel> panels;
    for (const std::string& variant : beat.variants) {
        staged.run = soundRuns(variant, {.size = sizeOf(beat)}).back();
        const auto lines = printedBy(staged.run->recording(), beat.light);
        if (lines.empty()) {
            fail("{} prints nothing", titleOf(variant));
        }
        double height = codeLineHeight;
        for (const lesson::CodeLine& line : lines) {
            height += codeLineHeight * std::ceil(double(line.text.size()) / 60);
        }
        panels.push_back({.heading = text("What “{}” prints", titleOf(variant)),
                          .picture = makeOutputPicture(lines),
                          .height = height});
    }
    std::erase_if(staged.lit, [&](const std::string& words) { // those that are left were not found
        return std::ranges::any_of(beat.variants, [&](const std::string& variant) {
            const auto& recording = runsOf({.variant = variant, .size = sizeOf(beat)}).back()->recording();
            return std::ranges::any_of(printedBy(recording, {words}), &lesson::CodeLine::lit);
        });
    });
    staged.poster = makePanels("", "", std::move(panels));
}

void Stager::stageCode(const lesson::Beat& beat, Staged& staged) const {
    const auto lines = lesson::excerptFor(lesson_, beat);
    std::string heading = titleOf(beat.variants.front());
    if (beat.variants.size() > 1) {
        heading = text("From “{}” to “{}”", heading, titleOf(beat.variants.back()));
    }
    if (!lesson_.variants[lesson_.variantNamed(beat.variants.front())].twin.empty()) {
        heading += ", in Scala";
    }
    const double height = codeLineHeight * double(lines.size() + 1);
    staged.poster = makePanels("", "", {{.heading = heading, .picture = makeCodePicture(lines), .height = height}});
}

} // namespace crossings::ui
