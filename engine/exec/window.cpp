#include "base/conditions.h"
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

/// Where a range frame ends for each row, beside the ordering's own values in the same type.
struct RangeEdges {
    data::ColumnPtr edges;
    data::ColumnPtr keys;
};

/// One function over whole, sorted partitions, a row at a time.
class WindowFunction {
public:
    WindowFunction(Step& step, const op::Window& window, const op::WindowCall& call, std::span<const Batch> batches)
        : window_(window), frame_(call.frame), function_(*call.function),
          arguments_(evaluateOverAll(step, function_.args, batches)), starts_(edgesAt(frame_.start, step, batches)),
          ends_(edgesAt(frame_.end, step, batches)) {
        for (const Batch& batch : batches) {
            partitions_.add(data::encodeKeys(step.evaluate(window.partitionBy, batch), batch.rows()));
            peers_.add(sortKeys(window.orderBy, batch, step.context));
        }
        for (Count row = 0; function_.ignoresNulls && row < arguments_.records; ++row) {
            if (!argument(0).isNull(row)) {
                known_.push_back(row);
            }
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

    /// Nothing for an end that is counted in rows, or is the current row or unbounded.
    std::optional<RangeEdges> edgesAt(const expr::ExprPtr& offset, Step& step, std::span<const Batch> batches) const {
        if (frame_.ofRows || !offset || offset->value.words == std::vector<std::int64_t>{0}) {
            return std::nullopt;
        }
        const expr::ExprPtr edge = expr::rangeEdge(window_.orderBy[0], offset);
        const expr::Exprs both{edge, expr::cast(window_.orderBy[0]->args[0], edge->type)};
        Step own{
            step.task, step.node, {step.context.zone}, step.metrics, step.line}; // a context outlives no expression
        const Batch values = evaluateOverAll(own, both, batches);
        return RangeEdges{.edges = values.columns[0], .keys = values.columns[1]};
    }

    /// The row that is `distance` values on from `row`, or back; with IGNORE NULLS, a null is no value.
    Count rowFrom(Count row, Count distance) const {
        if (!function_.ignoresNulls || distance == 0) {
            return row + distance;
        }
        const Count place = distance > 0 ? (std::ranges::upper_bound(known_, row) - known_.begin()) + distance - 1
                                         : (std::ranges::lower_bound(known_, row) - known_.begin()) + distance;
        return place >= 0 && place < std::ssize(known_) ? known_[place] : -1;
    }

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
            pushNeighbour(out, rowFrom(row_, -argument(1).integer(row_)));
        } else if (name == "lead") {
            pushNeighbour(out, rowFrom(row_, argument(1).integer(row_)));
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
        const Count from = edge(false);
        const Count to = std::max(edge(true), from);
        if (function_.name != "nth_value") {
            if (!aggregate_) {
                aggregate_.emplace(function_, arguments_);
            }
            out.append(aggregate_->over(from, to), 0);
        } else if (const Count wanted = rowFrom(from - 1, argument(1).integer(row_)); wanted >= from && wanted < to) {
            out.append(argument(0), wanted);
        } else {
            out.pushNull();
        }
    }

    Count edge(bool isEnd) const {
        const expr::ExprPtr& offset = isEnd ? frame_.end : frame_.start;
        if (!offset) {
            return isEnd ? last_ : first_;
        }
        if (frame_.ofRows) {
            return std::clamp(row_ + std::clamp(offset->value.integer(0), -last_, last_) + (isEnd ? 1 : 0), first_,
                              last_);
        }
        const std::optional<RangeEdges>& range = isEnd ? ends_ : starts_;
        if (!range || range->keys->isNull(row_)) {
            return isEnd ? peersEnd_ : firstPeer_;
        }
        const std::string& order = window_.orderBy[0]->name;
        const auto isBeforeEdge = [&](Count at) {
            if (range->keys->isNull(at)) {
                return order.ends_with("first");
            }
            const auto ascending = data::compare(*range->keys, at, *range->edges, row_);
            const auto place = order.starts_with("desc") ? 0 <=> ascending : ascending;
            return isEnd ? place <= 0 : place < 0;
        };
        const auto rows = std::views::iota(first_, last_);
        return first_ + (std::ranges::partition_point(rows, isBeforeEdge) - rows.begin());
    }

    const op::Window& window_;
    const plan::WindowFrame& frame_;
    const expr::Expr& function_;
    Batch arguments_;
    std::optional<RangeEdges> starts_;
    std::optional<RangeEdges> ends_;
    std::vector<Count> known_; ///< With IGNORE NULLS, the rows whose value is not null.
    KeyChanges partitions_;
    KeyChanges peers_;
    std::optional<FrameAggregate> aggregate_;
    Count row_ = 0;
    Count first_ = 0; ///< The row's partition.
    Count last_ = 0;
    Count firstPeer_ = 0; ///< The rows that sort equal to it.
    Count peersEnd_ = 0;
    Count denseRank_ = 0;
};

data::Batches withColumnOf(WindowFunction function, data::Batches input) {
    for (const Batch& batch : input) {
        for (std::size_t done = 0; done < batch.rows();) {
            Column values = function.next(batch.rows() - done);
            Batch rows = batch.slice(done, values.size);
            done += values.size;
            rows.columns.push_back(data::share(std::move(values)));
            co_yield std::move(rows);
        }
    }
}

data::Batches eachOf(std::span<const Batch> batches) {
    for (const Batch& batch : batches) {
        co_yield Batch(batch);
    }
}

data::Batches overPartitions(Step& step, const op::Window& window, std::vector<Batch> batches) {
    data::Batches rows = eachOf(batches);
    for (const op::WindowCall& call : window.calls) {
        rows = withColumnOf(WindowFunction(step, window, call, batches), std::move(rows));
    }
    co_yield std::ranges::elements_of(std::move(rows));
}

} // namespace

