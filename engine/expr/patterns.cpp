#include "base/regex.h"
#include "codec/utf8.h"
#include "expr/function.h"

namespace crossings::expr {
namespace {

using data::Kind;

void expand(const Regex& regex, Text words, Text replacement, Out out) {
    const auto digitAt = [&](std::size_t at) {
        return at < replacement.size() && unsigned(replacement[at] - '0') < 10 ? replacement[at] - '0' : -1;
    };
    for (std::size_t at = 0; at < replacement.size(); ++at) {
        if ((replacement[at] == '$' && digitAt(at + 1) < 0) || replacement.substr(at) == "\\") {
            failWith({ErrorKind::Runtime, "INVALID_REGEXP_REPLACE", "22023"},
                     "In the replacement '{replacement}', $ needs a group's number and \\ a character.", replacement);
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
    std::string spare;
    return mapRows<Text, Text, Text>(call, [&](Out out, Text given, Text pattern, Text replacement) {
        const Text words = codec::asJavaReads(given, spare);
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
    std::string spare;
    return mapRows<Text, Text, Integer>(call, [&](Out out, Text given, Text pattern, Integer index) {
        const Text words = codec::asJavaReads(given, spare);
        auto& regex = call.compiled<Regex>(pattern);
        regex.forEach(words, [&](Text) { return (out += regex.group(words, index), false); });
    });
}

data::ColumnPtr matches(const Call& call) {
    std::string spare;
    return mapRows<Text, Text>(call, [&](Text given, Text pattern) {
        const Text words = codec::asJavaReads(given, spare);
        bool found = false;
        call.compiled<Regex>(pattern).forEach(words, [&](Text) { return !(found = true); });
        return found;
    });
}

data::ColumnPtr pieces(const Call& call) {
    const auto args = call.args();
    std::string spare;
    return eachRow(call, args, [&](data::Column& out, std::size_t row) {
        const Text words = codec::asJavaReads(args[0]->string(row), spare);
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
    const Binder indexed = signature({Kind::String, Kind::String, Kind::Int}, Kind::String);
    return {
        {"rlike", signature({Kind::String}, Kind::Boolean), matches, "RLIKE({*})"},
        {"regexp_replace", signature({Kind::String}, Kind::String), replaced, "regexp_replace({*}, 1)"},
        {"regexp_extract", indexed, extracted},
        {"split", [=](Expr& expr) { (indexed(expr), expr.type = data::Type::arrayOf({Kind::String}, false)); }, pieces},
    };
}

} // namespace crossings::expr
