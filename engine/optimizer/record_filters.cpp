#include "expr/record_text.h"
#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

/// Whether Spark's readers can test it while they parse.
bool isSimple(const ExprPtr& part, const ExprPtr& row) {
    static const std::set<std::string> tests{"=", "<", "<=", ">", ">=", "in", "and", "or", "not", "startswith"};
    if (part->isCall("record_field")) {
        return same(part->args[0], row);
    }
    if (part->form != Form::Call || !tests.contains(part->name)) {
        return part->form == Form::Literal;
    }
    return std::ranges::all_of(part->args, [&](const ExprPtr& arg) { return isSimple(arg, row); });
}

/// A line of JSON gives a list of rows, which nearly always has one.
ExprPtr onlyRowOf(const ExprPtr& parsed) {
    if (parsed->type.kind != data::Kind::Array) {
        return parsed;
    }
    const ExprPtr isAlone = expr::call("=", {expr::call("size", {parsed}), integer(1)});
    return expr::call("when", {isAlone, expr::call("extract_value", {parsed, integer(0)})});
}

ExprPtr sparingUnwanted(const ExprPtr& parsing, const ExprPtr& row, const Exprs& conditions) {
    const Exprs tests = those(conditions, [&](const ExprPtr& one) { return isSimple(one, row); });
    const ExprPtr lenient = expr::parsesRecords(*parsing) ? expr::withoutFailingFast(*parsing) : nullptr;
    if (!lenient || tests.empty()) {
        return parsing;
    }
    const ExprPtr isWanted = Substitution({row}, {onlyRowOf(lenient)})(allOf(tests));
    return expr::call("when", {expr::call("not", {isWanted}), lenient, parsing});
}

} // namespace

PlanPtr filterRecordsBeforeFailing(const PlanPtr& plan) {
    return transformUp(plan, [](const PlanPtr& step) {
        if (!step->is<Filter>() || !step->child()->is<Project, Generate>()) {
            return step;
        }
        const Exprs conditions = conjuncts(step->as<Filter>()->condition);
        Node reader = step->child()->node;
        if (auto* project = std::get_if<Project>(&reader)) {
            for (auto& [column, value] : project->columns) {
                value = sparingUnwanted(value, column, conditions);
            }
        } else if (auto& lines = std::get<Generate>(reader); lines.generator->name == "explode") {
            const ExprPtr rows = sparingUnwanted(lines.generator->args[0], lines.made.list[0], conditions);
            lines.generator = withArgs(lines.generator, {rows});
        }
        return withChildren(step, {withNode(step->child(), std::move(reader))});
    });
}

} // namespace crossings::optimizer
