#include "lesson/beat.h"

#include "base/text.h"

namespace crossings::lesson {

std::string asProse(std::string_view plain) {
    std::string prose;
    for (const char letter : plain) {
        if (std::string_view("\\`*_{[<#|~&:.@").contains(letter)) {
            prose += '\\';
        }
        prose += letter;
    }
    return prose;
}

std::string withoutFigures(std::string markdown) {
    for (auto at = markdown.find("{{"); at != std::string::npos; at = markdown.find("{{", at + 1)) {
        markdown.insert(at + 1, "\\");
    }
    return markdown;
}

std::optional<std::size_t> predictionSettledAt(std::span<const Beat> beats, std::size_t index) {
    const auto isChart = [&](std::size_t at) { return std::holds_alternative<Bars>(beats[at].show); };
    if (!isChart(index) && index + 1 < beats.size()) {
        return std::nullopt;
    }
    for (std::size_t earlier = index; earlier-- > 0;) {
        if (beats[earlier].predicts()) {
            return earlier;
        }
        if (isChart(earlier)) {
            break;
        }
    }
    return std::nullopt;
}

analysis::StoryTime positionOf(std::string_view moment, const trace::Recording& recording,
                               const analysis::Story& story) {
    if (moment == "start") {
        return {};
    }
    if (moment == "end") {
        return story.length();
    }
    const std::string_view word = moment.substr(0, moment.find(' '));
    const std::string_view rest = trimmed(moment.substr(word.size()));
    if (word == "job") {
        const auto job = recording.jobs.find(parseNumber<int>(rest).value_or(trace::none));
        if (job == recording.jobs.end()) {
            fail("there is no '{}': the run has {}, counted from 0", moment,
                 showCount(std::ssize(recording.jobs), "job"));
        }
        return story.landedBy(job->second.ended);
    }
    if (const auto found = story.landings().find(rest); found != story.landings().end()) {
        if (word == "first") {
            return story.leadingTo(found->second.first).end;
        }
        if (word == "during") {
            return story.leadingTo(found->second.first).middle();
        }
        if (word == "last") {
            return story.leadingTo(found->second.last).end;
        }
    }
    fail("there is no moment '{}'. Write start, end, job N, or first, during or last before one of: {}", moment,
         join({std::from_range, story.landings() | std::views::keys |
                                    std::views::transform([](std::string_view name) { return std::string(name); })},
              ", "));
}

} // namespace crossings::lesson
