#include "codec/pickle_reader.h"
#include "codec/unsafe_row.h"
#include "exec/step.h"

#include <spanstream>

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

Batches range(Step step, const op::Range& range) {
    const data::Wide distance = data::Wide{range.end} - range.start;
    const int direction = range.step > 0 ? 1 : -1;
    const data::Wide size = std::max<data::Wide>((distance + range.step - direction) / range.step, 0);
    const data::Wide last = size * (step.context.partition + 1) / range.partitions;
    for (data::Wide next = size * step.context.partition / range.partitions; next < last;) {
        checkpoint();
        Column ids{{data::Kind::Long}, std::size_t(std::min<data::Wide>(last - next, data::batchRows))};
        ids.words.resize(ids.size);
        std::ranges::generate(ids.words, [value = std::uint64_t(range.start + (next * range.step)), &range]() mutable {
            return std::exchange(value, value + range.step);
        });
        const std::size_t rows = ids.size;
        next += rows;
        step.task.metrics.add(trace::Metric::InputRecords, Count(rows));
        Batch batch = Batch::of(data::Columns{data::share(std::move(ids))}, rows);
        co_yield std::move(batch);
    }
}

Batches readRows(Step step, const cluster::TaskInput& input) {
    for (const Batch& encoded : input.batches) {
        std::ispanstream bytes(encoded.bytes);
        Batch rows = codec::UnsafeRows(step.node.output).read(*bytes.rdbuf(), encoded.records).value();
        co_yield std::move(rows);
    }
}

Batches run(Step step, const op::Project& project, Batches input) {
    for (auto&& [batch, values] : step.evaluated(project.values, std::move(input))) {
        co_yield Batch::of(std::move(values), batch.rows());
    }
}

Batches run(Step step, const op::Filter& filter, Batches input) {
    for (const auto& [batch, values] : step.evaluated({filter.condition}, std::move(input))) {
        if (const auto rows = expr::rowsWhere(*values[0]); !rows.empty()) {
            Batch kept = rows.size() == batch.rows() ? batch : batch.take(rows);
            co_yield std::move(kept);
        }
    }
}

/// Stops pulling once it has enough, so later batches are never computed and never cross a boundary.
Batches limited(op::Limit limit, Batches input) {
    Count wanted = limit.count.value_or(INT64_MAX);
    if (wanted == 0) {
        co_return;
    }
    for (const Batch& batch : input) {
        const Count skipped = std::min(limit.offset, batch.records);
        const Count taken = std::min(batch.records - skipped, wanted);
        limit.offset -= skipped;
        wanted -= taken;
        if (taken > 0) {
            co_yield batch.slice(skipped, taken);
        }
        if (wanted == 0) {
            co_return;
        }
    }
}

Batches run(Step /*step*/, const op::Limit& limit, Batches input) { // NOLINT(performance-unnecessary-value-param)
    return limited(limit, std::move(input));
}

Batches run(Step step, const op::Generate& generate, Batches input) {
    const expr::Expr& generator = *generate.generator;
    for (const auto& [batch, values] : step.evaluated(generator.args, std::move(input))) {
        const data::ColumnPtr& source = values.front();
        const Batch kept = Batch::of(step.evaluate(generate.kept, batch), batch.rows());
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

/// Each row's copies follow one another, as on Spark.
Batches run(Step step, const op::Expand& expand, Batches input) {
    const std::size_t copies = expand.projections.size();
    const std::size_t width = step.node.output.fields.size();
    for (const auto& [batch, all] :
         step.evaluated({std::from_range, expand.projections | std::views::join}, std::move(input))) {
        const auto make = [&](std::size_t first, std::size_t count) {
            auto columns = data::emptyColumns(step.node.output);
            for (std::size_t column = 0; column < width; ++column) {
                for (std::size_t index = first; index < first + count; ++index) {
                    columns[column].append(*all[(index % copies * width) + column], index / copies);
                }
            }
            return Batch::of(std::move(columns), count);
        };
        co_yield std::ranges::elements_of(data::inPieces(batch.rows() * copies, make));
    }
}

Batches run(Step step, const op::UnpickleRows& /*unpickle*/, Batches input) {
    auto meter = step.task.decoding(trace::Boundary::FromPython, step.line);
    const data::Type& type = step.node.output;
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
