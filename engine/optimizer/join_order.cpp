#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

struct JoinedTable {
    PlanPtr plan;
    JoinType type;
    int line;
};

bool canBeReordered(const Plan& plan) {
    const auto* join = plan.as<Join>();
    return join != nullptr && isInnerLike(join->type) && join->leftHint == JoinHint::None &&
           join->rightHint == JoinHint::None;
}

void flatten(const PlanPtr& plan, std::vector<JoinedTable>& tables, Exprs& conditions) {
    if (!canBeReordered(*plan)) {
        tables.push_back({.plan = reorderJoins(plan), .type = JoinType::Inner, .line = plan->line});
        return;
    }
    flatten(plan->children[0], tables, conditions);
    tables.push_back({.plan = reorderJoins(plan->children[1]), .type = plan->as<Join>()->type, .line = plan->line});
    conditions.append_range(conjuncts(plan->as<Join>()->condition));
}

} // namespace

PlanPtr reorderJoins(const PlanPtr& plan) {
    if (!canBeReordered(*plan)) {
        return mapChildren(plan, reorderJoins);
    }
    std::vector<JoinedTable> tables;
    Exprs conditions;
    flatten(plan, tables, conditions);
    PlanPtr joined = tables.front().plan;
    tables.erase(tables.begin());
    while (!tables.empty()) {
        const std::set<int> left = idsOf(joined->output);
        const auto connectedBy = [&](const JoinedTable& table) {
            return [&left, right = idsOf(table.plan->output),
                    both = idsOf(joined->output + table.plan->output)](const ExprPtr& condition) {
                return namesAnyOf(condition, left) && namesAnyOf(condition, right) && isWithin(condition, both);
            };
        };
        auto next = std::ranges::find_if(
            tables, [&](const JoinedTable& table) { return std::ranges::any_of(conditions, connectedBy(table)); });
        if (next == tables.end()) {
            next = tables.begin();
        }
        const std::set<int> both = idsOf(joined->output + next->plan->output);
        const Exprs own = takeOut(conditions, [&](const ExprPtr& condition) { return isWithin(condition, both); });
        joined = make(Join{.type = next->type, .condition = allOf(own)}, {joined, next->plan}, next->line);
        tables.erase(next);
    }
    return areSame(joined->output, plan->output) ? joined : keepColumns(joined, plan->output, plan->line);
}

} // namespace crossings::optimizer
