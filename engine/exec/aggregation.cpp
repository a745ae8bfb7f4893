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
using plan::physical::AggregateMethod;
using std::ranges::elements_of;

/// ObjectHashAggregate sorts once it has this many groups, which shows in the order of its rows.
constexpr std::size_t objectHashLimit = 128;

/// Groups in the order first seen, each with the state of every aggregate.
class Groups {
public:
    explicit Groups(const op::Aggregate& aggregate) : aggregate_(&aggregate) {
        for (const auto& key : aggregate.keys) {
            keys_.push_back(Column::of(key->type));
        }
        for (const op::AggregateCall& call : aggregate.calls) {
            accumulators_.push_back(expr::makeAccumulator(*call.function));
        }
        number({}, keys_.empty() ? 1 : 0); // without keys there is one group, even of no rows
    }

    /// `values` are those of `inputsOf` the step.
    void add(const Batch& values) {
        auto next = values.columns.begin() + std::ssize(keys_);
        const auto groups = number({values.columns.begin(), next}, values.rows());
        for (const auto& [call, accumulator] : std::views::zip(aggregate_->calls, accumulators_)) {
            const Columns args(next, next + std::ssize(call.function->args));
            next += std::ssize(args);
            if (call.function->merges) {
                accumulator->merge(args, groups);
            } else if (call.filter) {
                const std::vector<RowIndex> passing = expr::rowsWhere(**next++);
                const std::vector theirs(std::from_range,
                                         passing | std::views::transform([&](RowIndex row) { return groups[row]; }));
                accumulator->update(Batch::of(args, values.rows()).take(passing).columns, theirs);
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

    const op::Aggregate* aggregate_;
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

/// The keys, and then each call's arguments and its filter. A row that fails the filter has its arguments left out.
Batches inputsOf(Step& step, const op::Aggregate& aggregate, Batches input) {
    expr::Exprs exprs = aggregate.keys;
    for (const op::AggregateCall& call : aggregate.calls) {
        for (const expr::ExprPtr& argument : call.function->args) {
            const bool mayFail = call.filter && !argument->args.empty();
            exprs.push_back(mayFail ? expr::call("when", {call.filter, argument}) : argument);
        }
        if (call.filter) {
            exprs.push_back(call.filter);
        }
    }
    for (auto&& [rows, values] : step.evaluated(exprs, std::move(input))) {
        co_yield Batch::of(std::move(values), rows.rows());
    }
}

/// A partial aggregate combines rows before a shuffle, which the shuffle's picture shows.
Batches notingCombined(Step& step, const op::Aggregate& aggregate, Batches input) {
    trace::Sampler sampler(step.task.cluster.inbox, {.boundary = trace::Boundary::Shuffle,
                                                     .cargo = trace::Cargo::Uncombined,
                                                     .task = step.task.task,
                                                     .stage = step.task.stage,
                                                     .line = step.line});
    Count rows = 0;
    for (Batch batch : input) {
        rows += batch.records;
        // Only rows that are few enough to be drawn one by one.
        if (!aggregate.final && rows <= Count{mostSeen} && !batch.columns.empty() && batch.memory() < 16 * KiB) {
            sampler.add([&](Annotator& notes) {
                const codec::UnsafeRows serializer(namelessRowOf(batch));
                std::string bytes;
                serializer.write(batch, bytes);
                serializer.annotate(bytes, notes);
            });
        }
        co_yield std::move(batch);
    }
    step.task.combinedRecords = aggregate.final ? 0 : rows;
}

/// Input in key order: every group but the latest is complete, and need not be kept.
Batches streaming(const op::Aggregate& aggregate, Batches input, void (Groups::*add)(const Batch&)) {
    Groups groups(aggregate);
    for (const Batch& batch : input) {
        (groups.*add)(batch);
        if (groups.size() > data::batchRows || (groups.size() > 1 && groups.memory() > memory::batchBytes())) {
            auto complete = groups.all();
            const Batch latest = groups.rows(std::span(complete).last(1), false);
            complete.pop_back();
            co_yield elements_of(inChunks(groups, std::move(complete), aggregate.final));
            (groups = Groups(aggregate)).addState(latest);
        }
    }
    co_yield elements_of(inChunks(groups, groups.all(), aggregate.final));
}

Batches hashing(Step& step, const op::Aggregate& aggregate, Batches input) {
    Groups groups(aggregate);
    cluster::MemoryGrant memory(step.task);
    const auto keysOf = [&](const Batch& state) {
        return data::encodeKeys({state.columns.begin(), state.columns.begin() + std::ssize(aggregate.keys)},
                                state.rows());
    };
    std::optional<Sorter> spills;
    for (const Batch& batch : input) {
        groups.add(batch);
        if (const Bytes live = groups.memory(); !aggregate.keys.empty() && !memory.growTo(live)) {
            Batch state = groups.rows(groups.all(), false);
            groups = Groups(aggregate);
            const data::Type row = namelessRowOf(state);
            (spills ? *spills : spills.emplace(step.task, row, keysOf, step.line)).spill(std::move(state), live);
            memory.release();
        }
    }
    auto order = groups.all();
    if (spills) {
        Batch state = groups.rows(order, false);
        groups = Groups(aggregate);
        memory.release();
        spills->add(std::move(state));
        co_yield elements_of(streaming(aggregate, spills->drain(), &Groups::addState));
        co_return;
    }
    if (aggregate.method == AggregateMethod::ObjectHash && groups.size() >= objectHashLimit) {
        order = sortedOrder(keysOf(groups.rows(order, false)));
    } else if (aggregate.method == AggregateMethod::Hash &&
               !aggregate.final) { // Spark's fast first map takes no null key, and is emptied first
        std::ranges::stable_partition(order, [&](RowIndex group) { return !groups.hasNullKey(group); });
    }
    co_yield elements_of(inChunks(groups, std::move(order), aggregate.final));
}

} // namespace

Batches run(Step step, const op::Aggregate& aggregate, Batches input) {
    input = notingCombined(step, aggregate, inputsOf(step, aggregate, std::move(input)));
    // Apart from the co_yield, inside which GCC makes the temporaries of both arms.
    Batches rows = aggregate.method == AggregateMethod::Sort ? streaming(aggregate, std::move(input), &Groups::add)
                                                             : hashing(step, aggregate, std::move(input));
    if (!aggregate.final) {
        co_yield elements_of(std::move(rows));
        co_return;
    }
    for (auto&& [batch, results] : step.evaluated(aggregate.results, std::move(rows))) {
        co_yield Batch::of(std::move(results), batch.rows());
    }
}

} // namespace crossings::exec
