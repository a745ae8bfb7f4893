#include "plan/plan.h"

#include "base/checkpoint.h"
#include "base/text.h"

namespace crossings::plan {

void Operator::changeExprs(const std::function<ExprPtr(const ExprPtr&)>& change) {
    for (Exprs* list : {&exprs, &keys, &otherKeys}) {
        std::ranges::transform(*list, list->begin(), change);
    }
    condition = condition ? change(condition) : nullptr;
}

std::set<int> Operator::references() const {
    return idsOf(exprs + keys + otherKeys + (condition ? Exprs{condition} : Exprs()));
}

PlanPtr make(Plan plan) {
    checkpoint();
    plan.depth = 1;
    plan.weight = 1;
    for (const PlanPtr& child : plan.children) {
        plan.depth = std::max(plan.depth, child->depth + 1);
        plan.weight += child->weight;
    }
    if (plan.depth > maxPlanDepth || plan.weight > maxPlanWeight) {
        fail("A plan is nested more than {} deep, or has more than {} steps. Make many columns in one select, not in a "
             "loop.",
             showCount(maxPlanDepth), showCount(maxPlanWeight));
    }
    if (std::ranges::contains(std::array{Op::Filter, Op::Sort, Op::Limit, Op::Exchange, Op::Coalesce,
                                         Op::BroadcastExchange, Op::Relation},
                              plan.op)) {
        plan.output = plan.child()->output;
    }
    if (plan.children.size() == 1 && plan.hint == Strategy::None) {
        plan.hint = plan.child()->hint;
    }
    return std::make_shared<const Plan>(std::move(plan));
}

PlanPtr make(Operator step, std::vector<PlanPtr> children) {
    return make(Plan{std::move(step), std::move(children)});
}

PlanPtr withChildren(const PlanPtr& plan, std::vector<PlanPtr> children) {
    if (children == plan->children) {
        return plan;
    }
    Plan changed = *plan;
    changed.children = std::move(children);
    return make(std::move(changed));
}

PlanPtr keepColumns(const PlanPtr& child, const Exprs& attributes, int line) {
    return make(Operator{.line = line, .output = attributes, .exprs = attributes}, {child});
}

bool sameResult(const PlanPtr& one, const PlanPtr& other) {
    const auto settings = [](const Plan& p) {
        return std::tie(p.op, p.weight, p.count, p.start, p.end, p.step, p.source, p.join, p.spread, p.final, p.hint,
                        p.locations, p.options);
    };
    if (one == other || settings(*one) != settings(*other)) {
        return one == other;
    }
    const auto byPosition = [](const Plan& step) {
        const auto input =
            step.children | std::views::transform(&Plan::output) | std::views::join | std::ranges::to<Exprs>();
        return expr::bindTo(step.exprs + step.keys + step.otherKeys + Exprs(step.condition ? 1 : 0, step.condition),
                            input);
    };
    if (one->children.empty()) {
        return expr::rowType(one->output).json() == expr::rowType(other->output).json();
    }
    return one->keys.size() == other->keys.size() && std::ranges::equal(one->children, other->children, sameResult) &&
           std::ranges::equal(byPosition(*one), byPosition(*other), expr::same);
}

std::set<int> idsOf(const Exprs& exprs) {
    std::set<int> ids;
    std::ranges::for_each(exprs, [&](auto& one) { expr::collectIds(one, ids); });
    return ids;
}

bool isWithin(const ExprPtr& expr, const std::set<int>& ids) {
    return std::ranges::all_of(idsOf({expr}), [&](int id) { return ids.contains(id); });
}

Exprs conjuncts(const ExprPtr& condition) {
    if (!condition) {
        return {};
    }
    return condition->isCall("and") ? conjuncts(condition->args[0]) + conjuncts(condition->args[1]) : Exprs{condition};
}

// Halved, so that many conditions make a shallow tree.
ExprPtr allOf(std::span<const ExprPtr> conditions) {
    if (conditions.size() < 2) {
        return conditions.empty() ? nullptr : conditions.front();
    }
    const std::size_t half = (conditions.size() + 1) / 2;
    return expr::call("and", {allOf(conditions.first(half)), allOf(conditions.subspan(half))});
}

Exprs operator+(Exprs first, const Exprs& second) {
    first.append_range(second);
    return first;
}

ExprPtr attributeFor(const ExprPtr& expr, std::string name, int& lastId) {
    return expr::attribute(++lastId, std::move(name), expr->type, expr->nullable);
}

} // namespace crossings::plan
