#include "optimizer/decorrelation.h"

namespace crossings::optimizer {
namespace {

/// A plan with no parameter in it, whose output has whatever the conditions need.
struct Lifted {
    PlanPtr plan;
    Exprs conditions;
};

class Lifting {
public:
    Lifting(const Exprs& parameters, Ids& ids) : parameters_(idsOf(parameters)), ids_(ids) {}

    std::optional<Lifted> from(const PlanPtr& plan) {
        if (!namesAnyParameter(*plan, parameters_)) {
            return Lifted{plan};
        }
        if (!plan->is<Filter, Join>() &&
            std::ranges::any_of(exprsOf(*plan), [this](auto& one) { return isCorrelated(one); })) {
            return std::nullopt;
        }
        return std::visit([&](const auto& step) { return past(plan, step); }, plan->node);
    }

    /// Groups by the inner side of each condition too.
    std::optional<Lifted> grouped(const PlanPtr& plan, Aggregate aggregate) {
        auto below = from(plan->child());
        if (!below || !areEqualities(below->conditions) ||
            std::ranges::any_of(exprsOf(*plan), [this](auto& one) { return isCorrelated(one); })) {
            return std::nullopt;
        }
        for (ExprPtr& condition : below->conditions) {
            const ExprPtr inner = innerSideOf(condition);
            if (inner && !isAmong(inner, valuesOf(aggregate.keys))) {
                aggregate.keys.push_back(ids_.computed(inner, display(inner)));
            }
            condition = expr::rewrite(condition, [&](const ExprPtr& part) {
                return part == inner ? inTermsOf(aggregate.keys, part) : nullptr;
            });
        }
        return Lifted{make(std::move(aggregate), {below->plan}, plan->line), below->conditions};
    }

    bool isCorrelated(const ExprPtr& expr) const { return namesAnyOf(expr, parameters_); }

    /// Of an equality between the subquery's columns and its parameters.
    ExprPtr innerSideOf(const ExprPtr& condition) const {
        if (!condition->isCall("=") && !condition->isCall("<=>")) {
            return nullptr;
        }
        for (const std::size_t side : {0UZ, 1UZ}) {
            if (!isCorrelated(condition->args[side]) && isWithin(condition->args[1 - side], parameters_)) {
                return condition->args[side];
            }
        }
        return nullptr;
    }

    Exprs innerSidesOf(const Exprs& conditions) const {
        Exprs sides = mapped(conditions, [this](const ExprPtr& one) { return innerSideOf(one); });
        std::erase(sides, nullptr);
        return sides;
    }

private:
    /// Only then does each inner row belong to one group of outer rows.
    bool areEqualities(const Exprs& conditions) const {
        return std::ranges::all_of(
            conditions, [this](const ExprPtr& one) { return innerSideOf(one) || isWithin(one, parameters_); });
    }

    /// Moves the correlated ones to `lifted`. False if one of them cannot be part of a join's condition.
    bool lift(Exprs& conditions, Exprs& lifted) const {
        const Exprs taken = takeOut(conditions, [this](const ExprPtr& one) { return isCorrelated(one); });
        lifted.append_range(taken);
        return areDeterministic(taken) && !anyContains(taken, Form::Subquery) && !anyContains(taken, Form::Python);
    }

    static Exprs alsoNeeded(const Lifted& below, const Exprs& present) {
        return those(below.plan->output,
                     [needed = idsOf(below.conditions), ids = idsOf(present)](const ExprPtr& column) {
                         return needed.contains(column->id) && !ids.contains(column->id);
                     });
    }

    template <class Step>
    std::optional<Lifted> past(const PlanPtr& plan, const Step& /*step*/) {
        if constexpr (OneOf<Step, Sort, Repartition, Coalesce>) { // a join keeps no order
            return from(plan->child());
        } else {
            return std::nullopt;
        }
    }

    std::optional<Lifted> past(const PlanPtr& plan, const Filter& filter) {
        auto below = from(plan->child());
        Exprs own = conjuncts(filter.condition);
        if (!below || !lift(own, below->conditions)) {
            return std::nullopt;
        }
        return Lifted{filtered(below->plan, own, plan->line), below->conditions};
    }

    std::optional<Lifted> past(const PlanPtr& plan, Project project) {
        return from(plan->child()).transform([&](const Lifted& below) {
            project.columns.append_range(passedOn(alsoNeeded(below, plan->output)));
            return Lifted{make(project, {below.plan}, plan->line), below.conditions};
        });
    }

    std::optional<Lifted> past(const PlanPtr& plan, Generate generate) {
        return from(plan->child()).transform([&](const Lifted& below) {
            generate.kept.append_range(alsoNeeded(below, generate.kept));
            return Lifted{make(generate, {below.plan}, plan->line), below.conditions};
        });
    }

    /// One with no keys gives a row even for no input, which a group would not.
    std::optional<Lifted> past(const PlanPtr& plan, const Aggregate& aggregate) {
        return aggregate.keys.empty() ? std::nullopt : grouped(plan, aggregate);
    }

    std::optional<Lifted> past(const PlanPtr& plan, Window window) {
        const auto below = from(plan->child());
        if (!below || !areEqualities(below->conditions)) {
            return std::nullopt;
        }
        window.partitionBy.append_range(innerSidesOf(below->conditions));
        return Lifted{make(std::move(window), {below->plan}, plan->line), below->conditions};
    }

