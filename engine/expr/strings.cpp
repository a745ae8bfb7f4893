#include "expr/function.h"

#include <openssl/evp.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/stringoptions.h>

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;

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

/// Unless told otherwise spaces alone: SQL's trim keeps tabs and line ends.
Function trimming(const char* name, bool left, bool right) {
    const auto trim = [=](Text words, Text unwanted = " ") {
        for (std::size_t size = 0;
             left && !words.empty() && unwanted.contains(words.substr(0, size = std::max(offsetOf(words, 1), 1UZ)));) {
            words.remove_prefix(size);
        }
        for (Integer start = std::ssize(words) - 1;
             right && start >= 0 && (continues(words[start]) || unwanted.contains(words.substr(start))); --start) {
            words = continues(words[start]) ? words : words.substr(0, start);
        }
        return words;
    };
    const auto kernel = [=](const Call& call) {
        return call.expr.args.size() == 1
                   ? mapRows<Text>(call, [=](Text words) { return trim(words); })
                   : mapRows<Text, Text>(call, [=](Text unwanted, Text words) { return trim(words, unwanted); });
    };
    const auto describe = [=](const Expr& expr, bool ids) {
        return expr.args.size() == 1 ? text("{}({})", name, display(expr.args, ids))
                                     : text("TRIM({} {} FROM {})",
                                            left == right ? "BOTH"
                                            : left        ? "LEADING"
                                                          : "TRAILING",
                                            display(expr.args[0], ids), display(expr.args[1], ids));
    };
    return {name, signature({Kind::String}, Kind::String), kernel, {}, true, describe};
}

void capitalize(Out out, Text words) {
    for (Text separator; const auto part : words | std::views::split(' ')) {
        const Text word(part);
        out += std::exchange(separator, " ");
        if (offsetOf(word, 1) <= 1) {
            changeCase<true>(out, word.substr(0, 1));
        } else {
            icu::StringByteSink<std::string> sink(&out);
            UErrorCode status = U_ZERO_ERROR;
            icu::CaseMap::utf8ToTitle("", U_TITLECASE_WHOLE_STRING, nullptr, word.substr(0, offsetOf(word, 1)), sink,
                                      nullptr, status);
        }
        changeCase<false>(out, word.substr(offsetOf(word, 1)));
    }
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
            reject("INVALID_FORMAT.ESC_IN_THE_MIDDLE", "42601",
                   "In a LIKE pattern, the escape character may only precede %, _ or itself.");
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
            std::array<char, 2UZ * EVP_MAX_MD_SIZE> hex;
            for (std::size_t index = 0; index < size; ++index) {
                hex[2 * index] = "0123456789abcdef"[sum[index] >> 4];
                hex[(2 * index) + 1] = "0123456789abcdef"[sum[index] & 15];
            }
            out.append(hex.data(), 2UZ * size);
        });
    };
}

} // namespace

Integer lengthOf(Text words) {
    return std::ranges::count_if(words, std::not_fn(continues));
}

std::size_t offsetOf(Text words, Integer count) {
    std::size_t at = 0;
    for (; at < words.size() && (continues(words[at]) || count-- > 0); ++at) {
    }
    return at;
}

Functions stringFunctions() {
    const Binder ofText = signature({Kind::String}, Kind::String);
    const Binder textTest = signature({Kind::String}, Kind::Boolean);
    return {
        {"lower", ofText, rowwise<Text>(changeCase<false>)},
        {"upper", ofText, rowwise<Text>(changeCase<true>)},
        trimming("trim", true, true),
        trimming("ltrim", true, false),
        trimming("rtrim", false, true),
        {"initcap", ofText, rowwise<Text>(capitalize)},
        {"length", [](Expr& expr) { (bindTextOrBinary(expr), expr.type = {Kind::Int}); },
         [](const Call& call) {
             const bool binary = call.expr.args[0]->type.kind == Kind::Binary;
             return mapRows<Text>(call, [binary](Text words) { return binary ? std::ssize(words) : lengthOf(words); });
         }},
        {"substring", bindTextOrBinary, substring},
        {"substr", bindTextOrBinary, substring},
        {"concat", bindConcat, concat},
        {"concat_ws", bindConcatWith, concatWith, {}, false},
        {"startswith", textTest, rowwise<Text, Text>([](Text words, Text part) { return words.starts_with(part); })},
        {"endswith", textTest, rowwise<Text, Text>([](Text words, Text part) { return words.ends_with(part); })},
        {"contains", textTest, rowwise<Text, Text>([](Text words, Text part) { return words.contains(part); })},
        {"like", textTest, rowwise<Text, Text>(isLike), "{0} LIKE {1}"},
        {"md5", signature({Kind::Binary}, Kind::String), digest("MD5")},
        {"sha1", signature({Kind::Binary}, Kind::String), digest("SHA1")},
        {"sha224", signature({Kind::Binary}, Kind::String), digest("SHA224")},
        {"sha256", signature({Kind::Binary}, Kind::String), digest("SHA256")},
        {"sha384", signature({Kind::Binary}, Kind::String), digest("SHA384")},
        {"sha512", signature({Kind::Binary}, Kind::String), digest("SHA512")},
        standingFor("sha2",
                    [](Expr& expr) {
                        const std::string bits = display(expr.args[1]);
                        expr.nullable = true;
                        return call("sha" + (bits == "0" ? "256" : bits), {expr.args[0]});
                    }),
        standingFor("ilike",
                    [](Expr& expr) {
                        return call("like", {call("lower", {expr.args[0]}), call("lower", {expr.args[1]})}, expr.line);
                    }),
    };
}

} // namespace crossings::expr
