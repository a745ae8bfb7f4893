#include "app/commands.h"

#include "analysis/quantities.h"
#include "analysis/report.h"
#include "analysis/vocabulary.h"
#include "base/installation.h"
#include "base/platform.h"
#include "base/text.h"
#include "lesson/figures.h"
#include "session/scan.h"
#include "session/session.h"
#include "ui/export/exporter.h"
#include "ui/lessons/gallery.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <boost/json.hpp>

namespace crossings::app {
namespace {

/// Qt is started only by the commands that draw.
class QtApplication {
public:
    explicit QtApplication(bool onScreen) : count_(onScreen ? 1 : 3) {
        // Another Qt's plug-ins would not load into ours.
        for (const char* name : {"QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_PLATFORMTHEME", "QT_STYLE_OVERRIDE"}) {
            qunsetenv(name);
        }
        qputenv("QT_PLUGIN_PATH",
                (installation::program("python").parent_path().parent_path() / "lib/qt6/plugins").c_str());
        application_.emplace(count_, arguments_.data());
        ui::prepareApplication();
        QApplication::setWindowIcon(QIcon(QString::fromStdString(installation::resources() / "crossings.svg")));
    }

private:
    std::array<std::string, 3> words_{"crossings", "-platform", "offscreen"};
    std::array<char*, 4> arguments_{words_[0].data(), words_[1].data(), words_[2].data(), nullptr};
    int count_;
    std::optional<QApplication> application_;
};

std::vector<std::shared_ptr<const analysis::Replay>> loadAll(const std::vector<Path>& files) {
    std::vector<std::shared_ptr<const analysis::Replay>> runs;
    for (const Path& file : files) {
        runs.append_range(analysis::Replay::load(file));
        if (runs.back()->isCutShort()) {
            print(stderr, text("crossings: {} is cut short; it opens as far as it goes.\n", file.string()));
        }
    }
    return runs;
}

std::vector<const analysis::Replay*> pointersTo(const std::vector<std::shared_ptr<const analysis::Replay>>& runs) {
    return runs | std::views::transform([](auto& run) { return run.get(); }) | std::ranges::to<std::vector>();
}

/// What the window would have shown, for where there is none.
int withoutDisplay(const Path& file) {
    if (!file.empty()) {
        fail("There is no display to open {} on. Without one, use crossings run, report or export.", file.string());
    }
    const lesson::Course course = lesson::loadCourse();
    const lesson::Lesson* first = lesson::firstLesson(course);
    if (first == nullptr) {
        fail("No lesson could be loaded. {}", join(course.faults, "\n"));
    }
    print(stderr, text("There is no display, so the lesson “{}” runs here.\n", first->title));
    std::vector<std::shared_ptr<const analysis::Replay>> runs;
    std::map<std::string, analysis::Variant> measured;
    for (const lesson::Variant& variant : first->variants) {
        const auto replay = std::make_shared<analysis::Replay>();
        print(stderr, "\n");
        if (const int status = run({lesson::requestFor(*first, variant, lesson::initialPositions(*first))}, *replay);
            status != Success) {
            return status;
        }
        measured[variant.name].runs = {runs.emplace_back(replay).get()};
    }
    print(stdout, lesson::Figures(*first, measured).fill(first->measurement));
    const QtApplication qt(false);
    const Path picture = first->name + ".png";
    ui::write({{.replay = runs.front()}, picture}, {});
    print(stdout, text("\nIts map is in {}\n", picture.string()));
    return Success;
}

} // namespace

void print(std::FILE* stream, std::string_view words) {
    std::fwrite(words.data(), 1, words.size(), stream);
    std::fflush(stream);
}

int report(const Path& file, bool json) {
    const auto runs = loadAll({file});
    if (runs.size() > 1) {
        print(stdout, json ? analysis::comparisonJson(analysis::Comparison(pointersTo(runs)))
                           : analysis::toText(analysis::toTable(analysis::sweepChart(pointersTo(runs), {}))));
    } else {
        print(stdout, json ? analysis::reportJson(*runs[0]) : analysis::summaryText(*runs[0]));
    }
    return Success;
}

int scan(const std::vector<Path>& paths, bool json) {
    const auto [marks, faults] = session::scanFiles(paths);
    boost::json::array list;
    std::string lines;
    for (const auto& [file, mark] : marks) {
        list.push_back(boost::json::object{{"path", file.string()},
                                           {"line", mark.line},
                                           {"kind", mark.kind},
                                           {"bounded", boost::json::value_from(mark.bounded)},
                                           {"message", mark.message}});
        lines += text("{}:{}: {}: {}\n", file.string(), mark.line, mark.kind, mark.message);
    }
    print(stdout, json                              ? analysis::toJsonText(list)
                  : marks.empty() && faults.empty() ? "No crossings found.\n"
                                                    : lines);
    std::ranges::for_each(faults, [](const std::string& fault) { print(stderr, text("crossings: {}\n", fault)); });
    return faults.empty() ? Success : Failure;
}

int compare(const std::vector<Path>& files, int job, bool json) {
    const auto runs = loadAll(files);
    const analysis::Comparison comparison(pointersTo(runs), job);
    if (comparison.measures.empty() && job != trace::none) {
        fail("None of these runs has a job {}.", job);
    }
    print(stdout, json ? analysis::comparisonJson(comparison) : analysis::toText(comparison.table()));
    if (const auto answers = comparison.answers(); !json && answers.size > 0 && answers.size <= 40) {
        print(stdout, "\n" + analysis::toText(answers));
    }
    return Success;
}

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
                       options.seconds};
    try {
        request.check();
        analysis::quantityNamed(options.sweep.metric);
    } catch (const Error& error) {
        print(stderr, text("crossings: {}\n", error.what()));
        return WrongUsage;
    }
    ui::Slide& slide = request.slide;
    slide.compared = loadAll(options.files);
    slide.replay = slide.compared.front();
    slide.position = story(options.at).transform([&](auto at) { return std::min(at, slide.replay->story().length()); });
    for (const auto& term : analysis::boundaryTerms()) {
        if (options.boundary == term.key) {
            slide.inspected = analysis::Focus::on(term.boundary);
            slide.inspected.stage = options.stage;
        }
    }
    slide.sweep = options.sweep;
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
    for (const std::string& name : options.hidden) {
        const auto& charts = ui::findView(slide.view).charts;

        const auto known = charts.empty() ? std::vector<std::string>() : ui::seriesNames(charts.front()(slide.scene()));
        if (!std::ranges::contains(known, name)) {
            fail("There is no series '{}' to hide. This view has: {}.", name,
                 known.empty() ? "none" : join(known, ", "));
        }
    }
    slide.size = options.width > 0           ? QSize(options.width, options.height)
                 : request.format() == "gif" ? QSize(960, 540)
                                             : slide.size;
    const QtApplication qt(false);
    slide.lockAxis(slide.compared);
    platform::catchInterrupts();
    const bool interactive = platform::isTerminal(2);
    const bool whole = ui::write(request, [&](double done) {
        print(stderr, interactive ? text("\r{:.0f}%", done * 100) : "");
        return !platform::interrupted();
    });
    print(stderr, interactive ? "\r\033[K" : "");
    return whole ? Success : Interrupted;
}

