#include "optimizer/rules.h"
#include "tests/engine/plans.h"
#include "tests/suite.h"

using namespace crossings;
using namespace crossings::optimizer;
using data::Kind;
using expr::call;
using tests::written;

namespace {

PlanPtr step(Node node, const std::same_as<PlanPtr> auto&... inputs) {
    return make(std::move(node), {inputs...}, 0);
}
ExprPtr number(Count whole) {
    return expr::literal(Kind::Int, whole);
}
ExprPtr words(std::string_view given) {
    return expr::literal(Kind::String, given);
}
ExprPtr equal(const ExprPtr& one, const ExprPtr& other) {
    return call("=", {one, other});
}
ExprPtr above(const ExprPtr& value, Count bound) {
    return call(">", {value, number(bound)});
}
PlanPtr asItIs(const PlanPtr& plan) {
    return plan;
}

} // namespace

/// A plan in and a plan out, for each rule of rules.h in its order.
class OptimizerTest : public QObject {
    Q_OBJECT

    Ids ids_;
    const PlanPtr t_ = tests::tableOf({"a", "b"}, ids_);
    const PlanPtr u_ = tests::tableOf({"x", "y"}, ids_);
    const ExprPtr a_ = t_->output[0];
    const ExprPtr b_ = t_->output[1];
    const ExprPtr x_ = u_->output[0];
    const ExprPtr y_ = u_->output[1];
    const ExprPtr parameter_ = ids_.twinOf(a_);
    const PlanPtr matching_ = step(Filter{equal(x_, parameter_)}, u_);

    PlanPtr joined(JoinType type, const ExprPtr& condition) { return step(Join{type, condition}, t_, u_); }
    Aggregation aggregation(const std::string& function, const ExprPtr& column, bool distinct = false) {
        return {ids_.computed(call(function, {column}, 0, distinct), function)};
    }
    Window ranking(const std::string& function, Exprs keys) {
        return {std::move(keys), {ascending(b_)}, {{ids_.computed(call(function, {}), "r"), {.end = integer(0)}}}};
    }
    ExprPtr correlated(SubqueryKind kind, const PlanPtr& inner) {
        return subqueryExpression({kind, inner, {parameter_}}, {a_}, 0);
    }
    /// A reader of CSV lines, and its first field.
    std::pair<PlanPtr, ExprPtr> reader(const std::string& mode) {
        const std::string options = text("source{0}files{0}mode{0}{1}{0}", '\0', mode);
        const ExprPtr parsed =
            call("from_csv", {words("1,2"), expr::nullOf(expr::rowType(t_->output)), words(options)});
        const Computed row = ids_.computed(parsed, "row");
        return {step(Project{{row}}, t_), call("record_field", {row.column, words("a"), number(0)})};
    }

private Q_SLOTS:
    void cachedData() {
        const PlanPtr cached = step(Filter{above(a_, 1)}, t_);
        const auto find = [&](const PlanPtr& part) {
            return part == cached ? std::optional(CachedScan{{part->output}}) : std::nullopt;
        };
        QCOMPARE(written(useCachedData(step(Limit{3}, cached), {ids_, {}, find})), "Limit 3 {InMemoryRelation [a, b]}");
    }

    void labels() {
        const PlanPtr plan = removeLabels(step(Join{}, step(Alias{"t"}, t_), step(Hint{JoinHint::Broadcast}, u_)));
        QCOMPARE(written(plan), "Join Inner {[a, b] | [x, y]}");
        QCOMPARE(plan->as<Join>()->rightHint, JoinHint::Broadcast);
    }

    void distinct() {
        QCOMPARE(written(replaceDistinct(step(Distinct{}, t_), ids_)),
                 "Project [a, b] {Aggregate [a, b], [] {[a, b]}}");
    }

    void groupingSets() {
        const Aggregate rollup{{ids_.computed(a_, "k")},
                               {aggregation("sum", b_)},
                               GroupingSets{{0, 1}, {{ids_.column("id", {Kind::Long}, false)}}}};
        QCOMPARE(written(expandGroupingSets(step(rollup, t_), ids_)),
                 "Project [k, sum, id] {Aggregate [k, id], [sum(cast(b as bigint))] {Expand [[a, b, a, 0], [a, b, "
                 "null, 1]], [a, b, k, id] {[a, b]}}}");
    }

