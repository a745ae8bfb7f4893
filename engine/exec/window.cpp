#include "data/keys.h"
#include "exec/frame_aggregate.h"
#include "exec/step.h"
#include "expr/function.h"

namespace crossings::exec {
namespace {

using data::Batch;
using data::Column;

/// Where a key differs from that of the row before, over one batch after another.
class KeyChanges {
public:
    void add(const Column& keys) {
        for (std::size_t row = 0; row < keys.size; ++row) {
            const std::string_view before = row > 0 ? keys.string(row - 1) : latest_;
            changes_.push_back(changes_.empty() || keys.string(row) != before);
        }
        latest_ = keys.string(keys.size - 1);
    }

    /// The first row after `start` that has another key, or else `limit`.
    Count endOfRun(Count start, Count limit) const {
        Count end = start + 1;
        while (end < limit && !changes_[end]) {
            ++end;
        }
        return end;
    }

private:
    std::vector<bool> changes_;
    std::string latest_;
};

Batch evaluateOverAll(Step& step, const expr::Exprs& exprs, std::span<const Batch> batches) {
    std::vector<Batch> values;
    for (const Batch& batch : batches) {
        values.push_back(Batch::of(step.evaluate(exprs, batch), batch.rows()));
    }
    return data::concatenate(expr::rowType(exprs), values);
}

/// One function over whole, sorted partitions, a row at a time. The operator's `start` and `end` are the frame, which
/// is of rows if it is `final`.
class WindowFunction {
public:
    WindowFunction(Step& step, std::span<const Batch> batches)
        : op_(step.op()), function_(*op_.exprs[0]), arguments_(evaluateOverAll(step, function_.args, batches)) {
        for (const Batch& batch : batches) {
            partitions_.add(data::encodeKeys(step.evaluate(op_.keys, batch), batch.rows()));
            peers_.add(sortKeys(op_.otherKeys, batch, step.context));
        }
        const auto measures = [](Count bound) { return bound != 0 && bound != INT64_MIN && bound != INT64_MAX; };
        if (!op_.final && (measures(op_.start) || measures(op_.end))) {
            const data::Type type = op_.otherKeys.size() == 1 ? op_.otherKeys[0]->type : data::Type();
            if (!type.isIntegral() && !type.isReal() && type.kind != data::Kind::Date) {
                fail("Crossings does not support a range frame with offsets, but over one ordering column of whole "
                     "numbers, floats or dates.");
            }
            values_ = evaluateOverAll(step, op_.otherKeys, batches).columns[0];
        }
    }

    /// The values of the next rows: `most` of them, or fewer if they are heavy.
    Column next(std::size_t most) {
        Column out = Column::of(function_.type);
        const bool mayBeHeavy = out.type.isNested() || out.type.isBytes();
        const Bytes heaviest = memory::batchBytes() / 4;
        for (; out.size < most && !(mayBeHeavy && out.weight() > heaviest); ++row_) {
            checkpoint();
            findPeers();
            push(out);
        }
        return out;
    }

private:
    const Column& argument(std::size_t index) const { return *arguments_.columns[index]; }

    void findPeers() {
        if (row_ == last_) {
            first_ = row_;
            last_ = partitions_.endOfRun(row_, arguments_.records);
            denseRank_ = 0;
        }
        if (row_ == peersEnd_) {
            firstPeer_ = row_;
            peersEnd_ = peers_.endOfRun(row_, last_);
            ++denseRank_;
        }
    }

    void push(Column& out) {
        const std::string& name = function_.name;
        const Count size = last_ - first_;
        if (name == "row_number") {
            out.push(row_ - first_ + 1);
        } else if (name == "rank") {
            out.push(firstPeer_ - first_ + 1);
        } else if (name == "dense_rank") {
            out.push(denseRank_);
        } else if (name == "cume_dist") {
            out.push(double(peersEnd_ - first_) / double(size));
        } else if (name == "percent_rank") {
            out.push(double(firstPeer_ - first_) / double(std::max<Count>(size - 1, 1)));
        } else if (name == "ntile") {
            out.push(tile(argument(0).integer(row_)));
        } else if (name == "lag") {
            pushNeighbour(out, row_ - argument(1).integer(row_));
        } else if (name == "lead") {
            pushNeighbour(out, row_ + argument(1).integer(row_));
        } else {
            pushOfFrame(out);
        }
    }

