#include "binder/binding.h"
#include "expr/function.h"

namespace crossings::binder {
namespace {

/// Casts what IN looks for, and the subquery's columns, to the types in which they meet.
void unifyWithColumns(Exprs& sought, Subquery& subquery, Site site) {
    const Exprs& columns = subquery.plan->output;
    if (sought.size() != columns.size()) {
        reject("DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH", "42K09",
               "The number of columns in the left hand side of an IN subquery does not match the number of columns in "
               "the output of subquery: {leftLength} and {rightLength}.",
               sought.size(), columns.size());
    }
    Exprs converted;
    for (auto&& [value, column] : std::views::zip(sought, columns)) {
        const auto type = expr::widerType(value->type, column->type);
        if (!type) {
            reject("DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH", "42K09",
                   "The data type of one or more elements in the left hand side of an IN subquery is not compatible "
                   "with the data type of the output of the subquery: {leftType} and {rightType}.",
                   value->type.quoted(), column->type.quoted());
        }
        value = expr::cast(value, *type);
        converted.push_back(expr::cast(column, *type));
    }
    if (converted != columns) {
        subquery.plan = make(projectionOf(subquery.plan, unnamed(converted), site.ids), {subquery.plan}, site.line);
    }
}

} // namespace

ExprPtr Binding::parameterFor(const ExprPtr& outerValue) {
    std::vector<Computed>& parameters = correlation_->parameters;
    const auto known =
        std::ranges::find_if(parameters, [&](const Computed& one) { return same(one.value, outerValue); });
    return known != parameters.end() ? known->column
                                     : parameters.emplace_back(ids_.computed(outerValue, display(outerValue))).column;
}

ExprPtr Binding::movedOutIfOuter(const ExprPtr& aggregate) {
    if (correlation_ == nullptr || !contains(aggregate, Form::Attribute) ||
        !isWithin(aggregate, idsOf(columnsOf(correlation_->parameters)))) {
        return aggregate;
    }
    return parameterFor(Substitution(correlation_->parameters)(aggregate));
}

std::pair<Subquery, Exprs> Binding::correlated(SubqueryKind kind, const syntax::Relation& query, const Scope& outer) {
    // As on Spark, a subquery sees only the query that is directly around it.
    Correlation own{outer};
    Correlation* const enclosing = std::exchange(correlation_, &own);
    PlanPtr plan;
    try {
        plan = relation(query);
    } catch (const Error&) {
        correlation_ = enclosing;
        throw;
    }
    correlation_ = enclosing;
    std::erase_if(own.parameters,
                  [read = idsReadIn(*plan)](const Computed& one) { return !read.contains(one.column->id); });
    return {Subquery{.kind = kind, .plan = plan, .parameters = columnsOf(own.parameters)}, valuesOf(own.parameters)};
}

NamedList Binding::bind(const syntax::Subquery& subquery, const Scope& scope, int line) {
    if (!scope.variables.empty()) {
        reject(
            "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION", "0A000",
            "Unsupported subquery expression: Subquery expressions are not supported within higher-order functions.");
    }
    Exprs sought = values(subquery.sought, scope);
    auto [bound, outerValues] = correlated(subquery.kind, *subquery.query, scope);
    const std::size_t width = bound.plan->output.size();
    if (subquery.kind == SubqueryKind::Scalar && width != 1) {
        reject("INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN", "42823",
               "Invalid subquery: Scalar subquery must return only one column, but got {number}.", width);
    }
    if (subquery.kind == SubqueryKind::In) {
        if (sought.size() == 1 && width > 1 && sought[0]->isCall("struct")) {
            sought = Exprs(sought[0]->args);
        }
        unifyWithColumns(sought, bound, at(line));
    }
    return {{subqueryExpression(std::move(bound), sought + outerValues, line)}};
}

NamedList Binding::bind(const syntax::Outer& outer, const Scope& scope, int /*line*/) {
    const auto* column = std::get_if<syntax::FrameColumn>(&outer.value->node);
    if (column == nullptr || correlation_ == nullptr || scope.findById(column->id)) {
        return columns(*outer.value, scope); // a name is looked for outside anyway, once it is not found inside
    }
    return {{parameterFor(value(*outer.value, correlation_->outer))}};
}

} // namespace crossings::binder
