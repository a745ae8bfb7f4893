#pragma once

#include "lesson/lesson.h"

namespace crossings::lesson {

struct CodeLine {
    enum class Change : std::uint8_t { Same, Removed, Added };
    std::string text;
    Change change = Change::Same;
    bool lit = false;
};

/// The lines that matter to a beat. For one that shows code, they are its script's job, or how the second of two
/// differs from the first, settings and all. For any other they are the statements that it lights, if any.
/// Throws an Error for words that no line has.
std::vector<CodeLine> excerptFor(const Lesson& lesson, const Beat& beat);

} // namespace crossings::lesson
