#include "lesson/beat_reader.h"

#include "analysis/quantities.h"
#include "analysis/vocabulary.h"
#include "base/text.h"
#include "lesson/excerpt.h"
#include "lesson/figures.h"

#include <random>

namespace crossings::lesson {
namespace {

const Section::Names showKeys{"watch", "code", "chart", "spark_ui", "output", "picture", "spot"};
/// None of them holds a record's values.
const Section::Names pageViews{"jobs",      "stages",      "quantiles", "tasks",    "storage",
                               "executors", "environment", "operators", "timeline", "phases"};

class BeatReader {
public:
    BeatReader(const Section& section, const Lesson& lesson, const Beat* previous)
        : section_(section), lesson_(lesson), previous_(previous) {}

    Beat read() {
        beat_ = {.title = section_.words("title"),
                 .say = section_.words("say"),
                 .sparkAlone = section_.flag("spark_alone"),
                 .stage = section_.number("stage"),
                 .light = section_.names("light"),
                 .lines = section_.names("lines"),
                 .explanation = section_.words("explanation", ""),
                 .notes = section_.words("notes", ""),
                 .isCover = section_.flag("cover"),
                 .line = section_.line()};
        section_.checking("say", [&] { Figures(lesson_).fill(beat_.say); });
        section_.checking("explanation", [&] { Figures(lesson_).fill(beat_.explanation); });
        if (section_.has("choices")) {
            beat_.choices = readChoices(section_, lesson_, beat_.say);
        }
        beat_.show = readShow();
        section_.checking("lines", [&] { excerptFor(lesson_, beat_); });
        return beat_;
    }

private:
    Show readShow() {
        const std::vector given(
            std::from_range, showKeys | std::views::filter([&](const std::string& key) { return section_.has(key); }));
        if (given.size() != 1) {
            section_.reject("title", text("a beat should have exactly one of: {}", join(showKeys, ", ")));
        }
        const std::string& kind = given.front();
        if (kind == "watch") {
            return readWatch();
        }
        if (kind == "chart") {
            return readBars();
        }
        if (kind == "spark_ui") {
            return readPage();
        }
        if (kind == "picture") {
            const Path file = lesson_.folder / section_.words("picture");
            section_.checking("picture", [&] { openFile(file); });
            return Image{file};
        }
        takeVariants(kind, 2);
        if (kind == "spot") {
            return Hunt{};
        }
        takeSize(kind == "code" ? usualWatchedSize() : fullSize);
        if (kind == "output") {
            return Output{};
        }
        return Code{section_.words("from", ""), section_.words("until", "")};
    }

    std::string_view usualWatchedSize() const { return lesson_.small ? smallSize : fullSize; }

    void takeVariants(std::string_view key, std::size_t most) {
        beat_.variants = section_.names(key);
        if (beat_.variants.empty() || beat_.variants.size() > most) {
            section_.reject(key, text("'{}' should name from 1 to {} variants", key, most));
        }
        for (const std::string& name : beat_.variants) {
            section_.checking(key, [&] { lesson_.variantNamed(name); });
        }
    }

    void takeSize(std::string_view usual) {
        beat_.size = section_.words("size", std::string(usual));
        const bool known = beat_.size == fullSize || (beat_.size == smallSize && lesson_.small) ||
                           lesson_.findRecorded(beat_.size) != nullptr;
        if (!known) {
            section_.reject("size", text("the lesson has no size '{}'", beat_.size));
        }
    }

    Watch readWatch() {
        takeVariants("watch", 2);
        takeSize(usualWatchedSize());
        Watch watch{.topic = readTopic(section_, analysis::topicNamed(lesson_.showing.scene)),
                    .until = section_.words("until", "end"),
                    .housekeeping = section_.flag("housekeeping")};
        if (section_.has("boundary")) {
            const auto terms = analysis::boundaryTerms();
            const auto term = std::ranges::find(terms, section_.words("boundary"), &analysis::BoundaryTerm::key);
            if (term == terms.end()) {
                section_.reject("boundary", text("there is no boundary '{}'", section_.words("boundary")));
            }
            watch.boundary = term->boundary;
        }
        watch.from = section_.words("from", resumedFrom(watch));
        return watch;
    }

    /// A beat goes on from where the one before it stopped, if that showed the same thing.
    std::string resumedFrom(const Watch& watch) const {
        const Watch* before = previous_ != nullptr ? std::get_if<Watch>(&previous_->show) : nullptr;
        const bool same = before != nullptr && before->topic == watch.topic && before->boundary == watch.boundary &&
                          before->housekeeping == watch.housekeeping && previous_->variants == beat_.variants &&
                          previous_->size == beat_.size && previous_->stage == beat_.stage;
        return same ? before->until : "start";
    }

