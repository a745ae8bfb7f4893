#pragma once

#include "lesson/figures.h"

namespace crossings::ui {

/// A lesson as the learner has set it.
struct OpenLesson {
    OpenLesson() = default;
    /// At its first variant, and its small run if it has one.
    explicit OpenLesson(lesson::Lesson opened);

    /// Each with the script as it is on disk. The lesson's figures come from the runs at full size.
    trace::RunRequest fullRequest(std::size_t index) const;
    std::vector<trace::RunRequest> fullRequests() const;
    trace::RunRequest smallRequest(std::size_t index) const;
    /// At the size that is chosen.
    trace::RunRequest watchedRequest(std::size_t index) const;
    /// The name is of runs that are made here and now, and not recorded.
    trace::RunRequest requestFor(const lesson::RunName& name) const;
    bool hasTurnedKnobs() const { return positions != lesson::initialPositions(lesson); }

    lesson::Lesson lesson;
    lesson::KnobPositions positions;
    std::size_t variant = 0;
    bool small = false;
};

/// What is open. Widgets show this, and are never asked for it.
struct Document {
    enum class Kind : std::uint8_t {
        Script, ///< Or a notebook, or the script of a recording.
        Lesson,
        Order, ///< A running order's title, its recap or one of its saved runs.
        Log,   ///< One that comes with no script.
    };
    Kind kind = Kind::Script;
    OpenLesson lesson; ///< The latest, even while something else is open.

    bool isGuided() const { return kind == Kind::Lesson || kind == Kind::Order; }
};

} // namespace crossings::ui
