#include "expr/record_text.h"

#include "base/conditions.h"
#include "data/decimal.h"
#include "data/interval.h"
#include "expr/accumulator.h"

#include <unicode/unistr.h>

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;
using data::Type;

/// Each group's state is a type.
class TypeFinder final : public Accumulator {
public:
    explicit TypeFinder(std::function<Type(Text, const RecordOptions&)> typeOf) : typeOf_(std::move(typeOf)) {}

    void resize(std::size_t groups) override { types_.resize(groups); }
    void update(const data::Columns& args, Groups groups) override {
        const RecordOptions options(groups.empty() ? "" : args[1]->string(0));
        add(*args[0], groups, [&](Text record) { return typeOf_(record, options); });
    }
    void merge(const data::Columns& state, Groups groups) override { add(*state[0], groups, data::parseType); }
    data::Columns state(Groups groups) const override { return {result(groups)}; }
    data::ColumnPtr result(Groups groups) const override {
        Column out{{Kind::String}};
        std::ranges::for_each(groups, [&](auto group) { out.push(Text(types_[group].json())); });
        return data::share(std::move(out));
    }
    Bytes memory() const override { return 0; }

private:
    void add(const Column& texts, Groups groups, const auto& typeOf) {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            if (Type& known = types_[groups[row]]; !texts.isNull(row)) {
                known = inferredForBoth(known, typeOf(texts.string(row)));
            }
        }
    }

    std::function<Type(Text, const RecordOptions&)> typeOf_;
    std::vector<Type> types_;
};

std::map<std::string, std::string> unpacked(Text packed) {
    std::map<std::string, std::string> values;
    for (std::size_t name = 0; (name = packed.find('\0')) != Text::npos;) {
        const std::size_t end = packed.find('\0', name + 1);
        values[std::string(packed.substr(0, name))] = packed.substr(name + 1, end - name - 1);
        packed.remove_prefix(std::min(end, packed.size() - 1) + 1);
    }
    return values;
}

} // namespace

std::string toUtf8(Text bytes, const std::string& encoding) {
    std::string out;
    return icu::UnicodeString(bytes.data(), int(bytes.size()), encoding.c_str()).toUTF8String(out);
}

RecordOptions::RecordOptions(Text packed) : RecordOptions(unpacked(packed)) {}

RecordOptions::RecordOptions(std::map<std::string, std::string> values) : values_(std::move(values)) {
    corruptColumn = get("columnnameofcorruptrecord", "_corrupt_record");
    source = get("source") == "files" ? Source::Files : get("source") == "rdd" ? Source::Rdd : Source::None;
    unused_ = get("unused");
    failsFast_ = lowered(get("mode")) == "failfast";
    for (const auto& [name, pattern] : {std::pair("dateformat", &dates_), std::pair("timestampformat", &times_)}) {
        if (values_.contains(name)) {
            pattern->emplace(get(name));
        }
    }
}

std::string RecordOptions::get(const std::string& name, Text absent) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::string(absent) : found->second;
}

bool RecordOptions::pushScalar(Text words, Column& out, const data::Zone& zone) const {
    const auto pushed = [&](const auto& value) { return value && (out.push(*value), true); };
    switch (out.type.kind) {
    case Kind::Boolean:
        return words.size() <= 5 &&
               pushed(lowered(words) == "true" || lowered(words) == "false" ? std::optional(words.size() == 4)
                                                                            : std::nullopt);
    case Kind::Date:
        return pushed(dates_ ? dates_->parse(words, {}).transform(
                                   [](auto moment) { return data::floorDivide(moment, data::microsPerDay); })
                             : data::parseDate(trimmed(words)));
    case Kind::Timestamp:
        return pushed(times_ ? times_->parse(words, zone) : data::parseTimestamp(trimmed(words), zone));
    case Kind::TimestampNtz:
        return pushed(data::parseTimestampNtz(trimmed(words)));
    case Kind::YearMonth:
    case Kind::DayTime:
        return pushed(
            data::parseInterval(words, out.type).transform([](const auto& interval) { return interval.amount; }));
    case Kind::Float:
    case Kind::Double:
        return !words.contains("nan") && !words.contains("inf") &&
               pushed(data::parseReal(trimmed(words), out.type.kind == Kind::Float));
    case Kind::Decimal: {
        const std::string digits(std::from_range,
                                 words | std::views::filter([](char letter) { return letter != ','; }));
        return pushed(data::parseDecimal(digits).and_then([&](auto value) { return data::rescale(value, out.type); }));
    }
    default:
        const auto whole = parseNumber<Integer>(words.substr(words.starts_with('+') ? 1 : 0));
        const Integer rest = out.type.isIntegral() ? whole.value_or(0) >> ((8 * out.type.defaultSize()) - 1) : 1;
        return (rest == 0 || rest == -1) && pushed(whole);
    }
}

