#include "base/text.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace crossings {

std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::ranges::iota(row, 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)});
            diagonal = std::exchange(row[i], best);
        }
    }
    return row.back();
}

std::string formatArguments(std::string_view format, std::format_args arguments) {
    return std::vformat(format, arguments);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    return parts | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::vector<std::string> split(std::string_view whole, char separator) {
    return whole | std::views::split(separator) | std::ranges::to<std::vector<std::string>>();
}

std::string lowered(std::string_view word) {
    std::string result(word);
    std::ranges::transform(result, result.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
    return result;
}

std::string_view trimmed(std::string_view word) {
    const auto first = word.find_first_not_of(" \t\r\n");
    return first == std::string_view::npos ? "" : word.substr(first, word.find_last_not_of(" \t\r\n") - first + 1);
}

std::string shortened(std::string_view words, std::size_t most) {
    while (most > 0 && most < words.size() && (words[most] & 0xC0) == 0x80) {
        --most;
    }
    return std::string(words.substr(0, most)) + (words.size() > most ? "…" : "");
}

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates) {
    std::optional<std::string> best;
    std::size_t bestDistance = std::min<std::size_t>(word.size() / 3, 2) + 1;
    for (const auto& candidate : candidates) {
        if (const auto distance = editDistance(lowered(word), lowered(candidate)); distance < bestDistance) {
            best = candidate;
            bestDistance = distance;
        }
    }
    return best;
}

} // namespace crossings
