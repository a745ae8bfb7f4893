#include "binder/frames.h"
#include "tests/engine/plans.h"
#include "tests/suite.h"

using namespace crossings;
using namespace crossings::syntax;
using tests::written;

namespace {

ExpressionPtr value(auto node) {
    return std::make_shared<const Expression>(std::move(node), 7);
}
RelationPtr rows(auto node) {
    return std::make_shared<const Relation>(std::move(node), 7);
}
ExpressionPtr name(const std::string& column) {
    return value(Name{{column}});
}
ExpressionPtr name(const std::string& table, const std::string& column) {
    return value(Name{{table, column}});
}
ExpressionPtr call(const std::string& function, Expressions arguments) {
    return value(Call{function, std::move(arguments)});
}
ExpressionPtr number(int whole) {
    return value(Literal{{data::Kind::Int}, std::to_string(whole)});
}

} // namespace

class BinderTest : public QObject {
    Q_OBJECT

    plan::Ids ids_;
    const std::map<int, binder::Frame> frames_{{1, {tests::tableOf({"k", "v"}, ids_)}},
                                               {2, {tests::tableOf({"k", "w"}, ids_)}}};
    const RelationPtr t_ = rows(Frame{1});
    const RelationPtr u_ = rows(Frame{2});

    plan::PlanPtr bound(const RelationPtr& query) { return binder::bind(*query, {frames_, ids_}).plan; }

    QString conditionOf(const RelationPtr& query) {
        try {
            bound(query);
        } catch (const Error& error) {
            return QString::fromStdString(error.fault.condition.name).section('.', 0, 0);
        }
        return "no error";
    }

private Q_SLOTS:
    void aNameMatchesInAnyCaseAndKeepsItsColumn() {
        const auto plan = bound(rows(Select{t_, {name("V")}}));

        QCOMPARE(plan->output[0]->name, "V");
        QCOMPARE(plan->output[0]->id, frames_.at(1).plan->output[1]->id);
    }

    void aFilterReachesAColumnThatWasDropped() {
        const auto query = rows(Filter{rows(Select{t_, {name("k")}}), call(">", {name("v"), number(1)})});

        QCOMPARE(written(bound(query)), "Project [k] {Filter (v > 1) {Project [k, v] {[k, v]}}}");
    }

    void aJoinByNamesShowsItsKeyOnce() {
        const auto plan = bound(rows(Join{.left = t_, .right = u_, .names = Names{"k"}}));

        QCOMPARE(written(plan), "Project [k, v, w] {Join Inner, (k = k) {[k, v] | [k, w]}}");
    }

    void aSelfJoinGivesItsRightSideNewColumns() {
        const auto plan = bound(rows(Join{.left = t_, .right = t_}));

        QCOMPARE(plan::idsOf(plan->output).size(), 4UZ);
    }

    void anOuterJoinMakesItsPaddedSideNullable() {
        const auto one = rows(Select{rows(OneRow{}), {number(1)}});
        const auto plan = bound(rows(Join{.type = plan::JoinType::LeftOuter, .left = one, .right = one}));

        QVERIFY(!plan->output[0]->nullable);
        QVERIFY(plan->output[1]->nullable);
    }

    void anAggregateIsComputedOnceForTheSelectListAndHaving() {
        const auto total = call("sum", {name("v")});
        const auto plan = bound(rows(Aggregate{.input = t_,
                                               .keys = {value(Ordinal{1})},
                                               .results = {name("k"), value(Alias{total, {"s"}})},
                                               .having = call("isnull", {total})}));

        QCOMPARE(
            written(plan),
            "Project [k, sum(v) AS s] {Filter (sum(v) IS NULL) {Aggregate [k], [sum(cast(v as bigint))] {[k, v]}}}");
    }

    void aSubqueryTakesOuterColumnsAsParameters() {
        const auto inner = rows(Filter{u_, call("=", {name("w"), name("v")})});
        const auto plan = bound(rows(Filter{t_, value(Subquery{plan::SubqueryKind::Exists, inner})}));

        const plan::ExprPtr test = plan->as<plan::Filter>()->condition;
        QCOMPARE(test->subquery.target->parameters.size(), 1UZ);
        QCOMPARE(test->args[0]->id, frames_.at(1).plan->output[1]->id);
    }

    void aSubquerysOwnColumnHidesTheOuterOne() {
        const auto inner = rows(Filter{u_, call("=", {name("k"), name("w")})});
        const auto plan = bound(rows(Filter{t_, value(Subquery{plan::SubqueryKind::Exists, inner})}));

        QVERIFY(plan->as<plan::Filter>()->condition->subquery.target->parameters.empty());
    }

    void aUnionWidensItsColumns() {
        const auto longs = rows(Select{u_, {value(Cast{name("w"), {data::Kind::Long}})}});
        const auto plan =
            bound(rows(SetOperation{.left = rows(Select{t_, {name("v")}}), .right = longs, .keepsRepeats = true}));

        QCOMPARE(plan->output[0]->type.kind, data::Kind::Long);
    }

    void mistakesHaveSparksConditions() {
        const auto both = rows(Join{.left = rows(TableAlias{t_, "t"}), .right = u_});

        QCOMPARE(conditionOf(rows(Select{both, {name("t", "k")}})), "no error");
        QCOMPARE(conditionOf(rows(Select{both, {name("k")}})), "AMBIGUOUS_REFERENCE");
        QCOMPARE(conditionOf(rows(Select{both, {name("t", "w")}})), "UNRESOLVED_COLUMN");
        QCOMPARE(conditionOf(rows(Filter{t_, name("v")})), "DATATYPE_MISMATCH");
        QCOMPARE(conditionOf(rows(Select{t_, {name("k"), call("sum", {name("v")})}})), "MISSING_GROUP_BY");
        QCOMPARE(conditionOf(rows(Aggregate{.input = t_, .keys = {name("k")}, .results = {name("v")}})),
                 "MISSING_AGGREGATION");
        QCOMPARE(conditionOf(rows(Select{t_, {value(Subquery{plan::SubqueryKind::Scalar, u_})}})),
                 "INVALID_SUBQUERY_EXPRESSION");
        QCOMPARE(conditionOf(rows(Table{{"missing"}})), "TABLE_OR_VIEW_NOT_FOUND");
    }
};

const bool binderEnrolled = tests::enrol<BinderTest>();
#include "binder_test.moc"
