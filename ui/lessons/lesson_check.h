#pragma once

#include "ui/lessons/run_cache.h"
#include "ui/lessons/staging.h"

namespace crossings::ui {

/// Runs a lesson at its default knobs, for an author who wants to know whether it still says what is so.
class LessonCheck {
public:
    LessonCheck(const lesson::Lesson& lesson, RunCache::Maker make);

    /// Each names the manifest, and the line where there is one.
    std::vector<std::string> faults();
    /// A thumbnail of the beat that is marked as the cover. Null if none is.
    QImage cover();

private:
    void checkOutcomes();
    void checkClaims(const std::vector<std::string>& claims, const lesson::Figures& figures);
    void checkBeat(const lesson::Beat& beat) const;
    void noting(const std::string& place, const std::function<void()>& check);

    OpenLesson open_;
    RunCache runs_;
    lesson::Shelf shelf_;
    Stager stager_;
    std::vector<std::string> faults_;
};

} // namespace crossings::ui
