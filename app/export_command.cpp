#include "analysis/quantities.h"
#include "analysis/vocabulary.h"
#include "app/commands.h"
#include "app/qt_application.h"
#include "base/text.h"
#include "ui/export/exporter.h"

namespace crossings::app {

int exportView(const ExportOptions& options) {
    const auto story = [](std::optional<double> seconds) { return seconds.transform(analysis::fromSeconds); };
    ui::Export request{{.view = options.view,
                        .stage = options.stage,
                        .job = options.job,
                        .dark = options.theme == "dark",
                        .transparent = options.transparent,
                        .typeScale = options.typeScale,
                        .title = options.title,
                        .hiddenSeries = {options.hidden.begin(), options.hidden.end()}},
                       options.output,
                       story(options.from),
                       story(options.to),
                       options.seconds,
                       options.data};
    try {
        request.check();
        analysis::quantityNamed(options.chart.metric);
        if (!options.highlighted.empty() && !ui::canHighlight(options.view)) {
            fail("--highlight is for the views bars, sweep, memory and gc.");
        }
        if (!options.chart.callout.empty() && !ui::makesOnePoint(options.view)) {
            fail("--callout is for the views bars and sweep.");
        }
    } catch (const Error& error) {
        print(stderr, text("crossings: {}\n", error.what()));
        return WrongUsage;
    }
    ui::Slide& slide = request.slide;
    for (const Path& file : options.files) {
        requireDistinct({file, options.output});
    }
    slide.compared = loadAll(options.files, options.data);
    slide.replay = slide.compared.front();
    slide.beside.assign_range(slide.compared | std::views::drop(1));
    slide.position = story(options.at);
    slide.housekeeping = options.housekeeping;
    for (const auto& term : analysis::boundaryTerms()) {
        if (options.boundary == term.key) {
            slide.inspected = analysis::Focus::on(term.boundary);
            slide.inspected.stage = options.stage;
        }
    }
    slide.chart = options.chart;
    if (slide.view == "sweep" && !analysis::isSweep(pointersTo(slide.compared))) {
        fail("{} is not a sweep. crossings sweep makes one.", options.files[0].string());
    }
    slide.inspected.format = options.format;
    if (const auto& formats = slide.replay->recording().formats;
        !options.format.empty() && !std::ranges::contains(formats, options.format, &trace::FormatTried::name)) {
        fail("This recording has no format '{}'. It has: {}.", options.format,
             formats.empty()
                 ? "none"
                 : join({std::from_range, formats | std::views::transform(&trace::FormatTried::name)}, "; "));
    }
    slide.lit = options.highlighted;
    ui::Slide whole = slide;
    whole.hiddenSeries.clear();
    for (const auto& [names, verb] : {std::pair(&options.hidden, "hide"), {&options.highlighted, "highlight"}}) {
        for (const std::string& name : *names) {
            const auto& charts = ui::findView(slide.view).charts;
            const auto known =
                charts.empty() ? std::vector<std::string>() : ui::seriesNames(charts.front()(whole.scene()));
            if (!std::ranges::contains(known, name)) {
                fail("There is no series '{}' to {}. This view has: {}.", name, verb,
                     known.empty() ? "none" : join(known, ", "));
            }
        }
    }
    if (options.width > 0) {
        slide.size = {options.width, options.height};
    } else if (request.format() == "gif") {
        slide.size = {960, 540};
    }
    const QtApplication qt(false);
    slide.lockAxis(slide.compared);
    return withProgress([&](const ui::Progress& progress) { return ui::write(request, progress); });
}

} // namespace crossings::app
