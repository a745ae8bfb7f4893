#include "binder/shapes.h"
#include "expr/function.h"

namespace crossings::binder {
namespace {

using syntax::SetOperator;

std::string wordFor(SetOperator operation) {
    static const std::map<SetOperator, std::string> words{
        {SetOperator::Union, "UNION"}, {SetOperator::Intersect, "INTERSECT"}, {SetOperator::Except, "EXCEPT"}};
    return words.at(operation);
}

std::vector<data::Type> commonTypes(const Exprs& left, const Exprs& right, SetOperator operation) {
    if (left.size() != right.size()) {
        reject("NUM_COLUMNS_MISMATCH", "42826",
               "{operator} can only be performed on inputs with the same number of columns, but the first input has "
               "{firstNumColumns} columns and the second input has {invalidNumColumns} columns.",
               wordFor(operation), left.size(), right.size());
    }
    std::vector<data::Type> types;
    for (const auto& [one, other] : std::views::zip(left, right)) {
        const auto type = expr::widerType(one->type, other->type);
        if (!type) {
            reject("INCOMPATIBLE_COLUMN_TYPE", "42825",
                   "{operator} can only be performed on tables with compatible column types. Column "
                   "{columnOrdinalNumber} of the second table is {dataType1} type which is not compatible with "
                   "{dataType2} at the same column of the first table.",
                   wordFor(operation), types.size() + 1, other->type.quoted(), one->type.quoted());
        }
        types.push_back(*type);
    }
    return types;
}

PlanPtr convertedTo(const PlanPtr& side, const std::vector<data::Type>& types, Site site) {
    Exprs values;
    for (const auto& [column, type] : std::views::zip(side->output, types)) {
        values.push_back(expr::cast(column, type));
    }
    return values == side->output ? side : make(projectionOf(side, unnamed(values), site.ids), {side}, site.line);
}

/// Its columns are those of the first side, so that df.column still finds them.
PlanPtr united(const PlanPtr& left, const PlanPtr& right, Site site) {
    Union step;
    std::set<int> seen;
    for (const auto& [one, other] : std::views::zip(left->output, right->output)) {
        const ExprPtr column = seen.insert(one->id).second ? std::make_shared<expr::Expr>(*one) : site.ids.twinOf(one);
        column->type = expr::widerType(one->type, other->type).value();
        column->nullable = one->nullable || other->nullable;
        step.output.list.push_back(column);
    }
    return make(std::move(step), {left, right}, site.line);
}

/// The distinct rows of the left that have, or lack, their like on the right.
PlanPtr matched(const PlanPtr& left, const PlanPtr& right, JoinType type, Site site) {
    const PlanPtr apart =
        withNewIds(right, [taken = idsOf(left->output)](int id) { return taken.contains(id); }, site.ids);
    Exprs equalities;
    for (const auto& [one, other] : std::views::zip(left->output, apart->output)) {
        equalities.push_back(expr::call("<=>", {one, other}, site.line));
    }
    return make(Distinct{}, {make(Join{.type = type, .condition = allOf(equalities)}, {left, apart}, site.line)},
                site.line);
}

/// As on Spark: each row is counted on both sides in one aggregate, and then repeated as often as it is left over.
PlanPtr counted(const PlanPtr& left, const PlanPtr& right, SetOperator operation, Site site) {
    const auto marked = [&](const PlanPtr& side, Count mark) {
        return addColumns(side, {site.ids.computed(expr::literal(data::Kind::Long, mark), "vcol")}, site.line);
    };
    const PlanPtr both = united(marked(left, 1), marked(right, -1), site);
    const ExprPtr& mark = both->output.back();
    const Exprs keys(both->output.begin(), both->output.end() - 1);
    ExprPtr copies = expr::call("sum", {mark});
    if (operation == SetOperator::Intersect) {
        const auto countWhere = [&](const char* test) {
            return expr::call("filtered", {expr::call("count", {integer(1)}), expr::call(test, {mark, integer(0)})});
        };
        copies = expr::call("least", {countWhere(">"), countWhere("<")});
    }
    Grouping grouping(both, keys, std::nullopt, site);
    copies = grouping.over(copies);
    const PlanPtr present = filter(grouping.plan(), expr::call(">", {copies, integer(0)}), site.line);
    const ExprPtr repeats = expr::call("explode", {expr::call("sequence", {integer(1), copies})});
    return keepColumns(generate(present, {repeats}, site), keys, site.line);
}

} // namespace

void requireComparable(const Exprs& columns) {
    for (const ExprPtr& column : columns) {
        if (column->type.contains(data::Kind::Map)) {
            reject("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "0A000",
                   "The feature is not supported: Cannot have MAP type columns in DataFrame which calls set operations "
                   "(INTERSECT, EXCEPT, etc.), but the type of column `{colName}` is {dataType}.",
                   column->name, column->type.quoted());
        }
    }
}

PlanPtr combine(const PlanPtr& left, const PlanPtr& right, SetOperator operation, bool keepsRepeats, Site site) {
    const auto types = commonTypes(left->output, right->output, operation);
    const PlanPtr first = convertedTo(left, types, site);
    const PlanPtr second = convertedTo(right, types, site);
    if (operation == SetOperator::Union && keepsRepeats) {
        return united(first, second, site);
    }
    requireComparable(first->output);
    if (operation == SetOperator::Union) {
        return make(Distinct{}, {united(first, second, site)}, site.line);
    }
    if (keepsRepeats) {
        return counted(first, second, operation, site);
    }
    return matched(first, second, operation == SetOperator::Intersect ? JoinType::LeftSemi : JoinType::LeftAnti, site);
}

} // namespace crossings::binder
