#include "expr/evaluate.h"

#include "expr/function.h"

namespace crossings::expr {

namespace {

/// An attempt that is cut short leaves no trace in the numbers that rand and its kin go on to give.
data::Columns attempt(const Exprs& exprs, const data::Batch& batch, Context& context) {
    std::optional<decltype(Context::states)> statesBefore;
    if (batch.rows() > 1 && !std::ranges::all_of(exprs, &Expr::deterministic)) {
        statesBefore = context.states;
    }
    try {
        Input input(batch);
        data::Columns columns;
        for (const ExprPtr& expr : exprs) {
            columns.push_back(evaluate(*expr, input, context));
        }
        memory::check();
        return columns;
    } catch (...) {
        if (statesBefore) {
            context.states = std::move(*statesBefore);
        }
        throw;
    }
}

} // namespace

const data::ColumnPtr& Input::column(std::size_t index) {
    if (!columns_.at(index)) {
        columns_[index] = data::share(data::take(*whole_->column(index), some_));
    }
    return columns_[index];
}

const data::ColumnPtr& Input::variable(int id) {
    if (!variables[id] && whole_ == nullptr) {
        fail("A lambda's variable is used outside it, or in a Python function.");
    }
    return variables[id] ? variables[id] : variables[id] = data::share(data::take(*whole_->variable(id), some_));
}

data::ColumnPtr evaluate(const Expr& expr, Input& input, Context& context) {
    if (expr.form == Form::Attribute) {
        return input.column(expr.id);
    }
    checkpoint();
    if (expr.form == Form::Literal) {
        auto& repeated = context.stateOf<data::ColumnPtr>(expr);
        if (!repeated || repeated->size != input.rows) {
            repeated = data::share(data::take(expr.value, std::vector<data::RowIndex>(input.rows, 0)));
        }
        return repeated;
    }
    try {
        return findFunction(expr.name).kernel({expr, input, context});
    } catch (Error& error) {
        error.line = error.line > 0 ? error.line : expr.line;
        throw;
    }
}

data::Columns evaluate(const Exprs& exprs, const data::Batch& batch, Context& context) {
    try {
        const memory::BatchBudget budget(batch.rows());
        return attempt(exprs, batch, context);
    } catch (const memory::BatchTooLarge&) {
        std::vector<data::Batch> pieces;
        for (Evaluated piece : evaluateInPieces(exprs, batch, context)) {
            pieces.push_back(data::Batch::of(std::move(piece.values), piece.rows.rows()));
        }
        return data::concatenate(rowType(exprs), pieces).columns;
    }
}

std::generator<Evaluated> evaluateInPieces(const Exprs& exprs, const data::Batch& batch, Context& context) {
    data::Batch rows;
    const auto make = [&](std::size_t first, std::size_t count) {
        rows = batch.slice(first, count);
        try {
            return data::Batch::of(attempt(exprs, rows, context), count);
        } catch (const Error&) {
            if (count > 1) {
                throw memory::BatchTooLarge();
            }
            throw;
        }
    };
    for (data::Batch values : data::inPieces(batch.rows(), make, batch.rows())) {
        Evaluated piece{std::exchange(rows, {}), std::move(values.columns)};
        co_yield std::move(piece);
    }
}

std::vector<data::RowIndex> rowsWhere(const data::Column& truth) {
    std::vector<data::RowIndex> rows;
    for (std::size_t row = 0; row < truth.size; ++row) {
        if (!truth.isNull(row) && truth.integer(row) != 0) {
            rows.push_back(static_cast<data::RowIndex>(row));
        }
    }
    return rows;
}

} // namespace crossings::expr
