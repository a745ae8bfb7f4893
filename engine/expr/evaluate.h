#pragma once

#include "data/batch.h"
#include "data/printing.h"
#include "expr/expression.h"

#include <any>
#include <map>

namespace crossings::expr {

/// What evaluation keeps from batch to batch, for one operator of one task.
struct Context {
    data::Zone zone;
    int partition = 0;
    std::chrono::system_clock::time_point now = std::chrono::system_clock::now();
    std::map<const Expr*, std::any> states;

    template <class State, class... Arguments>
    State& stateOf(const Expr& expr, Arguments&&... arguments) {
        std::any& state = states[&expr];
        return state.has_value() ? std::any_cast<State&>(state)
                                 : state.emplace<State>(std::forward<Arguments>(arguments)...);
    }
};

/// The rows that an expression sees: a batch, or some rows of another input, copied only as they are asked for.
class Input {
public:
    explicit Input(const data::Batch& batch) : rows(batch.rows()), columns_(batch.columns) {}
    Input(Input& whole, std::span<const data::RowIndex> some)
        : rows(some.size()), columns_(whole.columns_.size()), whole_(&whole), some_(some) {}
    const data::ColumnPtr& column(std::size_t index);

    const data::ColumnPtr& variable(int id);

    std::size_t rows;
    std::map<int, data::ColumnPtr> variables; ///< Of lambdas.

private:
    data::Columns columns_;
    Input* whole_ = nullptr;
    std::span<const data::RowIndex> some_;
};

/// For expressions that are bound. Throws an Error with Spark's words and the script's line.
data::ColumnPtr evaluate(const Expr& expr, Input& input, Context& context);
/// What is made on the way to the values keeps within a batch's budget, though they themselves may not.
data::Columns evaluate(const Exprs& exprs, const data::Batch& batch, Context& context);

struct Evaluated {
    data::Batch rows;
    data::Columns values;
};
/// In as many pieces as keep the values small. Spark works row by row, so the rows before one that fails get through,
/// and may be all that a limit wants.
std::generator<Evaluated> evaluateInPieces(const Exprs& exprs, const data::Batch& batch, Context& context);
/// The rows for which a condition is true, and so neither false nor null.
std::vector<data::RowIndex> rowsWhere(const data::Column& truth);

} // namespace crossings::expr
