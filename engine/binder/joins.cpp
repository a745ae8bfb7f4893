#include "binder/binding.h"

namespace crossings::binder {
namespace {

void requireSubqueriesOfOneSide(const ExprPtr& condition, const Plan& pairs) {
    for (const ExprPtr& subquery : subqueriesIn({condition})) {
        if (std::ranges::all_of(pairs.children,
                                [&](auto& side) { return namesAnyOf(subquery, idsOf(side->output)); })) {
            reject("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
                   "0A000",
                   "Unsupported subquery expression: Correlated subqueries in the join predicate cannot reference both "
                   "join inputs: {subqueryExpression}.",
                   display(subquery));
        }
    }
}

void checkJoinCondition(const ExprPtr& condition) {
    requirePlain(condition, "UNSUPPORTED_EXPR_FOR_OPERATOR", "42K0E", "join condition");
    if (condition->type.kind != data::Kind::Boolean) {
        reject("JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE", "42K0E",
               "The join condition \"{joinCondition}\" has the invalid type {conditionType}, expected \"BOOLEAN\".",
               display(condition), condition->type.quoted());
    }
    if (!condition->deterministic) {
        reject("INVALID_NON_DETERMINISTIC_EXPRESSIONS", "42K0E",
               "The operator expects a deterministic expression, but the actual expression is \"{sqlExprs}\".",
               display(condition));
    }
}

ExprPtr keyNamed(const Plan& side, const std::string& name, std::string_view which) {
    const Exprs found = columnsNamed(side.output, name);
    if (found.empty()) {
        reject("UNRESOLVED_USING_COLUMN_FOR_JOIN", "42703",
               "USING column `{colName}` cannot be resolved on the {side} side of the join. The {side}-side columns: "
               "[{suggestion}].",
               name, which, quoted(side.output));
    }
    return found[0];
}

syntax::Names sharedNames(const Plan& left, const Plan& right) {
    syntax::Names names;
    for (const ExprPtr& column : left.output) {
        if (!columnsNamed(right.output, column->name).empty()) {
            names.push_back(column->name);
        }
    }
    return names;
}

PlanPtr joinByNames(const PlanPtr& left, const PlanPtr& right, JoinType type, const syntax::Names& names, Site site) {
    Exprs leftKeys;
    Exprs rightKeys;
    Exprs equalities;
    for (const std::string& name : names) {
        leftKeys.push_back(keyNamed(*left, name, "left"));
        rightKeys.push_back(keyNamed(*right, name, "right"));
        equalities.push_back(expr::call("=", {leftKeys.back(), rightKeys.back()}, site.line));
    }
    const PlanPtr joined = make(Join{.type = type, .condition = allOf(equalities)}, {left, right}, site.line);
    const Substitution afterJoin(joined->output, joined->output);
    NamedList columns;
    for (const auto& [one, other] : std::views::zip(leftKeys, rightKeys)) {
        if (type == JoinType::FullOuter) {
            columns.push_back(
                {.expr = expr::call("coalesce", {afterJoin(one), afterJoin(other)}), .aliases = {one->name}});
        } else {
            columns.push_back({afterJoin(type == JoinType::RightOuter ? other : one)});
        }
    }
    const std::set<int> keys = idsOf(leftKeys + rightKeys);
    columns.append_range(
        unnamed(those(joined->output, [&](const ExprPtr& column) { return !keys.contains(column->id); })));
    Project project = projectionOf(joined, columns, site.ids);
    project.hidesJoinKeys = true;
    return make(std::move(project), {joined}, site.line);
}

Exprs allColumnsOf(const PlanPtr& side) {
    return side->output + hiddenJoinKeys(*side);
}

} // namespace

/// As on Spark, df.a == df.a in a self-join means one from each side; any other shared column is ambiguous.
ExprPtr Binding::joinCondition(const syntax::Expression& condition, const PlanPtr& pairs,
                               const std::shared_ptr<const Shadow>& shadow) {
    const Scope scope = Scope::over(pairs);
    Exprs repairs;
    ExprPtr repaired = expr::rewrite(value(condition, scope), [&](const ExprPtr& part) -> ExprPtr {
        const bool isEquality = part->isCall("=") || part->isCall("<=>");
        if (!isEquality || part->args[0]->form != Form::Attribute || !same(part->args[0], part->args[1]) ||
            !shadow->newIds.contains(part->args[0]->id)) {
            return nullptr;
        }
        const ExprPtr twin = scope.findById(shadow->newIds.at(part->args[0]->id));
        return repairs.emplace_back(withArgs(part, {part->args[0], twin}));
    });
    const std::set<int> shared(std::from_range, shadow->newIds | std::views::keys);
    const auto mayBeAmbiguous = [&](const ExprPtr& part) {
        return !isAmong(part, repairs) && namesAnyOf(part, shared);
    };
    if (!std::ranges::any_of(conjuncts(repaired), mayBeAmbiguous)) {
        return repaired;
    }
    // Bound again with the shadow known, it fails for df.a, and stays as it was written for a qualified name.
    result.shadows.push_back(shadow);
    const ExprPtr written = value(condition, scope);
    result.shadows.pop_back();
    return written;
}

PlanPtr Binding::lateralJoin(const syntax::Join& step, const PlanPtr& left, int line) {
    if (!isInnerLike(step.type) && step.type != JoinType::LeftOuter) {
        failWith({ErrorKind::Parse, "INVALID_LATERAL_JOIN_TYPE", "42613"},
                 "Only an INNER JOIN or a LEFT OUTER JOIN can have LATERAL correlation.");
    }
    if (step.names || step.natural) {
        failWith({ErrorKind::Parse, "INCOMPATIBLE_JOIN_TYPES", "42613"},
                 "A LATERAL join cannot be NATURAL or have USING.");
    }
    const Scope outer = Scope::over(left);
    auto [subquery, outerValues] = correlated(SubqueryKind::Lateral, *step.right, outer);
    LateralJoin join{.type = step.type,
                     .right = {mapped(subquery.plan->output, [this](auto& column) { return ids_.twinOf(column); })}};
    join.subquery = subqueryExpression(std::move(subquery), outerValues, line);
    if (step.condition) {
        join.condition = value(*step.condition, {.visible = left->output + join.right.list});
        checkJoinCondition(join.condition);
    }
    const PlanPtr source = exposing(left, outerValues);
    const Exprs shown = joinOutput(join.type, left->output, join.right.list);
    const PlanPtr joined = make(std::move(join), {source}, line);
    return source == left ? joined : keepColumns(joined, shown, line);
}

PlanPtr Binding::bind(const syntax::Join& step, int line) {
    const PlanPtr left = relation(*step.left);
    if (step.lateral) {
        return lateralJoin(step, left, line);
    }
    const auto shadow = std::make_shared<Shadow>(relation(*step.right));
    const std::set<int> taken = idsOf(allColumnsOf(left));
    const auto isTaken = [&](int id) { return taken.contains(id); };
    const bool clashes = std::ranges::any_of(idsOf(allColumnsOf(shadow->right)), isTaken);
    const PlanPtr right = clashes ? withNewIds(shadow->right, isTaken, ids_) : shadow->right;
    for (const auto& [before, after] : std::views::zip(shadow->right->output, right->output)) {
        if (before->id != after->id) {
            shadow->newIds[before->id] = after->id;
        }
    }
    PlanPtr joined;
    if (step.names || step.natural) {
        joined = joinByNames(left, right, step.type, step.natural ? sharedNames(*left, *right) : *step.names, at(line));
    } else if (!step.condition) {
        joined = make(Join{.type = step.type}, {left, right}, line);
    } else {
        const PlanPtr pairs = make(Join{}, {left, right}, line);
        const ExprPtr condition =
            step.ofFrames ? joinCondition(*step.condition, pairs, shadow) : value(*step.condition, Scope::over(pairs));
        checkJoinCondition(condition);
        const PlanPtr wider = exposing(pairs, {condition});
        requireSubqueriesOfOneSide(condition, *wider);
        joined = withNode(wider, Join{.type = step.type, .condition = condition});
        if (wider->output.size() != pairs->output.size()) {
            joined = make(
                Project{.columns = passedOn(joinOutput(step.type, left->output, right->output)), .hidesJoinKeys = true},
                {joined}, line);
        }
    }
    if (!shadow->newIds.empty()) {
        result.shadows.push_back(shadow);
    }
    return joined;
}

} // namespace crossings::binder
