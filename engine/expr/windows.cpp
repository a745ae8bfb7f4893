#include "expr/function.h"

/// The typing of window functions. exec/window.cpp computes them.
namespace crossings::expr {
namespace {

using data::Kind;

void requireConstant(const Expr& expr, std::size_t index) {
    if (expr.args[index]->form != Form::Literal || !expr.args[index]->type.isIntegral() || expr.args[index]->nullable) {
        mismatch(expr, "NON_FOLDABLE_INPUT", "the offset or count should be a constant whole number.");
    }
    if (expr.name.starts_with('n') && expr.args[index]->value.integer(0) < 1) {
        mismatch(expr, "VALUE_OUT_OF_RANGE", "The count must be positive.");
    }
}

void bindOffset(Expr& expr) {
    requireConstant(expr, 1);
    expr.type = expr.args[0]->type;
    if (expr.name != "nth_value") {
        expr.args[2] = cast(expr.args[2], expr.type);
    }
    expr.nullable = expr.nullable || expr.name == "nth_value";
}

/// Its arguments are the function, then the frame (whether it is of rows, its start and its end), and then the keys to
/// partition and to order by.
void bindOver(Expr& expr) {
    auto function = std::make_shared<Expr>(*expr.args[0]);
    if (function->form != Form::Aggregate && function->form != Form::Window) {
        fail("[UNSUPPORTED_EXPR_FOR_WINDOW] Expression \"{}\" not supported within a window function. SQLSTATE: 42P20",
             display(function));
    }
    if (function->isPython() || function->distinct) {
        fail("Crossings does not support \"{}\" over a window.", display(function));
    }
    if (function->form == Form::Window && (expr.args.size() == 4 || !isOrder(expr.args.back()))) {
        fail("[WINDOW_FUNCTION_WITHOUT_ORDER] Window function {} requires window to be ordered, please add ORDER BY "
             "clause.",
             display(function));
    }
    function->form = Form::Window; // so that it makes no aggregate of the query
    std::tie(expr.type, expr.nullable) = std::tie(function->type, function->nullable);
    expr.args[0] = std::move(function);
}

std::string describeOver(const Expr& expr, bool ids) {
    Exprs keys(expr.args.begin() + 4, expr.args.end());
    const Exprs orders(std::ranges::find_if(keys, isOrder), keys.end());
    keys.resize(keys.size() - orders.size());
    const std::string& name = expr.args[0]->name;
    const bool offsets = name == "lag" || name == "lead";
    const bool ranks = !findFunction(name).accumulator && name != "nth_value";
    const auto bound = [&](int index) {
        const Integer offset = offsets ? expr.args[0]->args[1]->value.integer(0) * (name == "lag" ? -1 : 1)
                                       : expr.args[index]->value.integer(0);
        return offset == INT64_MIN   ? "UNBOUNDED PRECEDING"
               : offset == INT64_MAX ? "UNBOUNDED FOLLOWING"
               : offset == 0         ? "CURRENT ROW"
                                     : text("{} FOLLOWING", offset);
    };
    return text("{} OVER ({}{}{} BETWEEN {} AND {})", display(expr.args[0], ids),
                keys.empty() ? "" : text("PARTITION BY {} ", display(keys, ids)),
                orders.empty() ? "" : text("ORDER BY {} ", display(orders, ids)),
                expr.args[1]->value.integer(0) != 0 || (ranks && name != "cume_dist") ? "ROWS" : "RANGE", bound(2),
                bound(3));
}

Function ranking(const char* name, Kind type, const char* pattern = "") {
    return {.name = name, .least = 0, .most = 0, .bind = signature({}, type), .pattern = pattern, .form = Form::Window};
}

} // namespace

Functions windowFunctions() {
    const Binder offset = withDefaults(1, {literal(Kind::Int, Integer{1}), nullOf({})}, bindOffset);
    return {
        {.name = "over", .least = 4, .most = many, .bind = bindOver, .describe = describeOver, .form = Form::Window},
        ranking("row_number", Kind::Int),
        ranking("rank", Kind::Int, "RANK()"),
        ranking("dense_rank", Kind::Int, "DENSE_RANK()"),
        ranking("percent_rank", Kind::Double, "PERCENT_RANK()"),
        ranking("cume_dist", Kind::Double),
        {.name = "ntile",
         .least = 1,
         .most = 1,
         .bind = [](Expr& expr) { (requireConstant(expr, 0), expr.type = {Kind::Int}); },
         .form = Form::Window},
        {.name = "lag", .least = 1, .most = 3, .bind = offset, .form = Form::Window},
        {.name = "lead", .least = 1, .most = 3, .bind = offset, .form = Form::Window},
        {.name = "nth_value", .least = 2, .most = 2, .bind = bindOffset, .form = Form::Window},
    };
}

} // namespace crossings::expr