    void simplification() {
        const ExprPtr bound = call("+", {number(1), number(2)});
        const ExprPtr condition = call("and", {truth(true), call("not", {call("<=", {a_, bound})})});
        QCOMPARE(written(simplifyExpressions(step(Filter{condition}, t_), {})), "Filter (a > 3) {[a, b]}");
    }

    void aKeySharedByEachSideOfAnOr() {
        const auto side = [&](Count bound) { return call("and", {equal(a_, x_), equal(b_, number(bound))}); };
        QCOMPARE(written(simplifyExpressions(joined(JoinType::Inner, call("or", {side(1), side(2)})), {})),
                 "Join Inner, ((a = x) AND ((b = 1) OR (b = 2))) {[a, b] | [x, y]}");
    }

    void localTables() {
        data::Column values{{Kind::Int}};
        for (const Count value : {1, 2, 3}) {
            values.push(value);
        }
        const auto rows = std::make_shared<data::Batch>(data::Batch::of(std::vector{values}, 3));
        const PlanPtr plan = evaluateLocalTables(step(Filter{above(a_, 1)}, step(LocalTable{{{a_}}, rows})), {});
        QCOMPARE(written(plan), "LocalTableScan [a]");
        QCOMPARE(plan->as<LocalTable>()->rows->records, 2);
    }

    void emptyTables() {
        QCOMPARE(written(propagateEmptyTables(step(Join{}, t_, step(Filter{truth(false)}, u_)))),
                 "LocalTableScan <empty>, [a, b, x, y]");
    }

    void filtersEnterTheSidesOfAJoin() {
        const ExprPtr all = allOf(Exprs{above(a_, 1), equal(a_, x_), above(y_, 2)});
        QCOMPARE(written(pushDownFilters(step(Filter{all}, joined(JoinType::Inner, nullptr)))),
                 "Join Inner, (a = x) {Filter (a > 1) {[a, b]} | Filter (y > 2) {[x, y]}}");
    }

    void aFilterOnPaddingStaysOrEndsTheOuterJoin() {
        const PlanPtr outer = joined(JoinType::LeftOuter, equal(a_, x_));
        QCOMPARE(written(pushDownFilters(step(Filter{call("isnull", {y_})}, outer))),
                 "Filter (y IS NULL) {Join LeftOuter, (a = x) {[a, b] | [x, y]}}");
        QCOMPARE(written(pushDownFilters(step(Filter{above(y_, 2)}, outer))),
                 "Join Inner, (a = x) {[a, b] | Filter (y > 2) {[x, y]}}");
    }

    void filtersOfScans() {
        const PlanPtr scan = step(FileScan{.output = {{a_}}, .options = {{"format", "parquet"}}});
        QCOMPARE(written(pushFiltersIntoScans(step(Filter{above(a_, 1)}, scan))),
                 "Filter (a > 1) {Scan parquet [a] PushedFilters: [(a > 1)]}");
    }

    void filtersOfMalformedRecords() {
        const auto parsingIn = [&](const std::string& mode) {
            const auto [rows, field] = reader(mode);
            const PlanPtr plan = filterRecordsBeforeFailing(step(Filter{above(field, 1)}, rows));
            return plan->child()->as<Project>()->columns[0].value->name;
        };
        QCOMPARE(parsingIn("failfast"), "when");
        QCOMPARE(parsingIn("permissive"), "from_csv");
    }

    void filtersCrossAJoinsKeys() {
        const PlanPtr few = step(Filter{above(a_, 5)}, t_);
        QCOMPARE(written(inferFilters(step(Join{JoinType::LeftOuter, equal(a_, x_)}, few, u_))),
                 "Join LeftOuter, (a = x) {Filter ((a IS NOT NULL) AND (a > 5)) {[a, b]} | Filter ((x IS NOT NULL) AND "
                 "(x > 5)) {[x, y]}}");
    }

    void disjunctions() {
        const auto side = [&](Count one) { return call("and", {equal(b_, number(one)), equal(y_, number(one + 2))}); };
        const PlanPtr plan = filterSidesByDisjunctions(joined(JoinType::Inner, call("or", {side(1), side(2)})));
        QCOMPARE(written(plan->children[0]), "Filter ((b = 1) OR (b = 2)) {[a, b]}");
        QCOMPARE(written(plan->children[1]), "Filter ((y = 3) OR (y = 4)) {[x, y]}");
    }

