#pragma once

#include "data/batch.h"
#include "expr/accumulator.h"

namespace crossings::exec {

/// An aggregate over a window's frame, as the frame moves down the rows.
class FrameAggregate {
public:
    /// `arguments` has the aggregate's, for every row that a frame can reach.
    FrameAggregate(const expr::Expr& function, data::Batch arguments);

    /// One value, for the rows from `from` up to `to`.
    const data::Column& over(Count from, Count to);

private:
    /// Some rows that follow one another, and their state.
    struct Stretch {
        std::unique_ptr<expr::Accumulator> state;
        Count from = 0;
        Count to = 0;
    };

    Stretch emptyAt(Count row) const;
    void extend(Stretch& stretch, Count to) const;
    data::ColumnPtr afresh(Count from, Count to);
    data::ColumnPtr byMerging(Count from, Count to);
    void computeTails(Count from, Count to);

    const expr::Expr& function_;
    data::Batch arguments_;
    Count widestAfresh_;

    Count from_ = -1; ///< The latest frame, whose value is `result_`.
    Count to_ = -1;
    data::ColumnPtr result_;

    Stretch whole_;
    Stretch tails_;  ///< Group i holds the rows from `from` + i up to `to`.
    Stretch beyond_; ///< Those that have entered the frame since the tails were computed.
};

} // namespace crossings::exec
