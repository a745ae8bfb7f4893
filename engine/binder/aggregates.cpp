#include "binder/binding.h"

namespace crossings::binder {
namespace {

NamedList aliasedAmong(const NamedList& columns) {
    return {std::from_range, columns | std::views::filter([](const Named& one) { return one.aliases.size() == 1; })};
}

const Named& selectedAt(Count position, const NamedList& results) {
    if (position < 1 || position > std::ssize(results)) {
        reject("GROUP_BY_POS_OUT_OF_RANGE", "42805",
               "GROUP BY position {index} is not in select list (valid range is [1, {size}]).", position,
               results.size());
    }
    const Named& selected = results[position - 1];
    if (contains(selected.expr, Form::Aggregate)) {
        reject("GROUP_BY_POS_AGGREGATE", "42903",
               "GROUP BY {index} refers to an expression {aggExpr} that contains an aggregate function.", position,
               display(selected.expr));
    }
    return selected;
}

bool namesColumnOutsideAggregates(const ExprPtr& expr) {
    return expr->form == Form::Attribute ||
           (expr->form != Form::Aggregate && std::ranges::any_of(expr->args, namesColumnOutsideAggregates));
}

Exprs keysOfAll(const Exprs& results) {
    Exprs keys = those(results, [](const ExprPtr& one) { return !contains(one, Form::Aggregate); });
    if (keys.empty() && std::ranges::any_of(results, namesColumnOutsideAggregates)) {
        reject("UNRESOLVED_ALL_IN_GROUP_BY", "42803",
               "Cannot infer grouping columns for GROUP BY ALL based on the select clause. Please explicitly specify "
               "the grouping columns.");
    }
    return keys;
}

// Both could be computed, but a script that ran here would then fail on Spark.

void refuseOuterColumns(const Exprs& exprs, const std::set<int>& parameters) {
    for (const ExprPtr& one : exprs) {
        if (namesAnyOf(one, parameters)) {
            reject("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE", "0A000",
                   "Unsupported subquery expression: Expressions referencing the outer query are not supported outside "
                   "of WHERE/HAVING clauses: \"{sqlExprs}\".",
                   display(one));
        }
    }
}

void refuseUngroupedSubqueries(const Exprs& exprs, const Exprs& keys) {
    for (const ExprPtr& one : exprs) {
        if (one->form == Form::Aggregate || (contains(one, Form::Subquery) && isAmong(one, keys))) {
            continue;
        }
        if (one->form == Form::Subquery && one->subquery.target->kind == SubqueryKind::Scalar && !one->args.empty()) {
            reject("SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION", "0A000",
                   "The correlated scalar subquery '\"{sqlExpr}\"' is neither present in GROUP BY, nor in an aggregate "
                   "function.",
                   display(one));
        }
        refuseUngroupedSubqueries(one->args, keys);
    }
}

NamedList columnsBesides(const PlanPtr& input, const Exprs& used) {
    return unnamed(
        those(input->output, [ids = idsOf(used)](const ExprPtr& column) { return !ids.contains(column->id); }));
}

} // namespace

NamedList Binding::groupingKeys(const syntax::Expressions& keys, const Scope& source, const NamedList& results) {
    Scope scope = source;
    scope.aliases = aliasedAmong(results);
    NamedList bound;
    for (const syntax::ExpressionPtr& key : keys) {
        if (const auto* ordinal = std::get_if<syntax::Ordinal>(&key->node)) {
            bound.push_back(selectedAt(ordinal->position, results));
        } else {
            bound.append_range(columns(*key, scope));
        }
    }
    return bound;
}

/// A name means the input's column where that has been grouped by, and otherwise the select list's alias.
ExprPtr Binding::having(const syntax::Expression& condition, Grouping& grouping, const Scope& source, const Exprs& keys,
                        const NamedList& results) {
    Scope inputFirst = source;
    inputFirst.aliases = aliasedAmong(results);
    try {
        if (ExprPtr grouped = grouping.tryOver(value(condition, inputFirst))) {
            return grouped;
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): an alias may have the type that the column lacks
    }
    const Scope aliasesFirst{.visible = those(keys, [](const ExprPtr& key) { return key->form == Form::Attribute; }),
                             .aliases = inputFirst.aliases,
                             .lastResort = source.visible,
                             .insideAggregates = std::make_shared<const Scope>(inputFirst)};
    if (ExprPtr grouped = grouping.tryOver(value(condition, aliasesFirst))) {
        return grouped;
    }
    Scope strict = aliasesFirst;
    strict.lastResort.clear();
    return grouping.over(value(condition, strict)); // which names the column at fault
}

PlanPtr Binding::bind(const syntax::Aggregate& step, int line) {
    const PlanPtr input = relation(*step.input);
    const Scope source = Scope::over(input);
    NamedList results = selectList(step.results, source);
    const NamedList selected = step.showsKeys ? NamedList() : results;
    const NamedList listed = groupingKeys(step.keys, source, selected);
    Exprs keys = step.byAll ? keysOfAll(exprsOf(results)) : exprsOf(listed);
    std::optional<std::vector<Exprs>> sets;
    if (step.sets) {
        sets.emplace();
        for (const syntax::Expressions& set : *step.sets) {
            keys.append_range(sets->emplace_back(exprsOf(groupingKeys(set, source, selected))));
        }
    }
    if (step.showsKeys) {
        results.insert_range(results.begin(), listed);
    }
    Grouping grouping(exposing(input, keys + exprsOf(results)), keys, sets, at(line));
    if (correlation_ != nullptr) {
        refuseOuterColumns(keys + exprsOf(results), idsOf(columnsOf(correlation_->parameters)));
    }
    refuseUngroupedSubqueries(exprsOf(results), keys);
    NamedList columns = grouping.over(results);
    const ExprPtr condition = step.having ? having(*step.having, grouping, source, keys, results) : nullptr;
    const PlanPtr groups = condition ? filter(grouping.plan(), condition, line) : grouping.plan();
    return select(groups, std::move(columns), at(line));
}

PlanPtr Binding::bind(const syntax::Pivot& step, int line) {
    const PlanPtr input = relation(*step.input);
    const Scope scope = Scope::over(input);
    const ExprPtr column = value(*step.column, scope);
    const NamedList results = columns(step.results, scope);
    NamedList labelled = columns(step.values, {});
    for (Named& one : labelled) {
        one.expr = expr::literal(evaluated(expr::cast(one.expr, column->type)));
        if (one.aliases.empty()) {
            data::appendText(one.expr->value, 0, setting_.zone, false, one.aliases.emplace_back());
        }
    }
    const NamedList keys =
        step.keys ? columns(*step.keys, scope) : columnsBesides(input, exprsOf(results) + Exprs{column});
    return pivot(input, keys, column, labelled, results, at(line));
}

PlanPtr Binding::bind(const syntax::Unpivot& step, int line) {
    const PlanPtr input = relation(*step.input);
    const Scope scope = Scope::over(input);
    const NamedList kept = columns(step.kept.value_or(syntax::Expressions()), scope);
    const NamedList values = step.values ? columns(*step.values, scope) : columnsBesides(input, exprsOf(kept));
    return unpivot(input, step.kept ? kept : columnsBesides(input, exprsOf(values)), values, step, at(line));
}

} // namespace crossings::binder
