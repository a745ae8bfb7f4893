#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

PlanPtr tableOf(const PlanPtr& step, data::Batch rows) {
    return make(LocalTable{.output = {step->output}, .rows = std::make_shared<const data::Batch>(std::move(rows))}, {},
                step->line);
}

PlanPtr evaluatedOver(const PlanPtr& step, const data::Batch& rows, expr::Context context) {
    if (const auto* limit = step->as<Limit>()) {
        return tableOf(step, rows.slice(0, std::min(limit->count, rows.records)));
    }
    const Exprs exprs = exprsOf(*step);
    if (!step->is<Project, Filter>() || anyContains(exprs, Form::Python) || anyContains(exprs, Form::Subquery)) {
        return step;
    }
    data::Columns values = expr::evaluate(expr::bindTo(exprs, step->child()->output), rows, context);
    return tableOf(step, step->is<Filter>() ? rows.take(expr::rowsWhere(*values[0]))
                                            : data::Batch::of(std::move(values), rows.rows()));
}

bool isEmpty(const PlanPtr& plan) {
    const auto* table = plan->as<LocalTable>();
    return table != nullptr && table->rows->records == 0;
}

bool isConstantly(const ExprPtr& condition, bool passes) {
    return condition && condition->form == Form::Literal && expr::rowsWhere(condition->value).empty() != passes;
}

/// A join's rows, where no row of `side` has a match.
PlanPtr unmatched(const PlanPtr& join, const PlanPtr& side) {
    const std::set<int> own = idsOf(side->output);
    Project padded;
    for (const ExprPtr& column : join->output) {
        const ExprPtr padding =
            join->as<Join>()->type == JoinType::Existence ? truth(false) : expr::nullOf(column->type);
        padded.columns.push_back({.column = column, .value = own.contains(column->id) ? column : padding});
    }
    return make(std::move(padded), {side}, join->line);
}

PlanPtr joinOfEmpty(const PlanPtr& step, const Join& join) {
    const PlanPtr& left = step->children[0];
    const PlanPtr& right = step->children[1];
    if (!isEmpty(left) && !isEmpty(right) && !isConstantly(join.condition, false)) {
        return step;
    }
    const bool keepsLeft = keepsUnmatchedLeft(join.type) && !isEmpty(left);
    const bool keepsRight = keepsUnmatchedRight(join.type) && !isEmpty(right);
    if (keepsLeft && keepsRight) {
        return step;
    }
    if (keepsLeft || keepsRight) {
        return unmatched(step, keepsLeft ? left : right);
    }
    return emptyTable(step->output, step->line);
}

PlanPtr unionOfFilled(const PlanPtr& step) {
    std::vector<PlanPtr> filled = step->children;
    std::erase_if(filled, isEmpty);
    if (filled.empty()) {
        return emptyTable(step->output, step->line);
    }
    if (filled.size() > 1) {
        return withChildren(step, filled);
    }
    Project renamed;
    for (const auto& [column, value] : std::views::zip(step->output, filled[0]->output)) {
        renamed.columns.push_back({.column = column, .value = value});
    }
    return make(std::move(renamed), filled, step->line);
}

bool givesNoRows(const Plan& step) {
    if (const auto* filter = step.as<Filter>(); filter != nullptr && isConstantly(filter->condition, false)) {
        return true;
    }
    if (const auto* limit = step.as<Limit>(); limit != nullptr && limit->count == 0) {
        return true;
    }
    if (const auto* aggregate = step.as<Aggregate>()) {
        return !aggregate->keys.empty() && isEmpty(step.child());
    }
    return step.is<Project, Filter, Sort, Limit, LocalLimit, Offset, Generate, Expand, Window>() &&
           isEmpty(step.child());
}

} // namespace

PlanPtr evaluateLocalTables(const PlanPtr& plan, const expr::Context& constants) {
    return transformUp(plan, [&](const PlanPtr& step) {
        const auto* table = step->children.size() == 1 ? step->child()->as<LocalTable>() : nullptr;
        return table == nullptr || table->rows->records == 0 ? step : evaluatedOver(step, *table->rows, constants);
    });
}

PlanPtr propagateEmptyTables(const PlanPtr& plan) {
    return transformUp(plan, [](const PlanPtr& step) {
        if (const auto* join = step->as<Join>()) {
            return joinOfEmpty(step, *join);
        }
        if (step->is<Union>()) {
            return unionOfFilled(step);
        }
        if (const auto* filter = step->as<Filter>(); filter != nullptr && isConstantly(filter->condition, true)) {
            return step->child();
        }
        return givesNoRows(*step) ? emptyTable(step->output, step->line) : step;
    });
}

} // namespace crossings::optimizer
