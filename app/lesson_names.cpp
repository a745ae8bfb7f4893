#include "app/lesson_names.h"

#include "base/text.h"
#include "ui/lessons/users_course.h"

namespace crossings::app {

std::optional<lesson::Lesson> lessonNamed(const Path& subject) {
    if (std::filesystem::is_directory(subject)) {
        return lesson::load(subject);
    }
    if (std::filesystem::exists(subject)) {
        return std::nullopt;
    }
    const auto lessons = ui::loadUsersCourse().lessons;
    if (const auto found = std::ranges::find(lessons, subject.string(), &lesson::Lesson::name);
        found != lessons.end()) {
        return *found;
    }
    const auto meant =
        nearest(subject.string(), {std::from_range, lessons | std::views::transform(&lesson::Lesson::name)});
    fail("There is no lesson or script '{}'. {}", subject.string(),
         meant ? text("Did you mean {}?", *meant) : "crossings lessons lists the lessons.");
}

void takeLessonIfNamed(RunOptions& options) {
    trace::RunRequest& request = options.request;
    const std::string given = request.script.string();
    const auto colon = given.rfind(':');
    const bool namesLesson = colon != std::string::npos && !exists(request.script) && !request.script.has_extension();
    const auto found = namesLesson ? lessonNamed(given.substr(0, colon)) : std::nullopt;
    if (!found) {
        if (options.small) {
            fail("--small needs a lesson's variant, such as group-vs-reduce:group, in place of '{}'.", given);
        }
        return;
    }
    const std::size_t index = found->variantNamed(given.substr(colon + 1));
    if (options.small && !found->small) {
        fail("{} has no small run, since its point shows only at size. Run it without --small.", found->name);
    }
    trace::RunRequest own = options.small
                                ? lesson::smallRequestFor(*found, index)
                                : lesson::requestFor(*found, found->variants[index], lesson::initialPositions(*found));
    request.title = request.title.empty() ? own.title : request.title;
    request.script = own.script;
    request.showing = own.showing;
    request.showing.madeUpData = own.showing.madeUpData && request.sources.empty();
    request.arguments.insert_range(request.arguments.begin(), own.arguments);
    request.settings.merge(own.settings);
}

} // namespace crossings::app