    void joinOrder() {
        const PlanPtr link = tests::tableOf({"p", "q"}, ids_);
        const ExprPtr both = allOf(Exprs{equal(a_, link->output[0]), equal(x_, link->output[1])});
        QCOMPARE(written(reorderJoins(step(Join{JoinType::Inner, both}, joined(JoinType::Inner, nullptr), link))),
                 "Project [a, b, x, y, p, q] {Join Inner, (x = q) {Join Inner, (a = p) {[a, b] | [p, q]} | [x, y]}}");
    }

    void lateralJoins() {
        const LateralJoin lateral{.subquery = correlated(SubqueryKind::Lateral, matching_),
                                  .right = {{ids_.twinOf(x_), ids_.twinOf(y_)}}};
        QCOMPARE(written(rewriteLateralJoins(step(lateral, t_), ids_)),
                 "Project [a, b, x AS x, y AS y] {Join Inner, (x = a) {[a, b] | [x, y]}}");
    }

    void uncorrelatedExists() {
        const PlanPtr plan = step(Filter{subqueryExpression({SubqueryKind::Exists, u_}, {}, 0)}, t_);
        const ExprPtr test = rewriteUncorrelatedExists(plan, ids_)->as<Filter>()->condition;
        QCOMPARE(test->name, "isnotnull");
        QCOMPARE(written(test->args[0]->subquery.target->plan), "Limit 1 {Project [1 AS col] {[x, y]}}");
    }

    void aScalarCountIsZeroWithNoMatch() {
        const ExprPtr count =
            correlated(SubqueryKind::Scalar, step(Aggregate{{}, {aggregation("count", y_)}}, matching_));
        QCOMPARE(written(rewriteScalarSubqueries(step(Project{{ids_.computed(count, "n")}}, t_), ids_)),
                 "Project [coalesce(count, 0) AS n] {Join LeftOuter, (x = a) {[a, b] | Aggregate [x AS x], [count(y)] "
                 "{[x, y]}}}");
    }

    void existsIsASemiJoin() {
        const PlanPtr plan = step(Filter{correlated(SubqueryKind::Exists, matching_)}, t_);
        QCOMPARE(written(rewritePredicateSubqueries(plan, ids_, asItIs)),
                 "Join LeftSemi, (x = a) {[a, b] | Project [x] {Project [x] {[x, y]}}}");
    }

    void notInMatchesAnyNull() {
        const ExprPtr among = subqueryExpression({SubqueryKind::In, keepColumns(u_, {x_}, 0)}, {a_}, 0);
        QCOMPARE(written(rewritePredicateSubqueries(step(Filter{call("not", {among})}, t_), ids_, collapseProjects)),
                 "Join LeftAnti, ((a = x) OR ((a = x) IS NULL)) {[a, b] | Project [x] {[x, y]}}");
    }

    void columnPruning() {
        QCOMPARE(written(pruneColumns(keepColumns(joined(JoinType::Inner, equal(a_, x_)), {b_}, 0))),
                 "Project [b] {Join Inner, (a = x) {[a, b] | Project [x] {[x, y]}}}");
    }

    void nestedFields() {
        const ExprPtr pair = ids_.column("s", expr::rowType(t_->output), true);
        const PlanPtr spread = step(Repartition{.partitions = 2}, step(RddScan{{{pair}}}));
        const Computed field = ids_.computed(call("extract_value", {pair, words("a")}), "f");
        QCOMPARE(
            written(pruneColumns(pushDownNestedFields(step(Project{{field}}, spread), ids_))),
            "Project [_extract_a AS f] {Repartition RoundRobinPartitioning(2) {Project [s.a AS _extract_a] {[s]}}}");
    }

    void usedFields() {
        const auto [rows, field] = reader("permissive");
        const PlanPtr plan = parseOnlyUsedFields(step(Project{{ids_.computed(field, "a")}}, rows));
        const ExprPtr options = plan->child()->as<Project>()->columns[0].value->args[2];
        QVERIFY(options->value.string(0).ends_with(text("unused{0}01{0}", '\0')));
    }

    void projectsMergeUnlessThatComputesTwice() {
        const Computed sum = ids_.computed(call("+", {a_, b_}), "s");
        const auto over = [&](const ExprPtr& factor) {
            return step(Project{{ids_.computed(call("*", {sum.column, factor}), "p")}}, step(Project{{sum}}, t_));
        };
        QCOMPARE(written(collapseProjects(over(number(2)))), "Project [((a + b) * 2) AS p] {[a, b]}");
        QCOMPARE(written(collapseProjects(over(sum.column))),
                 "Project [(s * s) AS p] {Project [(a + b) AS s] {[a, b]}}");
    }

