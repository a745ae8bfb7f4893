#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

constexpr std::size_t mostFacts = 200;
constexpr Count heaviestFact = 200;

/// A plan, and conditions that hold for each of its rows.
struct Known {
    PlanPtr plan;
    Exprs facts;
};

bool canBeCopied(const ExprPtr& condition) {
    return condition->deterministic && condition->weight <= heaviestFact && contains(condition, Form::Attribute) &&
           !contains(condition, Form::Subquery) && !contains(condition, Form::Python);
}

bool isColumnOrItsCast(const ExprPtr& expr) {
    return (expr->isCall("cast") ? expr->args[0] : expr)->form == Form::Attribute;
}

bool equatesColumns(const ExprPtr& fact) {
    return fact->isCall("=") && std::ranges::all_of(fact->args, isColumnOrItsCast);
}

/// The conditions, with what follows from them and from the facts.
Exprs withConsequences(const Exprs& facts, const Exprs& conditions) {
    Exprs all;
    for (const ExprPtr& column : those(neverNull(conditions), &expr::Expr::nullable)) {
        all.push_back(expr::call("isnotnull", {column}));
    }
    all = withoutRepeats(all + those(conditions, canBeCopied) + facts);
    all.resize(std::min(all.size(), mostFacts));
    const Exprs given = all;
    for (const ExprPtr& equality : those(given, equatesColumns)) {
        for (const ExprPtr& fact : given) {
            if (fact == equality || fact->isCall("isnotnull")) {
                continue;
            }
            for (const std::size_t side : {0UZ, 1UZ}) {
                const auto swapped = [&](const ExprPtr& part) {
                    return same(part, equality->args[side]) ? equality->args[1 - side] : nullptr;
                };
                const ExprPtr consequence = expr::rewrite(fact, swapped);
                if (!equatesColumns(consequence) || !same(consequence->args[0], consequence->args[1])) {
                    all.push_back(consequence);
                }
            }
        }
    }
    return withoutRepeats(all);
}

Exprs factsAbout(const Exprs& columns, const Exprs& facts) {
    return those(facts, [ids = idsOf(columns)](const ExprPtr& fact) { return isWithin(fact, ids); });
}

Exprs besides(const Exprs& facts, const Exprs& known) {
    return those(facts, [&](const ExprPtr& fact) { return !isAmong(fact, known); });
}

Exprs translated(const Exprs& facts, const std::vector<Computed>& columns) {
    Exprs kept = mapped(facts, [&](const ExprPtr& fact) { return inTermsOf(columns, fact); });
    std::erase(kept, nullptr);
    return kept;
}

Known inferred(const PlanPtr& plan);

Known inferredAtJoin(const PlanPtr& plan, const Join& join) {
    Known left = inferred(plan->children[0]);
    Known right = inferred(plan->children[1]);
    const Exprs ofMatches = withConsequences(left.facts + right.facts, conjuncts(join.condition));
    const auto narrow = [&](Known& side) {
        side.plan = filtered(side.plan, besides(factsAbout(side.plan->output, ofMatches), side.facts), plan->line);
    };
    if (!keepsUnmatchedLeft(join.type)) {
        narrow(left);
    }
    if (!keepsUnmatchedRight(join.type) && join.type != JoinType::Existence && join.type != JoinType::LeftSingle) {
        narrow(right);
    }
    Known result{withChildren(plan, {left.plan, right.plan})};
    if (isInnerLike(join.type) || join.type == JoinType::LeftSemi) {
        result.facts = factsAbout(plan->output, ofMatches);
    } else if (join.type != JoinType::FullOuter) {
        result.facts = join.type == JoinType::RightOuter ? right.facts : left.facts;
    }
    return result;
}

Known inferred(const PlanPtr& plan) {
    if (const auto* join = plan->as<Join>()) {
        return inferredAtJoin(plan, *join);
    }
    if (plan->children.size() != 1) {
        return {mapChildren(plan, inferFilters)};
    }
    const Known below = inferred(plan->child());
    if (const auto* filter = plan->as<Filter>(); filter != nullptr && filter->condition->deterministic) {
        const Exprs conditions = conjuncts(filter->condition);
        Exprs facts = withConsequences(below.facts, conditions);
        return {filtered(below.plan, besides(facts, below.facts + conditions) + conditions, plan->line),
                std::move(facts)};
    }
    Known result{withChildren(plan, {below.plan})};
    if (const auto* project = plan->as<Project>()) {
        result.facts = translated(below.facts, project->columns);
    } else if (const auto* aggregate = plan->as<Aggregate>()) {
        result.facts = translated(below.facts, aggregate->keys);
    } else if (plan->is<Filter, Sort, Limit, LocalLimit, Offset, Repartition, Coalesce, Window, Generate>()) {
        result.facts = factsAbout(plan->output, below.facts);
    }
    return result;
}

/// A condition on these columns alone that follows from this one. Null if there is none.
ExprPtr weakened(const ExprPtr& condition, const std::set<int>& columns) {
    if (!condition->isCall("and") && !condition->isCall("or")) {
        return isWithin(condition, columns) && canBeCopied(condition) ? condition : nullptr;
    }
    Exprs sides = mapped(condition->args, [&](const ExprPtr& side) { return weakened(side, columns); });
    const bool isWhole = std::erase(sides, nullptr) == 0;
    if (condition->name == "and") {
        return allOf(sides);
    }
    return isWhole ? anyOf(sides) : nullptr;
}

} // namespace

PlanPtr inferFilters(const PlanPtr& plan) {
    return inferred(plan).plan;
}

PlanPtr filterSidesByDisjunctions(const PlanPtr& plan) {
    return transformUp(plan, [](const PlanPtr& step) {
        const auto* join = step->as<Join>();
        if (join == nullptr || !join->condition) {
            return step;
        }
        const auto narrowed = [&](const PlanPtr& side, bool isKeptWhole) {
            const ExprPtr own = isKeptWhole ? nullptr : weakened(join->condition, idsOf(side->output));
            return filtered(side, conjuncts(own), step->line);
        };
        return withChildren(step, {narrowed(step->children[0], keepsUnmatchedLeft(join->type)),
                                   narrowed(step->children[1], keepsUnmatchedRight(join->type))});
    });
}

} // namespace crossings::optimizer
