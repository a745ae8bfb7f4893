#include "base/conditions.h"
#include "expr/json_value.h"
#include "expr/record_text.h"

#include <openssl/evp.h>
#include <unicode/ustring.h>

#include <cmath>

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;
using data::Type;
using Is = JsonValue::Is;
using Source = RecordOptions::Source;

/// A value of the wrong type becomes a null, and makes its record malformed.
struct Reading {
    const RecordOptions& options;
    const data::Zone& zone;
    bool malformed = false;

    /// Of repeated keys the last counts. Leaves out the fields that are absent.
    void pushFields(const JsonValue& object, Column& out, bool isRow = false) {
        for (auto&& [index, field] : out.type.fields | std::views::enumerate) {
            if (isRow && (!options.isUsed(index) || field.name == options.corruptColumn)) {
                continue;
            }
            if (const auto found = std::ranges::find_last(object.parts, field.name, &JsonValue::key); !found.empty()) {
                push(found.front(), out.children[index]);
            }
        }
    }

    void push(const JsonValue& value, Column& out) {
        const Kind kind = out.type.kind;
        if (value.is == Is::Null) {
            out.pushNull();
        } else if (kind == Kind::String && (value.is == Is::String || options.source != Source::None)) {
            out.push(value.is == Is::String ? Text(value.words) : value.written);
        } else if (kind == Kind::String) {
            value.print(out.bytes);
            out.close();
        } else if (kind == Kind::Struct && value.is == Is::Object) {
            pushFields(value, out);
            options.finishRow(out, {}, false);
        } else if ((kind == Kind::Array && value.is == Is::Array) || (kind == Kind::Map && value.is == Is::Object)) {
            Reading inner{options, zone};
            std::vector<Column> parts = Column::of(out.type).children;
            for (const JsonValue& part : value.parts) {
                kind == Kind::Map ? parts[0].push(Text(part.key)) : void();
                inner.push(part, parts.back());
            }
            malformed = malformed || inner.malformed;
            if (inner.malformed && !parts.back().type.isNested()) {
                return out.pushNull();
            }
            for (auto&& [from, to] : std::views::zip(parts, out.children)) {
                std::ranges::for_each(std::views::iota(0UZ, from.size), [&](auto index) { to.append(from, index); });
            }
            out.close();
        } else if (!pushScalar(value, out)) {
            out.pushNull();
            malformed = true;
        }
    }

    bool pushScalar(const JsonValue& value, Column& out) const {
        const Kind kind = out.type.kind;
        if (value.is == Is::String) {
            const bool special = out.type.isReal() && (value.words == "NaN" || value.words.ends_with("Infinity"));
            return (special || out.type.isMoment() || out.type.isInterval() || kind == Kind::Decimal) &&
                   options.pushScalar(value.words, out, zone);
        }
        if (const auto seconds = parseNumber<int64_t>(value.written); seconds && kind == Kind::Timestamp) {
            out.push(Integer(std::uint64_t(*seconds) * data::microsPerSecond));
            return true;
        }
        return (value.is == Is::Number ? out.type.isNumeric() : value.is == Is::Boolean && kind == Kind::Boolean) &&
               options.pushScalar(value.written, out, zone);
    }
};

/// Spark's parser of JSON reads bytes, and gives up on any that are not UTF-8.
std::optional<JsonValue> parseRecord(Text record) {
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(nullptr, 0, nullptr, record.data(), int(record.size()), &status);
    return status == U_INVALID_CHAR_FOUND ? std::nullopt : JsonValue::take(record);
}

