#include "optimizer/rules.h"

#include <cmath>

namespace crossings::optimizer {
namespace {

/// The rules, in an order in which each finds the work that those before it have made.
class Optimizer {
public:
    explicit Optimizer(const Setting& setting) : setting_(setting), ids_(setting.ids) {}

    PlanPtr normalized(PlanPtr plan) {
        plan = useCachedData(plan, setting_);
        plan = mapSubqueryPlans(plan, [this](const PlanPtr& inner) { return normalized(inner); });
        plan = removeLabels(plan);
        plan = replaceDistinct(plan, ids_);
        plan = expandGroupingSets(plan, ids_);
        plan = simplifyExpressions(plan, setting_.constants);
        plan = rewriteUncorrelatedExists(plan, ids_);
        return rewriteLateralJoins(plan, ids_);
    }

    PlanPtr finished(PlanPtr plan) {
        const Exprs output = plan->output;
        plan = improved(plan);
        plan = mapSubqueryPlans(plan, [this](const PlanPtr& inner) { return finished(inner); });
        plan = inferWindowGroupLimits(plan);
        plan = rewriteDistinctAggregates(plan, ids_);
        plan = pullOutGroupingKeys(plan, ids_);
        plan = extractPythonFunctions(collapseProjects(plan), ids_);
        plan = pushDownNestedFields(tidied(plan), ids_);
        plan = parseOnlyUsedFields(filterRecordsBeforeFailing(tidied(plan)));
        plan = collapsedProject(keepColumns(plan, output, plan->line));
        plan = limitBeforeComputing(plan);
        return pushFiltersIntoScans(plan);
    }

private:
    static PlanPtr tidied(const PlanPtr& plan) { return collapseProjects(pruneColumns(plan)); }

    PlanPtr improved(PlanPtr plan) {
        const Exprs output = plan->output;
        plan = reorderJoins(pushDownFilters(plan));
        plan = transposeWindows(collapseProjects(plan));
        plan = rewriteScalarSubqueries(tidied(plan), ids_);
        plan = simplifyExpressions(pushDownFilters(plan), setting_.constants);
        plan = propagateEmptyTables(evaluateLocalTables(plan, setting_.constants));
        plan = collapseWindows(combineUnions(collapseProjects(plan)));
        plan = eliminateSorts(collapseRepartitions(plan));
        plan = pushDownFilters(filterSidesByDisjunctions(inferFilters(plan)));
        plan = rewritePredicateSubqueries(plan, ids_, [this](const PlanPtr& side) { return improved(side); });
        plan = simplifyExpressions(pushDownFilters(plan), setting_.constants);
        plan = propagateEmptyTables(evaluateLocalTables(plan, setting_.constants));
        return pushDownLimits(tidied(keepColumns(plan, output, plan->line)));
    }

    const Setting& setting_;
    Ids& ids_;
};

double sizeOfRows(double rows, const Plan& plan) {
    return std::round(rows * guessedRowSize(plan.output));
}

std::optional<double> sizeOfSource(const Plan& plan) {
    if (const auto* range = plan.as<Range>()) {
        return 8 * std::max(std::ceil((double(range->end) - double(range->start)) / double(range->step)), 0.0);
    }
    if (const auto* scan = plan.as<FileScan>()) {
        return sizeOfRows(scan->guessedRows, plan);
    }
    if (const auto* scan = plan.as<CachedScan>()) {
        return sizeOfRows(scan->guessedRows, plan);
    }
    if (const auto* table = plan.as<LocalTable>()) {
        return sizeOfRows(double(table->rows->records), plan);
    }
    if (plan.is<RddScan>()) {
        return 0x1p63; // unknown, and so never broadcast unless asked
    }
    return plan.is<OneRow>() ? std::optional(1.0) : std::nullopt;
}

} // namespace

PlanPtr optimize(const PlanPtr& plan, const Setting& setting) {
    Optimizer optimizer(setting);
    return optimizer.finished(optimizer.normalized(plan));
}

double estimatedSize(const Plan& plan) {
    if (const auto size = sizeOfSource(plan)) {
        return *size;
    }
    if (const auto* limit = plan.as<Limit>()) {
        return std::max(sizeOfRows(double(limit->count), plan), 1.0);
    }
    if (const auto* aggregate = plan.as<Aggregate>(); aggregate != nullptr && aggregate->keys.empty()) {
        return sizeOfRows(1, plan);
    }
    const auto sizes =
        plan.children | std::views::transform([](const PlanPtr& child) { return estimatedSize(*child); });
    if (plan.is<Union>()) {
        return std::ranges::fold_left(sizes, 0.0, std::plus());
    }
    if (const auto* join = plan.as<Join>()) {
        const bool onlyFilters = join->type == JoinType::LeftSemi || join->type == JoinType::LeftAnti;
        return onlyFilters ? sizes[0] : std::max(sizes[0], 1.0) * std::max(sizes[1], 1.0);
    }
    const double copies = plan.is<Expand>() ? double(plan.as<Expand>()->projections.size()) : 1;
    return std::max(std::floor(sizes[0] * guessedRowSize(plan.output) / guessedRowSize(plan.child()->output)), 1.0) *
           copies;
}

} // namespace crossings::optimizer
