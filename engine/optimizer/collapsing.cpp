#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

void countUses(const ExprPtr& expr, std::unordered_map<int, int>& uses) {
    if (expr->form == Form::Attribute) {
        ++uses[expr->id];
    }
    for (const ExprPtr& arg : expr->args) {
        countUses(arg, uses);
    }
}

bool isCheap(const ExprPtr& value) {
    constexpr Count heaviestCheap = 1000;
    const bool onlyArranges = value->isCall("struct") || value->isCall("record_field");
    return value->args.empty() ||
           (onlyArranges && value->weight <= heaviestCheap && std::ranges::all_of(value->args, isCheap));
}

/// Not where that would compute something twice, or a random value on other rows.
bool canMerge(const Project& upper, const Project& lower, const Substitution& below) {
    std::unordered_map<int, int> uses;
    for (const Computed& one : upper.columns) {
        countUses(one.value, uses);
    }
    for (const auto& [column, value] : lower.columns) {
        if (uses[column->id] > 0 && (!value->deterministic || (uses[column->id] > 1 && !isCheap(value)))) {
            return false;
        }
    }
    return std::ranges::all_of(upper.columns, [&](const Computed& one) {
        return one.value->args.empty() || below.weightAfter(one.value) <= expr::maxWeight;
    });
}

/// The value itself, for a field of a struct that is made on the spot.
ExprPtr picked(const ExprPtr& part) {
    const ExprPtr owner = part->isCall("field") ? picked(part->args[0]) : nullptr;
    return owner && owner->isCall("struct") ? picked(owner->args[part->id]) : part;
}

/// So that such a struct's other fields are not needed.
ExprPtr withoutDetours(const ExprPtr& whole) {
    return expr::rewrite(whole, [](const ExprPtr& part) {
        const ExprPtr value = picked(part);
        return value == part ? nullptr : withoutDetours(value);
    });
}

PlanPtr withoutSort(const PlanPtr& plan) {
    if (plan->is<Sort>()) {
        return withoutSort(plan->child());
    }
    return plan->is<Project, Filter>() && areDeterministic(exprsOf(*plan)) ? mapChildren(plan, withoutSort) : plan;
}

bool ignoresOrder(const Aggregation& function) {
    const expr::Expr& call = *function.result.value;
    return !call.python && (call.name == "count" || call.name == "min" || call.name == "max" ||
                            (call.name == "sum" && !call.type.isReal()));
}

bool ignoresOrderOfInput(const Plan& step) {
    if (const auto* aggregate = step.as<Aggregate>()) {
        return std::ranges::all_of(aggregate->functions, ignoresOrder);
    }
    return step.is<Join>() || (step.is<Sort>() && step.as<Sort>()->global);
}

/// One whose results it does not read.
bool isWindowOverAnother(const PlanPtr& step) {
    if (!step->is<Window>() || !step->child()->is<Window>()) {
        return false;
    }
    const std::set<int> made = idsOf(outputOf(*step->child()->as<Window>(), {}));
    return std::ranges::none_of(exprsOf(*step), [&](const ExprPtr& one) { return namesAnyOf(one, made); });
}

bool hasFewerKeysThanWindowBelow(const PlanPtr& step) {
    if (!isWindowOverAnother(step)) {
        return false;
    }
    const Exprs& upper = step->as<Window>()->partitionBy;
    const Exprs& lower = step->child()->as<Window>()->partitionBy;
    return upper.size() < lower.size() && std::ranges::all_of(upper, [&](auto& key) { return isAmong(key, lower); });
}

PlanPtr sunk(const PlanPtr& window) {
    if (!hasFewerKeysThanWindowBelow(window)) {
        return window;
    }
    return withChildren(window->child(), {sunk(withChildren(window, window->child()->children))});
}

PlanPtr collapsedRepartition(const PlanPtr& step) {
    if (step->is<Coalesce>() && step->child()->is<Coalesce>()) {
        const bool isFewer = step->as<Coalesce>()->partitions < step->child()->as<Coalesce>()->partitions;
        return isFewer ? withChildren(step, step->child()->children) : step->child();
    }
    if (!step->is<Repartition>() || !step->child()->is<Repartition, Coalesce>()) {
        return step;
    }
    const bool dealsOutKeyedRows = step->as<Repartition>()->keys.empty() && !exprsOf(*step->child()).empty();
    return dealsOutKeyedRows ? step : withChildren(step, step->child()->children);
}

} // namespace

PlanPtr collapsedProject(const PlanPtr& plan) {
    const auto* project = plan->as<Project>();
    if (project == nullptr) {
        return plan;
    }
    const PlanPtr& child = plan->child();
    const Exprs values = valuesOf(project->columns);
    if (areSame(values, child->output) && areSame(values, plan->output)) {
        return child;
    }
    if (const auto* lower = child->as<Project>()) {
        const Substitution below(lower->columns);
        if (canMerge(*project, *lower, below)) {
            const auto merged = [&](const ExprPtr& value) { return withoutDetours(below(value)); };
            return collapsedProject(mapExprs(withChildren(plan, child->children), merged));
        }
    }
    if (child->is<Limit, Offset>() && areDeterministic(values)) {
        return withChildren(child, {collapsedProject(withChildren(plan, child->children))});
    }
    return plan;
}

PlanPtr collapseProjects(const PlanPtr& plan) {
    return transformUp(plan, collapsedProject);
}

PlanPtr collapseRepartitions(const PlanPtr& plan) {
    return transformUp(plan, collapsedRepartition);
}

PlanPtr collapseWindows(const PlanPtr& plan) {
    return transformUp(plan, [](const PlanPtr& step) {
        if (!isWindowOverAnother(step)) {
            return step;
        }
        const Window& upper = *step->as<Window>();
        Window merged = *step->child()->as<Window>();
        if (!areSame(upper.partitionBy, merged.partitionBy) || !areSame(upper.orderBy, merged.orderBy)) {
            return step;
        }
        merged.functions.append_range(upper.functions);
        return withNode(step->child(), std::move(merged));
    });
}

PlanPtr transposeWindows(const PlanPtr& plan) {
    return transformUp(plan, [](const PlanPtr& step) {
        return hasFewerKeysThanWindowBelow(step) ? keepColumns(sunk(step), step->output, step->line) : step;
    });
}

PlanPtr combineUnions(const PlanPtr& plan) {
    return transformUp(plan, [](const PlanPtr& step) {
        if (!step->is<Union>()) {
            return step;
        }
        std::vector<PlanPtr> flat;
        for (const PlanPtr& child : step->children) {
            flat.append_range(child->is<Union>() ? child->children : std::vector{child});
        }
        return withChildren(step, std::move(flat));
    });
}

PlanPtr eliminateSorts(const PlanPtr& plan) {
    return transformUp(
        plan, [](const PlanPtr& step) { return ignoresOrderOfInput(*step) ? mapChildren(step, withoutSort) : step; });
}

} // namespace crossings::optimizer
