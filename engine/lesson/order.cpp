#include "lesson/order.h"

#include "base/installation.h"
#include "base/text.h"
#include "lesson/manifest.h"

namespace crossings::lesson {
namespace {

Order::Step savedStep(const Section& section, const Path& folder) {
    std::shared_ptr<const analysis::Replay> run;
    const Path file = folder / section.words("run");
    section.checking("run", [&] { run = analysis::Replay::load(file).at(0); });
    const std::string question = asProse(section.words("question", "Which boundary will carry the most?"));
    return {
        .title = run->title(),
        .beats = {{.title = "Predict", .say = question, .show = Saved{.run = run}},
                  {.title = "Watch", .say = question, .show = Saved{.run = run, .span = {{}, run->story().length()}}}}};
}

Order::Step lessonStep(const Section& section, const Path& folder, const Course& course) {
    const std::string name = section.words("lesson");
    const auto known = std::ranges::find(course.lessons, name, &Lesson::name);
    Lesson lesson;
    section.checking("lesson", [&] { lesson = known != course.lessons.end() ? *known : load(folder / name); });
    const auto watched = section.names("watch");
    for (const std::string& variant : watched) {
        section.checking("watch", [&] { lesson.variantNamed(variant); });
    }
    const auto skipped = section.names("skip");
    for (const std::string& title : skipped) {
        if (!std::ranges::contains(lesson.beats, title, &Beat::title)) {
            section.reject("skip", text("{} has no beat called '{}'", name, title));
        }
    }
    std::vector<Beat> beats = lesson.beats;
    std::erase_if(beats, [&](const Beat& beat) {
        const bool unwatched = !watched.empty() && std::holds_alternative<Watch>(beat.show) && beat.choices.empty() &&
                               std::ranges::find_first_of(beat.variants, watched) == beat.variants.end();
        return unwatched || std::ranges::contains(skipped, beat.title);
    });
    if (beats.empty()) {
        section.reject("skip", text("nothing is left of {}", name));
    }
    return {.title = lesson.title, .lesson = lesson, .beats = std::move(beats)};
}

Order::Step outlineStep(const std::string& title, const std::string& say, Outline outline) {
    return {.title = title, .beats = {{.title = title, .say = withoutFigures(say), .show = std::move(outline)}}};
}

} // namespace

int Order::minutes() const {
    return std::ranges::fold_left(steps | std::views::transform(&Step::minutes), 0, std::plus());
}

std::optional<Path> builtInOrder(const std::string& name) {
    for (const Path& file : std::filesystem::directory_iterator(installation::resources() / "orders")) {
        if (file.stem() == name) {
            return file;
        }
    }
    return std::nullopt;
}

Order loadOrder(const Path& file, const Course& course) {
    const toml::table document = parseManifest(file);
    const Section top(file, document, {"title", "opening", "closing", "steps"});
    Order order{.title = top.words("title")};
    Outline agenda{.title = order.title};
    Outline recap{.title = "What to remember"};
    for (const auto& node : top.list("steps", 1)) {
        const Section section = top.child(node, {"lesson", "watch", "skip", "run", "question", "minutes", "notes"});
        Order::Step step = section.has("run") ? savedStep(section, file.parent_path())
                                              : lessonStep(section, file.parent_path(), course);
        step.minutes = std::clamp(section.number("minutes").value_or(0), 0, 24 * 60);
        std::string& notes = step.beats.front().notes;
        notes = trimmed(text("{}\n\n{}", section.words("notes", ""), notes));
        agenda.items.push_back({.heading = step.title});
        recap.items.push_back(
            {.heading = step.title, .detail = step.lesson ? step.lesson->takeaway : section.words("question", "")});
        order.steps.push_back(std::move(step));
    }
    order.steps.insert(order.steps.begin(),
                       outlineStep("Welcome", top.words("opening", "Here is what we will look at."), agenda));
    order.steps.push_back(outlineStep("Recap", top.words("closing", "Here is what we saw."), recap));
    return order;
}

Order orderOf(const Lesson& lesson, const Course& course) {
    Order order{.title = lesson.title, .steps = {{.title = lesson.title, .lesson = lesson, .beats = lesson.beats}}};
    const auto place = std::ranges::find(course.lessons, lesson.folder, &Lesson::folder);
    if (course.lessons.end() - place > 1) {
        order.sequel = *(place + 1);
    }
    return order;
}

Order orderOf(const Course& course) {
    Order order{.title = "Where Spark turns objects into bytes"};
    for (const Lesson& lesson : course.lessons) {
        order.steps.push_back({.title = lesson.title, .lesson = lesson, .beats = lesson.beats});
    }
    return order;
}

} // namespace crossings::lesson
