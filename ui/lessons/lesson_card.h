#pragma once

#include "lesson/figures.h"
#include "ui/editor/marks.h"
#include "ui/pages.h"
#include "ui/runs.h"
#include "ui/window/document.h"

namespace crossings::ui {

/// Takes a learner through a lesson: read, predict, measure, and check.
class LessonCard : public Pages {
    Q_OBJECT

public:
    LessonCard(Runs& runs, Marks& marks, const OpenLesson& open);

    /// Starts afresh with the lesson that is now open.
    void showLesson();
    enum Page : std::uint8_t { Read, Predict, Result, Quiz, Knobs };
    /// With `revealed`, the result or the quiz's answer is shown without being asked for.
    void turnTo(Page page, bool revealed);

Q_SIGNALS:
    /// "workbench" or "claims". No link opens anything outside the program.
    void linkFollowed(const QString& link);
    void runWanted();
    void runAllWanted();
    void compareWanted();
    void nextLessonWanted();
    void knobTurned(std::size_t knob, std::size_t position);

private:
    QBoxLayout* cleared(Page page);
    void addChoices(QBoxLayout* page, const lesson::Question& question, std::optional<std::size_t>& chosen,
                    const std::function<void()>& then);
    void showPrediction();
    void showResult();
    void showQuiz();
    void showKnobs();

    Runs& runs_;
    Marks& marks_;
    const OpenLesson& open_;
    const lesson::Lesson& lesson_;
    std::optional<std::size_t> prediction_;
    std::optional<std::size_t> answer_;
    bool skippedPrediction_ = false;
    std::array<QBoxLayout*, 5> pages_{};
};

} // namespace crossings::ui
