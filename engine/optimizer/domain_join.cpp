#include "base/conditions.h"
#include "optimizer/decorrelation.h"
#include "plan/explain.h"

namespace crossings::optimizer {
namespace {

/// A plan's rows for every value of the parameters, each beside that value.
struct Spanned {
    PlanPtr plan;
    Exprs domain; ///< The columns that hold it.
};

Exprs pairwiseSame(const Exprs& some, const Exprs& others) {
    Exprs tests;
    for (const auto& [one, other] : std::views::zip(some, others)) {
        tests.push_back(expr::call("<=>", {one, other}));
    }
    return tests;
}

class DomainJoin {
public:
    DomainJoin(const Exprs& parameters, PlanPtr domain, Ids& ids)
        : parameters_(parameters), parameterIds_(idsOf(parameters)), domain_(std::move(domain)), ids_(ids) {}

    Spanned spanning(const PlanPtr& plan) {
        if (!isCorrelated(plan)) {
            const PlanPtr values = anotherDomain();
            return {make(Join{}, {values, plan}, plan->line), values->output};
        }
        if (const auto* join = plan->as<Join>()) {
            return spanningJoin(plan, *join);
        }
        if (plan->is<Union>()) {
            return spanningUnion(plan);
        }
        if (plan->is<Limit>() && plan->child()->is<Project>()) {
            return spanning(withLimitBelowProjections(plan));
        }
        if (plan->is<Limit>()) {
            return spanningLimit(plan);
        }
        const Spanned below = spanning(plan->child());
        const PlanPtr bound =
            mapExprs(withChildren(plan, {below.plan}), [&](const ExprPtr& one) { return within(below, one); });
        return std::visit([&](const auto& step) { return widened(bound, step, below.domain); }, bound->node);
    }

    /// Leaves out the totals of no rows, for an outer join to give.
    Spanned spanningTotals(const PlanPtr& plan) {
        const Spanned below = spanning(plan->child());
        const PlanPtr bound = mapExprs(plan, [&](const ExprPtr& one) { return within(below, one); });
        Aggregate aggregate = *bound->as<Aggregate>();
        aggregate.keys = passedOn(below.domain);
        return {make(std::move(aggregate), {below.plan}, plan->line), below.domain};
    }

private:
    bool isCorrelated(const PlanPtr& plan) const { return namesAnyParameter(*plan, parameterIds_); }
    ExprPtr within(const Spanned& spanned, const ExprPtr& expr) const {
        return Substitution(parameters_, spanned.domain)(expr);
    }
    PlanPtr anotherDomain() {
        return withNewIds(domain_, [](int) { return true; }, ids_);
    }

    template <class Step>
    static Spanned widened(const PlanPtr& plan, const Step& /*step*/, const Exprs& domain) {
        if constexpr (OneOf<Step, Filter>) {
            return {plan, domain};
        } else if constexpr (OneOf<Step, Sort, Repartition, Coalesce>) { // a join keeps no order
            return {plan->child(), domain};
        } else {
            unsupported("{} in a subquery that names a column of the outer query", captionOf(plan->node).name);
        }
    }

    static Spanned widened(const PlanPtr& plan, Project project, const Exprs& domain) {
        project.columns.append_range(passedOn(domain));
        return {withNode(plan, std::move(project)), domain};
    }

    static Spanned widened(const PlanPtr& plan, Generate generate, const Exprs& domain) {
        generate.kept.append_range(domain);
        return {withNode(plan, std::move(generate)), domain};
    }

    static Spanned widened(const PlanPtr& plan, Window window, const Exprs& domain) {
        window.partitionBy.append_range(domain);
        return {withNode(plan, std::move(window)), domain};
    }

    static Spanned widened(const PlanPtr& plan, Expand expand, const Exprs& domain) {
        for (Exprs& projection : expand.projections) {
            projection.append_range(domain);
        }
        expand.output.list.append_range(domain);
        return {withNode(plan, std::move(expand)), domain};
    }

    Spanned widened(const PlanPtr& plan, Aggregate aggregate, const Exprs& domain) {
        const bool hasKeys = !aggregate.keys.empty();
        aggregate.keys.append_range(passedOn(domain));
        if (hasKeys) {
            return {withNode(plan, std::move(aggregate)), domain};
        }
        // A value for which there are no rows has no group, and still needs its row of totals.
        const PlanPtr values = anotherDomain();
        Project totals{passedOn(values->output)};
        for (Aggregation& function : aggregate.functions) {
            const ExprPtr total = std::exchange(function.result.column, ids_.twinOf(function.result.column));
            totals.columns.push_back(
                {.column = total, .value = orValueOfNoRows(asNullable(function.result.column), function.result.value)});
        }
        const Join join{.type = JoinType::LeftOuter, .condition = allOf(pairwiseSame(values->output, domain))};
        const PlanPtr joined = make(join, {values, withNode(plan, std::move(aggregate))}, plan->line);
        return {make(std::move(totals), {joined}, plan->line), values->output};
    }

