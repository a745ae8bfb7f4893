#include "expr/function.h"

#include <openssl/evp.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;

bool continues(char byte) {
    return (byte & 0xC0) == 0x80;
}

Integer lengthOf(Text words) {
    return std::ranges::count_if(words, std::not_fn(continues));
}

/// Where the character after the first `count` begins.
std::size_t offsetOf(Text words, Integer count) {
    std::size_t at = 0;
    for (; at < words.size() && (continues(words[at]) || count-- > 0); ++at) {
    }
    return at;
}

template <bool Upper>
void changeCase(Out out, Text words) {
    if (std::ranges::all_of(words, [](char byte) { return (byte & 0x80) == 0; })) {
        const std::size_t start = out.size();
        for (char& letter : std::span(out += words).subspan(start)) {
            letter = static_cast<char>(letter ^ (unsigned(letter - (Upper ? 'a' : 'A')) < 26 ? 0x20 : 0));
        }
        return;
    }
    icu::StringByteSink<std::string> sink(&out);
    UErrorCode status = U_ZERO_ERROR;
    (Upper ? icu::CaseMap::utf8ToUpper("", 0, {words.data(), int(words.size())}, sink, nullptr, status)
           : icu::CaseMap::utf8ToLower("", 0, {words.data(), int(words.size())}, sink, nullptr, status));
}

/// Spaces alone: SQL's trim keeps tabs and line ends.
template <bool Left, bool Right>
Text trim(Text words) {
    words.remove_prefix(Left ? std::min(words.find_first_not_of(' '), words.size()) : 0);
    return Right ? words.substr(0, words.find_last_not_of(' ') + 1) : words;
}

/// Keeps binary as it is, and makes a string of anything else.
void bindTextOrBinary(Expr& expr) {
    coerce(expr, 0, {expr.args[0]->type.kind == Kind::Binary ? Kind::Binary : Kind::String});
    expr.type = expr.args[0]->type;
    for (std::size_t index = 1; index < expr.args.size(); ++index) {
        coerce(expr, index, {Kind::Int});
    }
}

data::ColumnPtr substring(const Call& call) {
    const bool binary = call.expr.type.kind == Kind::Binary;
    return mapRows<Text, Integer, Integer>(call, [binary](Text words, Integer position, Integer length) {
        const Integer start = position > 0   ? position - 1
                              : position < 0 ? (binary ? std::ssize(words) : lengthOf(words)) + position
                                             : 0;
        const auto offset = [&](Integer count) {
            return binary ? std::size_t(std::clamp<Integer>(count, 0, std::ssize(words))) : offsetOf(words, count);
        };
        return length <= 0 ? Text() : words.substr(0, offset(start + length)).substr(offset(start));
    });
}

void bindConcat(Expr& expr) {
    const auto all = [&](Kind kind) {
        return !expr.args.empty() && std::ranges::all_of(expr.args, [&](auto& arg) { return arg->type.kind == kind; });
    };
    if (all(Kind::Array)) {
        expr.type = unify(expr);
    } else {
        signature({all(Kind::Binary) ? Kind::Binary : Kind::String},
                  all(Kind::Binary) ? Kind::Binary : Kind::String)(expr);
    }
}

data::ColumnPtr concat(const Call& call) {
    const auto args = call.args();
    return eachRow(call, args, [&](Column& out, std::size_t row) {
        for (const auto& arg : args) {
            if (out.children.empty()) {
                out.bytes += arg->string(row);
                continue;
            }
            for (std::size_t part = arg->begin(row); part < arg->end(row); ++part) {
                out.children[0].append(arg->children[0], part);
            }
        }
        out.close();
    });
}

void bindConcatWith(Expr& expr) {
    for (std::size_t index = 0; index < expr.args.size(); ++index) {
        coerce(expr, index,
               index > 0 && expr.args[index]->type.kind == Kind::Array ? data::Type::arrayOf({Kind::String}, true)
                                                                       : data::Type{Kind::String});
    }
    std::tie(expr.type, expr.nullable) = std::pair(data::Type{Kind::String}, expr.args[0]->nullable);
}

data::ColumnPtr concatWith(const Call& call) {
    const auto args = call.args();
    return eachRow(call, {args[0]}, [&](Column& out, std::size_t row) {
        Text separator;
        const auto add = [&](const Column& source, std::size_t at) {
            if (!source.isNull(at)) {
                out.bytes.append(std::exchange(separator, args[0]->string(row))).append(source.string(at));
            }
        };
        for (const auto& arg : args | std::views::drop(1)) {
            if (arg->children.empty()) {
                add(*arg, row);
            }
            for (std::size_t part = arg->begin(row); !arg->children.empty() && part < arg->end(row); ++part) {
                add(arg->children[0], part);
            }
        }
        out.close();
    });
}

