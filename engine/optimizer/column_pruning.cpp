#include "expr/record_text.h"
#include "optimizer/rules.h"
#include "plan/node_fields.h"

namespace crossings::optimizer {
namespace {

/// The top step of a plan, of whose columns only some are needed.
class Pruning {
public:
    explicit Pruning(const std::set<int>& needed) : needed_(needed) {}

    /// It may still give others too.
    PlanPtr of(const PlanPtr& plan) const {
        checkpoint();
        if (plan->is<Union>()) {
            return ofUnion(plan);
        }
        Node node = plan->node;
        if (!std::visit([this](auto& step) { return trim(step); }, node)) {
            return of(plan->child());
        }
        std::set<int> below = idsOf(valuesIn(node));
        if (!plan->is<Project, Aggregate, Generate, Expand, MapInPython>()) {
            below.insert_range(needed_);
        }
        const Pruning inputs(below);
        std::vector<PlanPtr> children;
        for (const PlanPtr& child : plan->children) {
            children.push_back(plan->is<Project, Filter>() ? inputs.of(child) : inputs.exactlyOf(child));
        }
        return make(std::move(node), std::move(children), plan->line);
    }

private:
    bool isNeeded(const ExprPtr& column) const { return needed_.contains(column->id); }

    PlanPtr exactlyOf(const PlanPtr& plan) const {
        const PlanPtr pruned = of(plan);
        const Exprs kept = those(pruned->output, [this](const ExprPtr& column) { return isNeeded(column); });
        return kept.size() == pruned->output.size() ? pruned : keepColumns(pruned, kept, plan->line);
    }

    /// Those of `items` that stand at the place of a needed column.
    template <class Item>
    std::vector<Item> beside(const Exprs& columns, const std::vector<Item>& items) const {
        std::vector<Item> kept;
        for (const auto& [column, item] : std::views::zip(columns, items)) {
            if (isNeeded(column)) {
                kept.push_back(item);
            }
        }
        return kept;
    }

    void keepNeeded(Exprs& columns) const { columns = beside(columns, columns); }

    PlanPtr ofUnion(const PlanPtr& plan) const {
        std::vector<PlanPtr> children;
        for (const PlanPtr& child : plan->children) {
            const Exprs columns = beside(plan->output, child->output);
            children.push_back(keepColumns(Pruning(idsOf(columns)).of(child), columns, plan->line));
        }
        return make(Union{{beside(plan->output, plan->output)}}, std::move(children), plan->line);
    }

    // Each drops what nothing needs, and says whether the step itself is still needed.
    template <class Step>
    bool trim(Step& /*step*/) const {
        return true;
    }
    bool trim(FileScan& scan) const {
        keepNeeded(scan.output.list);
        return true;
    }
    bool trim(CachedScan& scan) const {
        scan.positions = beside(scan.output.list, scan.positions);
        keepNeeded(scan.output.list);
        return true;
    }
    bool trim(Project& project) const {
        project.columns = beside(columnsOf(project.columns), project.columns);
        return true;
    }
    bool trim(Aggregate& aggregate) const {
        aggregate.functions = beside(columnsOf(aggregate.functions), aggregate.functions);
        return true;
    }
    bool trim(Generate& generate) const {
        keepNeeded(generate.kept);
        return true;
    }
    bool trim(Expand& expand) const {
        for (Exprs& projection : expand.projections) {
            projection = beside(expand.output.list, projection);
        }
        keepNeeded(expand.output.list);
        return true;
    }
    bool trim(Window& window) const {
        window.functions = beside(outputOf(window, {}), window.functions);
        return !window.functions.empty();
    }
    bool trim(Join& join) const { return join.type != JoinType::Existence || isNeeded(join.exists.list[0]); }

