#pragma once

#include "lesson/lesson.h"
#include "lesson/manifest.h"

/// Each takes a lesson of which all else has been read.
namespace crossings::lesson {

std::vector<Beat> readBeats(const Section& top, const Lesson& lesson);
/// For a lesson that names no beats, and has a lesson.md, a prediction and a quiz instead.
std::vector<Beat> beatsOfPages(const Section& top, const Lesson& lesson);

/// Of the key "scene".
analysis::Topic readTopic(const Section& section, analysis::Topic fallback);
/// In an order that follows from the question's words, so that it varies from one to the next and not between starts.
std::vector<Choice> readChoices(const Section& section, const Lesson& lesson, std::string_view question);

} // namespace crossings::lesson
