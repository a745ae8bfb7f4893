#include "analysis/report.h"
#include "app/commands.h"
#include "app/qt_application.h"
#include "base/platform.h"
#include "base/text.h"
#include "lesson/shelf.h"
#include "ui/lessons/lesson_check.h"
#include "ui/lessons/users_course.h"

#include <QBuffer>
#include <boost/json.hpp>

namespace crossings::app {
namespace {

boost::json::object describeVariant(const lesson::Variant& variant) {
    boost::json::object described{{"name", variant.name},
                                  {"title", variant.title},
                                  {"script", variant.script.string()},
                                  {"args", boost::json::value_from(variant.arguments)},
                                  {"conf", boost::json::value_from(variant.settings)},
                                  {"fails", variant.fails}};
    if (!variant.twin.empty()) {
        described["scala"] = variant.twin.string();
    }
    return described;
}

boost::json::array sparkLogsOf(const lesson::Lesson& lesson, const std::string& variant, const std::string& setup) {
    boost::json::array paths;
    for (const Path& file : lesson::recordedFiles(lesson, {.variant = variant, .size = setup, .onSpark = true})) {
        paths.emplace_back(file.string());
    }
    return paths;
}

boost::json::object describeSetup(const lesson::Lesson& lesson, const lesson::Setup& setup) {
    boost::json::array variants;
    for (const lesson::Variant& variant : setup.variants) {
        boost::json::object described = describeVariant(variant);
        described["spark"] = sparkLogsOf(lesson, variant.name, setup.name);
        variants.push_back(std::move(described));
    }
    return {{"name", setup.name},
            {"label", setup.label},
            {"rounds", setup.rounds},
            {"here", setup.recordedHere},
            {"folder", lesson::recordedFolder(lesson, setup.name).string()},
            {"variants", std::move(variants)}};
}

boost::json::object describeLesson(const lesson::Lesson& lesson) {
    boost::json::array variants;
    for (lesson::Variant variant : lesson.variants) {
        const auto request = lesson::requestFor(lesson, variant, lesson::initialPositions(lesson));
        variant.arguments = request.arguments;
        variant.settings = request.settings;
        boost::json::object described = describeVariant(variant);
        described["spark"] = lesson.recorded.empty() ? boost::json::array()
                                                     : sparkLogsOf(lesson, variant.name, lesson.recorded.front().name);
        variants.push_back(std::move(described));
    }
    boost::json::array recorded;
    for (const lesson::Setup& setup : lesson.recorded) {
        recorded.push_back(describeSetup(lesson, setup));
    }
    return {{"name", lesson.name},          {"title", lesson.title},           {"chapter", lesson.chapter},
            {"beats", lesson.beats.size()}, {"variants", std::move(variants)}, {"recorded", std::move(recorded)}};
}

} // namespace

int lessons(bool json) {
    const lesson::Course course = ui::loadUsersCourse();
    boost::json::array list;
    std::vector<analysis::Row> rows;
    for (const lesson::Lesson& lesson : course.lessons) {
        list.push_back(describeLesson(lesson));
        const std::vector names(std::from_range, lesson.variants | std::views::transform(&lesson::Variant::name));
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

int checkLessons(const Path& folder, bool covers) {
    const lesson::Course course = folder.empty() ? ui::loadUsersCourse() : lesson::loadFolder(folder);
    if (course.lessons.empty() && course.faults.empty()) {
        fail("There is no lesson in {}.", folder.string());
    }
    const QtApplication qt(false);
    platform::catchInterrupts();
    std::size_t faultCount = course.faults.size();
    std::ranges::for_each(course.faults, [](const std::string& fault) { print(stderr, fault + "\n"); });
    for (const lesson::Lesson& lesson : course.lessons) {
        ui::LessonCheck check(lesson, [](const trace::RunRequest& request) {
            const auto replay = std::make_shared<analysis::Replay>();
            record(request, *replay, [] { return true; });
            return replay;
        });
        const auto faults = check.faults();
        if (platform::interrupted()) {
            return Interrupted;
        }
        std::ranges::for_each(faults, [](const std::string& fault) { print(stderr, fault + "\n"); });
        print(stdout, text("{}: {}\n", lesson.name, faults.empty() ? "ok" : showCount(std::ssize(faults), "fault")));
        faultCount += faults.size();
        if (const QImage cover = covers && faults.empty() ? check.cover() : QImage(); !cover.isNull()) {
            QBuffer png;
            cover.save(&png, "PNG");
            replaceFile(lesson.cover(), png.data().toStdString());
        }
    }
    return faultCount == 0 ? Success : Failure;
}

} // namespace crossings::app
