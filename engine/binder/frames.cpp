#include "binder/binding.h"
#include "expr/evaluate.h"

namespace crossings::binder {

PlanPtr Binding::relation(const syntax::Relation& relation) {
    return std::visit([&](const auto& node) { return bind(node, relation.line); }, relation.node);
}

data::Column Binding::evaluated(const ExprPtr& expr) const {
    if (expr->form == Form::Literal) {
        return expr->value;
    }
    requirePlain(expr, "UNSUPPORTED_EXPR_FOR_OPERATOR", "42K0E", "constant");
    if (contains(expr, Form::Attribute) || contains(expr, Form::Subquery) || contains(expr, Form::Python)) {
        unsupported("\"{}\" in the place of a constant", display(expr));
    }
    expr::Context context{setting_.zone};
    return *expr::evaluate({expr}, {.records = 1}, context)[0];
}

data::Column Binding::constant(const syntax::Expression& expression) {
    return evaluated(value(expression, {}));
}

Frame bind(const syntax::Relation& query, const Setting& setting) {
    const auto start = Clock::now();
    Binding binding(setting);
    binding.result.plan = binding.relation(query);
    binding.result.analysis += Clock::now() - start;
    return std::move(binding.result);
}

data::Column constantOf(const syntax::Expression& expression, const Setting& setting) {
    return Binding(setting).constant(expression);
}

ExprPtr columnNamed(const Frame& frame, const syntax::Names& parts) {
    const auto found = Scope::over(frame.plan).find(parts, 0);
    if (!found) {
        rejectUnresolved(parts, frame.plan->output);
    }
    return found->expr->form == Form::Attribute ? found->expr : nullptr;
}

} // namespace crossings::binder
