#include "lesson/excerpt.h"

#include "base/notebook.h"
#include "base/secrets.h"
#include "base/text.h"

namespace crossings::lesson {
namespace {

using Change = CodeLine::Change;
/// A line, with those that its brackets run on to.
using Statement = std::vector<std::string>;
using Statements = std::vector<Statement>;

constexpr std::size_t mostStatements = 400;

std::size_t indentOf(const std::string& line) {
    return line.find_first_not_of(" \t");
}

bool mentions(const Statement& statement, const std::string& words) {
    return std::ranges::any_of(statement, [&](const std::string& line) { return line.contains(words); });
}

Statements statementsOf(const Path& file) {
    Statements statements;
    std::ptrdiff_t open = 0;
    const std::string source = plainLines(readScript(file));
    Secrets secrets;
    secrets.learnFrom(source);
    for (const std::string& line : split(secrets.hide(source), '\n')) {
        if (trimmed(line).empty()) {
            continue;
        }
        if (open <= 0) {
            open = 0;
            statements.emplace_back();
        }
        statements.back().push_back(line);
        // Scala's braces hold blocks, which are no one statement.
        const std::string_view opening = file.extension() == ".scala" ? "([" : "([{";
        const std::string_view closing = file.extension() == ".scala" ? ")]" : ")]}";
        open += std::ranges::count_if(line, [&](char letter) { return opening.contains(letter); });
        open -= std::ranges::count_if(line, [&](char letter) { return closing.contains(letter); });
    }
    return statements;
}

/// The body of `def job`, or all of a script that has none.
Statements jobOf(const Statements& all) {
    const auto head = std::ranges::find_if(all, [](const Statement& one) { return one[0].starts_with("def job"); });
    if (head == all.end()) {
        return all;
    }
    return {head + 1, std::find_if(head + 1, all.end(), [](const Statement& one) { return indentOf(one[0]) == 0; })};
}

Statements between(const Statements& all, const Code& code, const Path& file) {
    const auto find = [&](Statements::const_iterator start, const std::string& words) {
        const auto found = std::find_if(start, all.end(), [&](const Statement& one) { return mentions(one, words); });
        if (found == all.end()) {
            fail("{} has no line with '{}'", file.filename().string(), words);
        }
        return found;
    };
    Statements job = jobOf(all);
    if (job.empty()) {
        return job;
    }
    const auto first = code.from.empty() ? std::ranges::search(all, job).begin() : find(all.begin(), code.from);
    if (!code.until.empty()) {
        return {first, find(first, code.until) + 1};
    }
    if (code.from.empty()) {
        return job;
    }
    return {first, std::find_if(first + 1, all.end(), [](const Statement& one) { return indentOf(one[0]) == 0; })};
}

void removeIndent(std::span<Statement> statements) {
    std::size_t least = std::string::npos;
    for (const std::string& line : statements | std::views::join) {
        least = std::min(least, indentOf(line));
    }
    for (std::string& line : statements | std::views::join) {
        line.erase(0, least);
    }
}

struct Marked {
    Statement statement;
    Change change;
};

/// By their longest common subsequence.
std::vector<Marked> differenceOf(const Statements& before, const Statements& after) {
    std::vector common(before.size() + 1, std::vector<int>(after.size() + 1));
    for (std::size_t old = before.size(); old-- > 0;) {
        for (std::size_t fresh = after.size(); fresh-- > 0;) {
            common[old][fresh] = before[old] == after[fresh] ? common[old + 1][fresh + 1] + 1
                                                             : std::max(common[old + 1][fresh], common[old][fresh + 1]);
        }
    }
    std::vector<Marked> marked;
    for (std::size_t old = 0, fresh = 0; old < before.size() || fresh < after.size();) {
        if (old < before.size() && fresh < after.size() && before[old] == after[fresh]) {
            marked.push_back({before[old++], Change::Same});
            ++fresh;
        } else if (fresh == after.size() || (old < before.size() && common[old + 1][fresh] >= common[old][fresh + 1])) {
            marked.push_back({before[old++], Change::Removed});
        } else {
            marked.push_back({after[fresh++], Change::Added});
        }
    }
    return marked;
}

Statements eachLineOf(const Statement& statement) {
    return {std::from_range,
            statement | std::views::transform([](const std::string& line) { return Statement{line}; })};
}

/// A long statement that was only changed inside is compared line by line.
std::vector<Marked> refined(const std::vector<Marked>& coarse) {
    std::vector<Marked> fine;
    for (const Marked& one : coarse) {
        const bool replacesLast = one.change == Change::Added && !fine.empty() && fine.back().change == Change::Removed;
        if (replacesLast && fine.back().statement.front() == one.statement.front()) {
            const Statements before = eachLineOf(fine.back().statement);
            fine.pop_back();
            fine.append_range(differenceOf(before, eachLineOf(one.statement)));
        } else {
            fine.push_back(one);
        }
    }
    return fine;
}

const Variant& variantShown(const Lesson& lesson, const Beat& beat, const std::string& name) {
    const auto& variants = beat.size == smallSize && lesson.small ? lesson.small->variants : lesson.variants;
    return variants.at(lesson.variantNamed(name));
}

const Path& fileShown(const Variant& variant) {
    return variant.twin.empty() ? variant.script : variant.twin;
}

Statements codeOf(const Variant& variant, const Variant& other, const Code& code) {
    Statements statements = between(statementsOf(fileShown(variant)), code, fileShown(variant));
    statements.resize(std::min(statements.size(), mostStatements));
    const auto pastTheJob =
        std::ranges::find_if(statements, [](const Statement& one) { return indentOf(one[0]) == 0; });
    removeIndent({statements.begin(), pastTheJob});
    for (const auto& [name, value] : variant.settings | std::views::reverse) {
        if (!other.settings.contains(name) || other.settings.at(name) != value) {
            statements.insert(statements.begin(), {text("--conf {}={}", name, Secrets().hideSetting(name, value))});
        }
    }
    return statements;
}

std::vector<Marked> litStatementsOf(const Lesson& lesson, const Beat& beat) {
    std::vector<Marked> found;
    for (const std::string& name : beat.variants) {
        for (const Statement& statement : statementsOf(fileShown(variantShown(lesson, beat, name)))) {
            if (std::ranges::any_of(beat.lines, [&](auto& words) { return mentions(statement, words); })) {
                Statements alone{statement};
                removeIndent(alone);
                if (!std::ranges::contains(found, alone.front(), &Marked::statement)) {
                    found.push_back({alone.front(), Change::Same});
                }
            }
        }
    }
    return found;
}

} // namespace

std::vector<CodeLine> excerptFor(const Lesson& lesson, const Beat& beat) {
    std::vector<Marked> marked;
    if (const auto* code = std::get_if<Code>(&beat.show)) {
        const Variant& before = variantShown(lesson, beat, beat.variants.front());
        const Variant& after = variantShown(lesson, beat, beat.variants.back());
        marked = refined(differenceOf(codeOf(before, after, *code), codeOf(after, before, *code)));
    } else if (!beat.lines.empty()) {
        marked = litStatementsOf(lesson, beat);
    }
    for (const std::string& words : beat.lines) {
        if (std::ranges::none_of(marked, [&](const Marked& one) { return mentions(one.statement, words); })) {
            fail("no line that this beat shows has '{}'", words);
        }
    }
    std::vector<CodeLine> lines;
    for (const auto& [statement, change] : marked) {
        const bool lit = std::ranges::any_of(beat.lines, [&](auto& words) { return mentions(statement, words); });
        for (const std::string& line : statement) {
            lines.push_back({line, change, lit});
        }
    }
    return lines;
}

} // namespace crossings::lesson
