#include "codec/unsafe_row.h"
#include "data/keys.h"
#include "exec/sorter.h"
#include "exec/step.h"
#include "expr/accumulator.h"
#include "trace/sampler.h"

namespace crossings::exec {
namespace {

using data::Batch;
using data::Batches;
using data::Column;
using data::Columns;
using data::RowIndex;
using std::ranges::elements_of;

/// ObjectHashAggregate sorts once it has this many groups, which shows in the order of its rows.
constexpr std::size_t objectHashLimit = 128;

/// Groups in the order first seen, each with the state of every aggregate.
class Groups {
public:
    explicit Groups(Step& step) : step_(&step) {
        for (const auto& key : step.op().keys) {
            keys_.push_back(Column::of(key->type));
        }
        for (const auto& call : step.op().exprs) {
            accumulators_.push_back(expr::makeAccumulator(*call));
        }
        number({}, keys_.empty() ? 1 : 0); // without keys there is one group, even of no rows
    }

    /// `values` are those of `inputsOf` the step.
    void add(const Batch& values) {
        auto next = values.columns.begin() + std::ssize(keys_);
        const auto groups = number({values.columns.begin(), next}, values.rows());
        for (const auto& [call, accumulator] : std::views::zip(step_->op().exprs, accumulators_)) {
            const Columns args(next, next + std::ssize(call->args));
            next += std::ssize(args);
            if (call->merges) {
                accumulator->merge(args, groups);
            } else {
                accumulator->update(args, groups);
            }
        }
    }

    /// Takes back what `rows` gave.
    void addState(const Batch& state) {
        auto next = state.columns.begin() + std::ssize(keys_);
        const auto groups = number({state.columns.begin(), next}, state.rows());
        for (const auto& accumulator : accumulators_) {
            const auto end = next + std::ssize(accumulator->state({}));
            accumulator->merge({std::exchange(next, end), end}, groups);
        }
    }

    Batch rows(std::span<const RowIndex> groups, bool final) const {
        Columns columns;
        for (const Column& key : keys_) {
            columns.push_back(data::share(data::take(key, groups)));
        }
        for (const auto& accumulator : accumulators_) {
            columns.append_range(final ? Columns{accumulator->result(groups)} : accumulator->state(groups));
        }
        return Batch::of(std::move(columns), groups.size());
    }

    std::vector<RowIndex> all() const {
        return std::views::iota(RowIndex{0}, RowIndex(size())) | std::ranges::to<std::vector>();
    }
    bool hasNullKey(RowIndex group) const {
        return std::ranges::any_of(keys_, [&](const Column& key) { return key.isNull(group); });
    }
    std::size_t size() const { return table_.size(); }
    Bytes memory() const {
        return std::ranges::fold_left(keys_ | std::views::transform(&Column::memory), table_.memory(), std::plus()) +
               std::ranges::fold_left(accumulators_ | std::views::transform(&expr::Accumulator::memory), Bytes(),
                                      std::plus());
    }

private:
    std::vector<RowIndex> number(const Columns& keys, std::size_t rows) {
        std::vector<RowIndex> groups(rows);
        const Column encoded = data::encodeKeys(keys, keys.empty() ? std::min(rows, 1UZ) : rows);
        for (std::size_t row = 0; row < encoded.size; ++row) {
            const std::size_t known = size();
            groups[row] = table_.insert(encoded.string(row));
            for (std::size_t index = 0; size() > known && index < keys.size(); ++index) {
                const Column& key = *keys[index];
                key.type.isReal() && !key.isNull(row) ? keys_[index].push(key.real(row) + 0.0)
                                                      : keys_[index].append(key, row); // -0.0 becomes 0.0
            }
        }
        std::ranges::for_each(accumulators_, [&](auto& accumulator) { accumulator->resize(size()); });
        return groups;
    }

