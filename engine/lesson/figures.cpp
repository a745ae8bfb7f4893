#include "lesson/figures.h"

#include "analysis/quantities.h"
#include "base/text.h"

namespace crossings::lesson {

using analysis::Cell;

analysis::Variant variantOf(std::string name, const Replays& runs) {
    return {std::move(name), {std::from_range, runs | std::views::transform([](auto& run) { return run.get(); })}};
}

Figures::Name Figures::parse(std::string_view name) const {
    std::string_view rest = name;
    const auto next = [&] { return rest.substr(0, rest.find('.')); };
    const auto take = [&] {
        std::string word(next());
        rest.remove_prefix(std::min(word.size() + 1, rest.size()));
        return word;
    };
    const auto atVariant = [&] { return std::ranges::contains(lesson_.variants, next(), &Variant::name); };
    RunName runs;
    if (!atVariant() && next() == smallSize && lesson_.small) {
        runs.size = take();
    } else if (!atVariant() && lesson_.findRecorded(next()) != nullptr) {
        runs.size = take();
        runs.onSpark = next() != "here";
        if (!runs.onSpark) {
            take();
        }
    }
    if (!atVariant() || next() == rest) {
        fail("'{}' should be a variant's name, a dot and a figure", name);
    }
    runs.variant = take();
    return {runs, std::string(rest)};
}

Cell Figures::figure(std::string_view name) const {
    const Name& parsed = asked_.emplace_back(parse(trimmed(name)));
    const auto quantity = analysis::quantityNamed(parsed.metric);
    const Replays runs = source_ ? source_(parsed.runs) : Replays();
    const auto measured = analysis::measure(variantOf({}, runs), quantity.probe);
    return {quantity.unit, measured.transform([](auto known) { return known.median; })};
}

std::vector<Figures::Name> Figures::namedIn(const Lesson& lesson, std::string_view markdown) {
    const Figures figures(lesson);
    figures.fill(markdown);
    return figures.asked_;
}

std::string Figures::withValues(std::string_view claim) const {
    std::vector<std::string> words = split(claim, ' ');
    for (std::string& word : words) {
        if (word.contains('.') && word.find_first_of("<=>*") == std::string::npos && !parseNumber<double>(word)) {
            word += text(" ({})", figure(word).show());
        }
    }
    return join(words, " ");
}

std::string Figures::fill(std::string_view markdown) const {
    std::string filled;
    for (auto open = markdown.find("{{"); open != std::string_view::npos; open = markdown.find("{{")) {
        const auto close = markdown.find("}}", open);
        if (close == std::string_view::npos) {
            fail("a figure's {{{{ is never closed");
        }
        const std::string_view inside = markdown.substr(open + 2, close - open - 2);
        const auto slash = inside.find('/');
        const Cell first = figure(inside.substr(0, slash));
        filled += markdown.substr(0, open);
        if (slash == std::string_view::npos) {
            filled += first.show();
        } else {
            const auto second = figure(inside.substr(slash + 1)).number;
            filled += first.number && second > 0 ? showRatio(*first.number / *second) : "–";
        }
        markdown.remove_prefix(close + 2);
    }
    return filled.append(markdown);
}

std::optional<double> Figures::product(std::string_view factors) const {
    if (trimmed(factors).empty()) {
        fail("one side of a comparison is empty");
    }
    std::optional<double> result = 1;
    for (const auto& factor : split(factors, '*')) {
        const auto number = parseNumber<double>(trimmed(factor)).or_else([&] { return figure(factor).number; });
        result = result && number ? std::optional(*result * *number) : std::nullopt;
    }
    return result;
}

std::optional<bool> Figures::holds(std::string_view claim) const {
    if (const auto joint = claim.find(" and "); joint != std::string_view::npos) {
        const auto first = holds(claim.substr(0, joint));
        const auto rest = holds(claim.substr(joint + 5));
        return first && rest ? std::optional(*first && *rest) : std::nullopt;
    }
    const auto start = claim.find_first_of("<=>");
    const auto end = claim.find_first_not_of("<=>", start);
    const std::string_view sign = end == std::string_view::npos ? "" : claim.substr(start, end - start);
    if (!std::ranges::contains(std::array<std::string_view, 5>{"<", "<=", "==", ">=", ">"}, sign)) {
        fail("'{}' should compare two things with <, <=, ==, >= or >", claim);
    }
    const auto left = product(claim.substr(0, start));
    const auto right = product(claim.substr(end));
    if (!left || !right) {
        return std::nullopt;
    }
    return sign.contains(*left < *right ? '<' : *left > *right ? '>' : '=');
}

} // namespace crossings::lesson
