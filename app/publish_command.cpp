#include "app/commands.h"
#include "app/lesson_names.h"
#include "app/qt_application.h"
#include "base/text.h"
#include "eventlog/log_files.h"
#include "lesson/answers.h"
#include "session/session.h"
#include "ui/publish/publish.h"

namespace crossings::app {
namespace {

lesson::Order orderNamed(const std::vector<Path>& subjects, trace::Data data) {
    const Path& subject = subjects.front();
    if (subjects.size() > 1 || (exists(subject) && eventlog::looksLikeLog(subject))) {
        return lesson::orderOfRuns(loadAll(subjects, data));
    }
    if (subject.filename() == "lesson.toml") {
        return lesson::orderOf(lesson::load(absolute(subject).parent_path()), {});
    }
    if (subject.extension() == ".toml") {
        return lesson::loadOrder(subject, ui::loadUsersCourse());
    }
    if (is_regular_file(subject) || subject.has_extension()) {
        return lesson::orderOfRuns(loadAll(subjects, data));
    }
    if (subject == "course" && !exists(subject / "lesson.toml")) {
        return lesson::orderOf(ui::loadUsersCourse());
    }
    if (const auto order = lesson::builtInOrder(subject.string())) {
        return lesson::loadOrder(*order, ui::loadUsersCourse());
    }
    return lesson::orderOf(lessonNamed(subject).value(), {});
}

} // namespace

int publish(const std::vector<Path>& subjects, const Path& output, trace::Data data, bool dark) {
    try {
        ui::Publishing::formatOf(output);
    } catch (const Error& error) {
        print(stderr, text("crossings: {}\n", error.what()));
        return WrongUsage;
    }
    std::ranges::for_each(subjects, [&](const Path& subject) { requireDistinct({subject, output}); });
    const ui::Publishing request{.order = orderNamed(subjects, data),
                                 .output = output,
                                 .data = data,
                                 .dark = dark,
                                 .engine = session::engine().run};
    const QtApplication qt(false);
    return withProgress([&](const ui::Progress& progress) { return ui::publish(request, progress); });
}

int answers(const std::vector<Path>& files, const Path& output) {
    std::vector<lesson::Answers> handedIn;
    for (const Path& file : files) {
        requireDistinct({file, output});
        handedIn.push_back(lesson::readAnswers(file));
    }
    replaceFile(output, analysis::toCsv(lesson::tally(handedIn)));
    return Success;
}

} // namespace crossings::app
