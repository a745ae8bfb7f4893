#include "binder/binding.h"
#include "expr/function.h"

namespace crossings::binder {
namespace {

using data::Kind;

bool isStar(const syntax::Expression& expression) {
    const auto* star = std::get_if<syntax::Star>(&expression.node);
    return (star != nullptr && star->owner.empty()) || std::holds_alternative<syntax::FrameStar>(expression.node);
}

std::string fieldName(const Named& field, std::size_t position) {
    if (!field.aliases.empty() || field.expr->form == Form::Attribute) {
        return field.name();
    }
    return field.expr->isCall("field") ? display(field.expr->args[1]) : text("col{}", position + 1);
}

ExprPtr structOf(const NamedList& fields, int line) {
    data::Type type{Kind::Struct};
    for (const Named& field : fields) {
        type.fields.push_back({fieldName(field, type.fields.size()), field.expr->type, field.expr->nullable});
    }
    return expr::call("struct", exprsOf(fields) + Exprs{expr::nullOf(type)}, line);
}

NamedList jsonTuple(const Exprs& arguments, int line) {
    NamedList parts;
    for (const ExprPtr& field : arguments | std::views::drop(1)) {
        parts.push_back(
            {.expr = expr::call("json_field", {arguments[0], field}, line), .aliases = {text("c{}", parts.size())}});
    }
    return parts;
}

void refuseLateralAliases(const ExprPtr& ofWindow) {
    if (ofWindow->isCall("lateralAliasReference")) {
        reject("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW", "0A000",
               "The feature is not supported: Referencing a lateral column alias `{lca}` in a window expression.",
               display(ofWindow->args[0]));
    }
    std::ranges::for_each(ofWindow->args, refuseLateralAliases);
}

void refuseGenerators(const Exprs& arguments) {
    if (anyContains(arguments, Form::Generator)) {
        reject("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "42K0E",
               "The generator is not supported: nested in expressions.");
    }
}

} // namespace

NamedList Binding::arguments(const syntax::Call& call, const Scope& scope, int line) {
    if (call.name == "count" && !call.distinct && call.arguments.size() == 1 && isStar(*call.arguments[0])) {
        return {{integer(1)}};
    }
    NamedList given;
    for (const syntax::ExpressionPtr& argument : call.arguments) {
        const auto* lambda = std::get_if<syntax::Lambda>(&argument->node);
        if (lambda == nullptr) {
            given.append_range(columns(*argument, scope));
            continue;
        }
        const auto types = expr::lambdaParameters(call.name, exprsOf(given));
        if (lambda->variables.size() > types.size()) {
            reject("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH", "42K0D",
                   "A higher order function expects {expectedNumArgs} arguments, but got {actualNumArgs}.",
                   types.size(), lambda->variables.size());
        }
        Exprs variables;
        Scope inner = scope;
        for (const auto& [name, field] : std::views::zip(lambda->variables, types)) {
            variables.push_back(expr::lambdaVariable(ids_.next(), field));
            inner.variables.push_back({.expr = variables.back(), .aliases = {name}});
        }
        given.push_back({expr::call("lambdafunction", Exprs{value(*lambda->body, inner)} + variables, line)});
    }
    refuseGenerators(exprsOf(given));
    return given;
}

ExprPtr Binding::function(const syntax::Call& call, const Scope& scope, int line) {
    const NamedList given = arguments(call, scope, line);
    if (call.name == "struct") {
        return structOf(given, line);
    }
    ExprPtr made = expr::call(call.name, exprsOf(given), line, call.distinct);
    if (call.ignoresNulls) {
        made = expr::ignoringNulls(*made);
    }
    return call.filter ? expr::call("filtered", {made, value(*call.filter, scope)}, line) : made;
}

NamedList Binding::bind(const syntax::Call& call, const Scope& scope, int line) {
    if (call.name == "json_tuple") {
        return jsonTuple(values(call.arguments, scope), line);
    }
    if (expr::findFunction(call.name).form != Form::Aggregate) {
        return {{function(call, scope, line)}};
    }
    return {{movedOutIfOuter(function(call, scope.insideAggregates ? *scope.insideAggregates : scope, line))}};
}

NamedList Binding::bind(const syntax::PythonCall& call, const Scope& scope, int line) {
    const bool aggregates =
        call.kind == expr::PythonKind::PandasAggregate || call.kind == expr::PythonKind::ArrowAggregate;
    Exprs given = values(call.arguments, aggregates && scope.insideAggregates ? *scope.insideAggregates : scope);
    refuseGenerators(given);
    return {{expr::finish(
        {.form = aggregates ? Form::Aggregate : Form::Python,
         .name = call.name,
         .type = call.returns,
         .args = std::move(given),
         .line = line,
         .python = expr::PythonFunction{.number = call.number, .kind = call.kind, .origin = setting_.request},
         .deterministic = call.deterministic})}};
}

NamedList Binding::bind(const syntax::Lambda& /*lambda*/, const Scope& /*scope*/, int /*line*/) {
    reject("INVALID_LAMBDA_FUNCTION_CALL", "42K0D", "A lambda should only be used in a higher order function.");
}

NamedList Binding::bind(const syntax::Over& over, const Scope& scope, int line) {
    const auto* call = std::get_if<syntax::Call>(&over.function->node);
    expr::OverParts parts{.function = call != nullptr ? function(*call, scope, line) : value(*over.function, scope),
                          .partitionBy = values(over.partitionBy, scope),
                          .orderBy = mapped(values(over.orderBy, scope), ascending)};
    for (const ExprPtr& part : Exprs{parts.function} + parts.partitionBy + parts.orderBy) {
        refuseLateralAliases(part);
    }
    if (over.frame) {
        const auto offset = [this](const syntax::ExpressionPtr& end) { return end ? value(*end, {}) : nullptr; };
        parts.ofRows = over.frame->ofRows;
        parts.start = offset(over.frame->start);
        parts.end = offset(over.frame->end);
    } else if (!parts.orderBy.empty()) {
        parts.ofRows = false;
        parts.end = integer(0);
    }
    return {{expr::over(parts, line)}};
}

} // namespace crossings::binder
