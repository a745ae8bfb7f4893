#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

constexpr Count largestGroupLimit = 1000; // spark.sql.optimizer.windowGroupLimitThreshold

PlanPtr limitedLocally(const PlanPtr& plan, Count count) {
    const bool isShortEnough = (plan->is<LocalLimit>() && plan->as<LocalLimit>()->count <= count) ||
                               (plan->is<Limit>() && plan->as<Limit>()->count <= count);
    return isShortEnough ? plan : make(LocalLimit{count}, {plan}, plan->line);
}

PlanPtr withInputsLimited(const PlanPtr& plan, Count count) {
    if (plan->is<Project>() && areDeterministic(exprsOf(*plan))) {
        return withChildren(plan, {withInputsLimited(plan->child(), count)});
    }
    if (plan->is<Union>()) {
        return mapChildren(plan, [count](const PlanPtr& child) { return limitedLocally(child, count); });
    }
    const auto* join = plan->as<Join>();
    if (join == nullptr) {
        return plan;
    }
    const bool pairsAll = isInnerLike(join->type) && !join->condition;
    std::vector<PlanPtr> sides = plan->children;
    if (pairsAll || join->type == JoinType::LeftOuter) {
        sides[0] = limitedLocally(sides[0], count);
    }
    if (pairsAll || join->type == JoinType::RightOuter) {
        sides[1] = limitedLocally(sides[1], count);
    }
    return withChildren(plan, std::move(sides));
}

/// The highest value of the column that a condition lets through, if it is a comparison that says so.
std::optional<Count> highestPassing(const ExprPtr& condition, const ExprPtr& column) {
    if (condition->form != Form::Call || condition->args.size() != 2) {
        return std::nullopt;
    }
    const bool isFirst = same(condition->args[0], column);
    const ExprPtr& bound = condition->args[isFirst ? 1 : 0];
    if (!same(condition->args[isFirst ? 0 : 1], column) || bound->form != Form::Literal || bound->nullable) {
        return std::nullopt;
    }
    const std::string atMost = isFirst ? "<=" : ">=";
    const std::string below = isFirst ? "<" : ">";
    if (condition->name == "=" || condition->name == atMost) {
        return bound->value.integer(0);
    }
    return condition->name == below ? std::optional(bound->value.integer(0) - 1) : std::nullopt;
}

bool isRanking(const WindowColumn& function) {
    const std::string& name = function.result.value->name;
    return name == "row_number" || name == "rank" || name == "dense_rank";
}

/// Whether its value for a row stays the same when later rows are dropped.
bool looksOnlyBack(const WindowColumn& function) {
    const WindowFrame& frame = function.frame;
    const bool isRunningTotal = frame.ofRows && !frame.start && frame.end && frame.end->value.integer(0) == 0;
    static const std::set<std::string> needingLaterRows{"lead", "lag", "ntile", "percent_rank", "cume_dist"};
    return isRanking(function) || (isRunningTotal && !needingLaterRows.contains(function.result.value->name));
}

std::optional<WindowGroupLimit> tightestLimit(const Window& window, const Exprs& conditions) {
    std::optional<WindowGroupLimit> tightest;
    for (const WindowColumn& function : window.functions | std::views::filter(isRanking)) {
        for (const ExprPtr& condition : conditions) {
            const auto limit = highestPassing(condition, function.result.column);
            if (limit && *limit > 0 && *limit <= largestGroupLimit && (!tightest || *limit < tightest->limit)) {
                tightest = {.partitionBy = window.partitionBy,
                            .orderBy = window.orderBy,
                            .ranking = function.result.value->name,
                            .limit = *limit};
            }
        }
    }
    return tightest;
}

PlanPtr withGroupLimit(const PlanPtr& step) {
    const auto* window = step->is<Filter>() ? step->child()->as<Window>() : nullptr;
    if (window == nullptr || window->orderBy.empty() || !std::ranges::all_of(window->functions, looksOnlyBack)) {
        return step;
    }
    const auto limit = tightestLimit(*window, conjuncts(step->as<Filter>()->condition));
    if (!limit) {
        return step;
    }
    const auto above = [&](Node node, const PlanPtr& input) {
        return make(std::move(node), {input}, step->child()->line);
    };
    const PlanPtr& input = step->child()->child();
    const bool isTopOfAll = limit->ranking == "row_number" && limit->partitionBy.empty();
    const PlanPtr fewer =
        isTopOfAll ? above(Limit{limit->limit}, above(Sort{limit->orderBy}, input)) : above(*limit, input);
    return withChildren(step, {withChildren(step->child(), {fewer})});
}

PlanPtr cutBelowComputing(const PlanPtr& plan, const Plan& limit, bool computes) {
    if (plan->is<Project, EvalPython>()) {
        const auto isComputed = [](const ExprPtr& one) {
            return one->form != Form::Attribute && one->form != Form::Literal;
        };
        computes = computes || std::ranges::any_of(exprsOf(*plan), isComputed);
        return withChildren(plan, {cutBelowComputing(plan->child(), limit, computes)});
    }
    const bool isSorted = plan->is<Sort>() && plan->as<Sort>()->global;
    if (!computes || (isSorted && limit.child()->child() == plan)) { // TakeOrderedAndProject cuts first anyway
        return plan;
    }
    return isSorted ? make(limit.node, {plan}, limit.line)
                    : make(LocalLimit{limit.as<Limit>()->count}, {plan}, limit.line);
}

} // namespace

PlanPtr pushDownLimits(const PlanPtr& plan) {
    return transformUp(plan, [](const PlanPtr& step) {
        const auto* limit = step->as<Limit>();
        if (limit == nullptr) {
            return step;
        }
        if (const auto* lower = step->child()->as<Limit>()) {
            return limit->count < lower->count ? withChildren(step, step->child()->children) : step->child();
        }
        return withChildren(step, {withInputsLimited(step->child(), limit->count)});
    });
}

PlanPtr inferWindowGroupLimits(const PlanPtr& plan) {
    return transformUp(plan, withGroupLimit);
}

PlanPtr limitBeforeComputing(const PlanPtr& plan) {
    return transformUp(plan, [](const PlanPtr& step) {
        return step->is<Limit>() ? withChildren(step, {cutBelowComputing(step->child(), *step, false)}) : step;
    });
}

} // namespace crossings::optimizer
