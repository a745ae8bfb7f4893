#pragma once

#include "base/checkpoint.h"
#include "base/conditions.h"
#include "expr/evaluate.h"
#include "expr/signatures.h"

/// One table defines each function: its name, its typing rule and its kernel. pyspark/sql/signatures.txt has its
/// parameters. A family of them lives in each file.
namespace crossings::expr {

class Accumulator;

/// One call on one batch. Arguments are evaluated only when asked for, so a kernel can skip rows that never reach them.
struct Call {
    const Expr& expr;
    Input& input;
    Context& context;

    std::size_t rows() const { return input.rows; }
    data::ColumnPtr arg(std::size_t index) const { return evaluate(*expr.args[index], input, context); }
    data::ColumnPtr argOn(std::size_t index, std::span<const data::RowIndex> some) const;
    data::Columns args() const;
    data::Column result() const;

    /// What is made from a pattern, which is kept for as long as the rows give the same one.
    template <class Made>
    Made& compiled(std::string_view pattern) const {
        auto& [known, made] = context.stateOf<std::pair<std::string, std::optional<Made>>>(expr);
        return made && known == pattern ? *made : made.emplace(known = pattern);
    }
};

/// Coerces `args`, and sets `type`. `nullable` starts as that of any argument.
using Binder = std::function<void(Expr&)>;
using Kernel = std::function<data::ColumnPtr(const Call&)>;

struct Function {
    std::string name;
    Binder bind;
    Kernel kernel;
    std::string pattern; ///< How it is written in a column's name, unless as name(arguments).
    bool strict = true;  ///< Null whenever an argument is, which tells the optimizer what a filter rules out.
    std::function<std::string(const Expr&, bool ids)> describe;
    Form form = Form::Call;
    std::function<std::unique_ptr<Accumulator>(const Expr&)> accumulator;
    bool keepsObjects = false; ///< An aggregate whose state is a JVM object on Spark, not columns.
    bool standsForLastArgument = false;
    Signature parameters; ///< Filled in from signatures.txt.
};
using Functions = std::vector<Function>;

/// Throws an Error that refuses any other name.
const Function& findFunction(const std::string& name);
Functions arithmeticFunctions();
Functions castFunctions();
Functions logicFunctions();
Functions stringFunctions();
Functions dateFunctions();
Functions collectionFunctions();
Functions aggregateFunctions();
Functions arrayFunctions();
Functions calendarFunctions();
Functions csvFunctions();
Functions formattingFunctions();
Functions intervalFunctions();
Functions jsonFunctions();
Functions lambdaFunctions();
Functions patternFunctions();
Functions pivotFunctions();
Functions sketchFunctions();
Functions statisticsFunctions();
Functions windowFunctions();

/// A function that keeps its name, and is computed as the expression that `meaning` makes of its arguments.
Function standingFor(std::string name, std::function<ExprPtr(Expr&)> meaning);

// For the binder.

/// The types of the variables of a lambda that comes after these arguments.
std::vector<data::Field> lambdaParameters(const std::string& function, const Exprs& before);
ExprPtr lambdaVariable(int id, const data::Field& field);
/// IGNORE NULLS
ExprPtr ignoringNulls(Expr call);

/// A function over a window. The frame's ends are constant offsets, and null where it is unbounded.
struct OverParts {
    ExprPtr function;
    Exprs partitionBy;
    Exprs orderBy;
    bool ofRows = true;
    ExprPtr start;
    ExprPtr end;
};
ExprPtr over(const OverParts& parts, int line);
OverParts partsOfOver(const Expr& over);
/// The value of the ordering at which a range frame ends.
ExprPtr rangeEdge(const ExprPtr& order, const ExprPtr& offset);

// For typing rules.

[[noreturn]] void mismatch(const Expr& expr, std::string_view condition, const std::string& explanation);
[[noreturn]] void wrongType(const Expr& expr, std::size_t index, std::string_view required);
/// Casts an argument implicitly, where Spark's ANSI rules allow it.
void coerce(Expr& expr, std::size_t index, const data::Type& to);
/// The type that both become where they meet, if there is one.
std::optional<data::Type> widerType(const data::Type& one, const data::Type& other);
/// Casts these arguments, or all, to their wider type, and returns it.
data::Type unify(Expr& expr, std::vector<std::size_t> indices = {});
/// The last parameter may repeat.
Binder signature(std::vector<data::Kind> parameters, data::Kind result, bool alwaysNullable = false);
/// The value of an argument that may name no column.
data::Column constantOf(const Expr& expr, const ExprPtr& given, const data::Type& type, std::string_view name);
void requireOrderable(const Expr& expr, const data::Type& type);

// For kernels.

/// A string that a row's function adds to, in place of returning one.
using Out = std::string&;

template <class Value>
Value valueAt(const data::Column& column, std::size_t row) {
    if constexpr (std::is_same_v<Value, double>) {
        return column.real(row);
    } else if constexpr (std::is_same_v<Value, std::string_view>) {
        return column.string(row);
    } else if constexpr (std::is_same_v<Value, data::Wide>) {
        return column.decimal(row);
    } else {
        return column.integer(row);
    }
}

/// Calls `body(out, row)`, which must add one value to `out`, for each row in which no argument is null.
template <class Body>
data::ColumnPtr eachRow(const Call& call, const data::Columns& args, const Body& body) {
    data::Column out = call.result();
    const bool anyNulls = std::ranges::any_of(args, [](auto& arg) { return !arg->nulls.empty(); });
    for (std::size_t row = 0; row < call.rows(); ++row) {
        if (row % 128 == 127) {
            checkpoint();
        }
        if (anyNulls && std::ranges::any_of(args, [&](auto& arg) { return arg->isNull(row); })) {
            out.pushNull();
        } else {
            body(out, row);
        }
    }
    return data::share(std::move(out));
}

/// Runs a function of plain values, of the types `In`, row by row. It returns its value, or an optional one, or takes
/// an Out first.
template <class... In, class Body>
data::ColumnPtr mapRows(const Call& call, const Body& body) {
    const data::Columns args = call.args();
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        return eachRow(call, args, [&](data::Column& out, std::size_t row) {
            if constexpr (std::is_invocable_v<Body, Out, In...>) {
                body(out.bytes, valueAt<In>(*args[Index], row)...);
                out.close();
            } else if constexpr (const auto value = body(valueAt<In>(*args[Index], row)...); requires { *value; }) {
                value ? out.push(*value) : out.pushNull();
            } else {
                out.push(value);
            }
        });
    }(std::index_sequence_for<In...>());
}

template <class... In, class Body>
Kernel rowwise(Body body) {
    return [body](const Call& call) { return mapRows<In...>(call, body); };
}

using Integer = std::int64_t;
using Text = std::string_view;

/// Whether a byte of UTF-8 is not the first of its character.
inline bool continues(char byte) {
    return (byte & 0xC0) == 0x80;
}
Integer lengthOf(Text words);
/// Where the character after the first `count` begins.
std::size_t offsetOf(Text words, Integer count);

} // namespace crossings::expr