void RecordOptions::printScalar(const Column& column, std::size_t row, const data::Zone& zone, std::string& out) const {
    static const TimePattern usual("yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
    if (column.type.kind == Kind::Timestamp) {
        (times_ ? *times_ : usual).print(column.integer(row), zone, out);
    } else if (column.type.kind == Kind::TimestampNtz) {
        static const TimePattern withoutZone("yyyy-MM-dd'T'HH:mm:ss.SSS");
        withoutZone.print(column.integer(row), {}, out);
    } else if (column.type.kind == Kind::Date && dates_) {
        dates_->print(column.integer(row) * data::microsPerDay, {}, out);
    } else {
        data::appendText(column, row, zone, false, out);
    }
}

void RecordOptions::finishRow(Column& out, Text record, bool malformed) const {
    if (malformed && failsFast_) {
        const bool ofFiles = source == Source::Files;
        failWith({ErrorKind::Job,
                  ofFiles ? "FAILED_READ_FILE.NO_HINT" : "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                  ofFiles ? "KD001" : "22023"},
                 "Malformed records are detected in record parsing: {badRecord}. Parse Mode: FAILFAST. To process "
                 "malformed records as null result, try setting the option 'mode' as 'PERMISSIVE'.",
                 shortened(toUtf8(record), 200));
    }
    for (auto&& [field, child] : std::views::zip(out.type.fields, out.children)) {
        if (child.size == out.size) {
            malformed&& field.name == corruptColumn&& field.type.kind == Kind::String ? child.push(Text(toUtf8(record)))
                                                                                      : child.pushNull();
        }
    }
    out.close();
}

/// Across records, the first spelling of a key stands for the others.
static auto fieldLike(std::vector<data::Field>& fields, const std::string& name) {
    const auto isAlike = [&](const data::Field& field) {
        return field.name.size() == name.size() && (field.name == name || lowered(field.name) == lowered(name));
    };
    return std::ranges::find_if(fields, isAlike);
}

Type inferredForBoth(const Type& one, const Type& other) {
    if (one.kind == Kind::Null || other.kind == Kind::Null) {
        return one.kind == Kind::Null ? other : one;
    }
    if (one.kind != other.kind || !one.isNested()) {
        const bool meet =
            one.kind == other.kind || (one.isNumeric() && other.isNumeric()) ||
            (std::min(one.kind, other.kind) == Kind::Date && std::max(one.kind, other.kind) == Kind::Timestamp);
        return meet ? *widerType(one, other) : Type{Kind::String};
    }
    Type both = one;
    for (const auto& [index, field] : other.fields | std::views::enumerate) {
        const bool isInPlace = std::size_t(index) < both.fields.size() && both.fields[index].name == field.name;
        const auto known = isInPlace ? both.fields.begin() + index : fieldLike(both.fields, field.name);
        if (known == both.fields.end()) {
            both.fields.push_back(field);
        } else {
            known->type = inferredForBoth(known->type, field.type);
        }
    }
    return both;
}

Function typeInference(const char* name, std::function<Type(Text, const RecordOptions&)> typeOf) {
    return {.name = name,
            .bind = signature({Kind::String}, Kind::String),
            .pattern = std::string(name) + "({0})",
            .strict = false,
            .form = Form::Aggregate,
            .accumulator = [typeOf = std::move(typeOf)](const Expr&) { return std::make_unique<TypeFinder>(typeOf); },
            .keepsObjects = true};
}

void bindParsing(Expr& expr) {
    coerce(expr, 0, {Kind::String});
    std::tie(expr.type, expr.nullable) = std::pair(expr.args[1]->type.allNullable(), true);
    if (!expr.type.isNested()) {
        mismatch(expr, "INVALID_JSON_SCHEMA", "Input schema must be a struct, an array or a map.");
    }
}

bool parsesRecords(const Expr& expr) {
    return expr.isCall("from_csv") || expr.isCall("from_json");
}

ExprPtr withoutFailingFast(const Expr& parsing) {
    std::string packed(parsing.args[2]->value.string(0));
    const RecordOptions options(packed);
    if (options.source != RecordOptions::Source::Files || lowered(options.get("mode")) != "failfast") {
        return nullptr;
    }
    Expr changed = parsing;
    changed.args[2] = literal(Kind::String, Text(packed += text("mode{0}permissive{0}", '\0')));
    return finish(std::move(changed));
}

ExprPtr readingOnly(const Expr& parsing, const std::set<int>& used) {
    std::string packed(parsing.args[2]->value.string(0));
    const RecordOptions options(packed);
    if (options.source != RecordOptions::Source::Files) {
        return nullptr;
    }
    const Type& row = parsing.type.kind == Kind::Array ? parsing.type.child() : parsing.type;
    std::string unused(row.fields.size(), '1');
    std::ranges::for_each(used, [&](int field) { unused.at(field) = '0'; });
    if (used.size() == 1 && row.fields[*used.begin()].name == options.corruptColumn) {
        reject("UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN", "0A000",
               "The feature is not supported: Queries from raw JSON/CSV/XML files are disallowed when the referenced "
               "columns only include the internal corrupt record column (named `_corrupt_record` by default). Cache or "
               "save the parsed results first.");
    }
    Expr changed = parsing;
    changed.args[2] = literal(Kind::String, Text(packed += text("unused{0}{1}{0}", '\0', unused)));
    return finish(std::move(changed));
}

} // namespace crossings::expr
