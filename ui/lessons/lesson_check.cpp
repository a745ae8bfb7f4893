#include "ui/lessons/lesson_check.h"

#include "analysis/narration.h"
#include "analysis/quantities.h"
#include "base/text.h"
#include "ui/scenes/scene_picture.h"

namespace crossings::ui {
namespace {

QImage pictureOf(const Scene& scene, QSize size, std::set<std::string>* parts) {
    QImage image(size, QImage::Format_RGB32);
    image.fill(scene.theme->card);
    QPainter painter(&image);
    std::vector<Spot> spots;
    Canvas canvas(painter, scene, spots);
    canvas.parts = parts;
    makeScenePicture()->paint(canvas, QRectF(image.rect()).adjusted(8, 8, -8, -8));
    return image;
}

} // namespace

LessonCheck::LessonCheck(const lesson::Lesson& lesson, RunCache::Maker make)
    : open_(lesson), runs_(std::move(make)),
      stager_(open_, [this](const trace::RunRequest& request) { return runs_.runsOf(request); }, shelf_) {}

void LessonCheck::noting(const std::string& place, const std::function<void()>& check) {
    try {
        check();
    } catch (const Error& error) {
        faults_.push_back(text("{}{}: {}", (open_.lesson.folder / "lesson.toml").string(), place, error.what()));
    }
}

std::vector<std::string> LessonCheck::faults() {
    const lesson::Lesson& lesson = open_.lesson;
    faults_.clear();
    checkOutcomes();
    checkClaims(lesson.claims, stager_.figures());
    if (lesson.small) {
        checkClaims(lesson.small->claims, lesson::Figures(lesson, [this](lesson::RunName name) {
                        name.size = name.size == lesson::fullSize ? lesson::smallSize : name.size;
                        return stager_.runsOf(name);
                    }));
    }
    for (const lesson::Beat& beat : lesson.beats) {
        noting(text("{}: in “{}”", beat.line > 0 ? text(":{}", beat.line) : "", beat.title), [&] { checkBeat(beat); });
    }
    return faults_;
}

void LessonCheck::checkOutcomes() {
    const lesson::Lesson& lesson = open_.lesson;
    std::vector<lesson::RunName> names;
    for (const lesson::Variant& variant : lesson.variants) {
        names.push_back({.variant = variant.name});
        if (lesson.small) {
            names.push_back({.variant = variant.name, .size = std::string(lesson::smallSize)});
        }
    }
    for (const lesson::RunName& name : names) {
        const auto run = stager_.runsOf(name).front();
        noting("", [&] {
            if (run->recording().hasFailed() != lesson.variants[lesson.variantNamed(name.variant)].fails) {
                fail("the variant '{}' should {} at {} size. {}", name.variant,
                     run->recording().hasFailed() ? "succeed" : "fail", name.size, analysis::outcome(*run));
            }
        });
    }
}

void LessonCheck::checkClaims(const std::vector<std::string>& claims, const lesson::Figures& figures) {
    for (const std::string& claim : claims) {
        noting("", [&] {
            if (figures.holds(claim) != true) {
                fail("this claim is false: {}", figures.withValues(claim));
            }
        });
    }
}

void LessonCheck::checkBeat(const lesson::Beat& beat) const {
    const lesson::Figures figures = stager_.figures();
    for (const auto& [runs, metric] : lesson::Figures::namedIn(open_.lesson, beat.say + beat.explanation)) {
        if (!analysis::measure(lesson::variantOf({}, stager_.runsOf(runs)), analysis::quantityNamed(metric).probe)) {
            fail("the run of '{}' holds no figure '{}'", runs.variant, metric);
        }
    }
    const auto isRight = [&](const lesson::Choice& choice) { return figures.holds(choice.when) == true; };
    if (beat.predicts() && std::ranges::count_if(beat.choices, isRight) != 1) {
        fail("exactly one choice should be true, and {} are", std::ranges::count_if(beat.choices, isRight));
    }
    const Staged staged = stager_.stage(beat);
    const auto hasScene = [&](const auto& run) { return run && analysis::isUsed(run->recording(), staged.topic); };
    if (std::holds_alternative<lesson::Watch>(beat.show) && !hasScene(staged.run) && !hasScene(staged.beside)) {
        fail("the scene '{}' has nothing to show", analysis::termFor(staged.topic).name);
    }
    std::set<std::string> parts;
    pictureOf(staged.scene({.theme = &Theme::get(false)}), {1280, 720}, &parts);
    for (const std::string& part : staged.lit) {
        if (!parts.contains(part)) {
            fail("there is no '{}' to light. The picture has: {}", part, join({std::from_range, parts}, ", "));
        }
    }
}

QImage LessonCheck::cover() {
    const auto beat = std::ranges::find_if(open_.lesson.beats, &lesson::Beat::isCover);
    if (beat == open_.lesson.beats.end()) {
        return {};
    }
    Scene scene = stager_.stage(*beat).scene({.theme = &Theme::get(false), .em = 30});
    scene.lit.clear();
    scene.wordless = true;
    const QImage whole = pictureOf(scene, {1280, 800}, nullptr);
    const QRect aboveCaption(0, 0, 1280, 720);
    return whole.copy(aboveCaption).scaled(480, 270, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
}

} // namespace crossings::ui
