#pragma once

#include "app/commands.h"
#include "lesson/lesson.h"

namespace crossings::app {

/// A lesson by its name or its folder; nothing for a script.
std::optional<lesson::Lesson> lessonNamed(const Path& subject);
/// If the script is given as LESSON:VARIANT, makes the request that variant's. The user's own options win.
void takeLessonIfNamed(RunOptions& options);

} // namespace crossings::app
