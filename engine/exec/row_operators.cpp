#include "codec/pickle_reader.h"
#include "exec/step.h"

namespace crossings::exec {

using data::Batch;
using data::Batches;
using data::Column;
using data::RowIndex;

std::generator<expr::Evaluated> Step::evaluated(expr::Exprs exprs, Batches input) {
    for (const Batch& batch : input) {
        co_yield std::ranges::elements_of(expr::evaluateInPieces(exprs, batch, context));
    }
}

Batches range(Step step) {
    const plan::Operator& op = step.op();
    const data::Wide distance = data::Wide{op.end} - op.start;
    const data::Wide size =
        (distance > 0) != (op.step > 0) ? 0 : (distance + op.step + (op.step > 0 ? -1 : 1)) / op.step;
    const data::Wide last = size * (step.context.partition + 1) / op.count;
    for (data::Wide next = size * step.context.partition / op.count; next < last;) {
        checkpoint();
        Column ids{{data::Kind::Long}, std::size_t(std::min<data::Wide>(last - next, data::batchRows))};
        ids.words.resize(ids.size);
        std::ranges::generate(ids.words, [value = std::uint64_t(op.start + (next * op.step)), &op]() mutable {
            return std::exchange(value, value + op.step);
        });
        const std::size_t rows = ids.size;
        next += rows;
        step.task.metrics.add(trace::Metric::InputRecords, Count(rows));
        Batch batch = Batch::of(data::Columns{data::share(std::move(ids))}, rows);
        co_yield std::move(batch);
    }
}

Batches project(Step step, Batches input) {
    for (auto&& [batch, values] : step.evaluated(step.op().exprs, std::move(input))) {
        co_yield Batch::of(std::move(values), batch.rows());
    }
}

Batches filter(Step step, Batches input) {
    for (const auto& [batch, values] : step.evaluated({step.op().condition}, std::move(input))) {
        if (const auto rows = expr::rowsWhere(*values[0]); !rows.empty()) {
            Batch kept = rows.size() == batch.rows() ? batch : batch.take(rows);
            co_yield std::move(kept);
        }
    }
}

/// Stops pulling once it has enough, so later batches are never computed and never cross a boundary.
Batches limit(Step step, Batches input) {
    auto left = static_cast<std::size_t>(step.op().count);
    if (left == 0) {
        co_return;
    }
    for (const Batch& batch : input) {
        co_yield batch.slice(0, std::min(batch.rows(), left));
        left -= std::min(batch.rows(), left);
        if (left == 0) {
            co_return;
        }
    }
}

Batches generate(Step step, Batches input) {
    const expr::Expr& generator = *step.op().exprs.front();
    for (const auto& [batch, values] : step.evaluated(generator.args, std::move(input))) {
        const data::ColumnPtr& source = values.front();
        const Batch kept = Batch::of(step.evaluate(step.op().keys, batch), batch.rows());
        std::vector<RowIndex> rows;
        std::vector<RowIndex> parts;
        for (std::size_t row = 0; row < batch.rows(); ++row) {
            parts.append_range(std::views::iota(RowIndex(source->begin(row)), RowIndex(source->end(row))));
            if (parts.size() == rows.size() && generator.name.ends_with("outer")) {
                parts.push_back(data::noRow);
            }
            rows.resize(parts.size(), RowIndex(row));
        }
        const auto make = [&](std::size_t first, std::size_t count) {
            Batch made = kept.take(std::span(rows).subspan(first, count));
            if (generator.name.starts_with("pos")) {
                Column positions{{data::Kind::Int}};
                for (std::size_t index = first; index < first + count; ++index) {
                    parts[index] == data::noRow ? positions.pushNull()
                                                : positions.push(parts[index] - Count(source->begin(rows[index])));
                }
                made.columns.push_back(data::share(std::move(positions)));
            }
            for (const Column& child : generator.name == "inline" ? source->children[0].children : source->children) {
                made.columns.push_back(data::share(data::take(child, std::span(parts).subspan(first, count))));
            }
            return made;
        };
        co_yield std::ranges::elements_of(data::inPieces(rows.size(), make));
    }
}

Batches expand(Step step, Batches input) {
    for (const auto& [batch, all] : step.evaluated(step.op().exprs, std::move(input))) {
        for (const auto& columns : all | std::views::chunk(step.op().output.size())) {
            co_yield Batch::of(data::Columns(std::from_range, columns), batch.rows());
        }
    }
}

Batches unpickleRows(Step step, Batches input) {
    auto meter = step.task.decoding(trace::Boundary::FromPython, step.op().line);
    const data::Type type = step.outputType();
    Column rows = Column::of(type);
    Bytes unpickled = 0;
    codec::Mismatches mismatches;
    for (const Batch& batch : input) {
        const trace::Stopwatch watch;
        codec::unpickleInto(batch.bytes, rows, mismatches);
        meter.add(watch, trace::Meter::plain(batch.records, batch.bytes.size()));
        step.metrics.bytes += std::ssize(batch.bytes);
        unpickled += std::ssize(batch.bytes);
        if (rows.size >= data::batchRows || unpickled >= memory::batchBytes() / 4) {
            unpickled = 0;
            co_yield Batch::of(std::move(rows.children), rows.size);
            rows = Column::of(type);
        }
    }
    if (rows.size > 0) {
        co_yield Batch::of(std::move(rows.children), rows.size);
    }
}

} // namespace crossings::exec
