#include "base/conditions.h"
#include "optimizer/decorrelation.h"

namespace crossings::optimizer {
namespace {

const Subquery& subqueryOf(const ExprPtr& expr) {
    return *expr->subquery.target;
}

bool isSubquery(const ExprPtr& expr, SubqueryKind kind) {
    return expr->form == Form::Subquery && subqueryOf(expr).kind == kind;
}

bool isCorrelatedScalar(const ExprPtr& expr) {
    return isSubquery(expr, SubqueryKind::Scalar) && !expr->args.empty();
}

bool isPredicate(const ExprPtr& expr) {
    return isSubquery(expr, SubqueryKind::In) || isSubquery(expr, SubqueryKind::Exists);
}

bool isNegatedPredicate(const ExprPtr& expr) {
    return expr->isCall("not") && isPredicate(expr->args[0]);
}

Exprs outerValuesOf(const ExprPtr& expr) {
    return {expr->args.end() - std::ssize(subqueryOf(expr).parameters), expr->args.end()};
}

PlanPtr apart(const PlanPtr& plan, Ids& ids) {
    return withNewIds(plan, [](int) { return true; }, ids);
}

bool callsUnrepeatableFunction(const ExprPtr& expr) {
    return !expr->deterministic && (expr->python || std::ranges::any_of(expr->args, callsUnrepeatableFunction));
}

/// The outer rows are computed a second time, for their distinct values. rand() has a seed, and repeats itself.
void requireRepeatable(const Plan& outer) {
    if (std::ranges::any_of(exprsOf(outer), callsUnrepeatableFunction)) {
        unsupported("such a correlated subquery over rows from a non-deterministic UDF; cache those rows first");
    }
    for (const PlanPtr& child : outer.children) {
        requireRepeatable(*child);
    }
}

/// In terms of the outer plan's columns.
Decorrelated decorrelated(const ExprPtr& expr, const PlanPtr& outer, Ids& ids) {
    Subquery subquery = subqueryOf(expr);
    subquery.plan = apart(subquery.plan, ids);
    if (subquery.kind == SubqueryKind::Exists) {
        subquery.plan = collapseProjects(pruneColumns(keepColumns(subquery.plan, {}, expr->line)));
    }
    const Exprs values = outerValuesOf(expr);
    auto side = byLiftingConditions(subquery, ids);
    if (!side) {
        requireRepeatable(*outer);
        Aggregate distinct;
        for (const ExprPtr& value : values) {
            distinct.keys.push_back(ids.computed(value, display(value)));
        }
        side = byJoiningDomain(subquery, make(std::move(distinct), {outer}, expr->line), ids);
    }
    const Substitution given(subquery.parameters, values);
    side->conditions = given(side->conditions);
    side->results = given(side->results);
    return *side;
}

/// A subquery that reads no table needs no join: its steps are done on the outer rows themselves. Null for any other.
PlanPtr grafted(const PlanPtr& inner, const PlanPtr& outer, const Substitution& given, bool mayChangeCount) {
    if (inner->is<OneRow>()) {
        return outer;
    }
    const bool fits = inner->is<Project>() || (mayChangeCount && inner->is<Generate, Filter>());
    const PlanPtr below = fits ? grafted(inner->child(), outer, given, mayChangeCount) : nullptr;
    if (!below) {
        return nullptr;
    }
    Node node = mapExprs(inner, given)->node;
    if (auto* project = std::get_if<Project>(&node)) {
        project->columns.insert_range(project->columns.begin(), passedOn(outer->output));
    } else if (auto* generate = std::get_if<Generate>(&node)) {
        generate->kept.insert_range(generate->kept.begin(), outer->output);
    }
    return make(std::move(node), {below}, inner->line);
}

/// The outer plan, joined so that it has the subquery's results.
struct Attached {
    PlanPtr plan;
    Exprs results;
};

std::optional<Attached> attachedWithoutJoin(const ExprPtr& expr, const PlanPtr& outer, bool mayChangeCount, Ids& ids) {
    const PlanPtr inner = apart(subqueryOf(expr).plan, ids);
    const PlanPtr both =
        grafted(inner, outer, Substitution(subqueryOf(expr).parameters, outerValuesOf(expr)), mayChangeCount);
    return both ? std::optional(Attached{both, inner->output}) : std::nullopt;
}

Attached attachedScalar(const ExprPtr& expr, const PlanPtr& outer, Ids& ids) {
    if (auto direct = attachedWithoutJoin(expr, outer, false, ids)) {
        return *direct;
    }
    const Decorrelated side = decorrelated(expr, outer, ids);
    const Join join{.type = side.matchesAtMostOnce ? JoinType::LeftOuter : JoinType::LeftSingle,
                    .condition = allOf(side.conditions)};
    const PlanPtr joined = make(join, {outer, side.plan}, expr->line);
    return {joined, Substitution(joined->output, joined->output)(side.results)};
}

PlanPtr withResultsAs(const Attached& attached, const PlanPtr& lateral) {
    const Exprs made(lateral->output.begin() + std::ssize(lateral->child()->output), lateral->output.end());
    Project project{passedOn(lateral->child()->output)};
    for (const auto& [column, value] : std::views::zip(made, attached.results)) {
        project.columns.push_back({.column = column, .value = value});
    }
    return make(std::move(project), {attached.plan}, lateral->line);
}

PlanPtr withoutLateral(const PlanPtr& step, const LateralJoin& lateral, Ids& ids) {
    const bool isInner = isInnerLike(lateral.type);
    const auto direct = isInner || !lateral.condition
                            ? attachedWithoutJoin(lateral.subquery, step->child(), isInner, ids)
                            : std::nullopt;
    if (direct) {
        return filtered(withResultsAs(*direct, step), conjuncts(lateral.condition), step->line);
    }
    const Decorrelated side = decorrelated(lateral.subquery, step->child(), ids);
    const Exprs own = Substitution(lateral.right.list, side.results)(conjuncts(lateral.condition));
    if (!side.coversNoMatch) {
        const Join join{.type = lateral.type, .condition = allOf(side.conditions + own)};
        return withResultsAs({make(join, {step->child(), side.plan}, step->line), mapped(side.results, asNullable)},
                             step);
    }
    const PlanPtr joined = make(Join{.type = JoinType::LeftOuter, .condition = allOf(side.conditions)},
                                {step->child(), side.plan}, step->line);
    if (isInner || own.empty()) {
        return withResultsAs({filtered(joined, own, step->line), side.results}, step);
    }
    return withResultsAs(
        {joined, mapped(side.results, [&](const ExprPtr& result) { return expr::call("when", {allOf(own), result}); })},
        step);
}

/// Joins `input` to what the expression needs, and gives what takes the expression's place.
using Attach = std::function<ExprPtr(const ExprPtr& expr, PlanPtr& input)>;

ExprPtr findFirst(const ExprPtr& expr, const Test& isWanted) {
    const bool isWhole = isWanted(expr);
    // A subquery's own arguments come first, since its join needs them.
    const ExprPtr& owner = isWhole && expr->isCall("not") ? expr->args[0] : expr;
    for (const ExprPtr& arg : owner->args) {
        if (ExprPtr found = findFirst(arg, isWanted)) {
            return found;
        }
    }
    return isWhole ? expr : nullptr;
}

/// Takes the wanted subqueries out of the top step.
PlanPtr withoutSubqueries(const PlanPtr& original, const Test& isWanted, const Attach& attach) {
    PlanPtr step = original;
    while (true) {
        Exprs found = mapped(exprsOf(*step), [&](const ExprPtr& one) { return findFirst(one, isWanted); });
        std::erase(found, nullptr);
        if (found.empty()) {
            return step->output.size() == original->output.size() ? step
                                                                  : keepColumns(step, original->output, step->line);
        }
        std::vector<PlanPtr> children = step->children;
        const auto side = std::ranges::find_if(children, [&](const PlanPtr& child) {
            return children.size() == 1 || isWithin(found[0], idsOf(child->output));
        });
        if (side == children.end()) {
            reject("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
                   "0A000",
                   "Unsupported subquery expression: Correlated subqueries in the join predicate cannot reference both "
                   "join inputs: {subqueryExpression}.",
                   display(found[0]));
        }
        const ExprPtr replacement = attach(found[0], *side);
        const auto replaced = [&](const ExprPtr& part) { return same(part, found[0]) ? replacement : nullptr; };
        step = mapExprs(withChildren(step, std::move(children)),
                        [&](const ExprPtr& one) { return expr::rewrite(one, replaced); });
    }
}

class PredicateJoins {
public:
    PredicateJoins(Ids& ids, const Rewrite& optimizeSide) : ids_(ids), optimizeSide_(optimizeSide) {}

