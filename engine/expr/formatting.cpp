#include "data/decimal.h"
#include "expr/function.h"

#include <climits>
#include <cmath>

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;

constexpr Integer longestString = 1 << 30;

void repeat(Out out, Text words, Integer times) {
    const std::size_t start = out.size();
    const std::size_t size = std::max<Integer>(times, 0) * words.size();
    if (size > std::size_t{longestString}) {
        fail("java.lang.OutOfMemoryError: Requested array size exceeds VM limit (a string of {})",
             showBytes(Bytes(size)));
    }
    out.append(words.substr(0, size));
    while (out.size() - start < size) { // it doubles each time
        out.append(out, start, std::min(out.size() - start, size - (out.size() - start)));
    }
}

template <bool Left>
void pad(Out out, Text words, Integer length, Text filler) {
    const Integer missing = filler.empty() ? 0 : std::max<Integer>(length - lengthOf(words), 0);
    const Text kept = words.substr(0, offsetOf(words, length));
    out += Left ? "" : kept;
    if (missing > 0) {
        repeat(out, filler, missing / lengthOf(filler));
        out += filler.substr(0, offsetOf(filler, missing % lengthOf(filler)));
    }
    out += Left ? kept : "";
}

Text takeLetter(Text& words) {
    const Text letter = words.substr(0, std::max(offsetOf(words, 1), 1UZ));
    words.remove_prefix(letter.size());
    return letter;
}

void replace(Out out, Text words, Text wanted, Text replacement) {
    for (std::size_t at = 0; !wanted.empty() && (at = words.find(wanted)) != Text::npos;
         words.remove_prefix(at + wanted.size())) {
        out.append(words.substr(0, at)).append(replacement);
    }
    out += words;
}

void translate(Out out, Text words, Text from, Text to) {
    while (!words.empty()) {
        const Text letter = takeLetter(words);
        const std::size_t at = from.find(letter);
        const Text rest = at == Text::npos ? letter : to.substr(offsetOf(to, lengthOf(from.substr(0, at))));
        out += rest.substr(0, offsetOf(rest, 1));
    }
}

Integer locate(Text wanted, Text words, Integer start) {
    const std::size_t at = start < 1 ? Text::npos : words.find(wanted, offsetOf(words, start - 1));
    return at == Text::npos ? 0 : wanted.empty() ? 1 : lengthOf(words.substr(0, at)) + 1;
}

Text substringIndex(Text words, Text delimiter, Integer count) {
    std::size_t at = count > 0 ? Text::npos : words.size();
    for (Integer left = std::abs(count); left > 0 && !delimiter.empty(); --left) {
        at = count > 0 ? words.find(delimiter, at + 1) : at == 0 ? Text::npos : words.rfind(delimiter, at - 1);
        if (at == Text::npos) {
            return words;
        }
    }
    return count == 0 || delimiter.empty() ? "" : count > 0 ? words.substr(0, at) : words.substr(at + delimiter.size());
}

std::string grouped(std::string number) {
    const Integer first = number.starts_with('-') ? 1 : 0;
    for (Integer at = Integer(std::min(number.find('.'), number.size())) - 3; at > first; at -= 3) {
        number.insert(at, ",");
    }
    return number;
}

/// Half to even, on the exact value.
std::string fixed(const Column& column, std::size_t row, int digits) {
    if (column.type.isReal()) {
        const double value = column.real(row);
        return std::isnan(value)   ? "NaN"
               : std::isinf(value) ? value < 0 ? "-∞" : "∞"
                                   : grouped(text("{:.{}f}", value, digits));
    }
    const data::Wide value = column.type.kind == Kind::Decimal ? column.decimal(row) : column.integer(row);
    const int kept = std::min(digits, column.type.scale);
    const data::Wide unit = data::powerOfTen(column.type.scale - kept);
    const data::Wide size = value < 0 ? -value : value;
    const data::Wide rounded = (size / unit) + (2 * (size % unit) + (size / unit % 2) > unit ? 1 : 0);
    return grouped((value < 0 ? "-" : "") + data::showDecimal({rounded, kept})) + (kept == 0 && digits > 0 ? "." : "") +
           std::string(digits - kept, '0');
}

void bindFormatNumber(Expr& expr) {
    if (expr.args[1]->type.kind == Kind::String) {
        unsupported("format_number with a pattern");
    }
    coerce(expr, 0, expr.args[0]->type.isNumeric() ? expr.args[0]->type : data::Type{Kind::Double});
    coerce(expr, 1, {Kind::Int});
    std::tie(expr.type, expr.nullable) = std::pair(data::Type{Kind::String}, true);
}

data::ColumnPtr formatNumber(const Call& call) {
    const auto args = call.args();
    return eachRow(call, args, [&](Column& out, std::size_t row) {
        const Integer digits = args[1]->integer(row);
        digits < 0 ? out.pushNull() : out.push(Text(fixed(*args[0], row, int(std::min<Integer>(digits, 340)))));
    });
}

/// One of java.util.Formatter's conversions, before padding.
std::string converted(char kind, std::optional<int> precision, const Column& column, std::size_t row,
                      const data::Zone& zone) {
    std::string words;
    data::appendText(column, row, zone, false, words);
    if (column.isNull(row) ||
        (kind == 's' && !column.type.isMoment() && !column.type.isInterval() && !column.type.isNested())) {
        words = column.isNull(row) ? "null" : words;
        return words.substr(0, offsetOf(words, precision.value_or(INT_MAX)));
    }
    if ((kind == 'd' && column.type.isIntegral()) ||
        (kind == 'f' && column.type.isReal() && !std::isfinite(column.real(row)))) {
        return words;
    }
    if (kind == 'f' && column.type.isReal() && precision <= 20) { // half up, on the shortest digits
        const int digits = precision.value_or(6);
        if (const auto value = data::rescale(*data::parseDecimal(data::showReal(std::abs(column.real(row)), false)),
                                             data::Type::decimal(38, digits))) {
            return (std::signbit(column.real(row)) ? "-" : "") + data::showDecimal({*value, digits});
        }
    }
    unsupported("%{} of {} in format_string", kind, column.type.name());
}