    void repartitions() {
        QCOMPARE(
            written(collapseRepartitions(step(Repartition{.partitions = 2}, step(Repartition{.partitions = 9}, t_)))),
            "Repartition RoundRobinPartitioning(2) {[a, b]}");
    }

    void windowsMerge() {
        const PlanPtr plan = collapseWindows(step(ranking("rank", {a_}), step(ranking("row_number", {a_}), t_)));
        QCOMPARE(plan->as<Window>()->functions.size(), 2UZ);
        QCOMPARE(plan->child(), t_);
    }

    void windowsWithFewerKeysGoFirst() {
        const PlanPtr given = step(ranking("rank", {a_}), step(ranking("rank", {a_, b_}), t_));
        const PlanPtr plan = transposeWindows(given);
        QVERIFY(areSame(plan->output, given->output));
        QVERIFY(areSame(plan->child()->child()->as<Window>()->partitionBy, {a_}));
    }

    void unions() {
        const Union both{{t_->output}};
        QCOMPARE(written(combineUnions(step(both, step(both, t_, u_), u_))), "Union {[a, b] | [x, y] | [x, y]}");
    }

    void sortsGoOnlyWhereOrderCannotShow() {
        const PlanPtr sorted = step(Sort{{ascending(a_)}}, t_);
        QCOMPARE(eliminateSorts(step(Aggregate{{}, {aggregation("max", b_)}}, sorted))->child(), t_);
        QCOMPARE(eliminateSorts(step(Aggregate{{}, {aggregation("first", b_)}}, sorted))->child(), sorted);
    }

    void limits() {
        QCOMPARE(written(pushDownLimits(step(Limit{3}, joined(JoinType::LeftOuter, equal(a_, x_))))),
                 "Limit 3 {Join LeftOuter, (a = x) {LocalLimit 3 {[a, b]} | [x, y]}}");
    }

    void windowGroupLimits() {
        const PlanPtr ranked = step(ranking("rank", {a_}), t_);
        const PlanPtr plan = inferWindowGroupLimits(step(Filter{call("<", {ranked->output[2], number(3)})}, ranked));
        QCOMPARE(written(plan->child()->child()), "WindowGroupLimit [a], [b ASC NULLS FIRST], rank(), 2 {[a, b]}");
    }

    void limitsComeBeforeComputing() {
        const PlanPtr sums = step(Project{{ids_.computed(call("+", {a_, b_}), "s")}}, t_);
        QCOMPARE(written(limitBeforeComputing(step(Limit{3}, sums))),
                 "Limit 3 {Project [(a + b) AS s] {LocalLimit 3 {[a, b]}}}");
    }

    void distinctAggregates() {
        const Aggregate both{{}, {aggregation("count", a_, true), aggregation("sum", b_, true)}};
        QCOMPARE(written(rewriteDistinctAggregates(step(both, t_), ids_)),
                 "Project [count, sum] {Aggregate [], [count(a), sum(b)] {Aggregate [gid, a, b], [] {Expand [[1, a, "
                 "null], [2, null, cast(b as bigint)]], [gid, a, b] {[a, b]}}}}");
    }

    void groupingKeys() {
        const Aggregate bySum{{ids_.computed(call("+", {a_, b_}), "s")}};
        QCOMPARE(written(pullOutGroupingKeys(step(bySum, t_), ids_)),
                 "Aggregate [_groupingexpression AS s], [] {Project [a, b, (a + b) AS _groupingexpression] {[a, b]}}");
    }

    void pythonFunctions() {
        const ExprPtr function = expr::finish(
            {.form = Form::Python, .name = "f", .type = {Kind::Int}, .args = {a_}, .python = expr::PythonFunction{}});
        QCOMPARE(written(extractPythonFunctions(step(Filter{above(function, 1)}, t_), ids_)),
                 "Project [a, b] {Filter (pythonUDF0 > 1) {BatchEvalPython [f(a)] {[a, b]}}}");
    }
};

const bool optimizerEnrolled = tests::enrol<OptimizerTest>();
#include "optimizer_test.moc"
