#include "binder/binding.h"
#include "expr/function.h"

namespace crossings::binder {

PlanPtr Binding::bind(const syntax::Frame& frame, int /*line*/) {
    const Frame& known = setting_.frames.at(frame.number);
    result.analysis = std::max(result.analysis, known.analysis);
    const std::set seen(result.shadows.begin(), result.shadows.end());
    std::ranges::copy_if(known.shadows, std::back_inserter(result.shadows),
                         [&](auto& one) { return !seen.contains(one); });
    return known.plan;
}

PlanPtr Binding::bind(const syntax::Table& table, int line) {
    const std::string name = join(table.parts, ".");
    for (const CommonTable& common : commonTables_ | std::views::reverse) {
        if (lowered(common.name) != lowered(name)) {
            continue;
        }
        if (common.needs != nullptr && common.needs != correlation_) {
            unsupported("a WITH table that names an outer column, in a further subquery");
        }
        return make(Alias{name}, {common.plan}, line);
    }
    if (!table.known) {
        reject("TABLE_OR_VIEW_NOT_FOUND", "42P01", "The table or view {relationName} cannot be found.",
               quoted(table.parts));
    }
    return make(Alias{name}, {relation(*table.known)}, line);
}

PlanPtr Binding::bind(const syntax::OneRow& /*row*/, int line) {
    return make(OneRow{}, {}, line);
}

PlanPtr Binding::bind(const syntax::Values& table, int line) {
    std::vector<Exprs> rows;
    data::Type row{data::Kind::Struct};
    for (const syntax::Expressions& given : table.rows) {
        const NamedList cells = columns(given, {});
        for (std::size_t at = 0; rows.empty() && at < cells.size(); ++at) {
            row.fields.push_back(
                {.name = cells[at].aliases.empty() ? text("col{}", at + 1) : cells[at].name(), .nullable = false});
        }
        if (cells.size() != row.fields.size()) {
            reject("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH", "42000",
                   "Invalid inline table. Inline table expected {expectedNumCols} columns but found {actualNumCols} "
                   "columns in row {rowIndex}.",
                   row.fields.size(), cells.size(), rows.size());
        }
        for (auto&& [field, cell] : std::views::zip(row.fields, rows.emplace_back(exprsOf(cells)))) {
            const auto wider = expr::widerType(field.type, cell->type);
            if (!wider) {
                reject("INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE", "42000",
                       "Invalid inline table. Found incompatible types in the column `{colName}` for inline table.",
                       field.name);
            }
            field.type = *wider;
            field.nullable = field.nullable || cell->nullable;
        }
    }
    auto held = data::emptyColumns(row);
    for (const Exprs& cells : rows) {
        for (auto&& [column, cell] : std::views::zip(held, cells)) {
            column.append(evaluated(expr::cast(cell, column.type)), 0);
        }
    }
    const auto batch = std::make_shared<const data::Batch>(data::Batch::of(std::move(held), rows.size()));
    return make(LocalTable{.output = ids_.columnsOf(row), .rows = batch}, {}, line);
}

Count Binding::wholeNumber(const syntax::Expression& expression) {
    const data::Column number = constant(expression);
    if (!number.type.isIntegral() || number.isNull(0)) {
        reject("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "42K09", "A whole number is needed, and this is {inputSql}.",
               display(expr::literal(number)));
    }
    return number.integer(0);
}

PlanPtr Binding::bind(const syntax::TableFunction& table, int line) {
    const auto* call = std::get_if<syntax::Call>(&table.call->node);
    if (call == nullptr || call->name != "range") {
        return select(make(OneRow{}, {}, line), columns(*table.call, {}), at(line));
    }
    const syntax::Expressions& given = call->arguments;
    if (given.empty() || given.size() > 4) {
        reject("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "42605", "The `range` cannot take {actualNum}.",
               showCount(std::ssize(given), "parameter"));
    }
    const auto argument = [&](std::size_t index, Count absent) {
        return index < given.size() ? wholeNumber(*given[index]) : absent;
    };
    const Range range{.output = {{ids_.column("id", {data::Kind::Long}, false)}},
                      .start = given.size() > 1 ? argument(0, 0) : 0,
                      .end = argument(given.size() > 1 ? 1 : 0, 0),
                      .step = argument(2, 1),
                      .partitions = argument(3, setting_.parallelism)};
    if (range.step == 0 || range.partitions < 1) {
        const std::string message = range.step == 0 ? "step (0) cannot be 0" : "Positive number of partitions required";
        throw Error(message, line, {.condition = {ErrorKind::IllegalArgument}, .message = message});
    }
    return make(range, {}, line);
}

PlanPtr Binding::bind(const syntax::TableAlias& alias, int line) {
    return make(Alias{alias.name}, {relation(*alias.input)}, line);
}

PlanPtr Binding::bind(const syntax::With& with, int /*line*/) {
    const std::size_t before = commonTables_.size();
    for (const auto& [name, query] : with.tables) {
        PlanPtr plan = relation(*query);
        const bool namesOuterColumn =
            correlation_ != nullptr &&
            std::ranges::any_of(correlation_->parameters,
                                [read = idsReadIn(*plan)](auto& one) { return read.contains(one.column->id); });
        commonTables_.emplace_back(name, std::move(plan), namesOuterColumn ? correlation_ : nullptr);
    }
    PlanPtr plan = relation(*with.query);
    commonTables_.resize(before);
    return plan;
}

} // namespace crossings::binder