/// For an array of structs, which is how a file's lines are read, one object stands for an array of one.
data::ColumnPtr parse(const Call& call) {
    const auto records = call.arg(0);
    const auto& options = call.compiled<RecordOptions>(call.expr.args[2]->value.string(0));
    const Type& type = call.expr.type;
    const bool ofRows = type.kind == Kind::Array && type.child().kind == Kind::Struct;
    const bool ofFile = options.source != Source::None;
    return eachRow(call, {records}, [&](Column& out, std::size_t row) {
        const auto value = parseRecord(records->string(row));
        const auto addRow = [&](const JsonValue* object, Column& rows) {
            Reading reading{options, call.context.zone, object == nullptr || object->is != Is::Object};
            reading.malformed ? void() : reading.pushFields(*object, rows, true);
            options.finishRow(rows, records->string(row), reading.malformed);
        };
        if (trimmed(records->string(row)).empty() || (!value && type.kind != Kind::Struct && !ofFile)) {
            out.pushNull();
        } else if (type.kind == Kind::Struct) {
            addRow(value ? &*value : nullptr, out);
        } else if (ofRows && (ofFile || value->is == Is::Object)) {
            const bool several = value && value->is == Is::Array &&
                                 std::ranges::all_of(value->parts, [](auto& part) { return part.is == Is::Object; });
            for (const JsonValue& object : several ? std::span(value->parts) : std::span<const JsonValue>()) {
                addRow(&object, out.children[0]);
            }
            if (!several) {
                addRow(value ? &*value : nullptr, out.children[0]);
            }
            out.close();
        } else {
            Reading{options, call.context.zone}.push(*value, out);
        }
    });
}

Type typeOf(const JsonValue& value) {
    Type type{value.is == Is::Object ? Kind::Struct : Kind::Null};
    for (const JsonValue& part : value.parts) {
        if (value.is == Is::Array) {
            type = inferredForBoth(type, typeOf(part));
        } else {
            type.fields.push_back({part.key, typeOf(part)});
        }
    }
    const int digits = int(value.written.size()) - (value.written.starts_with('-') ? 1 : 0);
    switch (value.is) {
    case Is::Boolean:
        return {Kind::Boolean};
    case Is::String:
        return {value.words.empty() ? Kind::Null : Kind::String};
    case Is::Number:
        return parseNumber<Integer>(value.written) ? Type{Kind::Long}
               : digits <= data::maxPrecision && value.written.find_first_of(".eENI") == Text::npos
                   ? Type::decimal(digits, 0)
                   : Type{Kind::Double};
    case Is::Array:
        return Type::arrayOf(type, true);
    default:
        return type;
    }
}

Type typeOfRecord(Text record, const RecordOptions& options) {
    const auto value = parseRecord(record);
    const Type type = value ? typeOf(*value) : Type{Kind::String};
    const Type& row = type.kind == Kind::Array ? type.child() : type;
    if (row.kind == Kind::Struct || row.kind == Kind::Null || lowered(options.get("mode")) == "dropmalformed") {
        return row.kind == Kind::Struct ? row : Type();
    }
    return Type::structOf({{options.corruptColumn, {Kind::String}}});
}

void printValue(const Column& column, std::size_t row, const RecordOptions& options, const data::Zone& zone,
                std::string& out) {
    const Kind kind = column.type.kind;
    const std::size_t start = out.size() + 1;
    const auto member = [&](std::optional<Text> key, const Column& values, std::size_t at) {
        out += out.size() > start ? "," : "";
        key ? (printJsonString(*key, out), void(out += ':')) : void();
        printValue(values, at, options, zone, out);
    };
    std::string words;
    if (column.isNull(row)) {
        out += "null";
    } else if (kind == Kind::Struct) {
        out += '{';
        for (const auto& [field, child] : std::views::zip(column.type.fields, column.children)) {
            child.isNull(row) && options.isOn("ignorenullfields", true) ? void() : member(field.name, child, row);
        }
        out += '}';
    } else if (column.type.isNested()) {
        out += kind == Kind::Map ? '{' : '[';
        for (std::size_t part = column.begin(row); part < column.end(row); ++part, words.clear()) {
            kind == Kind::Map ? data::appendText(column.children[0], part, zone, false, words) : void();
            member(kind == Kind::Map ? std::optional<Text>(words) : std::nullopt, column.children.back(), part);
        }
        out += kind == Kind::Map ? '}' : ']';
    } else if (kind == Kind::Binary) {
        const Text bytes = column.string(row);
        words.resize(((bytes.size() + 2) / 3 * 4) + 1);
        words.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(words.data()),
                                     reinterpret_cast<const unsigned char*>(bytes.data()), int(bytes.size())));
        printJsonString(words, out);
    } else {
        options.printScalar(column, row, zone, words);
        kind >= Kind::Date || (column.type.isReal() && !std::isfinite(column.real(row))) ? printJsonString(words, out)
                                                                                         : void(out += words);
    }
}

