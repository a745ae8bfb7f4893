#include "binder/shapes.h"
#include "expr/function.h"

namespace crossings::binder {
namespace {

std::string cellName(const Named& value, const NamedList& results, std::size_t result) {
    return results.size() > 1 ? text("{}_{}", value.name(), results[result].name()) : value.name();
}

PlanPtr grouped(const PlanPtr& input, const NamedList& keys, const NamedList& results, Site site) {
    Grouping grouping(input, exprsOf(keys), std::nullopt, site);
    NamedList columns = grouping.over(keys);
    columns.append_range(grouping.over(results));
    return select(grouping.plan(), std::move(columns), site);
}

/// As Spark does for numbers: aggregates by the pivot column too, and then moves each result to its column.
PlanPtr pivotInTwoSteps(const PlanPtr& input, NamedList keys, const ExprPtr& column, const NamedList& values,
                        const NamedList& results, Site site) {
    const std::size_t width = keys.size();
    keys.push_back({.expr = column, .aliases = {"__pivot"}});
    const PlanPtr tall = grouped(input, keys, results, site);
    Exprs gathered;
    for (const ExprPtr& result : tall->output | std::views::drop(width + 1)) {
        gathered.push_back(
            expr::call("pivotfirst", {tall->output[width], result, expr::call("array", exprsOf(values))}));
    }
    NamedList cells;
    for (const auto& [position, value] : values | std::views::enumerate) {
        for (std::size_t result = 0; result < results.size(); ++result) {
            cells.push_back({.expr = expr::call("get", {gathered[result], integer(position)}),
                             .aliases = {cellName(value, results, result)}});
        }
    }
    return grouped(tall, unnamed({std::from_range, tall->output | std::views::take(width)}), cells, site);
}

ExprPtr onlyWhere(const ExprPtr& result, const ExprPtr& chosen) {
    return expr::rewrite(result, [&](const ExprPtr& part) -> ExprPtr {
        if (part->form != Form::Aggregate) {
            return nullptr;
        }
        if (part->name == "filtered") {
            return expr::call("filtered", {part->args[0], expr::call("and", {part->args[1], chosen})});
        }
        auto function = std::make_shared<expr::Expr>(*part);
        function->ignoresNulls = true;
        return expr::call("filtered", {function, chosen});
    });
}

} // namespace

PlanPtr pivot(const PlanPtr& input, const NamedList& keys, const ExprPtr& column, const NamedList& values,
              const NamedList& results, Site site) {
    const auto isNumber = [](const Named& one) {
        return one.expr->type.isNumeric() || one.expr->type.kind == data::Kind::Boolean;
    };
    if (!values.empty() && std::ranges::all_of(results, isNumber)) {
        return pivotInTwoSteps(input, keys, column, values, results, site);
    }
    NamedList cells;
    for (const Named& value : values) {
        const ExprPtr chosen = expr::call("<=>", {column, value.expr});
        for (std::size_t result = 0; result < results.size(); ++result) {
            cells.push_back(
                {.expr = onlyWhere(results[result].expr, chosen), .aliases = {cellName(value, results, result)}});
        }
    }
    return grouped(input, keys, cells, site);
}

PlanPtr unpivot(const PlanPtr& input, const NamedList& kept, const NamedList& values, const syntax::Unpivot& how,
                Site site) {
    if (values.empty()) {
        reject("UNPIVOT_REQUIRES_VALUE_COLUMNS", "428C4",
               "At least one value column needs to be specified for UNPIVOT, all columns specified as ids.");
    }
    data::Type type;
    for (const Named& value : values) {
        const auto wider = expr::widerType(type, value.expr->type);
        if (!wider) {
            reject("UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "42K09",
                   "Unpivot value columns must share a least common type, some types do not: [{types}].",
                   text("{}, {}", type.quoted(), value.expr->type.quoted()));
        }
        type = *wider;
    }
    Expand expand;
    for (const Named& column : kept) {
        expand.output.list.push_back(site.ids.computed(column.expr, column.name()).column);
    }
    const bool nullable = std::ranges::any_of(exprsOf(values), &expr::Expr::nullable);
    expand.output.list.push_back(site.ids.column(how.nameColumn, {data::Kind::String}, false));
    const ExprPtr valueColumn = expand.output.list.emplace_back(site.ids.column(how.valueColumn, type, nullable));
    for (const Named& value : values) {
        const ExprPtr name = expr::literal(data::Kind::String, std::string_view(value.name()));
        expand.projections.push_back(exprsOf(kept) + Exprs{name, expr::cast(value.expr, type)});
    }
    const PlanPtr rows = make(std::move(expand), {input}, site.line);
    return how.keepsNulls ? rows : filter(rows, expr::call("isnotnull", {valueColumn}), site.line);
}

} // namespace crossings::binder
