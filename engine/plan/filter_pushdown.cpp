#include "expr/record_text.h"
#include "plan/optimizer.h"
#include "plan/shapes.h"

namespace crossings::plan {
namespace {

using expr::Form;

constexpr Count heaviestPushed = 4'000;

/// The attributes whose being null makes the whole expression null.
void addStrictAttributes(const ExprPtr& expr, Exprs& found) {
    if (expr->form == Form::Attribute) {
        found.push_back(expr);
    } else if (expr->form == Form::Call && expr::findFunction(expr->name).strict) {
        std::ranges::for_each(expr->args, [&](auto& arg) { addStrictAttributes(arg, found); });
    }
}

/// Those that cannot be null where all the conditions hold.
Exprs neverNull(const Exprs& conditions) {
    Exprs found;
    for (const ExprPtr& condition : conditions) {
        addStrictAttributes(condition->isCall("isnotnull") ? condition->args[0] : condition, found);
    }
    return found;
}

/// Too costly to do once for a filter and again for the columns.
bool isCostly(const ExprPtr& expr) {
    return parsesRecords(*expr) || std::ranges::any_of(expr->args, isCostly);
}

/// Takes the conditions that may move and satisfy `can` out of the list.
Exprs takeOut(Exprs& conditions, const std::function<bool(const ExprPtr&)>& can) {
    const auto moving =
        std::ranges::stable_partition(conditions, [&](auto& one) { return !one->deterministic || !can(one); });
    Exprs taken(moving.begin(), moving.end());
    conditions.erase(moving.begin(), moving.end());
    return taken;
}

Exprs takeWithin(Exprs& conditions, const Exprs& columns) {
    return takeOut(conditions, [ids = idsOf(columns)](auto& one) { return isWithin(one, ids); });
}

Exprs substituted(const Exprs& conditions, const Exprs& attributes, const Exprs& values) {
    const expr::Positions positions(attributes);
    return conditions | std::views::transform([&](auto& one) { return substitute(one, positions, values); }) |
           std::ranges::to<Exprs>();
}

/// An outer join whose padded rows a filter would drop anyway is no outer join.
JoinType narrowedType(const Plan& join, const Exprs& conditions) {
    const auto known = idsOf(neverNull(conditions));
    const auto excludesNulls = [&](int side) {
        return std::ranges::any_of(join.children[side]->output,
                                   [&](auto& column) { return known.contains(column->id); });
    };
    const bool keepsLeft = (join.join == JoinType::LeftOuter || join.join == JoinType::FullOuter) && !excludesNulls(1);
    const bool keepsRight =
        (join.join == JoinType::RightOuter || join.join == JoinType::FullOuter) && !excludesNulls(0);
    if (join.join < JoinType::LeftOuter || join.join > JoinType::FullOuter) {
        return join.join;
    }
    return keepsLeft && keepsRight ? JoinType::FullOuter
           : keepsLeft             ? JoinType::LeftOuter
           : keepsRight            ? JoinType::RightOuter
                                   : JoinType::Inner;
}

void pushIntoJoin(Plan& join, Exprs& conditions, int line) {
    join.join = narrowedType(join, conditions);
    const JoinType type = join.join;
    const bool inner = type <= JoinType::Cross;
    Exprs own = conjuncts(join.condition) + (inner ? takeOut(conditions, [](auto&) { return true; }) : Exprs());
    // A filter may move into a side that is never padded, and the join's own condition into one that is never kept
    // whole.
    const std::array<bool, 2> neverPadded{type != JoinType::RightOuter && type != JoinType::FullOuter,
                                          inner || type == JoinType::RightOuter};
    const std::array<bool, 2> neverKept{inner || type == JoinType::RightOuter || type == JoinType::LeftSemi,
                                        type != JoinType::RightOuter && type != JoinType::FullOuter};
    Exprs notNull;
    for (const ExprPtr& column : neverNull(own) | std::views::filter(&expr::Expr::nullable)) {
        notNull.push_back(expr::call("isnotnull", {column}));
    }
    for (std::size_t side = 0; side < 2; ++side) {
        const Exprs& columns = join.children[side]->output;
        Exprs moving = neverKept.at(side) ? takeWithin(notNull, columns) + takeWithin(own, columns) : Exprs();
        moving.append_range(neverPadded.at(side) ? takeWithin(conditions, columns) : Exprs());
        join.children[side] = pushFiltersDown(join.children[side], std::move(moving), line > 0 ? line : join.line);
    }
    join.condition = allOf(own);
    join.output = joinOutput(join.children[0]->output, join.children[1]->output, type);
}

} // namespace

PlanPtr pushFiltersDown(const PlanPtr& plan, Exprs conditions, int line) {
    Plan step = *plan;
    const auto always = [](const ExprPtr&) { return true; };
    const auto pushToChild = [&](Exprs moving) {
        step.children = {pushFiltersDown(plan->child(), std::move(moving), line)};
    };
    if (plan->op == Op::Filter && plan->condition->deterministic) {
        Exprs all = conjuncts(plan->condition) + takeOut(conditions, always);
        const PlanPtr below = pushFiltersDown(plan->child(), std::move(all), plan->line);
        return conditions.empty() ? below : filter(below, allOf(conditions), line);
    }
    if (plan->op == Op::Join) {
        pushIntoJoin(step, conditions, line);
    } else if (plan->op == Op::Union) {
        const Exprs moving = takeOut(conditions, always);
        std::ranges::for_each(step.children, [&](PlanPtr& child) {
            child = pushFiltersDown(child, substituted(moving, plan->output, child->output), line);
        });
    } else if (plan->op == Op::Project && std::ranges::all_of(plan->exprs, &expr::Expr::deterministic)) {
        Count pushed = 0; // in all, or a long run of filters and projections would take cubic time
        const auto light = [&](const ExprPtr& one) {
            const expr::Positions columns(plan->output);
            const Count weight = weightAfterSubstituting(one, columns, plan->exprs);
            return pushed + weight <= heaviestPushed && !isCostly(substitute(one, columns, plan->exprs)) &&
                   (pushed += weight) > 0;
        };
        pushToChild(substituted(takeOut(conditions, light), plan->output, plan->exprs));
    } else if (plan->op == Op::Aggregate && !plan->keys.empty() &&
               std::ranges::all_of(plan->keys, &expr::Expr::deterministic)) {
        const Exprs keys(plan->output.begin(), plan->output.begin() + std::ssize(plan->keys));
        pushToChild(substituted(takeWithin(conditions, keys), keys, plan->keys));
    } else if (plan->op == Op::Generate) {
        pushToChild(takeWithin(conditions, plan->keys));
    } else if (plan->op == Op::Sort || plan->op == Op::Exchange || plan->op == Op::Coalesce) {
        pushToChild(takeOut(conditions, always));
    } else if (!plan->children.empty()) {
        pushToChild({});
    } else if (plan->op == Op::Files) {
        step.condition =
            allOf(conditions |
                  std::views::filter([](auto& one) { return one->deterministic && !contains(one, Form::Python); }) |
                  std::ranges::to<Exprs>());
    }
    Exprs distinct;
    std::ranges::copy_if(conditions, std::back_inserter(distinct), [&](auto& one) {
        return std::ranges::none_of(distinct, [&](auto& known) { return same(known, one); });
    });
    const PlanPtr result = make(std::move(step));
    return distinct.empty() ? result : filter(result, allOf(distinct), line);
}

} // namespace crossings::plan