data::ColumnPtr formatString(const Call& call) {
    const auto args = call.args();
    return eachRow(call, {args[0]}, [&](Column& out, std::size_t row) {
        Text rest = args[0]->string(row);
        const auto take = [&](const char* letters) {
            const Text run = rest.substr(0, rest.find_first_not_of(letters));
            rest.remove_prefix(run.size());
            return run;
        };
        for (std::size_t next = 1; rest.contains('%');) {
            out.bytes += rest.substr(0, rest.find('%'));
            rest.remove_prefix(rest.find('%') + 1);
            const Text flags = take("-0,");
            const int width = parseNumber<int>(take("0123456789")).value_or(0);
            const auto precision = take(".").empty() ? std::nullopt : parseNumber<int>(take("0123456789"));
            const char kind = rest.empty() ? '?' : takeLetter(rest)[0];
            if (kind != '%' && next == args.size()) {
                fail("java.util.MissingFormatArgumentException: Format specifier '%{}'", kind);
            }
            std::string words = kind == '%' ? "%" : converted(kind, precision, *args[next++], row, call.context.zone);
            words = flags.contains(',') && !words.ends_with("Infinity") && words != "null" ? grouped(words) : words;
            const bool zeros = flags.contains('0') && words != "null";
            out.bytes += words.insert(flags.contains('-')               ? words.size()
                                      : zeros && words.starts_with('-') ? 1
                                                                        : 0,
                                      std::clamp<Integer>(width - lengthOf(words), 0, 1 << 16), zeros ? '0' : ' ');
        }
        out.bytes += rest;
        out.close();
    });
}

void escapePath(Out out, Text words) {
    for (const char letter : words) {
        out += (letter > 0 && letter < ' ') || Text("\"#%'*/:=?\\{[]^").contains(letter) ? text("%{:02X}", int(letter))
                                                                                         : std::string{letter};
    }
}

void unescapePath(Out out, Text words) {
    for (std::size_t at = 0; at < words.size(); ++at) {
        unsigned char code = 0;
        const bool escaped =
            words[at] == '%' && at + 2 < words.size() &&
            std::from_chars(&words[at + 1], words.data() + at + 3, code, 16).ptr == words.data() + at + 3;
        out += escaped ? char(code) : words[at];
        at += escaped ? 2 : 0;
    }
}

ExprPtr overlay(Expr& expr) {
    const auto number = [](Integer value) { return literal(Kind::Int, value); };
    [](Expr& given) { (coerce(given, 2, {Kind::Int}), coerce(given, 3, {Kind::Int})); }(expr);
    const Exprs& args = expr.args;
    const ExprPtr length = call("when", {call("<", {args[3], number(0)}), call("length", {args[1]}), args[3]});
    return call("concat", {call("substring", {args[0], number(1), call("-", {args[2], number(1)})}), args[1],
                           call("substring", {args[0], call("+", {args[2], length}), number(INT_MAX)})});
}

} // namespace

Functions formattingFunctions() {
    const Binder ofText = signature({Kind::String}, Kind::String);
    const Binder padding = [](Expr& expr) {
        if (expr.args[0]->type.kind == Kind::Binary) {
            unsupported("{} of binary values", expr.name);
        }
        signature({Kind::String, Kind::Int, Kind::String}, Kind::String)(expr);
    };
    const Binder counted = signature({Kind::String, Kind::Int}, Kind::String);
    return {
        {"lpad", padding, rowwise<Text, Integer, Text>(pad<true>)},
        {"rpad", padding, rowwise<Text, Integer, Text>(pad<false>)},
        {"repeat", counted, rowwise<Text, Integer>(repeat)},
        {"left", counted,
         rowwise<Text, Integer>([](Text words, Integer count) { return words.substr(0, offsetOf(words, count)); })},
        {"right", counted, rowwise<Text, Integer>([](Text words, Integer count) {
             return words.substr(offsetOf(words, lengthOf(words) - count));
         })},
        {"replace", ofText, rowwise<Text, Text, Text>(replace)},
        {"translate", ofText, rowwise<Text, Text, Text>(translate)},
        {"instr", signature({Kind::String}, Kind::Int),
         rowwise<Text, Text>([](Text words, Text wanted) { return locate(wanted, words, 1); })},
        standingFor("locate",
                    [](Expr& expr) {
                        const ExprPtr found = call("position", expr.args);
                        return call("when", {call("isnull", {expr.args[2]}), literal(Kind::Int, Integer{0}), found});
                    }),
        {"position", signature({Kind::String, Kind::String, Kind::Int}, Kind::Int),
         rowwise<Text, Text, Integer>(locate)},
        {"substring_index", signature({Kind::String, Kind::String, Kind::Int}, Kind::String),
         rowwise<Text, Text, Integer>(substringIndex)},
        {"escape_path", ofText, rowwise<Text>(escapePath)},
        {"unescape_path", ofText, rowwise<Text>(unescapePath)},
        standingFor("overlay", overlay),
        {"format_number", bindFormatNumber, formatNumber},
        {"format_string",
         [](Expr& expr) {
             (coerce(expr, 0, {Kind::String}), expr.type = {Kind::String}, expr.nullable = expr.args[0]->nullable);
         },
         formatString,
         {},
         false},
    };
}

} // namespace crossings::expr