    Spanned spanningLimit(const PlanPtr& limit) {
        const auto* sort = limit->child()->as<Sort>();
        const Spanned below = spanning(sort != nullptr ? limit->child()->child() : limit->child());
        const Exprs order =
            mapped(sort != nullptr ? sort->order : Exprs(), [&](const ExprPtr& key) { return within(below, key); });
        return {limitEachGroup(below.plan, below.domain, order, limit, ids_), below.domain};
    }

    Spanned spanningUnion(const PlanPtr& plan) {
        std::vector<PlanPtr> children;
        for (const PlanPtr& child : plan->children) {
            const Spanned side = spanning(child);
            children.push_back(keepColumns(side.plan, child->output + side.domain, plan->line));
        }
        const Exprs domain = mapped(domain_->output, [this](const ExprPtr& column) { return ids_.twinOf(column); });
        return {make(Union{{plan->output + domain}}, std::move(children), plan->line), domain};
    }

    Spanned spanningJoin(const PlanPtr& plan, Join join) {
        const PlanPtr& left = plan->children[0];
        const PlanPtr& right = plan->children[1];
        const auto joined = [&](const Spanned& bearer, const PlanPtr& first, const PlanPtr& second,
                                const Exprs& more = {}) {
            join.condition = allOf(
                mapped(conjuncts(join.condition), [&](const ExprPtr& one) { return within(bearer, one); }) + more);
            return make(join, {first, second}, plan->line);
        };
        if (!isCorrelated(right) && !keepsUnmatchedRight(join.type)) {
            const Spanned first = spanning(left);
            return {joined(first, first.plan, right), first.domain};
        }
        const Spanned second = spanning(right);
        if (!isCorrelated(left) && (isInnerLike(join.type) || join.type == JoinType::RightOuter)) {
            return {joined(second, left, second.plan), second.domain};
        }
        const Spanned first = spanning(left);
        const PlanPtr both = joined(first, first.plan, second.plan, pairwiseSame(first.domain, second.domain));
        if (join.type != JoinType::FullOuter) {
            return {both, join.type == JoinType::RightOuter ? second.domain : first.domain};
        }
        std::vector<Computed> either;
        for (const auto& [one, other] : std::views::zip(first.domain, second.domain)) {
            either.push_back(ids_.computed(expr::call("coalesce", {asNullable(one), asNullable(other)}), one->name));
        }
        return {addColumns(both, either, plan->line), columnsOf(either)};
    }

    const Exprs& parameters_;
    std::set<int> parameterIds_;
    PlanPtr domain_;
    Ids& ids_;
};

bool givesAtMostOneRow(const Plan& plan) {
    if (const auto* aggregate = plan.as<Aggregate>()) {
        return aggregate->keys.empty();
    }
    if (const auto* limit = plan.as<Limit>()) {
        return limit->count <= 1;
    }
    return plan.is<OneRow>() || (plan.is<Project, Filter, Sort>() && givesAtMostOneRow(*plan.child()));
}

/// For one value that is computed from the totals of all rows, which needs one join fewer.
std::optional<Decorrelated> asTotals(const Subquery& subquery, const PlanPtr& domain, Ids& ids) {
    PlanPtr step = subquery.plan;
    Exprs results = step->output;
    for (; step->is<Project>(); step = step->child()) {
        results = Substitution(step->as<Project>()->columns)(results);
    }
    const auto* aggregate = step->as<Aggregate>();
    if (subquery.kind != SubqueryKind::Scalar || aggregate == nullptr || !aggregate->keys.empty() ||
        !areDeterministic(results) || anyContains(results, Form::Subquery)) {
        return std::nullopt;
    }
    Substitution totals;
    for (const Aggregation& function : aggregate->functions) {
        totals.add(function.result.column, orValueOfNoRows(asNullable(function.result.column), function.result.value));
    }
    const Spanned groups = DomainJoin(subquery.parameters, domain, ids).spanningTotals(step);
    return Decorrelated{.plan = groups.plan,
                        .conditions = pairwiseSame(subquery.parameters, groups.domain),
                        .results = totals(results),
                        .coversNoMatch = true,
                        .matchesAtMostOnce = true};
}

} // namespace

Decorrelated byJoiningDomain(const Subquery& subquery, const PlanPtr& domain, Ids& ids) {
    if (auto totals = asTotals(subquery, domain, ids)) {
        return *totals;
    }
    const Spanned all = DomainJoin(subquery.parameters, domain, ids).spanning(subquery.plan);
    return {.plan = all.plan,
            .conditions = pairwiseSame(subquery.parameters, all.domain),
            .results = subquery.plan->output,
            .matchesAtMostOnce = givesAtMostOneRow(*subquery.plan)};
}

} // namespace crossings::optimizer