    std::optional<Lifted> past(const PlanPtr& plan, const Limit& /*limit*/) {
        if (plan->child()->is<Project>()) {
            return from(withLimitBelowProjections(plan));
        }
        const auto* sort = plan->child()->as<Sort>();
        const auto below = from(plan->child());
        if (!below || !areEqualities(below->conditions)) {
            return std::nullopt;
        }
        return Lifted{limitEachGroup(below->plan, innerSidesOf(below->conditions),
                                     sort != nullptr ? sort->order : Exprs(), plan, ids_),
                      below->conditions};
    }

    std::optional<Lifted> past(const PlanPtr& plan, Join join) {
        const auto left = from(plan->children[0]);
        const auto right = from(plan->children[1]);
        Exprs own = conjuncts(join.condition);
        Exprs lifted;
        if (!left || !right || !lift(own, lifted)) {
            return std::nullopt;
        }
        const bool onlyOfLeft = lifted.empty() && right->conditions.empty();
        if (!isInnerLike(join.type) && (!onlyOfLeft || keepsUnmatchedRight(join.type))) {
            return std::nullopt;
        }
        join.condition = allOf(own);
        return Lifted{make(std::move(join), {left->plan, right->plan}, plan->line),
                      left->conditions + right->conditions + lifted};
    }

    std::set<int> parameters_;
    Ids& ids_;
};

/// The projections and filters at the top of a plan, as expressions over what is below them.
struct Peeled {
    PlanPtr core;
    Exprs results;
    Exprs tests;
};

Peeled peeled(const PlanPtr& plan) {
    if (!plan->is<Project, Filter, Sort>() || !areDeterministic(exprsOf(*plan))) {
        return {.core = plan, .results = plan->output};
    }
    Peeled below = peeled(plan->child());
    const Substitution lowered(plan->child()->output, below.results);
    if (const auto* project = plan->as<Project>()) {
        below.results = lowered(valuesOf(project->columns));
    } else if (const auto* filter = plan->as<Filter>()) {
        below.tests.push_back(lowered(filter->condition));
    }
    return below;
}

/// For a subquery that is one row of aggregates. Its projection and its HAVING are worked out after the join.
std::optional<Decorrelated> ofTotals(const Peeled& top, Lifting& lifting) {
    const Aggregate& aggregate = *top.core->as<Aggregate>();
    const auto groups = lifting.grouped(top.core, aggregate);
    if (!groups) {
        return std::nullopt;
    }
    Substitution afterJoin;
    for (const Aggregation& function : aggregate.functions) {
        afterJoin.add(function.result.column,
                      orValueOfNoRows(asNullable(function.result.column), function.result.value));
    }
    const auto ifPassing = [&](const ExprPtr& result) {
        return top.tests.empty() ? result : expr::call("when", {allOf(top.tests), result});
    };
    return Decorrelated{.plan = groups->plan,
                        .conditions = groups->conditions,
                        .results = afterJoin(mapped(top.results, ifPassing)),
                        .coversNoMatch = true,
                        .matchesAtMostOnce = true};
}

} // namespace

bool namesAnyParameter(const Plan& plan, const std::set<int>& parameters) {
    return std::ranges::any_of(idsReadIn(plan), [&](int id) { return parameters.contains(id); });
}

PlanPtr withLimitBelowProjections(const PlanPtr& limit) {
    const PlanPtr& below = limit->child();
    return below->is<Project>() ? withChildren(below, {withLimitBelowProjections(withChildren(limit, below->children))})
                                : limit;
}

PlanPtr limitEachGroup(const PlanPtr& input, const Exprs& keys, const Exprs& order, const PlanPtr& limit, Ids& ids) {
    const Computed place = ids.computed(expr::call("row_number", {}), "rn");
    const Window window{
        .partitionBy = keys, .orderBy = order, .functions = {{.result = place, .frame = {.end = integer(0)}}}};
    const ExprPtr isKept = expr::call("<=", {place.column, integer(limit->as<Limit>()->count)});
    return keepColumns(filtered(make(window, {input}, limit->line), {isKept}, limit->line), input->output, limit->line);
}

std::optional<Decorrelated> byLiftingConditions(const Subquery& subquery, Ids& ids) {
    Lifting lifting(subquery.parameters, ids);
    const Peeled top = peeled(subquery.plan);
    const auto* aggregate = top.core->as<Aggregate>();
    const bool givesValues =
        subquery.kind == SubqueryKind::Scalar || (subquery.kind == SubqueryKind::Lateral && top.tests.empty());
    if (aggregate != nullptr && aggregate->keys.empty() && givesValues && !subquery.parameters.empty()) {
        return ofTotals(top, lifting);
    }
    const auto lifted = lifting.from(subquery.plan);
    if (!lifted) {
        return std::nullopt;
    }
    const Exprs equated = lifting.innerSidesOf(lifted->conditions);
    const auto isEquated = [&](const Computed& key) { return isAmong(key.column, equated); };
    const bool single = (aggregate != nullptr && std::ranges::all_of(aggregate->keys, isEquated)) ||
                        (top.core->is<Limit>() && top.core->as<Limit>()->count <= 1);
    return Decorrelated{.plan = lifted->plan,
                        .conditions = lifted->conditions,
                        .results = subquery.plan->output,
                        .matchesAtMostOnce = single};
}

} // namespace crossings::optimizer