    Step* step_;
    data::KeyTable table_;
    std::vector<Column> keys_;
    std::vector<std::unique_ptr<expr::Accumulator>> accumulators_;
};

Batches inChunks(const Groups& groups, std::vector<RowIndex> order, bool final) {
    const auto make = [&](std::size_t first, std::size_t count) {
        return groups.rows(std::span(order).subspan(first, count), final);
    };
    co_yield elements_of(data::inPieces(order.size(), make));
}

data::Type namelessRowOf(const Batch& batch) {
    data::Type row{data::Kind::Struct};
    std::ranges::for_each(batch.columns, [&](auto& column) { row.fields.push_back({"", column->type}); });
    return row;
}

/// The keys, and then each aggregate's arguments.
Batches inputsOf(Step& step, Batches input) {
    expr::Exprs exprs = step.op().keys;
    for (const expr::ExprPtr& call : step.op().exprs) {
        exprs.append_range(call->args);
    }
    for (auto&& [rows, values] : step.evaluated(exprs, std::move(input))) {
        co_yield Batch::of(std::move(values), rows.rows());
    }
}

/// A partial aggregate combines rows before a shuffle, which the shuffle's picture shows.
Batches notingCombined(Step& step, Batches input) {
    trace::Sampler sampler(step.task.cluster.inbox, {.boundary = trace::Boundary::Shuffle,
                                                     .cargo = trace::Cargo::Uncombined,
                                                     .task = step.task.task,
                                                     .stage = step.task.stage,
                                                     .line = step.op().line});
    Count rows = 0;
    for (Batch batch : input) {
        rows += batch.records;
        // Only rows that are few enough to be drawn one by one.
        if (!step.op().final && rows <= Count{mostSeen} && !batch.columns.empty() && batch.memory() < 16 * KiB) {
            sampler.add([&](Annotator& notes) {
                const codec::UnsafeRows serializer(namelessRowOf(batch));
                std::string bytes;
                serializer.write(batch, bytes);
                serializer.annotate(bytes, notes);
            });
        }
        co_yield std::move(batch);
    }
    step.task.combinedRecords = step.op().final ? 0 : rows;
}

/// Input in key order: every group but the latest is complete, and need not be kept.
Batches streaming(Step& step, Batches input, void (Groups::*add)(const Batch&)) {
    Groups groups(step);
    for (const Batch& batch : input) {
        (groups.*add)(batch);
        if (groups.size() > data::batchRows || (groups.size() > 1 && groups.memory() > memory::batchBytes())) {
            auto complete = groups.all();
            const Batch latest = groups.rows(std::span(complete).last(1), false);
            complete.pop_back();
            co_yield elements_of(inChunks(groups, std::move(complete), step.op().final));
            (groups = Groups(step)).addState(latest);
        }
    }
    co_yield elements_of(inChunks(groups, groups.all(), step.op().final));
}

Batches hashing(Step& step, Batches input) {
    const plan::Operator& op = step.op();
    Groups groups(step);
    cluster::MemoryGrant memory(step.task);
    const auto keysOf = [&](const Batch& state) {
        return data::encodeKeys({state.columns.begin(), state.columns.begin() + std::ssize(op.keys)}, state.rows());
    };
    std::optional<Sorter> spills;
    for (const Batch& batch : input) {
        groups.add(batch);
        if (const Bytes live = groups.memory(); !op.keys.empty() && !memory.growTo(live)) {
            Batch state = groups.rows(groups.all(), false);
            groups = Groups(step);
            const data::Type row = namelessRowOf(state);
            (spills ? *spills : spills.emplace(step.task, row, keysOf, op.line)).spill(std::move(state), live);
            memory.release();
        }
    }
    auto order = groups.all();
    if (spills) {
        Batch state = groups.rows(order, false);
        groups = Groups(step);
        memory.release();
        spills->add(std::move(state));
        co_yield elements_of(streaming(step, spills->drain(), &Groups::addState));
        co_return;
    }
    if (op.name == "ObjectHashAggregate" && groups.size() >= objectHashLimit) {
        order = sortedOrder(keysOf(groups.rows(order, false)));
    } else if (op.name == "HashAggregate" &&
               !op.final) { // Spark's fast first map takes no null key, and is emptied first
        std::ranges::stable_partition(order, [&](RowIndex group) { return !groups.hasNullKey(group); });
    }
    co_yield elements_of(inChunks(groups, std::move(order), op.final));
}

} // namespace

Batches aggregate(Step step, Batches input) {
    input = notingCombined(step, inputsOf(step, std::move(input)));
    // Apart from the co_yield, inside which GCC makes the temporaries of both arms.
    Batches rows = step.op().sorted ? streaming(step, std::move(input), &Groups::add) : hashing(step, std::move(input));
    co_yield elements_of(std::move(rows));
}

} // namespace crossings::exec
