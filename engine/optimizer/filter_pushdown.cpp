#include "expr/record_text.h"
#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

constexpr Count heaviestPushed = 4'000;

/// The columns whose being null makes the whole expression null.
void addStrictColumns(const ExprPtr& expr, Exprs& found) {
    if (expr->form == Form::Attribute) {
        found.push_back(expr);
    } else if (expr->form == Form::Call && expr::findFunction(expr->name).strict) {
        for (const ExprPtr& arg : expr->args) {
            addStrictColumns(arg, found);
        }
    }
}

/// Too costly to do once for a filter and again for the columns.
bool isCostly(const ExprPtr& expr) {
    return parsesRecords(*expr) || needsJoin(expr) || std::ranges::any_of(expr->args, isCostly);
}

Exprs takeWithin(Exprs& conditions, const Exprs& columns) {
    return takeOut(conditions, [ids = idsOf(columns)](const ExprPtr& one) { return isWithin(one, ids); });
}

/// An outer join whose padded rows a filter would drop anyway is no outer join.
JoinType narrowedType(JoinType type, const Plan& join, const Exprs& conditions) {
    if (type != JoinType::LeftOuter && !keepsUnmatchedRight(type)) {
        return type;
    }
    const std::set<int> known = idsOf(neverNull(conditions));
    const auto mayBePadded = [&](const PlanPtr& side) {
        return std::ranges::none_of(side->output, [&](const ExprPtr& column) { return known.contains(column->id); });
    };
    const bool keepsLeft = keepsUnmatchedLeft(type) && mayBePadded(join.children[1]);
    const bool keepsRight = keepsUnmatchedRight(type) && mayBePadded(join.children[0]);
    if (keepsLeft) {
        return keepsRight ? JoinType::FullOuter : JoinType::LeftOuter;
    }
    return keepsRight ? JoinType::RightOuter : JoinType::Inner;
}

/// Deterministic conditions on their way down, which came from the filter at `line`.
class Descent {
public:
    Descent(Exprs conditions, int line) : conditions_(std::move(conditions)), line_(line) {}

    /// With whatever cannot pass the plan's top step as a filter above it.
    PlanPtr into(const PlanPtr& plan) {
        const PlanPtr below = std::visit([&](const auto& step) { return past(plan, step); }, plan->node);
        return filtered(below, withoutRepeats(conditions_), line_);
    }

private:
    PlanPtr passing(const PlanPtr& plan, Exprs moving) const {
        return withChildren(plan, {Descent(std::move(moving), line_).into(plan->child())});
    }

    template <class Step>
    PlanPtr past(const PlanPtr& plan, const Step& /*step*/) {
        if constexpr (OneOf<Step, Sort, Repartition, Coalesce>) {
            return passing(plan, areDeterministic(exprsOf(*plan)) ? std::exchange(conditions_, {}) : Exprs());
        } else {
            return mapChildren(plan, pushDownFilters);
        }
    }

    PlanPtr past(const PlanPtr& plan, const Filter& filter) {
        if (!filter.condition->deterministic) {
            return passing(plan, {});
        }
        return Descent(conjuncts(filter.condition) + std::exchange(conditions_, {}), plan->line).into(plan->child());
    }

    PlanPtr past(const PlanPtr& plan, const Project& project) {
        if (conditions_.empty() || !areDeterministic(valuesOf(project.columns))) {
            return passing(plan, {});
        }
        const Substitution below(project.columns);
        const Exprs costly = columnsOf(
            {std::from_range, project.columns | std::views::filter([](auto& one) { return isCostly(one.value); })});
        // An aggregate works out its own results, so a filter on those has no projection to pass.
        const auto* aggregate = plan->child()->as<Aggregate>();
        const std::set<int> results = aggregate != nullptr ? idsOf(columnsOf(aggregate->functions)) : std::set<int>();
        Count pushed = 0; // in all, or a long run of filters and projections would take cubic time
        const auto moves = [&, costlyIds = idsOf(costly)](const ExprPtr& one) {
            const Count weight = below.weightAfter(one);
            if (pushed + weight > heaviestPushed || namesAnyOf(one, costlyIds) || namesAnyOf(below(one), results)) {
                return false;
            }
            pushed += weight;
            return true;
        };
        return passing(plan, below(takeOut(conditions_, moves)));
    }

