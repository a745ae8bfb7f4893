#pragma once

#include "analysis/comparison.h"
#include "lesson/lesson.h"

namespace crossings::lesson {

/// The runs of one variant at one size.
struct RunName {
    std::string variant;
    std::string size{fullSize};
    bool onSpark = false;

    bool isLive() const { return size == fullSize || size == smallSize; }
    auto operator<=>(const RunName&) const = default;
};

using Replays = std::vector<std::shared_ptr<const analysis::Replay>>;
/// Gives none for those that have not been made.
using RunSource = std::function<Replays(const RunName&)>;

analysis::Variant variantOf(std::string name, const Replays& runs);

/// The measurements that a lesson's text and claims name, such as group.shuffle.bytes or spark.group.time. Each call
/// throws an Error for a name or a claim that makes no sense, even before anything has run.
class Figures {
public:
    struct Name {
        RunName runs;
        std::string metric;
    };

    explicit Figures(const Lesson& lesson, RunSource source = {}) : lesson_(lesson), source_(std::move(source)) {}

    /// Replaces {{figure}} and {{figure / figure}}; one that is not known yet becomes a dash.
    std::string fill(std::string_view markdown) const;
    /// "a > 10 * b and c == 4", with <, <=, ==, >= and >; nothing if a figure is not known yet.
    std::optional<bool> holds(std::string_view claim) const;
    /// The claim with each figure's value beside its name, for an author who wants to know why it is false.
    std::string withValues(std::string_view claim) const;

    /// The figures in a text, in order.
    static std::vector<Name> namedIn(const Lesson& lesson, std::string_view markdown);

private:
    Name parse(std::string_view name) const;
    analysis::Cell figure(std::string_view name) const;
    std::optional<double> product(std::string_view factors) const;

    const Lesson& lesson_;
    RunSource source_;
    mutable std::vector<Name> asked_;
};

} // namespace crossings::lesson
