#pragma once

#include "base/regex.h"

#include <map>
#include <string>
#include <unordered_set>

namespace crossings::trace {

/// The words that a run has shown anyway, with Spark's own. Any other may be data, and is masked as ‹1›, ‹2› and so
/// on, with one number for each word. Going by what is allowed, not by where a value should be, holds for Spark's plans
/// as well as ours, and for columns that are named after values.
class ShownWords {
public:
    ShownWords();

    void add(std::string_view text);

    std::string mask(std::string_view text) { return maskMatches(text, plain_); }
    /// Leaves the numbers that a plan has of its own, such as the ids of columns and counts of partitions.
    std::string maskPlan(std::string_view text);
    /// Leaves positions, as in tags[3].
    std::string maskLabel(std::string_view text) { return maskMatches(text, inLabel_); }

private:
    /// The pattern's first group is a word to judge. What else it matches stays.
    std::string maskMatches(std::string_view text, Regex& pattern);
    bool isShown(std::string_view word) const;

    Regex plain_;
    Regex inPlan_;
    Regex inLabel_;
    Regex piece_;
    Regex id_;
    Regex partitionCount_;
    std::unordered_set<std::string> shown_;
    std::map<std::string, std::size_t, std::less<>> numbers_;
};

/// Such as "collect at job.py:12".
bool isCallSite(std::string_view name);

} // namespace crossings::trace
