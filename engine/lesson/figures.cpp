#include "lesson/figures.h"

#include "analysis/quantities.h"
#include "base/text.h"

namespace crossings::lesson {

using analysis::Cell;

Cell Figures::figure(std::string_view name) const {
    name = trimmed(name);
    const std::string variant(name.substr(0, name.find('.')));
    if (variant == name || !std::ranges::contains(lesson_.variants, variant, &Variant::name)) {
        fail("'{}' should be a variant's name, a dot and a figure", name);
    }
    const auto quantity = analysis::quantityNamed(std::string(name.substr(variant.size() + 1)));
    const auto runs = runs_.find(variant);
    const auto measured = runs == runs_.end() ? std::nullopt : analysis::measure(runs->second, quantity.probe);
    return {quantity.unit, measured.transform([](auto known) { return known.median; })};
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
