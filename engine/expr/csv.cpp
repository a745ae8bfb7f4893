#include "expr/csv_dialect.h"

#include "base/conditions.h"

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;
using data::Type;

data::ColumnPtr parseCsv(const Call& call) {
    const auto records = call.arg(0);
    const auto& options = call.compiled<RecordOptions>(call.expr.args[2]->value.string(0));
    Dialect dialect(options);
    const auto& fields = call.expr.type.fields;
    const std::size_t corrupt = std::ranges::find(fields, options.corruptColumn, &data::Field::name) - fields.begin();
    // When Spark picks some fields out of a line, it does not see how many there are.
    const bool countsFields =
        options.isOn("multiline") || std::ranges::all_of(std::views::iota(0UZ, fields.size()), [&](auto index) {
            return index == corrupt || options.isUsed(index);
        });
    return eachRow(call, {records}, [&](Column& out, std::size_t row) {
        std::size_t index = corrupt == 0 ? 1 : 0;
        bool malformed = false;
        dialect.split(records->string(row), [&](std::optional<Text> field) {
            if (index >= fields.size()) {
                malformed = malformed || countsFields;
            } else if (Column& child = out.children[index]; !field || !options.isUsed(index)) {
                child.pushNull();
            } else if (child.type.isBytes()) {
                child.push(*field);
            } else if (!options.pushScalar(*field, child, call.context.zone)) {
                child.pushNull();
                malformed = true;
            }
            index += index + 1 == corrupt ? 2 : 1;
        });
        options.finishRow(out, records->string(row), malformed || (countsFields && index < fields.size()));
    });
}

data::ColumnPtr fieldsOf(const Call& call) {
    const auto records = call.arg(0);
    Dialect dialect(call.compiled<RecordOptions>(call.expr.args[1]->value.string(0)));
    return eachRow(call, {records}, [&](Column& out, std::size_t row) {
        dialect.split(records->string(row),
                      [&](std::optional<Text> field) { out.children[0].push(field.value_or("")); });
        out.close();
    });
}

Type typeOfField(Text field, const RecordOptions& options) {
    thread_local auto trials = std::to_array<Column>(
        {{{Kind::Int}}, {{Kind::Long}}, {{Kind::Double}}, {{Kind::Date}}, {{Kind::Timestamp}}, {{Kind::Boolean}}});
    const Text digits = field.substr(field.starts_with('-') ? 1 : 0);
    if (digits.size() > 18 && digits.size() <= 38 && !digits.starts_with('0') && !parseNumber<Integer>(field) &&
        digits.find_first_not_of("0123456789") == Text::npos) {
        return Type::decimal(int(digits.size()), 0);
    }
    for (Column& trial : trials) {
        trial.words.clear();
        const bool plainDate =
            (field.size() == 10 && field[4] == '-' && field[7] == '-') || !options.get("dateformat").empty();
        if ((trial.type.kind != Kind::Date || plainDate) && options.pushScalar(field, trial, {})) {
            return trial.type;
        }
    }
    return {Kind::String};
}

Type typeOfCsv(Text record, const RecordOptions& options) {
    Type row{Kind::Struct};
    Dialect(options).split(record, [&](std::optional<Text> field) {
        row.fields.push_back({std::to_string(row.fields.size()), field ? typeOfField(*field, options) : Type()});
    });
    return row;
}

void requireFlatRow(const Type& row) {
    if (row.kind != Kind::Struct) {
        reject("INVALID_SCHEMA.NON_STRUCT_TYPE", "42K07", "CSV needs a struct, and this is {dataType}.", row.quoted());
    }
    for (const data::Field& field : row.fields) {
        if (field.type.isNested() || field.type.kind == Kind::Binary || field.type.kind == Kind::Null) {
            reject("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "0A000",
                   "The CSV datasource doesn't support the column `{columnName}` of the type {columnType}.", field.name,
                   field.type.quoted());
        }
    }
}

data::ColumnPtr printCsv(const Call& call) {
    const auto rows = call.arg(0);
    const auto& options = call.compiled<RecordOptions>(call.expr.args[1]->value.string(0));
    const Dialect dialect(options, true);
    std::string field;
    return eachRow(call, {rows}, [&](Column& out, std::size_t row) {
        Text separator;
        for (const Column& child : rows->children) {
            out.bytes += std::exchange(separator, dialect.separator);
            if (child.isNull(row)) {
                out.bytes += dialect.nullValue;
                continue;
            }
            field.clear();
            options.printScalar(child, row, call.context.zone, field);
            dialect.write(field, out.bytes);
        }
        out.close();
    });
}

} // namespace

Functions csvFunctions() {
    return {
        {"from_csv", [](Expr& expr) { (bindParsing(expr), requireFlatRow(expr.type)); }, parseCsv, "from_csv({0})",
         false},
        {"to_csv", [](Expr& expr) { (requireFlatRow(expr.args[0]->type), expr.type = {Kind::String}); }, printCsv,
         "to_csv({0})"},
        {"csv_fields", [](Expr& expr) { expr.type = Type::arrayOf({Kind::String}, false); }, fieldsOf,
         "csv_fields({0})"},
        typeInference("type_of_csv", typeOfCsv),
    };
}

} // namespace crossings::expr
