#include "analysis/quantities.h"
#include "base/text.h"
#include "lesson/beat_reader.h"
#include "lesson/figures.h"

namespace crossings::lesson {
namespace {

constexpr std::string_view resultsMark = "<!-- measured -->";

struct PageText {
    std::string introduction;
    std::string measurement;
};

PageText readPageText(const Lesson& lesson) {
    const Path file = lesson.folder / "lesson.md";
    std::string all = readFile(file, largestManifest);
    all.erase(0, all.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    std::erase(all, '\r');
    const auto mark = all.find(resultsMark);
    if (mark == std::string::npos) {
        fail("{}:1: a line {} should part the introduction from what is shown after the runs", file.string(),
             resultsMark);
    }
    for (const auto& [index, line] : split(all, '\n') | std::views::enumerate) {
        try {
            Figures(lesson).fill(line);
        } catch (const Error& error) {
            fail("{}:{}: {}", file.string(), index + 1, error.what());
        }
    }
    return {all.substr(0, mark), all.substr(mark + resultsMark.size())};
}

/// Of the first figure that the text names.
Bars barsFor(const Lesson& lesson, const std::string& measurement) {
    const auto named = Figures::namedIn(lesson, measurement);
    const std::string metric = named.empty() ? "time" : named.front().metric;
    return {.metrics = {metric}, .label = analysis::quantityNamed(metric).label};
}

Beat questionOf(const Section& top, const std::string& key, const Lesson& lesson, Beat beat) {
    const Section section = top.child(top.require(key), {"question", "choices", "explanation"});
    beat.say = asProse(section.words("question"));
    beat.choices = readChoices(section, lesson, beat.say);
    beat.explanation = withoutFigures(section.words("explanation", ""));
    beat.line = section.line();
    return beat;
}

} // namespace

std::vector<Beat> beatsOfPages(const Section& top, const Lesson& lesson) {
    const PageText page = readPageText(lesson);
    const std::vector<std::string> all(std::from_range, lesson.variants | std::views::transform(&Variant::name));
    const std::vector first{all.front()};
    const std::vector firstTwo(std::from_range, all | std::views::take(2));
    const std::string watched(lesson.small ? smallSize : fullSize);
    std::vector<Beat> beats{{.title = lesson.title, .say = page.introduction, .show = Code{}, .variants = first}};
    if (top.flag("spot")) {
        beats.push_back({.title = "Spot the crossings", .show = Hunt{}, .variants = first});
    } else if (top.has("prediction")) {
        beats.push_back(
            questionOf(top, "prediction", lesson, {.title = "Predict", .show = Code{}, .variants = firstTwo}));
    }
    for (const Variant& variant : lesson.variants) {
        beats.push_back({.title = variant.title,
                         .say = "Watch what this variant turns into bytes, and where they go.",
                         .show = Watch{.topic = analysis::topicNamed(lesson.showing.scene)},
                         .variants = {variant.name},
                         .size = watched});
    }
    beats.push_back(
        {.title = "The result", .say = page.measurement, .show = barsFor(lesson, page.measurement), .variants = all});
    if (top.has("quiz")) {
        beats.push_back(
            questionOf(top, "quiz", lesson, {.title = "Check yourself", .show = Code{}, .variants = firstTwo}));
    }
    if (top.has("spark_ui")) {
        beats.push_back({.title = "In Spark's own UI",
                         .say = "In the real Spark UI: " + withoutFigures(top.words("spark_ui")),
                         .show = Page{.view = "stages"},
                         .variants = firstTwo});
    }
    return beats;
}

} // namespace crossings::lesson