    Bars readBars() {
        takeSize(fullSize);
        if (section_.has("variants")) {
            takeVariants("variants", lesson_.variants.size());
        } else {
            const Setup* setup = lesson_.findRecorded(beat_.size);
            beat_.variants.assign_range((setup != nullptr ? setup->variants : lesson_.variants) |
                                        std::views::transform(&Variant::name));
        }
        Bars bars{.metrics = section_.names("chart")};
        if (bars.metrics.empty() || (bars.metrics.size() > 1 && beat_.variants.size() > 1)) {
            section_.reject("chart", "'chart' should name one figure, or several figures of one of 'variants'");
        }
        section_.checking("chart", [&] {
            const analysis::Quantity first = analysis::quantityNamed(bars.metrics.front());
            for (const std::string& metric : bars.metrics) {
                if (analysis::quantityNamed(metric).unit != first.unit) {
                    fail("{} and {} cannot share an axis", first.name, metric);
                }
            }
            bars.label = first.label;
        });
        bars.label = section_.words("label", bars.label);
        return bars;
    }

    Page readPage() {
        takeVariants("variants", 2);
        takeSize(lesson_.recorded.empty() ? fullSize : lesson_.recorded.front().name);
        const std::string view = section_.words("spark_ui");
        if (!std::ranges::contains(pageViews, view)) {
            section_.reject("spark_ui", text("'spark_ui' should be one of: {}", join(pageViews, ", ")));
        }
        return {.view = view, .columns = section_.names("columns"), .rows = section_.names("rows")};
    }

    const Section& section_;
    const Lesson& lesson_;
    const Beat* previous_;
    Beat beat_;
};

} // namespace

analysis::Topic readTopic(const Section& section, analysis::Topic fallback) {
    const std::string scene = section.words("scene", analysis::termFor(fallback).name);
    const analysis::Topic topic = analysis::topicNamed(scene);
    if (analysis::termFor(topic).name != scene) {
        section.reject("scene", text("'scene' should be one of: {}",
                                     join({std::from_range,
                                           analysis::topicTerms | std::views::transform(&analysis::TopicTerm::name)},
                                          ", ")));
    }
    return topic;
}

std::vector<Choice> readChoices(const Section& section, const Lesson& lesson, std::string_view question) {
    std::vector<Choice> choices;
    for (const auto& node : section.list("choices", 2)) {
        const Section choice = section.child(node, {"text", "when", "correct"});
        choices.push_back({choice.words("text"), choice.words("when", ""), choice.flag("correct")});
        if (choice.has("when")) {
            choice.checking(node, [&] { Figures(lesson).holds(choices.back().when); });
        }
    }
    const auto measured = std::ranges::count_if(choices, [](const Choice& choice) { return !choice.when.empty(); });
    if (measured > 0 && measured < std::ssize(choices)) {
        section.reject("choices", "'when' is missing: in a prediction, every choice has one");
    }
    if (measured == 0 && std::ranges::none_of(choices, &Choice::correct)) {
        section.reject("choices", "no choice has correct = true");
    }
    std::seed_seq seed(question.begin(), question.end());
    std::mt19937 random(seed);
    if (measured == 0) {
        std::ranges::rotate(choices, choices.begin() + std::ptrdiff_t(random() % choices.size()));
    } else if (random() % 2 == 0) { // a prediction's choices are often a scale, which must stay one
        std::ranges::reverse(choices);
    }
    return choices;
}

std::vector<Beat> readBeats(const Section& top, const Lesson& lesson) {
    for (const char* key : {"prediction", "quiz", "spark_ui", "spot"}) {
        if (top.has(key)) {
            top.reject(key, text("in a lesson with beats, '{}' should be one of them", key));
        }
    }
    Section::Names keys{"title",   "say",         "notes",    "light",   "lines",    "size",        "spark_alone",
                        "choices", "explanation", "cover",    "scene",   "boundary", "stage",       "from",
                        "until",   "label",       "variants", "columns", "rows",     "housekeeping"};
    keys.append_range(showKeys);
    std::vector<Beat> beats;
    for (const auto& node : top.list("beats", 1)) {
        const Section section = top.child(node, keys);
        Beat beat = BeatReader(section, lesson, beats.empty() ? nullptr : &beats.back()).read();
        if (std::ranges::contains(beats, beat.title, &Beat::title)) { // progress, answers and `skip` go by it
            section.reject("title", text("an earlier beat is called '{}' too", beat.title));
        }
        beats.push_back(std::move(beat));
    }
    return beats;
}

} // namespace crossings::lesson
