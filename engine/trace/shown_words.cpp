#include "trace/shown_words.h"

#include "base/text.h"
#include "trace/spark_words.h"
#include <cmath>

namespace crossings::trace {
namespace {

/// A date, a time, an address or a path is one word, so that its parts cannot pass one by one.
const std::string anyWord = R"re(((?:[^\s,()\[\]{}<>=#:;'"`|*!…]|(?<=\d):(?=\d))+))re";
const std::string maskedAlready = R"(‹\d+›|\*+\(redacted\)|)";
const std::string ofAPlan =
    R"(#\d+L?|\b(?:step|splits|limit|plan_id)=\d+|decimal\(\d+,\d+\)|RoundRobinPartitioning\(\d+|\d+ (?=more |paths))"
    R"(|\b(?:pythonUDF|_c|_we?)\d*(?=#)|)";

/// So that 100_000 in a script is the 100000.0 of a plan.
std::string canonical(std::string_view word) {
    std::string digits(word);
    std::erase(digits, '_');
    const auto number = parseNumber<double>(digits);
    const bool keepsItsDigits = number && digits.size() < 16 && std::isfinite(*number);
    return keepsItsDigits ? text("{}", *number) : lowered(word);
}

} // namespace

ShownWords::ShownWords()
    : plain_(maskedAlready + anyWord), inPlan_(maskedAlready + ofAPlan + anyWord),
      inLabel_(maskedAlready + R"(\[\d+\]|^_\d+\b|)" + anyWord), piece_(R"(([\p{L}_][\p{L}\d_]*|\d[\d_]*(?:\.\d+)?))"),
      id_(R"(^#\d+L?)"),
      partitionCount_(R"(^(?:Exchange )?(?:hash|range)partitioning\(.*, (\d+)\)(?:$|, [A-Z_]{12}))") {
    for (const std::string_view words : {functionWords, planWords, labelWords}) {
        shown_.insert_range(split(words, ' '));
    }
}

void ShownWords::add(std::string_view text) {
    for (Regex* pattern : {&plain_, &piece_}) {
        pattern->forEach(text, [&](std::string_view word) {
            shown_.insert(canonical(word));
            return true;
        });
    }
}

std::string ShownWords::maskPlan(std::string_view text) {
    if (!partitionCount_.find(text)) {
        return maskMatches(text, inPlan_);
    }
    const std::string_view count = partitionCount_.group(text, 1);
    std::string masked = maskMatches({text.begin(), count.begin()}, inPlan_);
    return masked.append(count).append(maskMatches({count.end(), text.end()}, inPlan_));
}

bool ShownWords::isShown(std::string_view word) const {
    for (const std::string_view phase : {"partial_", "merge_", "finalmerge_", "__pivot_", "__pivot", "-"}) {
        if (word.starts_with(phase)) {
            word.remove_prefix(phase.size());
        }
    }
    if (word.find_first_not_of("+-/%&^~.") == std::string_view::npos || word.ends_with("RDD") ||
        shown_.contains(canonical(word))) {
        return true;
    }
    // A field of a struct, or a column of a table.
    return !parseNumber<double>(word) && word.contains('.') &&
           std::ranges::all_of(split(word, '.'), [&](auto& part) { return shown_.contains(lowered(part)); });
}

std::string ShownWords::maskMatches(std::string_view text, Regex& pattern) {
    std::string masked;
    const char* copied = text.begin();
    pattern.forEach(text, [&](std::string_view) {
        if (const std::string_view word = pattern.group(text, 1); !isShown(word)) {
            masked.append(std::exchange(copied, word.end()), word.begin());
            if (id_.find({copied, text.end()})) { // Order#48213 may be one value
                copied = id_.group({copied, text.end()}, 0).end();
            }
            if (!std::string_view(copied, text.end()).starts_with("…")) { // what was cut short just goes
                const std::size_t number = numbers_.try_emplace(std::string(word), numbers_.size() + 1).first->second;
                masked += "‹" + std::to_string(number) + "›";
            }
        }
        return true;
    });
    return masked.append(copied, text.end());
}

bool isCallSite(std::string_view name) {
    thread_local Regex pattern(R"(^[\w$\[\]]+ at (?:\w+ at )?[^\n]+:\d+$)");
    return name.empty() || pattern.find(name);
}

} // namespace crossings::trace
