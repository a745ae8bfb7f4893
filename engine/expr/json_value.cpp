#include "expr/json_value.h"

#include "base/text.h"
#include "data/printing.h"

#include <boost/locale/encoding_utf.hpp>

namespace crossings::expr {
namespace {

using Text = std::string_view;
constexpr Text escaped = "\"\\\b\f\n\r\t/'";
constexpr Text escapes = "\"\\bfnrt/'";

bool skip(Text& rest, Text mark = {}) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    const bool found = rest.starts_with(mark);
    rest.remove_prefix(found ? mark.size() : 0);
    return found;
}

bool takeString(Text& rest, std::string& out) {
    const char quote = skip(rest, "\"") ? '"' : skip(rest, "'") ? '\'' : '\0';
    while (quote != 0 && !rest.empty() && rest[0] != quote && static_cast<unsigned char>(rest[0]) >= ' ') {
        if (rest[0] != '\\') {
            out += rest[0];
            rest.remove_prefix(1);
        } else if (rest.size() > 1 && escapes.contains(rest[1])) {
            out += escaped[escapes.find(rest[1])];
            rest.remove_prefix(2);
        } else {
            std::u16string units;
            for (std::uint16_t unit = 0; rest.starts_with("\\u") && rest.size() >= 6 &&
                                         std::from_chars(&rest[2], rest.data() + 6, unit, 16).ptr == rest.data() + 6;
                 rest.remove_prefix(6)) {
                units += char16_t(unit);
            }
            if (units.empty()) {
                return false;
            }
            out += boost::locale::conv::utf_to_utf<char>(units);
        }
    }
    return quote != 0 && rest.starts_with(quote) && skip(rest, {&quote, 1});
}

bool isNumber(Text word) {
    const Text digits = word.substr(word.starts_with('-') ? 1 : 0);
    const auto isDigit = [](char letter) { return unsigned(letter - '0') < 10; };
    return word == "NaN" || digits == "Infinity" ||
           (!digits.empty() && isDigit(digits[0]) && isDigit(digits.back()) &&
            (digits[0] != '0' || digits.size() == 1 || !isDigit(digits[1])) && data::parseReal(word, false));
}

} // namespace

std::optional<JsonValue> JsonValue::take(Text& rest, int depth) {
    skip(rest);
    const Text start = rest;
    JsonValue value;
    if (rest.starts_with('"') || rest.starts_with('\'')) {
        value.is = Is::String;
        if (!takeString(rest, value.words)) {
            return std::nullopt;
        }
    } else if (const bool isObject = skip(rest, "{"); isObject || skip(rest, "[")) {
        value.is = isObject ? Is::Object : Is::Array;
        while (!skip(rest, isObject ? "}" : "]")) {
            std::string key;
            const bool begun = depth < 99 && (value.parts.empty() || skip(rest, ",")) &&
                               (!isObject || (takeString(rest, key) && skip(rest, ":")));
            auto part = begun ? take(rest, depth + 1) : std::nullopt;
            if (!part) {
                return std::nullopt;
            }
            value.parts.emplace_back(std::move(*part)).key = std::move(key);
        }
    } else {
        const Text word = rest.substr(0, rest.find_first_of(" \t\r\n,]}"));
        rest.remove_prefix(word.size());
        value.is = word == "null" ? Is::Null : word == "true" || word == "false" ? Is::Boolean : Is::Number;
        if (value.is == Is::Number && !isNumber(word)) {
            return std::nullopt;
        }
    }
    value.written = start.substr(0, start.size() - rest.size());
    return value;
}

void JsonValue::print(std::string& out) const {
    if (is == Is::String) {
        printJsonString(words, out);
    } else if (is == Is::Number && written.find_first_of(".eE") != Text::npos) {
        out += data::showReal(*data::parseReal(written, false), false);
    } else if (is < Is::Array) {
        out += written;
    } else {
        out += written.front();
        for (const JsonValue& part : parts) {
            out += &part == parts.data() ? "" : ",";
            if (is == Is::Object) {
                printJsonString(part.key, out);
                out += ':';
            }
            part.print(out);
        }
        out += written.back();
    }
}

void printJsonString(Text words, std::string& out) {
    out += '"';
    for (const char letter : words) {
        if (const bool control = static_cast<unsigned char>(letter) < ' ';
            !control && letter != '"' && letter != '\\') {
            out += letter;
        } else {
            out += escaped.contains(letter) ? std::string{'\\', escapes[escaped.find(letter)]}
                                            : text("\\u{:04X}", int(letter));
        }
    }
    out += '"';
}

} // namespace crossings::expr