data::ColumnPtr print(const Call& call) {
    const auto values = call.arg(0);
    const auto& options = call.compiled<RecordOptions>(call.expr.args[1]->value.string(0));
    return eachRow(call, {values}, [&](Column& out, std::size_t row) {
        printValue(*values, row, options, call.context.zone, out.bytes);
        out.close();
    });
}

/// Follows a path such as .a[0]['b'][*].c
void follow(const JsonValue& value, Text path, std::vector<const JsonValue*>& found) {
    if (path.empty()) {
        found.insert(found.end(), value.is == Is::Null && !value.key.empty() ? 0 : 1, &value);
        return;
    }
    const bool dotted = path[0] == '.';
    const std::size_t end = std::min(dotted ? path.find_first_of(".[", 1) : path.find(']'), path.size());
    const Text step = path.substr(1, std::max(end, 1UZ) - 1);
    const bool named = dotted || step.starts_with('\'');
    for (const auto& [index, part] : value.parts | std::views::enumerate) {
        if (named ? value.is == Is::Object && part.key == (dotted ? step : step.substr(1, step.size() - 2))
                  : value.is == Is::Array && (step == "*" || parseNumber<Integer>(step) == index)) {
            follow(part, path.substr(std::min(end + (dotted ? 0 : 1), path.size())), found);
        }
    }
}

std::optional<std::string> extract(Text record, Text path, bool isKey) {
    if (!isKey && path.find('*') != path.rfind('*')) {
        unsupported("several wildcards in the JSON path {}", path);
    }
    const auto value = JsonValue::take(record);
    std::vector<const JsonValue*> found;
    if (value && isKey) {
        for (const JsonValue& part :
             value->parts | std::views::filter([&](auto& one) { return one.key == path && one.is != Is::Null; })) {
            found = {&part};
        }
    } else if (value && path.starts_with('$')) {
        follow(*value, path.substr(1), found);
    }
    if (found.size() == 1 && found[0]->is == Is::Null) {
        return std::nullopt;
    }
    if (found.size() == 1 && found[0]->is == Is::String && (isKey || !path.contains('*'))) {
        return found[0]->words;
    }
    std::string words;
    std::ranges::for_each(found, [&](auto* one) { one->print(words += words.empty() ? "" : ","); });
    return found.empty() ? std::nullopt : std::optional(found.size() > 1 ? "[" + words + "]" : words);
}

bool isReadable(const Type& type) {
    return type.kind != Kind::Binary && (type.kind != Kind::Map || type.child().kind == Kind::String) &&
           std::ranges::all_of(type.fields, isReadable, &data::Field::type);
}

Function extracting(const char* name, bool byKey) {
    return {name, signature({Kind::String}, Kind::String, true),
            rowwise<Text, Text>([byKey](Text record, Text path) { return extract(record, path, byKey); })};
}

} // namespace

Functions jsonFunctions() {
    const auto bindReading = [](Expr& expr) {
        if (bindParsing(expr); !isReadable(expr.type)) {
            unsupported("reading JSON as {}", expr.type.name());
        }
    };
    const auto bindPrinting = [](Expr& expr) {
        if (!expr.args[0]->type.isNested()) {
            mismatch(expr, "INVALID_JSON_SCHEMA", "Input schema must be a struct, an array or a map.");
        }
        std::tie(expr.type, expr.nullable) = std::pair(Type{Kind::String}, true);
    };
    return {
        {"from_json",
         bindReading,
         parse,
         {},
         false,
         [](const Expr& expr, bool ids) {
             return expr.type.kind == Kind::Map && !ids ? "entries" : text("from_json({})", display(expr.args[0], ids));
         }},
        {"to_json", bindPrinting, print, "to_json({0})"},
        extracting("get_json_object", false),
        extracting("json_field", true),
        typeInference("type_of_json", typeOfRecord),
    };
}

} // namespace crossings::expr
