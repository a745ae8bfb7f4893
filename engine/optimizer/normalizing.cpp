#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

JoinHint hintOf(const Plan& plan) {
    if (const auto* hint = plan.as<Hint>()) {
        return hint->hint;
    }
    return plan.children.size() == 1 ? hintOf(*plan.child()) : JoinHint::None;
}

PlanPtr deduplicated(const PlanPtr& plan, const Exprs& keys, Ids& ids) {
    Aggregate step{.keys = passedOn(withoutRepeats(keys))};
    const std::set<int> grouped = idsOf(keys);
    for (const ExprPtr& column : withoutRepeats(plan->output)) {
        if (!grouped.contains(column->id)) {
            step.functions.push_back({.result = {.column = column, .value = expr::call("first", {column})}});
        }
    }
    if (keys.empty()) { // or an empty input would give a row
        step.keys = {ids.computed(integer(1), "1")};
    }
    return keepColumns(make(std::move(step), plan->children, plan->line), plan->output, plan->line);
}

PlanPtr expanded(const PlanPtr& plan, const Aggregate& aggregate, Ids& ids) {
    const GroupingSets& sets = aggregate.sets.value();
    const Exprs input = withoutRepeats(plan->child()->output);
    Exprs keys = columnsOf(aggregate.keys) + sets.mask.list;
    // A set that is given twice makes its groups twice.
    const bool repeats = std::set(sets.masks.begin(), sets.masks.end()).size() < sets.masks.size();
    if (repeats) {
        keys.push_back(ids.column("_gen_grouping_pos", {data::Kind::Int}, false));
    }
    Expand expand{.output = {input + keys}};
    for (const auto& [position, mask] : sets.masks | std::views::enumerate) {
        Exprs& projection = expand.projections.emplace_back(input);
        for (const auto& [index, key] : aggregate.keys | std::views::enumerate) {
            const bool isLeftOut = ((mask >> (std::ssize(aggregate.keys) - 1 - index)) & 1) != 0;
            projection.push_back(isLeftOut ? expr::nullOf(key.value->type) : key.value);
        }
        projection.push_back(expr::literal(data::Kind::Long, mask));
        if (repeats) {
            projection.push_back(integer(position));
        }
    }
    const PlanPtr rows = make(std::move(expand), plan->children, plan->line);
    const PlanPtr groups =
        make(Aggregate{.keys = passedOn(keys), .functions = aggregate.functions}, {rows}, plan->line);
    return keepColumns(groups, plan->output, plan->line);
}

} // namespace

PlanPtr useCachedData(const PlanPtr& plan, const Setting& setting) {
    const auto scan = plan->is<Alias, Hint>() ? std::nullopt : setting.findCached(plan);
    if (!scan) {
        return mapChildren(plan, [&](const PlanPtr& child) { return useCachedData(child, setting); });
    }
    const PlanPtr cached = make(*scan, {}, plan->line);
    const JoinHint hint = hintOf(*plan);
    return hint == JoinHint::None ? cached : make(Hint{hint}, {cached}, plan->line);
}

PlanPtr removeLabels(const PlanPtr& plan) {
    if (plan->is<Alias, Hint>()) {
        return removeLabels(plan->child());
    }
    PlanPtr bare = mapChildren(plan, removeLabels);
    if (!plan->is<Join>()) {
        return bare;
    }
    Join join = *plan->as<Join>();
    join.leftHint = hintOf(*plan->children[0]);
    join.rightHint = hintOf(*plan->children[1]);
    return withNode(bare, std::move(join));
}

PlanPtr replaceDistinct(const PlanPtr& plan, Ids& ids) {
    return transformUp(plan, [&](const PlanPtr& step) {
        if (const auto* deduplicate = step->as<Deduplicate>()) {
            return deduplicated(step, deduplicate->keys, ids);
        }
        return step->is<Distinct>() ? deduplicated(step, step->output, ids) : step;
    });
}

PlanPtr expandGroupingSets(const PlanPtr& plan, Ids& ids) {
    return transformUp(plan, [&](const PlanPtr& step) {
        const auto* aggregate = step->as<Aggregate>();
        return aggregate != nullptr && aggregate->sets ? expanded(step, *aggregate, ids) : step;
    });
}

} // namespace crossings::optimizer