    Count tile(Count tiles) const {
        const Count small = (last_ - first_) / tiles;
        const Count inLarge = (last_ - first_) % tiles * (small + 1);
        const Count place = row_ - first_;
        return 1 + (place < inLarge ? place / (small + 1) : (inLarge / (small + 1)) + ((place - inLarge) / small));
    }

    void pushNeighbour(Column& out, Count other) const {
        if (other >= first_ && other < last_) {
            out.append(argument(0), other);
        } else {
            out.append(argument(2), row_);
        }
    }

    void pushOfFrame(Column& out) {
        const Count from = edge(op_.start, false);
        const Count to = std::max(edge(op_.end, true), from);
        if (function_.name != "nth_value") {
            if (!aggregate_) {
                aggregate_.emplace(function_, arguments_);
            }
            out.append(aggregate_->over(from, to), 0);
        } else if (const Count wanted = argument(1).integer(row_); wanted <= to - from) {
            out.append(argument(0), from + wanted - 1);
        } else {
            out.pushNull();
        }
    }

    Count edge(Count offset, bool isEnd) const {
        if (offset == INT64_MIN || offset == INT64_MAX) {
            return offset < 0 ? first_ : last_;
        }
        if (op_.final) {
            return std::clamp(row_ + std::clamp(offset, -last_, last_) + (isEnd ? 1 : 0), first_, last_);
        }
        if (offset == 0 || values_->isNull(row_)) {
            return isEnd ? peersEnd_ : firstPeer_;
        }
        const std::string& order = op_.otherKeys[0]->name;
        const auto valueOf = [&](Count at) {
            const long double value =
                values_->type.isReal() ? values_->real(at) : static_cast<long double>(values_->integer(at));
            return order.starts_with("desc") ? -value : value;
        };
        const long double bound = valueOf(row_) + offset;
        const auto isBeforeEdge = [&](Count at) {
            if (values_->isNull(at)) {
                return order.ends_with("first");
            }
            return isEnd ? valueOf(at) <= bound : valueOf(at) < bound;
        };
        const auto rows = std::views::iota(first_, last_);
        return first_ + (std::ranges::partition_point(rows, isBeforeEdge) - rows.begin());
    }

    const plan::Operator& op_;
    const expr::Expr& function_;
    Batch arguments_;
    KeyChanges partitions_;
    KeyChanges peers_;
    data::ColumnPtr values_; ///< Of the ordering, for a range frame with offsets.
    std::optional<FrameAggregate> aggregate_;
    Count row_ = 0;
    Count first_ = 0; ///< The row's partition.
    Count last_ = 0;
    Count firstPeer_ = 0; ///< The rows that sort equal to it.
    Count peersEnd_ = 0;
    Count denseRank_ = 0;
};

data::Batches overPartitions(Step& step, std::vector<Batch> batches) {
    WindowFunction function(step, batches);
    for (const Batch& batch : batches) {
        for (std::size_t done = 0; done < batch.rows();) {
            Column values = function.next(batch.rows() - done);
            Batch rows = batch.slice(done, values.size);
            done += values.size;
            rows.columns.push_back(data::share(std::move(values)));
            co_yield std::move(rows);
        }
    }
}

} // namespace

data::Batches window(Step step, data::Batches input) {
    std::vector<Batch> held;
    std::string heldKey;
    for (const Batch& batch : input) {
        if (batch.rows() == 0) {
            continue;
        }
        const Column keys = data::encodeKeys(step.evaluate(step.op().keys, batch), batch.rows());
        std::size_t lastStart = batch.rows();
        while (lastStart > 0 && keys.string(lastStart - 1) == keys.string(batch.rows() - 1)) {
            --lastStart;
        }
        if (lastStart > 0) {
            held.push_back(batch.slice(0, lastStart));
        }
        if (!held.empty() && (lastStart > 0 || keys.string(0) != heldKey)) {
            co_yield std::ranges::elements_of(overPartitions(step, std::exchange(held, {})));
        }
        heldKey = keys.string(lastStart);
        held.push_back(batch.slice(lastStart, batch.rows() - lastStart));
    }
    co_yield std::ranges::elements_of(overPartitions(step, std::move(held)));
}

} // namespace crossings::exec
