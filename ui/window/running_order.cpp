#include "ui/window/running_order.h"

#include "base/text.h"

namespace crossings::ui {

RunningOrder::RunningOrder(Workspace& workspace, const lesson::Order& order,
                           std::function<void(const std::vector<Pane>&)> showPanes)
    : workspace_(workspace), order_(order), showPanes_(std::move(showPanes)) {
    for (std::size_t index = 0; index < order.steps.size(); ++index) {
        const lesson::Order::Step& step = order.steps[index];
        const auto add = [&](Scene scene, bool wanted = true) {
            slides_.resize(slides_.size() + (wanted ? 1 : 0), {index, scene});
        };
        add(Scene::Read, step.lesson.has_value());
        add(Scene::Predict, !step.lesson || !step.lesson->prediction.choices.empty() || step.lesson->spot);
        std::ranges::for_each(step.watched,
                              [&](std::size_t variant) { slides_.push_back({index, Scene::Watch, variant}); });
        add(Scene::Result, step.lesson.has_value());
        add(Scene::Quiz, step.lesson && !step.lesson->quiz.choices.empty());
        add(Scene::Answer, step.lesson && !step.lesson->quiz.choices.empty());
    }
    connect(&workspace.runs, &Runs::changed, this, &RunningOrder::runIfNeeded, Qt::QueuedConnection);
    show();
}

void RunningOrder::forward() {
    Player& player = workspace_.player;
    if (slides_[current_].scene == Scene::Watch && (workspace_.runs.isBusy() || player.position() < player.length())) {
        player.seekToEnd();
    } else if (current_ + 1 < slides_.size()) {
        ++current_;
        show();
    }
}

void RunningOrder::back() {
    current_ -= current_ > 0 ? 1 : 0;
    show();
}

std::string RunningOrder::status() const {
    const Slide& slide = slides_[current_];
    const lesson::Order::Step& step = order_.steps[slide.step];
    if (!step.lesson && slide.scene == Scene::Predict) {
        return step.question;
    }
    return current_ + 1 == slides_.size() ? "The end"
                                          : text("{} of {}{}", slide.step + 1, order_.steps.size(),
                                                 step.minutes > 0 ? text(" · {} min", step.minutes) : "");
}

void RunningOrder::show() {
    const Slide& slide = slides_[current_];
    const lesson::Order::Step& step = order_.steps[slide.step];
    workspace_.runs.stop();
    if (std::exchange(opened_, slide.step) != slide.step) {
        step.lesson ? workspace_.openLesson(*step.lesson) : workspace_.showRun(step.run);
    }
    const bool watches = slide.scene == Scene::Watch;
    if (step.lesson && watches) {
        workspace_.marks.setMode(step.lesson->spot ? Marks::Mode::Revealed : Marks::Mode::Shown);
        workspace_.chooseVariant(slide.variant);
    } else if (step.lesson) {
        using Page = LessonCard::Page;
        const std::array pages{Page::Read, Page::Predict, Page::Read, Page::Result, Page::Quiz, Page::Quiz};
        workspace_.lessonCard().turnTo(pages.at(std::to_underlying(slide.scene)),
                                       slide.scene >= Scene::Result && slide.scene != Scene::Quiz);
    }
    workspace_.player.seek({}); // where every total, and the script's gutter, is still empty
    workspace_.player.setPlaying(watches);
    showPanes_(watches                         ? std::vector{Pane::Map}
               : slide.scene != Scene::Predict ? std::vector{Pane::Lesson}
               : step.lesson                   ? std::vector{Pane::Lesson, Pane::Script}
                                               : std::vector{Pane::Map, Pane::Script});
    needsRun_ = step.lesson && (watches || slide.scene == Scene::Result);
    runIfNeeded();
    Q_EMIT workspace_.statusChanged();
}

void RunningOrder::runIfNeeded() {
    if (workspace_.runs.isBusy() || !std::exchange(needsRun_, false) || workspace_.lesson() == nullptr) {
        return;
    }
    const auto requests = workspace_.variants();
    const auto isUnknown = [&](const trace::RunRequest& request) { return workspace_.runs.runsOf(request).empty(); };
    if (slides_[current_].scene == Scene::Watch &&
        isUnknown(workspace_.document().lesson.watchedRequest(workspace_.variant()))) {
        workspace_.run();
    } else if (slides_[current_].scene == Scene::Result && std::ranges::any_of(requests, isUnknown)) {
        workspace_.runs.startTimed({std::from_range, requests | std::views::filter(isUnknown)}, 1);
    }
}

} // namespace crossings::ui
