#pragma once

#include "analysis/comparison.h"
#include "lesson/lesson.h"

namespace crossings::lesson {

/// The measurements that a lesson's text and claims name, such as group.shuffle.bytes. Each call throws an Error for
/// a name or a claim that makes no sense, even before anything has run.
class Figures {
public:
    /// `runs` holds the runs of each variant so far, by its name.
    explicit Figures(const Lesson& lesson, std::map<std::string, analysis::Variant> runs = {})
        : lesson_(lesson), runs_(std::move(runs)) {}

    /// Replaces {{figure}} and {{figure / figure}}; one that is not known yet becomes a dash.
    std::string fill(std::string_view markdown) const;
    /// "a > 10 * b and c == 4", with <, <=, ==, >= and >; nothing if a figure is not known yet.
    std::optional<bool> holds(std::string_view claim) const;

private:
    analysis::Cell figure(std::string_view name) const;
    std::optional<double> product(std::string_view factors) const;

    const Lesson& lesson_;
    std::map<std::string, analysis::Variant> runs_;
};

} // namespace crossings::lesson
