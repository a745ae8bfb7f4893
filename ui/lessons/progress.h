#pragma once

#include "lesson/lesson.h"

/// What a learner has done, kept from one start to the next.
namespace crossings::ui::progress {

void notePrediction(const lesson::Lesson& lesson, const std::string& choice);
/// `right` is unset where there was no prediction to judge.
void noteDone(const lesson::Lesson& lesson, std::optional<bool> right);
bool isDone(const lesson::Lesson& lesson);
/// Empty if they have not begun it.
std::string describe(const lesson::Lesson& lesson);
bool any();
void forget();

} // namespace crossings::ui::progress
