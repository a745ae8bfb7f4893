#pragma once

#include "optimizer/optimizer.h"

/// Each rule takes a plan and gives one with the same rows. Spark's name for it is in brackets.
namespace crossings::optimizer {

using namespace plan; // NOLINT(google-build-using-namespace): the rules speak of little else

// normalizing.cpp: these leave only the steps that the other rules know.

PlanPtr useCachedData(const PlanPtr& plan, const Setting& setting);
/// Moves each hint to its join, and drops aliases (EliminateResolvedHint, EliminateSubqueryAliases).
PlanPtr removeLabels(const PlanPtr& plan);
/// DISTINCT and dropDuplicates become aggregates (ReplaceDistinctWithAggregate).
PlanPtr replaceDistinct(const PlanPtr& plan, Ids& ids);
/// Repeats each row for each grouping set (ResolveGroupingAnalytics).
PlanPtr expandGroupingSets(const PlanPtr& plan, Ids& ids);

// expression_rules.cpp

/// Works out constants, and simplifies AND, OR and NOT (ConstantFolding, BooleanSimplification, NullPropagation).
PlanPtr simplifyExpressions(const PlanPtr& plan, const expr::Context& constants);

// local_tables.cpp

/// Filters, projects and limits VALUES on the driver (ConvertToLocalRelation).
PlanPtr evaluateLocalTables(const PlanPtr& plan, const expr::Context& constants);
/// Leaves out what can give no rows (PruneFilters, PropagateEmptyRelation).
PlanPtr propagateEmptyTables(const PlanPtr& plan);

// filter_pushdown.cpp

/// (PushDownPredicates, EliminateOuterJoin)
PlanPtr pushDownFilters(const PlanPtr& plan);
/// Tells each scan of the filter above it.
PlanPtr pushFiltersIntoScans(const PlanPtr& plan);
/// The columns that cannot be null where all the conditions hold.
Exprs neverNull(const Exprs& conditions);

// record_filters.cpp

/// In FAILFAST mode, a malformed record that a simple filter drops is no error (CSVFilters, JsonFilters).
PlanPtr filterRecordsBeforeFailing(const PlanPtr& plan);

// filter_inference.cpp

/// What holds for one side's key holds for the other's (InferFiltersFromConstraints).
PlanPtr inferFilters(const PlanPtr& plan);
/// Filters each side of a join by its own part of an OR (PushExtraPredicateThroughJoin).
PlanPtr filterSidesByDisjunctions(const PlanPtr& plan);

// join_order.cpp

/// Joins first the tables that a condition connects (ReorderJoin).
PlanPtr reorderJoins(const PlanPtr& plan);

// subquery_rules.cpp

/// (RewriteLateralSubquery)
PlanPtr rewriteLateralJoins(const PlanPtr& plan, Ids& ids);
/// EXISTS of a subquery with no parameter needs only its first row (RewriteNonCorrelatedExists).
PlanPtr rewriteUncorrelatedExists(const PlanPtr& plan, Ids& ids);
/// Each one with parameters becomes a left outer join (RewriteCorrelatedScalarSubquery).
PlanPtr rewriteScalarSubqueries(const PlanPtr& plan, Ids& ids);
/// IN and EXISTS become semi, anti or existence joins (RewritePredicateSubquery). The rules that have run by then did
/// not look inside them, so each is given to `optimizeSide`.
PlanPtr rewritePredicateSubqueries(const PlanPtr& plan, Ids& ids, const Rewrite& optimizeSide);

// column_pruning.cpp

/// (ColumnPruning)
PlanPtr pruneColumns(const PlanPtr& plan);
/// Takes a struct's fields out before it is shuffled, where only those are used (NestedColumnAliasing).
PlanPtr pushDownNestedFields(const PlanPtr& plan, Ids& ids);
/// Tells each reader of CSV or JSON files which fields the query uses. Spark converts no other, and so no other can
/// make a record malformed.
PlanPtr parseOnlyUsedFields(const PlanPtr& plan);

// collapsing.cpp

/// (CollapseProject, RemoveNoopOperators)
PlanPtr collapseProjects(const PlanPtr& plan);
/// The same, at the top step alone.
PlanPtr collapsedProject(const PlanPtr& plan);
/// (CollapseRepartition)
PlanPtr collapseRepartitions(const PlanPtr& plan);
/// (CollapseWindow)
PlanPtr collapseWindows(const PlanPtr& plan);
/// A window with some of another's keys goes first, so that one shuffle serves both (TransposeWindow).
PlanPtr transposeWindows(const PlanPtr& plan);
/// (CombineUnions)
PlanPtr combineUnions(const PlanPtr& plan);
/// (EliminateSorts)
PlanPtr eliminateSorts(const PlanPtr& plan);

// limits.cpp

/// Into the inputs of a union, and the kept side of an outer join (LimitPushDown, EliminateLimits).
PlanPtr pushDownLimits(const PlanPtr& plan);
/// A filter on a rank lets each task drop most rows before the shuffle (InferWindowGroupLimit).
PlanPtr inferWindowGroupLimits(const PlanPtr& plan);
/// Operators work a batch at a time, so without this they would compute, or send to Python, rows past a limit.
PlanPtr limitBeforeComputing(const PlanPtr& plan);

// aggregate_rules.cpp

/// Repeats each row for each set of distinct arguments, if there are several (RewriteDistinctAggregates).
PlanPtr rewriteDistinctAggregates(const PlanPtr& plan, Ids& ids);
/// (PullOutGroupingExpressions)
PlanPtr pullOutGroupingKeys(const PlanPtr& plan, Ids& ids);
/// `column`, or where that is null, what the aggregate function gives for no rows.
ExprPtr orValueOfNoRows(const ExprPtr& column, const ExprPtr& function);

// python_extraction.cpp

/// Python functions become steps of their own (ExtractPythonUDFs).
PlanPtr extractPythonFunctions(const PlanPtr& plan, Ids& ids);

} // namespace crossings::optimizer
