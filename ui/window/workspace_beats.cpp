#include "ui/lessons/users_course.h"
#include "ui/window/workspace.h"

namespace crossings::ui {

void Workspace::connectGuide() {
    const auto isHunting = [this] {
        return document_.isGuided() && std::holds_alternative<lesson::Hunt>(guide_.beat().show);
    };
    connect(&guide_, &Guide::stepEntered, this, &Workspace::enterStep);
    connect(&guide_, &Guide::changed, this, &Workspace::statusChanged);
    connect(&guide_, &Guide::beatShown, this, &Workspace::matchBeat);
    connect(&guide_, &Guide::changed, this, [this, isHunting] {
        if (isHunting() && guide_.isRevealed() && marks.mode() != Marks::Mode::Revealed) {
            marks.setMode(Marks::Mode::Revealed);
        }
    });
    connect(
        &marks, &Marks::changed, this,
        [this, isHunting] {
            if (isHunting() && marks.mode() == Marks::Mode::Revealed) {
                guide_.reveal();
            }
        },
        Qt::QueuedConnection);
    connect(&guide_, &Guide::ended, this, [this] {
        if (const std::optional<lesson::Lesson> sequel = guide_.order().sequel) {
            openLesson(*sequel);
        } else {
            Q_EMIT courseEnded();
        }
    });
}

void Workspace::openLesson(const lesson::Lesson& lesson, std::size_t beat) {
    follow(lesson::orderOf(lesson, loadUsersCourse()), {.beat = beat});
}

bool Workspace::follow(lesson::Order order, Guide::Place place) {
    if (!script_->mayDiscard()) {
        return false;
    }
    script_->show("untitled.py", "\n");
    letGo();
    guide_.start(std::move(order), place);
    return true;
}

void Workspace::enterStep() {
    const lesson::Order::Step& step = guide_.step();
    reportingFaults([&] {
        if (!script_->mayDiscard()) { // the edits stay in the editor, and the beats go on
            return;
        }
        if (step.lesson) {
            script_->open(document_.lesson.watchedRequest(0).script, false);
        } else if (const auto* saved = std::get_if<lesson::Saved>(&step.beats.front().show)) {
            const trace::RunStarted& run = saved->run->recording().run;
            script_->show(Path(run.script).filename().replace_extension(".py"),
                          run.source.empty() ? noScript : run.source);
        }
    });
    become(step.lesson ? Document::Kind::Lesson : Document::Kind::Order);
}

/// So that Explore shows the script of the run on show, and Run runs it.
void Workspace::matchBeat() {
    const lesson::Beat& beat = guide_.beat();
    OpenLesson& open = document_.lesson;
    awaitingStart_ = false;
    besideVariant_.reset();
    if (lesson() != nullptr && std::holds_alternative<lesson::Watch>(beat.show) && beat.variants.size() > 1) {
        besideVariant_ = lesson()->variantNamed(beat.variants.back());
    }
    if (lesson() != nullptr && !beat.variants.empty() && !script_->isModified()) {
        const bool isDifference = std::holds_alternative<lesson::Code>(beat.show);
        open.variant = lesson()->variantNamed(isDifference ? beat.variants.back() : beat.variants.front());
        open.small = beat.size == lesson::smallSize && !open.hasTurnedKnobs();
        if (const Path script = open.watchedRequest(open.variant).script; script != script_->path()) {
            reportingFaults([&] { script_->open(script, false); });
        }
    }
    const auto& beats = guide_.step().beats;
    const bool huntIsToCome =
        std::ranges::any_of(beats | std::views::drop(guide_.place().beat),
                            [](const lesson::Beat& one) { return std::holds_alternative<lesson::Hunt>(one.show); });
    marks.setMode(huntIsToCome ? Marks::Mode::Guessing : Marks::Mode::Shown);
    Q_EMIT opened();
}

} // namespace crossings::ui
