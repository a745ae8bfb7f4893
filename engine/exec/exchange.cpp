#include "codec/spark_hash.h"
#include "data/keys.h"
#include "exec/sorter.h"
#include "exec/step.h"

#include <numeric>

namespace crossings::exec {
namespace {

using data::Batch;
using data::Batches;
using data::Column;
using data::RowIndex;
using plan::Spread;

/// Spark sorts by each row's hash before dealing rows out, so that a retry deals them the same way.
Batches byRowHash(Step& step, Batches input) {
    const auto keysOf = [](const Batch& batch) {
        Column hashes{{data::Kind::Int}};
        std::string bytes;
        for (std::size_t row = 0; row < batch.rows(); ++row, bytes.clear()) {
            codec::appendUnsafeRow(batch.columns, row, bytes);
            hashes.push(std::int64_t{static_cast<std::int32_t>(codec::murmur3(bytes, 42))});
        }
        return data::encodeKeys({data::share(std::move(hashes))}, batch.rows());
    };
    Sorter sorter(step.task, step.node.output, keysOf, step.line);
    for (Batch batch : input) {
        sorter.add(std::move(batch));
    }
    co_yield std::ranges::elements_of(sorter.drain());
}

std::vector<std::int32_t> reducersOf(Step& step, const op::Shuffle& shuffle, const Batch& batch, int& dealt) {
    const plan::physical::Exchange& how = shuffle.how;
    const auto count = static_cast<std::int32_t>(how.partitions);
    std::vector<std::int32_t> reducers(batch.rows());
    if (how.spread == Spread::Hash) {
        std::ranges::transform(codec::hashRows(step.evaluate(how.keys, batch), batch.rows()), reducers.begin(),
                               [count](std::int32_t hash) { return (hash % count) + (hash % count < 0 ? count : 0); });
    } else if (how.spread == Spread::RoundRobin) {
        std::ranges::generate(reducers, [&] { return dealt = (dealt + 1) % count; });
    } else if (how.spread == Spread::Range) {
        const Column keys = sortKeys(how.keys, batch, step.context);
        for (std::size_t row = 0; row < keys.size; ++row) {
            reducers[row] =
                std::int32_t(std::ranges::lower_bound(shuffle.bounds, keys.string(row)) - shuffle.bounds.begin());
        }
    }
    return reducers;
}

} // namespace

Batches partition(Step step, const op::Shuffle& shuffle, Batches input) {
    const auto count = static_cast<int>(shuffle.how.partitions);
    int dealt = codec::XorShiftRandom(step.context.partition).nextInt(count);
    std::vector<RowIndex> ends;
    std::vector<RowIndex> rows;
    if (shuffle.how.spread == Spread::RoundRobin) {
        input = byRowHash(step, std::move(input));
    }
    for (Batch batch : input) {
        const auto reducers = reducersOf(step, shuffle, batch, dealt);
        ends.assign(count + 1, 0); // a counting sort, which keeps each reducer's rows in order
        std::ranges::for_each(reducers, [&](int reducer) { ++ends[reducer + 1]; });
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        rows.resize(batch.rows());
        for (std::size_t row = 0; row < rows.size(); ++row) {
            rows[ends[reducers[row]]++] = RowIndex(row);
        }
        for (RowIndex start = 0; start < std::ssize(rows); start = ends[batch.key]) {
            batch.key = reducers[rows[start]];
            batch.selection = std::span(rows).subspan(start, ends[batch.key] - start);
            batch.records = std::ssize(batch.selection);
            co_yield Batch(batch);
        }
    }
}

/// Each key comes with the number of rows that it stands for.
Batches run(Step step, const op::Sample& sample, Batches input) {
    codec::XorShiftRandom random(step.context.partition);
    std::vector<std::string> reservoir;
    Count seen = 0;
    for (const Batch& batch : input) {
        const Column keys = sortKeys(sample.order, batch, step.context);
        for (std::size_t row = 0; row < keys.size; ++row) {
            if (++seen <= sample.count) {
                reservoir.emplace_back(keys.string(row));
            } else if (const auto place = Count(random.nextDouble() * double(seen)); place < sample.count) {
                reservoir[place] = keys.string(row);
            }
        }
    }
    auto columns = data::emptyColumns(step.node.output);
    for (const std::string_view key : reservoir) {
        columns[0].push(key);
        columns[1].push(double(seen) / double(reservoir.size()));
    }
    if (!reservoir.empty()) {
        co_yield Batch::of(std::move(columns), reservoir.size());
    }
}

std::vector<std::string> rangeBounds(const Batch& samples, Count partitions) {
    const Column& keys = *samples.columns[0];
    const Column& weights = *samples.columns[1];
    partitions = std::min(partitions, samples.records);
    double total = 0;
    for (std::size_t row = 0; row < weights.size; ++row) {
        total += weights.real(row);
    }
    std::vector<std::string> bounds;
    const double stride = total / double(partitions);
    double passed = 0;
    double target = stride;
    for (const RowIndex row : sortedOrder(keys)) {
        passed += weights.real(row);
        if (passed >= target && std::ssize(bounds) < partitions - 1 &&
            (bounds.empty() || keys.string(row) > bounds.back())) {
            bounds.emplace_back(keys.string(row));
            target += stride;
        }
    }
    return bounds;
}

} // namespace crossings::exec