    PlanPtr past(const PlanPtr& plan, const Aggregate& aggregate) {
        if (aggregate.keys.empty() || !areDeterministic(valuesOf(aggregate.keys))) {
            return passing(plan, {});
        }
        return passing(plan, Substitution(aggregate.keys)(takeWithin(conditions_, columnsOf(aggregate.keys))));
    }

    PlanPtr past(const PlanPtr& plan, const Generate& generate) {
        return passing(plan, takeWithin(conditions_, generate.kept));
    }

    PlanPtr past(const PlanPtr& plan, const Window& window) {
        const Exprs keys = those(window.partitionBy, [](const ExprPtr& key) { return key->form == Form::Attribute; });
        return passing(plan, takeWithin(conditions_, keys));
    }

    PlanPtr past(const PlanPtr& plan, const Union& /*step*/) {
        const Exprs moving = std::exchange(conditions_, {});
        return mapChildren(plan, [&](const PlanPtr& child) {
            return Descent(Substitution(plan->output, child->output)(moving), line_).into(child);
        });
    }

    /// A filter may move into a side that is never padded, and the join's own condition into one whose unmatched rows
    /// are not kept.
    PlanPtr past(const PlanPtr& plan, Join join) {
        const PlanPtr& left = plan->children[0];
        const PlanPtr& right = plan->children[1];
        join.type = narrowedType(join.type, *plan, conditions_);
        Exprs own = conjuncts(join.condition);
        Exprs toLeft = keepsUnmatchedLeft(join.type) ? Exprs() : takeWithin(own, left->output);
        Exprs toRight = keepsUnmatchedRight(join.type) ? Exprs() : takeWithin(own, right->output);
        if (!keepsUnmatchedRight(join.type)) {
            toLeft.append_range(takeWithin(conditions_, left->output));
        }
        if (isInnerLike(join.type) || join.type == JoinType::RightOuter) {
            toRight.append_range(takeWithin(conditions_, right->output));
        }
        if (isInnerLike(join.type)) {
            conditions_.append_range(takeOut(own, needsJoin));
            own.append_range(takeOut(conditions_, std::not_fn(needsJoin)));
        }
        join.condition = allOf(withoutRepeats(own));
        const int line = line_ > 0 ? line_ : plan->line;
        const PlanPtr first = Descent(std::move(toLeft), line).into(left);
        return make(std::move(join), {first, Descent(std::move(toRight), line).into(right)}, plan->line);
    }

    Exprs conditions_;
    int line_;
};

} // namespace

Exprs neverNull(const Exprs& conditions) {
    Exprs found;
    for (const ExprPtr& condition : conditions) {
        addStrictColumns(condition->isCall("isnotnull") ? condition->args[0] : condition, found);
    }
    return found;
}

PlanPtr pushDownFilters(const PlanPtr& plan) {
    return Descent({}, 0).into(plan);
}

PlanPtr pushFiltersIntoScans(const PlanPtr& plan) {
    return transformUp(plan, [](const PlanPtr& step) {
        if (!step->is<Filter>() || !step->child()->is<FileScan>()) {
            return step;
        }
        FileScan scan = *step->child()->as<FileScan>();
        scan.pushedFilters = those(conjuncts(step->as<Filter>()->condition), [](const ExprPtr& one) {
            return one->deterministic && !contains(one, Form::Subquery);
        });
        return withChildren(step, {withNode(step->child(), std::move(scan))});
    });
}

} // namespace crossings::optimizer