    PlanPtr without(PlanPtr step) const {
        if (const auto* filter = step->as<Filter>()) {
            step = withWholeConditionsJoined(step, *filter);
        }
        return withoutSubqueries(step, isTest, [this](const ExprPtr& test, PlanPtr& input) {
            const ExprPtr exists = ids_.column("exists", {data::Kind::Boolean}, false);
            input = joined(test, input, {.type = JoinType::Existence, .exists = {{exists}}});
            return isNegatedPredicate(test) ? expr::call("not", {exists}) : exists;
        });
    }

private:
    static bool isTest(const ExprPtr& expr) { return isPredicate(expr) || isNegatedPredicate(expr); }

    PlanPtr withWholeConditionsJoined(const PlanPtr& step, const Filter& filter) const {
        Exprs others = conjuncts(filter.condition);
        const Exprs tests =
            takeOut(others, [](const ExprPtr& one) { return isTest(one) && findFirst(one, isTest) == one; });
        if (tests.empty()) {
            return step;
        }
        const Exprs later = takeOut(others, needsJoin);
        PlanPtr rows = filtered(step->child(), others, step->line);
        for (const ExprPtr& test : tests) {
            rows = joined(test, rows, {.type = isNegatedPredicate(test) ? JoinType::LeftAnti : JoinType::LeftSemi});
        }
        return filtered(rows, later, step->line);
    }