/// Its input is sorted by partition and then by the window's order.
data::Batches run(Step step, const plan::WindowGroupLimit& limit, data::Batches input) {
    std::optional<std::string> partition;
    std::string peer;
    Count rows = 0;
    Count rank = 0;
    const bool numbersRows = limit.ranking == "row_number";
    const bool isDense = limit.ranking == "dense_rank";
    for (const Batch& batch : input) {
        const Column partitions = data::encodeKeys(step.evaluate(limit.partitionBy, batch), batch.rows());
        const Column peers = sortKeys(limit.orderBy, batch, step.context);
        std::vector<data::RowIndex> kept;
        for (std::size_t row = 0; row < batch.rows(); ++row) {
            if (partition != partitions.string(row)) {
                partition = partitions.string(row);
                rows = rank = 0;
            }
            ++rows;
            if (rank <= limit.limit && (numbersRows || rows == 1 || peer != peers.string(row))) {
                peer = peers.string(row);
                rank = isDense ? rank + 1 : rows;
            }
            if (rank <= limit.limit) {
                kept.push_back(data::RowIndex(row));
            }
        }
        if (!kept.empty()) {
            co_yield batch.take(kept);
        }
    }
}

data::Batches run(Step step, const op::Window& window, data::Batches input) {
    std::vector<Batch> held;
    std::string heldKey;
    for (const Batch& batch : input) {
        if (batch.rows() == 0) {
            continue;
        }
        const Column keys = data::encodeKeys(step.evaluate(window.partitionBy, batch), batch.rows());
        std::size_t lastStart = batch.rows();
        while (lastStart > 0 && keys.string(lastStart - 1) == keys.string(batch.rows() - 1)) {
            --lastStart;
        }
        if (lastStart > 0) {
            held.push_back(batch.slice(0, lastStart));
        }
        if (!held.empty() && (lastStart > 0 || keys.string(0) != heldKey)) {
            co_yield std::ranges::elements_of(overPartitions(step, window, std::exchange(held, {})));
        }
        heldKey = keys.string(lastStart);
        held.push_back(batch.slice(lastStart, batch.rows() - lastStart));
    }
    co_yield std::ranges::elements_of(overPartitions(step, window, std::move(held)));
}

} // namespace crossings::exec