/// % is any run of characters, _ is one, and a backslash makes the next plain.
bool isLike(Text words, Text pattern) {
    std::optional<std::pair<Text, Text>>
        retry; // after the last %: the pattern, and the words that it has not yet tried
    while (true) {
        const std::size_t escape = pattern.starts_with('\\') ? 1 : 0;
        if (escape > 0 && (pattern.size() < 2 || !Text("%_\\").contains(pattern[1]))) {
            fail("[INVALID_FORMAT.ESC_IN_THE_MIDDLE] In a LIKE pattern, the escape character may only precede %, _ or "
                 "itself. SQLSTATE: 42601");
        }
        if (pattern.starts_with('%')) {
            retry = {pattern = pattern.substr(1), words};
        } else if (!pattern.empty() && !words.empty() && (pattern[0] == '_' || pattern[escape] == words[0])) {
            words.remove_prefix(pattern[0] == '_' ? offsetOf(words, 1) : 1);
            pattern.remove_prefix(1 + escape);
        } else if ((pattern.empty() && words.empty()) || !retry || retry->second.empty()) {
            return pattern.empty() && words.empty();
        } else {
            retry->second.remove_prefix(std::max(offsetOf(retry->second, 1), 1UZ));
            std::tie(pattern, words) = *retry;
        }
    }
}

Kernel digest(const char* algorithm) {
    return [algorithm](const Call& call) {
        const std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> kind(EVP_MD_fetch(nullptr, algorithm, nullptr),
                                                                   EVP_MD_free);
        const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
        return mapRows<Text>(call, [&](Out out, Text bytes) {
            std::array<unsigned char, EVP_MAX_MD_SIZE> sum;
            unsigned size = 0;
            if (EVP_DigestInit_ex(state.get(), kind.get(), nullptr) != 1 ||
                EVP_DigestUpdate(state.get(), bytes.data(), bytes.size()) != 1 ||
                EVP_DigestFinal_ex(state.get(), sum.data(), &size) != 1) {
                fail("OpenSSL could not compute {}.", algorithm);
            }
            for (const unsigned char byte : std::span(sum).first(size)) {
                (out += "0123456789abcdef"[byte >> 4]) += "0123456789abcdef"[byte & 15];
            }
        });
    };
}

} // namespace

Functions stringFunctions() {
    const Binder ofText = signature({Kind::String}, Kind::String);
    const Binder textTest = signature({Kind::String}, Kind::Boolean);
    const auto plainly = [](auto function) {
        return rowwise<Text>([function](Text words) { return function(words); });
    };
    return {
        {"lower", 1, 1, ofText, rowwise<Text>(changeCase<false>)},
        {"upper", 1, 1, ofText, rowwise<Text>(changeCase<true>)},
        {"trim", 1, 1, ofText, plainly(trim<true, true>)},
        {"ltrim", 1, 1, ofText, plainly(trim<true, false>)},
        {"rtrim", 1, 1, ofText, plainly(trim<false, true>)},
        {"length", 1, 1, [](Expr& expr) { (bindTextOrBinary(expr), expr.type = {Kind::Int}); },
         [](const Call& call) {
             const bool binary = call.expr.args[0]->type.kind == Kind::Binary;
             return mapRows<Text>(call, [binary](Text words) { return binary ? std::ssize(words) : lengthOf(words); });
         }},
        {"substring", 3, 3, bindTextOrBinary, substring},
        {"substr", 3, 3, bindTextOrBinary, substring},
        {"concat", 0, many, bindConcat, concat},
        {"concat_ws", 1, many, bindConcatWith, concatWith, {}, false},
        {"startswith", 2, 2, textTest,
         rowwise<Text, Text>([](Text words, Text part) { return words.starts_with(part); })},
        {"endswith", 2, 2, textTest, rowwise<Text, Text>([](Text words, Text part) { return words.ends_with(part); })},
        {"contains", 2, 2, textTest, rowwise<Text, Text>([](Text words, Text part) { return words.contains(part); })},
        {"like", 2, 2, textTest, rowwise<Text, Text>(isLike), "{0} LIKE {1}"},
        {"md5", 1, 1, signature({Kind::Binary}, Kind::String), digest("MD5")},
        {"sha1", 1, 1, signature({Kind::Binary}, Kind::String), digest("SHA1")},
    };
}

} // namespace crossings::expr
