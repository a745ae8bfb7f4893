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

// The arguments of `over` are the function, whether its frame is of rows, the frame's start and end, and then the keys
// to partition and to order by.
constexpr std::size_t firstKey = 4;

bool isUnbounded(const ExprPtr& end) {
    return end->type.kind == Kind::Null;
}

void checkFrameEnd(const Expr& over, const OverParts& parts, const ExprPtr& end) {
    if (!end || (end->type.isIntegral() && (parts.ofRows || end->value.integer(0) == 0))) {
        return;
    }
    if (parts.ofRows) {
        mismatch(over, "SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE",
                 "The bounds of a frame of rows must be whole numbers.");
    }
    if (parts.orderBy.size() != 1) {
        mismatch(over, parts.orderBy.empty() ? "RANGE_FRAME_WITHOUT_ORDER" : "RANGE_FRAME_MULTI_ORDER",
                 "A range window frame with value boundaries needs one order by expression.");
    }
    if (const data::Type& type = parts.orderBy[0]->type; !type.isNumeric() && !type.isMoment() && !type.isInterval()) {
        mismatch(over, "SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE",
                 text("A range frame cannot be measured in {}.", type.quoted()));
    }
    rangeEdge(parts.orderBy[0], end);
}

void bindOver(Expr& expr) {
    auto function = std::make_shared<Expr>(*expr.args[0]);
    if (function->form != Form::Aggregate && function->form != Form::Window) {
        reject("UNSUPPORTED_EXPR_FOR_WINDOW", "42P20",
               "Expression \"{sqlExpr}\" not supported within a window function.", display(function));
    }
    if (function->python || function->distinct ||
        (function->form == Form::Aggregate && !findFunction(function->name).accumulator)) {
        unsupported("\"{}\" over a window", display(function));
    }
    const OverParts parts = partsOfOver(expr);
    if (function->form == Form::Window && parts.orderBy.empty()) {
        reject("WINDOW_FUNCTION_WITHOUT_ORDER", "",
               "Window function {wf_name} requires window to be ordered, please add ORDER BY clause.",
               display(function));
    }
    checkFrameEnd(expr, parts, parts.start);
    checkFrameEnd(expr, parts, parts.end);
    function->form = Form::Window; // so that it makes no aggregate of the query
    std::tie(expr.type, expr.nullable) = std::tie(function->type, function->nullable);
    expr.args[0] = std::move(function);
}

std::string describeEnd(const ExprPtr& end, std::string_view unbounded) {
    if (isUnbounded(end)) {
        return text("UNBOUNDED {}", unbounded);
    }
    if (end->isCall("minus_sign")) {
        return text("{} PRECEDING", display(end->args[0]));
    }
    return display(end) == "0" ? "CURRENT ROW" : text("{} FOLLOWING", display(end));
}

std::string describeOver(const Expr& expr, bool ids) {
    const OverParts parts = partsOfOver(expr);
    const std::string& name = parts.function->name;
    Exprs ends{expr.args[2], expr.args[3]};
    if (name == "lag" || name == "lead") {
        ends.assign(2, literal(Kind::Long, parts.function->args[1]->value.integer(0) * (name == "lag" ? -1 : 1)));
    }
    const bool countsRows = !findFunction(name).accumulator && name != "nth_value" && name != "cume_dist";
    return text("{} OVER ({}{}{} BETWEEN {} AND {})", display(parts.function, ids),
                parts.partitionBy.empty() ? "" : text("PARTITION BY {} ", display(parts.partitionBy, ids)),
                parts.orderBy.empty() ? "" : text("ORDER BY {} ", display(parts.orderBy, ids)),
                parts.ofRows || countsRows ? "ROWS" : "RANGE", describeEnd(ends[0], "PRECEDING"),
                describeEnd(ends[1], "FOLLOWING"));
}

Function ranking(const char* name, Kind type, const char* pattern = "") {
    return {.name = name, .bind = signature({}, type), .pattern = pattern, .form = Form::Window};
}

} // namespace

ExprPtr over(const OverParts& parts, int line) {
    Exprs args{parts.function, literal(Kind::Boolean, parts.ofRows), parts.start ? parts.start : nullOf({}),
               parts.end ? parts.end : nullOf({})};
    args.append_range(parts.partitionBy);
    args.append_range(parts.orderBy);
    return call("over", std::move(args), line);
}

OverParts partsOfOver(const Expr& over) {
    const auto offset = [&](const ExprPtr& end) -> ExprPtr {
        if (isUnbounded(end) || end->form == Form::Literal) {
            return isUnbounded(end) ? nullptr : end;
        }
        Context context;
        return literal(*evaluate({end}, {.records = 1}, context)[0]);
    };
    const auto keys = std::span(over.args).subspan(firstKey);
    const auto firstOrder = std::ranges::find_if(keys, isOrder);
    return {.function = over.args[0],
            .partitionBy = {keys.begin(), firstOrder},
            .orderBy = {firstOrder, keys.end()},
            .ofRows = over.args[1]->value.integer(0) != 0,
            .start = offset(over.args[2]),
            .end = offset(over.args[3])};
}

ExprPtr rangeEdge(const ExprPtr& order, const ExprPtr& offset) {
    const ExprPtr& key = order->args[0];
    // Widened, so that the edge may lie beyond what the key's type holds.
    const ExprPtr wide = key->type.isIntegral() ? cast(key, {Kind::Long}) : key;
    return call(order->name.starts_with("desc") ? "-" : "+", {wide, offset}, order->line);
}

Functions windowFunctions() {
    const Binder offset = bindOffset;
    return {
        {.name = "over", .bind = bindOver, .describe = describeOver, .form = Form::Window},
        ranking("row_number", Kind::Int),
        ranking("rank", Kind::Int, "RANK()"),
        ranking("dense_rank", Kind::Int, "DENSE_RANK()"),
        ranking("percent_rank", Kind::Double, "PERCENT_RANK()"),
        ranking("cume_dist", Kind::Double),
        {.name = "ntile",
         .bind = [](Expr& expr) { (requireConstant(expr, 0), expr.type = {Kind::Int}); },
         .form = Form::Window},
        {.name = "lag", .bind = offset, .form = Form::Window},
        {.name = "lead", .bind = offset, .form = Form::Window},
        {.name = "nth_value", .bind = bindOffset, .form = Form::Window},
    };
}

} // namespace crossings::expr
