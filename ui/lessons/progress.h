#pragma once

#include "lesson/answers.h"
#include "lesson/lesson.h"

/// What a learner has done, kept from one start to the next.
namespace crossings::ui::progress {

void notePrediction(const lesson::Lesson& lesson, const std::string& choice);
void noteVerdict(const lesson::Lesson& lesson, bool right);
void noteAnswer(const lesson::Answer& answer);
lesson::Answers answers();
void noteBeat(const lesson::Lesson& lesson, const std::string& title);
void noteDone(const lesson::Lesson& lesson);
/// The beat to go on from: the first, in a lesson that is done or not begun.
std::size_t beatReached(const lesson::Lesson& lesson);
bool isDone(const lesson::Lesson& lesson);
/// Empty if they have not begun it.
std::string describe(const lesson::Lesson& lesson);
bool any();
void forget();

} // namespace crossings::ui::progress
