#include "data/keys.h"
#include "exec/step.h"
#include "expr/accumulator.h"
#include "expr/function.h"

namespace crossings::exec {
namespace {

using data::Batch;
using data::Column;
using data::RowIndex;

/// One function over a batch of whole, sorted partitions. `start` and `end` are the frame, which is of rows if `final`.
class Windows {
public:
    Windows(Step& step, const Batch& batch)
        : op_(step.op()), function_(*op_.exprs[0]), args_(step.evaluate(function_.args, batch)),
          keys_(data::encodeKeys(step.evaluate(op_.keys, batch), batch.rows())),
          peers_(sortKeys(op_.otherKeys, batch, step.context)), out_(Column::of(function_.type)) {
        const auto measures = [](Count bound) { return bound != 0 && bound != INT64_MIN && bound != INT64_MAX; };
        if (!op_.final && (measures(op_.start) || measures(op_.end))) {
            const data::Type type = op_.otherKeys.size() == 1 ? op_.otherKeys[0]->type : data::Type();
            if (!type.isIntegral() && !type.isReal() && type.kind != data::Kind::Date) {
                fail("Crossings does not support a range frame with offsets, but over one ordering column of whole "
                     "numbers, floats or dates.");
            }
            values_ = step.evaluate(op_.otherKeys, batch)[0];
        }
    }

    Column compute() {
        for (first_ = 0; first_ < Count(keys_.size); first_ = last_) {
            last_ = endOfRun(keys_, first_, Count(keys_.size));
            accumulator_.reset();
            Count rank = 0;
            for (Count start = first_, end = 0; start < last_; start = end) {
                end = endOfRun(peers_, start, last_);
                ++rank;
                for (Count row = start; row < end; ++row) {
                    push(row, start, end, rank);
                }
            }
        }
        return std::move(out_);
    }

private:
    static Count endOfRun(const Column& keys, Count start, Count limit) {
        Count end = start + 1;
        for (; end < limit && keys.string(end) == keys.string(start); ++end) {
        }
        return end;
    }

    void push(Count row, Count firstPeer, Count peersEnd, Count rank) {
        const std::string& name = function_.name;
        const Count size = last_ - first_;
        if (name == "row_number" || name == "rank" || name == "dense_rank") {
            out_.push(name == "dense_rank" ? rank : (name == "rank" ? firstPeer : row) - first_ + 1);
        } else if (name == "percent_rank" || name == "cume_dist") {
            out_.push(name == "cume_dist" ? double(peersEnd - first_) / double(size)
                                          : double(firstPeer - first_) / double(std::max<Count>(size - 1, 1)));
        } else if (name == "ntile") {
            const Count small = size / args_[0]->integer(row);
            const Count inLarge = size % args_[0]->integer(row) * (small + 1);
            const Count place = row - first_;
            out_.push(1 +
                      (place < inLarge ? place / (small + 1) : (inLarge / (small + 1)) + ((place - inLarge) / small)));
        } else if (name == "lag" || name == "lead") {
            const Count other = row + (args_[1]->integer(row) * (name == "lag" ? -1 : 1));
            other >= first_&& other < last_ ? out_.append(*args_[0], other) : out_.append(*args_[2], row);
        } else {
            const Count from = edge(op_.start, row, firstPeer, false);
            const Count to = std::max(edge(op_.end, row, peersEnd, true), from);
            name != "nth_value"                   ? aggregate(from, to)
            : args_[1]->integer(row) <= to - from ? out_.append(*args_[0], from + args_[1]->integer(row) - 1)
                                                  : out_.pushNull();
        }
    }

    Count edge(Count offset, Count row, Count ofPeers, bool isEnd) const {
        if (offset == INT64_MIN || offset == INT64_MAX) {
            return offset < 0 ? first_ : last_;
        }
        if (op_.final) {
            return std::clamp(row + std::clamp(offset, -last_, last_) + (isEnd ? 1 : 0), first_, last_);
        }
        if (offset == 0 || values_->isNull(row)) {
            return ofPeers;
        }
        const std::string& order = op_.otherKeys[0]->name;
        const auto valueOf = [&](Count at) {
            const long double value =
                values_->type.isReal() ? values_->real(at) : static_cast<long double>(values_->integer(at));
            return order.starts_with("desc") ? -value : value;
        };
        const long double bound = valueOf(row) + offset;
        const auto rows = std::views::iota(first_, last_);
        return first_ + (std::ranges::partition_point(rows,
                                                      [&](Count at) {
                                                          return values_->isNull(at) ? order.ends_with("first")
                                                                 : isEnd             ? valueOf(at) <= bound
                                                                                     : valueOf(at) < bound;
                                                      }) -
                         rows.begin());
    }

    /// A frame that only grows adds to the state that it has.
    void aggregate(Count from, Count to) {
        const bool fresh = !accumulator_ || from != from_ || to < to_;
        if (fresh) {
            (accumulator_ = expr::makeAccumulator(function_))->resize(1);
            from_ = to_ = from;
        }
        if (fresh || to > to_) {
            const Batch added = Batch::of(args_, keys_.size).slice(to_, to - to_);
            accumulator_->update(added.columns, std::vector<RowIndex>(added.rows(), 0));
            to_ = to;
            result_ = accumulator_->result(std::array{RowIndex()});
        }
        out_.append(*result_, 0);
    }

    const plan::Operator& op_;
    const expr::Expr& function_;
    data::Columns args_;
    Column keys_;
    Column peers_;
    data::ColumnPtr values_;
    Column out_;
    Count first_ = 0; ///< The partition.
    Count last_ = 0;
    std::unique_ptr<expr::Accumulator> accumulator_;
    Count from_ = 0; ///< The rows that it has seen.
    Count to_ = 0;
    data::ColumnPtr result_;
};

} // namespace

data::Batches window(Step step, data::Batches input) {
    std::vector<Batch> held;
    const auto finish = [&] {
        Batch whole = data::concatenate(step.node.inputs[0], std::exchange(held, {}));
        whole.columns.push_back(data::share(Windows(step, whole).compute()));
        return data::rebatch(
            step.outputType(), [](Batch one) -> data::Batches { co_yield std::move(one); }(std::move(whole)),
            data::batchRows);
    };
    for (const Batch& batch : input) {
        const Column keys = data::encodeKeys(step.evaluate(step.op().keys, batch), batch.rows());
        std::size_t lastStart = batch.rows();
        for (; lastStart > 0 && keys.string(lastStart - 1) == keys.string(batch.rows() - 1); --lastStart) {
        }
        if (lastStart > 0) {
            held.push_back(batch.slice(0, lastStart));
            co_yield std::ranges::elements_of(finish());
        }
        held.push_back(batch.slice(lastStart, batch.rows() - lastStart));
    }
    co_yield std::ranges::elements_of(finish());
}

} // namespace crossings::exec
