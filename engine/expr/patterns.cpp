#include "expr/function.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace crossings::expr {
namespace {

using data::Kind;

/// PCRE2 reads Java's patterns alike, but for the intersection of classes and Java's own names for them.
class Regex {
public:
    explicit Regex(Text pattern) {
        int error = 0;
        std::size_t place = 0;
        const std::string whole = "(*ANYCRLF)" + std::string(pattern);
        code_.reset(pcre2_compile(PCRE2_SPTR(whole.data()), whole.size(), PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error,
                                  &place, nullptr),
                    pcre2_code_free);
        if (!code_ || (pattern.contains('[') && (pattern.contains("&&") || pattern.contains("[[")))) {
            fail("[INVALID_PARAMETER_VALUE.PATTERN] The pattern '{}' is invalid, or has a class that Crossings does "
                 "not support. SQLSTATE: 22023",
                 pattern);
        }
        pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
        found_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free);
    }

    /// Calls `visit` with each match while it returns true.
    void forEach(Text words, const auto& visit) {
        for (std::size_t from = 0; from <= words.size();) {
            const auto match = [&](unsigned options) {
                return pcre2_match(code_.get(), PCRE2_SPTR(words.data()), words.size(), from, options, found_.get(),
                                   nullptr);
            };
            int result = match(0);
            result = result == PCRE2_ERROR_JIT_STACKLIMIT ? match(PCRE2_NO_JIT) : result;
            if (result < PCRE2_ERROR_NOMATCH) {
                fail("A regular expression backtracks past its limit on '{}'.", shortened(words, 60));
            }
            if (result < 0 || !visit(group(words, 0))) {
                return;
            }
            const Text whole = group(words, 0);
            for (from = whole.end() - words.begin() + (whole.empty() ? 1 : 0);
                 from < words.size() && continues(words[from]); ++from) {
            }
        }
    }

    Integer groups() const { return Integer{pcre2_get_ovector_count(found_.get())} - 1; }

    Text group(Text words, Integer index) const {
        if (index < 0 || index > groups()) {
            fail("[INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX] Expects group index between 0 and {}, but got {}. "
                 "SQLSTATE: 22023",
                 groups(), index);
        }
        const std::size_t* ends = pcre2_get_ovector_pointer(found_.get()) + (2 * index);
        return ends[0] == PCRE2_UNSET ? Text() : words.substr(ends[0], ends[1] - ends[0]);
    }

private:
    std::shared_ptr<pcre2_code> code_;
    std::shared_ptr<pcre2_match_data> found_;
};

void expand(const Regex& regex, Text words, Text replacement, Out out) {
    const auto digitAt = [&](std::size_t at) {
        return at < replacement.size() && unsigned(replacement[at] - '0') < 10 ? replacement[at] - '0' : -1;
    };
    for (std::size_t at = 0; at < replacement.size(); ++at) {
        if ((replacement[at] == '$' && digitAt(at + 1) < 0) || replacement.substr(at) == "\\") {
            fail("[INVALID_REGEXP_REPLACE] In the replacement '{}', $ needs a group's number and \\ a character. "
                 "SQLSTATE: 22023",
                 replacement);
        }
        if (replacement[at] != '$') {
            out += replacement[at += replacement[at] == '\\' ? 1 : 0];
            continue;
        }
        Integer index = digitAt(++at);
        while (digitAt(at + 1) >= 0 && (index * 10) + digitAt(at + 1) <= regex.groups()) {
            index = (index * 10) + digitAt(++at);
        }
        out += regex.group(words, index);
    }
}

data::ColumnPtr replaced(const Call& call) {
    return mapRows<Text, Text, Text>(call, [&](Out out, Text words, Text pattern, Text replacement) {
        auto& regex = call.compiled<Regex>(pattern);
        const char* copied = words.begin();
        regex.forEach(words, [&](Text match) {
            out.append(std::exchange(copied, match.end()), match.begin());
            expand(regex, words, replacement, out);
            return true;
        });
        out.append(copied, words.end());
    });
}

data::ColumnPtr extracted(const Call& call) {
    return mapRows<Text, Text, Integer>(call, [&](Out out, Text words, Text pattern, Integer index) {
        auto& regex = call.compiled<Regex>(pattern);
        regex.forEach(words, [&](Text) { return (out += regex.group(words, index), false); });
    });
}

data::ColumnPtr matches(const Call& call) {
    return mapRows<Text, Text>(call, [&](Text words, Text pattern) {
        bool found = false;
        call.compiled<Regex>(pattern).forEach(words, [&](Text) { return !(found = true); });
        return found;
    });
}

data::ColumnPtr pieces(const Call& call) {
    const auto args = call.args();
    return eachRow(call, args, [&](data::Column& out, std::size_t row) {
        const Text words = args[0]->string(row);
        const Text pattern = args[1]->string(row);
        Integer left = args[2]->integer(row) > 0 ? args[2]->integer(row) : INT64_MAX;
        const char* start = words.begin();
        call.compiled<Regex>(pattern).forEach(words, [&](Text match) {
            if (match.end() != words.begin() && (!pattern.empty() || match.begin() != words.end()) && --left > 0) {
                out.children[0].push(Text(std::exchange(start, match.end()), match.begin()));
            }
            return left > 0;
        });
        out.children[0].push(Text(start, words.end()));
        out.close();
    });
}

} // namespace

Functions patternFunctions() {
    const auto number = [](Integer value) { return literal(Kind::Int, value); };
    const Binder indexed = signature({Kind::String, Kind::String, Kind::Int}, Kind::String);
    return {
        {"rlike", 2, 2, signature({Kind::String}, Kind::Boolean), matches, "RLIKE({*})"},
        {"regexp_replace", 3, 3, signature({Kind::String}, Kind::String), replaced, "regexp_replace({*}, 1)"},
        {"regexp_extract", 2, 3, withDefaults(2, {number(1)}, indexed), extracted},
        {"split", 2, 3,
         withDefaults(2, {number(-1)},
                      [=](Expr& expr) { (indexed(expr), expr.type = data::Type::arrayOf({Kind::String}, false)); }),
         pieces},
    };
}

} // namespace crossings::expr