int lessons(bool json) {
    ui::nameApplication();
    const lesson::Course course = ui::loadUsersCourse();
    boost::json::array list;
    std::vector<analysis::Row> rows;
    for (const lesson::Lesson& lesson : course.lessons) {
        boost::json::array variants;
        std::vector<std::string> names;
        for (const lesson::Variant& variant : lesson.variants) {
            const auto request = lesson::requestFor(lesson, variant, lesson::initialPositions(lesson));
            variants.push_back(boost::json::object{{"name", variant.name},
                                                   {"script", request.script.string()},
                                                   {"args", boost::json::value_from(request.arguments)},
                                                   {"conf", boost::json::value_from(request.settings)},
                                                   {"fails", variant.fails}});
            names.push_back(variant.name);
        }
        list.push_back(
            boost::json::object{{"name", lesson.name}, {"title", lesson.title}, {"variants", std::move(variants)}});
        rows.push_back({{lesson.name, lesson.title, join(names, ", ")}});
    }
    analysis::Table table{.columns = {{"Name"}, {"Title"}, {"Variants"}}};
    table.setRows(std::move(rows));
    print(stdout, json ? analysis::toJsonText(list) : analysis::toText(table));
    for (const auto& fault : course.faults) {
        print(stderr, text("crossings: a lesson did not load: {}\n", fault));
    }
    return Success;
}

int window(const Path& file) {
    if (!platform::hasDisplay()) {
        return withoutDisplay(file);
    }
    platform::catchInterrupts();
    const QtApplication qt(true);
    ui::MainWindow window(session::engine());
    window.workspace().openFirst();
    window.show();
    if (!file.empty()) {
        window.workspace().open(file);
    }
    QTimer interrupts;
    QObject::connect(&interrupts, &QTimer::timeout, [&] {
        if (platform::interrupted()) {
            window.workspace().script().keepEditsForNextTime();
            QApplication::exit(Interrupted);
        }
    });
    interrupts.start(200);
    return QApplication::exec();
}

} // namespace crossings::app
