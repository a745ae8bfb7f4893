#include "app/commands.h"
#include "app/qt_application.h"
#include "base/platform.h"
#include "base/text.h"
#include "lesson/figures.h"
#include "session/session.h"
#include "ui/export/exporter.h"

namespace crossings::app {
namespace {

/// What the window would have shown, for where there is none.
int withoutDisplay(const Path& file) {
    if (!file.empty()) {
        fail("There is no display to open {} on. Without one, use crossings run, report or export.", file.string());
    }
    const lesson::Course course = lesson::loadCourse();
    const auto first = std::ranges::find(course.lessons, "group-vs-reduce", &lesson::Lesson::name);
    if (first == course.lessons.end()) {
        fail("No lesson could be loaded. {}", join(course.faults, "\n"));
    }
    print(stderr, text("There is no display, so the lesson “{}” runs here.\n", first->title));
    std::vector<std::shared_ptr<const analysis::Replay>> runs;
    for (const lesson::Variant& variant : first->variants) {
        const auto replay = std::make_shared<analysis::Replay>();
        print(stderr, "\n");
        if (const int status = run({lesson::requestFor(*first, variant, lesson::initialPositions(*first))}, *replay);
            status != Success) {
            return status;
        }
        runs.push_back(replay);
    }
    const lesson::Figures figures(*first, [&](const lesson::RunName& name) {
        return lesson::Replays{runs.at(first->variantNamed(name.variant))};
    });
    const auto result =
        std::ranges::find_if(first->beats, [](auto& beat) { return std::holds_alternative<lesson::Bars>(beat.show); });
    print(stdout, text("\n{}\n", figures.fill(result->say)));
    const QtApplication qt(false);
    const Path picture = first->name + ".png";
    ui::write({{.replay = runs.front()}, picture}, {});
    print(stdout, text("\nIts map is in {}\n", picture.string()));
    return Success;
}

} // namespace

int window(const Path& file) {
    if (!platform::hasDisplay()) {
        return withoutDisplay(file);
    }
    platform::catchInterrupts();
    const QtApplication qt(true);
    ui::MainWindow window(session::engine());
    if (!window.workspace().recover() && file.empty()) {
        window.showCourse();
    }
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
