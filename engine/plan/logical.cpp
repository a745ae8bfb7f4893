#include "plan/logical.h"

#include "base/checkpoint.h"
#include "base/text.h"
#include "plan/node_fields.h"

namespace crossings::plan {
namespace {

template <class Step>
concept KeepsLogicalColumns = OneOf<Step, Hint, Filter, WindowGroupLimit, Distinct, Deduplicate, Sort, Limit,
                                    LocalLimit, Offset, Repartition, Coalesce>;

Exprs qualified(const Exprs& columns, const std::string& qualifier) {
    return mapped(columns, [&](const ExprPtr& column) {
        auto copy = std::make_shared<expr::Expr>(*column);
        copy->qualifier = qualifier;
        return copy;
    });
}

Exprs outputOfLogical(const Node& node, const std::vector<PlanPtr>& children) {
    const Exprs none;
    const Exprs& input = children.empty() ? none : children[0]->output;
    return std::visit(
        Overloaded{[](const CachedScan& scan) { return scan.output.list; },
                   [&](const Alias& alias) { return qualified(input, alias.name); },
                   [&](const Aggregate& step) {
                       return columnsOf(step.keys) + columnsOf(step.functions) +
                              (step.sets ? step.sets->mask.list : none);
                   },
                   [&](const Join& join) { return joinOutput(join.type, input, children[1]->output, join.exists); },
                   [&](const LateralJoin& join) { return joinOutput(join.type, input, join.right.list); },
                   [&]<class Step>(const Step& step) {
                       if constexpr (KeepsLogicalColumns<Step>) {
                           return input;
                       } else {
                           return outputOf(step, input);
                       }
                   }},
        node);
}

ExprPtr withId(const ExprPtr& column, int id) {
    auto copy = std::make_shared<expr::Expr>(*column);
    copy->id = id;
    return copy;
}

} // namespace

ExprPtr subqueryExpression(Subquery subquery, Exprs args, int line) {
    static const std::map<SubqueryKind, std::string> names{{SubqueryKind::Scalar, "scalar_subquery"},
                                                           {SubqueryKind::Exists, "exists_subquery"},
                                                           {SubqueryKind::In, "in_subquery"},
                                                           {SubqueryKind::Lateral, "lateral_subquery"}};
    const SubqueryKind kind = subquery.kind;
    const data::Type type =
        kind == SubqueryKind::Scalar ? subquery.plan->output[0]->type : data::Type{data::Kind::Boolean};
    return expr::finish({.form = Form::Subquery,
                         .name = names.at(kind),
                         .type = type,
                         .nullable = kind != SubqueryKind::Exists,
                         .args = std::move(args),
                         .line = line,
                         .subquery = {std::make_shared<const Subquery>(std::move(subquery))}});
}

bool needsJoin(const ExprPtr& expr) {
    if (expr->form == Form::Subquery) {
        return !expr->args.empty();
    }
    return std::ranges::any_of(expr->args, needsJoin);
}

PlanPtr make(Node node, std::vector<PlanPtr> children, int line) {
    checkpoint();
    Plan plan{.node = std::move(node), .children = std::move(children), .line = line};
    for (const PlanPtr& child : plan.children) {
        plan.depth = std::max(plan.depth, child->depth + 1);
        plan.weight += child->weight;
    }
    if (plan.depth > maxPlanDepth || plan.weight > maxPlanWeight) {
        fail("A plan is nested more than {} deep, or has more than {} steps. Make many columns in one select, not in a "
             "loop.",
             showCount(maxPlanDepth), showCount(maxPlanWeight));
    }
    plan.output = outputOfLogical(plan.node, plan.children);
    return std::make_shared<const Plan>(std::move(plan));
}

PlanPtr withNode(const PlanPtr& plan, Node node) {
    return make(std::move(node), plan->children, plan->line);
}

PlanPtr withChildren(const PlanPtr& plan, std::vector<PlanPtr> children) {
    return children == plan->children ? plan : make(plan->node, std::move(children), plan->line);
}

PlanPtr mapChildren(const PlanPtr& plan, const Rewrite& rewrite) {
    std::vector<PlanPtr> children;
    children.reserve(plan->children.size());
    for (const PlanPtr& child : plan->children) {
        children.push_back(rewrite(child));
    }
    return withChildren(plan, std::move(children));
}

PlanPtr transformUp(const PlanPtr& plan, const Rewrite& rewrite) {
    return rewrite(mapChildren(plan, [&](const PlanPtr& child) { return transformUp(child, rewrite); }));
}

Exprs exprsOf(const Plan& plan) {
    return valuesIn(plan.node);
}

PlanPtr mapExprs(const PlanPtr& plan, const Change& change) {
    const Exprs before = exprsOf(*plan);
    const Exprs after = mapped(before, change);
    if (after == before) {
        return plan;
    }
    Node node = plan->node;
    auto next = after.begin();
    changeExprs(node, {.value = [&](const ExprPtr&) { return *next++; }});
    return withNode(plan, std::move(node));
}

PlanPtr mapSubqueries(const PlanPtr& plan, const Change& change) {
    const std::function<ExprPtr(const ExprPtr&)> changed = [&](const ExprPtr& whole) {
        return expr::rewrite(whole, [&](const ExprPtr& part) {
            return part->form == Form::Subquery ? change(withArgs(part, mapped(part->args, changed))) : nullptr;
        });
    };
    return transformUp(plan, [&](const PlanPtr& step) { return mapExprs(step, changed); });
}

PlanPtr mapSubqueryPlans(const PlanPtr& plan, const Rewrite& rewrite) {
    std::map<const Subquery*, std::shared_ptr<const Subquery>> done; // so that copies of one stay one
    return mapSubqueries(plan, [&](const ExprPtr& given) {
        const Subquery& old = *given->subquery.target;
        auto& rewritten = done[&old];
        if (!rewritten) {
            rewritten = std::make_shared<const Subquery>(old.kind, rewrite(old.plan), old.parameters);
        }
        auto copy = std::make_shared<expr::Expr>(*given);
        copy->subquery.target = rewritten;
        return copy;
    });
}

std::vector<PlanPtr> plansBelow(const Plan& plan) {
    std::vector<PlanPtr> below = plan.children;
    for (const ExprPtr& subquery : subqueriesIn(exprsOf(plan))) {
        below.push_back(subquery->subquery.target->plan);
    }
    return below;
}

std::set<int> idsReadIn(const Plan& plan) {
    std::set<int> ids = idsOf(exprsOf(plan));
    for (const PlanPtr& child : plan.children) {
        ids.merge(idsReadIn(*child));
    }
    return ids;
}

PlanPtr keepColumns(const PlanPtr& child, const Exprs& columns, int line) {
    return make(Project{passedOn(columns)}, {child}, line);
}

PlanPtr addColumns(const PlanPtr& child, const std::vector<Computed>& added, int line) {
    if (added.empty()) {
        return child;
    }
    Project project{passedOn(child->output)};
    project.columns.append_range(added);
    return make(std::move(project), {child}, line);
}

PlanPtr filtered(const PlanPtr& child, const Exprs& conditions, int line) {
    return conditions.empty() ? child : make(Filter{allOf(conditions)}, {child}, line);
}

PlanPtr emptyTable(const Exprs& columns, int line) {
    const auto rows = std::make_shared<const data::Batch>(data::concatenate(expr::rowType(columns), {}));
    return make(LocalTable{.output = {columns}, .rows = rows}, {}, line);
}

PlanPtr withNewIds(const PlanPtr& plan, const std::function<bool(int id)>& isChosen, Ids& ids) {
    std::vector<PlanPtr> children;
    std::unordered_map<int, int> newIds;
    for (const PlanPtr& child : plan->children) {
        children.push_back(withNewIds(child, isChosen, ids));
        for (const auto& [before, after] : std::views::zip(child->output, children.back()->output)) {
            newIds.try_emplace(before->id, after->id);
        }
    }
    const auto renumbered = [&](const ExprPtr& part) -> ExprPtr {
        const auto found = part->form == Form::Attribute ? newIds.find(part->id) : newIds.end();
        return found == newIds.end() || found->second == part->id ? nullptr : withId(part, found->second);
    };
    const auto value = [&](const ExprPtr& one) { return expr::rewrite(one, renumbered); };
    const auto column = [&](const ExprPtr& one) {
        if (!newIds.contains(one->id) && isChosen(one->id)) {
            newIds[one->id] = ids.next();
        }
        return value(one);
    };
    Node node = plan->node;
    changeExprs(node, {.value = value, .column = column});
    return make(std::move(node), std::move(children), plan->line);
}

} // namespace crossings::plan
