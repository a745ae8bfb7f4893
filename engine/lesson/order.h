#pragma once

#include "lesson/lesson.h"

namespace crossings::lesson {

/// Beats in the order in which they are played: a teacher's running order, or one lesson alone.
struct Order {
    /// A lesson, a saved run, the title or the recap.
    struct Step {
        std::string title;
        std::optional<Lesson> lesson;
        std::vector<Beat> beats; ///< Never empty.
        int minutes = 0;
    };
    std::string title;
    std::vector<Step> steps;
    std::optional<Lesson> sequel; ///< After a lesson alone: the next in the course.

    int minutes() const;
};

/// The file of one that comes with the program, such as "45-minutes".
std::optional<Path> builtInOrder(const std::string& name);
/// With its title before the steps and its recap after them. Throws an Error of the form "file:line: fault".
Order loadOrder(const Path& file, const Course& course);
Order orderOf(const Lesson& lesson, const Course& course);
Order orderOf(const Course& course);
/// Each run gets its beats from its story. Several end with a comparison.
Order orderOfRuns(const std::vector<std::shared_ptr<const analysis::Replay>>& runs);

} // namespace crossings::lesson