    PlanPtr joined(const ExprPtr& test, const PlanPtr& outer, Join join) const {
        const bool isNegated = isNegatedPredicate(test);
        const ExprPtr& subquery = isNegated ? test->args[0] : test;
        const Decorrelated side = decorrelated(subquery, outer, ids_);
        Exprs conditions;
        for (const auto& [sought, result] : std::views::zip(subquery->args, side.results)) {
            const ExprPtr equal = expr::call("=", {sought, result}, test->line);
            // NOT IN holds only if every value is known to differ, so an unknown counts as a match.
            conditions.push_back(isNegated && equal->nullable ? expr::call("or", {equal, expr::call("isnull", {equal})})
                                                              : equal);
        }
        join.condition = allOf(conditions + side.conditions);
        const Exprs needed = those(side.plan->output, [ids = idsOf(conjuncts(join.condition))](auto& column) {
            return ids.contains(column->id);
        });
        return make(std::move(join), {outer, optimizeSide_(keepColumns(side.plan, needed, test->line))}, test->line);
    }

    Ids& ids_;
    const Rewrite& optimizeSide_;
};

} // namespace

PlanPtr rewriteLateralJoins(const PlanPtr& plan, Ids& ids) {
    return transformUp(plan, [&](const PlanPtr& step) {
        const auto* lateral = step->as<LateralJoin>();
        return lateral != nullptr ? withoutLateral(step, *lateral, ids) : step;
    });
}

PlanPtr rewriteUncorrelatedExists(const PlanPtr& plan, Ids& ids) {
    return mapSubqueries(plan, [&](const ExprPtr& given) {
        if (!isSubquery(given, SubqueryKind::Exists) || !given->args.empty()) {
            return given;
        }
        const PlanPtr ones = make(Project{{ids.computed(integer(1), "col")}}, {subqueryOf(given).plan}, given->line);
        return expr::call("isnotnull",
                          {subqueryExpression({.plan = make(Limit{1}, {ones}, given->line)}, {}, given->line)});
    });
}

PlanPtr rewriteScalarSubqueries(const PlanPtr& plan, Ids& ids) {
    return transformUp(plan, [&](const PlanPtr& step) {
        const PlanPtr joined =
            withoutSubqueries(step, isCorrelatedScalar, [&](const ExprPtr& subquery, PlanPtr& input) {
                const Attached attached = attachedScalar(subquery, input, ids);
                input = attached.plan;
                return attached.results[0];
            });
        // What was inside the subquery is now part of the plan, and may have subqueries of its own.
        return joined == step ? step : rewriteScalarSubqueries(reorderJoins(pushDownFilters(joined)), ids);
    });
}

PlanPtr rewritePredicateSubqueries(const PlanPtr& plan, Ids& ids, const Rewrite& optimizeSide) {
    const PredicateJoins joins(ids, optimizeSide);
    return transformUp(plan, [&](const PlanPtr& step) { return joins.without(step); });
}

} // namespace crossings::optimizer