    const std::set<int>& needed_;
};

/// The column of which this is a field, or a field of a field. Null for any other expression.
ExprPtr ownerOfField(const ExprPtr& expr) {
    if (!expr->isCall("field") || expr->args[0]->type.kind != data::Kind::Struct) {
        return nullptr;
    }
    return expr->args[0]->form == Form::Attribute ? expr->args[0] : ownerOfField(expr->args[0]);
}

std::size_t leavesOf(const data::Type& type) {
    std::size_t leaves = type.kind == data::Kind::Struct ? 0 : 1;
    for (const data::Field& field : type.kind == data::Kind::Struct ? type.fields : std::vector<data::Field>()) {
        leaves += leavesOf(field.type);
    }
    return leaves;
}

/// The fields that are taken of those columns that are used neither whole nor in every part.
Exprs fieldsWorthTakingOut(const Exprs& uses) {
    Exprs fields;
    std::set<int> usedWhole;
    for (const ExprPtr& use : uses) {
        expr::rewrite(use, [&](const ExprPtr& part) -> ExprPtr {
            if (part->form == Form::Attribute) {
                usedWhole.insert(part->id);
            }
            return ownerOfField(part) ? fields.emplace_back(part) : nullptr;
        });
    }
    fields = withoutRepeats(fields);
    std::map<int, std::size_t> leavesUsed;
    for (const ExprPtr& field : fields) {
        leavesUsed[ownerOfField(field)->id] += leavesOf(field->type);
    }
    return those(fields, [&](const ExprPtr& field) {
        const ExprPtr owner = ownerOfField(field);
        return !usedWhole.contains(owner->id) && leavesUsed.at(owner->id) < leavesOf(owner->type);
    });
}

PlanPtr withFieldsTakenOut(const PlanPtr& user, Ids& ids) {
    const PlanPtr filter = user->child()->is<Filter>() ? user->child() : nullptr;
    const PlanPtr carrier = filter ? filter->child() : user->child();
    if (!carrier->is<Join, Repartition, Sort, Window, Limit, LocalLimit, Coalesce>()) {
        return user;
    }
    const Exprs fields =
        fieldsWorthTakingOut(exprsOf(*user) + exprsOf(*carrier) + (filter ? exprsOf(*filter) : Exprs()));
    std::vector<Computed> taken;
    const PlanPtr fed = mapChildren(carrier, [&](const PlanPtr& child) {
        std::vector<Computed> own;
        for (const ExprPtr& field :
             those(fields, [given = idsOf(child->output)](auto& one) { return isWithin(one, given); })) {
            own.push_back(ids.computed(field, "_extract_" + display(field->args[1])));
        }
        taken.append_range(own);
        if (own.empty()) {
            return child;
        }
        const std::set<int> owners = idsOf(valuesOf(own));
        own.insert_range(own.begin(),
                         passedOn(those(child->output, [&](auto& column) { return !owners.contains(column->id); })));
        return collapsedProject(make(Project{own}, {child}, user->line));
    });
    const Change byColumns = [&](const ExprPtr& whole) {
        return expr::rewrite(whole, [&](const ExprPtr& part) {
            return isAmong(part, valuesOf(taken)) ? inTermsOf(taken, part) : nullptr;
        });
    };
    const PlanPtr carried = mapExprs(fed, byColumns);
    return mapExprs(withChildren(user, {filter ? mapExprs(withChildren(filter, {carried}), byColumns) : carried}),
                    byColumns);
}

// A path down a plan meets one reader at most, so every field met on the way is that reader's.
PlanPtr parsingOnly(const PlanPtr& plan, std::set<int> used) {
    for (const ExprPtr& whole : exprsOf(*plan)) {
        expr::rewrite(whole, [&](const ExprPtr& part) {
            if (part->isCall("record_field")) {
                used.insert(part->id);
            }
            return nullptr;
        });
    }
    const auto narrowed = [&](const ExprPtr& part) {
        return expr::parsesRecords(*part) ? expr::readingOnly(*part, used) : nullptr;
    };
    const PlanPtr step = mapExprs(plan, [&](const ExprPtr& whole) { return expr::rewrite(whole, narrowed); });
    return mapChildren(step, [&](const PlanPtr& child) { return parsingOnly(child, used); });
}

} // namespace

PlanPtr pruneColumns(const PlanPtr& plan) {
    return Pruning(idsOf(plan->output)).of(plan);
}

PlanPtr pushDownNestedFields(const PlanPtr& plan, Ids& ids) {
    const PlanPtr top = plan->is<Project, Aggregate>() ? withFieldsTakenOut(plan, ids) : plan;
    return mapChildren(top, [&](const PlanPtr& child) { return pushDownNestedFields(child, ids); });
}

PlanPtr parseOnlyUsedFields(const PlanPtr& plan) {
    return parsingOnly(plan, {});
}

} // namespace crossings::optimizer
