#include "data/batch.h"
#include "base/checkpoint.h"

namespace crossings::data {

Batch Batch::of(std::vector<Column> columns, std::size_t rows) {
    return of(columns | std::views::as_rvalue | std::views::transform(share) | std::ranges::to<Columns>(), rows);
}

Batch Batch::take(std::span<const RowIndex> rows) const {
    Columns taken;
    for (const ColumnPtr& column : columns) {
        taken.push_back(share(data::take(*column, rows)));
    }
    return of(std::move(taken), rows.size());
}

Batch Batch::slice(std::size_t first, std::size_t count) const {
    if (count == rows()) {
        return *this;
    }
    Columns sliced;
    for (const ColumnPtr& column : columns) {
        Column part = Column::of(column->type);
        part.append(*column, first, first + count);
        sliced.push_back(share(std::move(part)));
    }
    return of(std::move(sliced), count);
}

Bytes Batch::memory() const {
    return std::ranges::fold_left(columns | std::views::transform(&Column::memory), std::ssize(bytes), std::plus());
}

Bytes Batch::weight() const {
    return std::ranges::fold_left(columns | std::views::transform(&Column::weight), std::ssize(bytes), std::plus());
}

std::vector<Column> emptyColumns(const Type& row) {
    return Column::of(row).children;
}

Batch concatenate(const Type& row, std::span<const Batch> batches) {
    if (batches.size() == 1) {
        return batches.front();
    }
    auto columns = emptyColumns(row);
    std::size_t rows = 0;
    for (const Batch& batch : batches) {
        checkpoint();
        rows += batch.rows();
        for (auto&& [target, source] : std::views::zip(columns, batch.columns)) {
            target.append(*source, 0, batch.rows());
        }
    }
    return Batch::of(std::move(columns), rows);
}

Batches rebatch(Type row, Batches input, std::size_t rows, Bytes weight) {
    std::vector<Batch> held;
    Bytes heldWeight = 0;
    std::size_t count = 0;
    for (const Batch& batch : input) {
        for (std::size_t done = 0; done < batch.rows();) {
            const std::size_t more = std::min(batch.rows() - done, rows - count);
            held.push_back(batch.slice(std::exchange(done, done + more), more));
            count += more;
            heldWeight += held.back().weight();
            if (count == rows || heldWeight >= weight) {
                count = 0;
                heldWeight = 0;
                Batch whole = concatenate(row, std::exchange(held, {}));
                co_yield std::move(whole);
            }
        }
    }
    if (count > 0) {
        co_yield concatenate(row, held);
    }
}

Batches inPieces(std::size_t rows, BatchMaker make, std::size_t most) {
    std::size_t size = most;
    for (std::size_t done = 0; done < rows;) {
        checkpoint();
        const std::size_t count = std::min(size, rows - done);
        Batch made;
        try {
            const memory::BatchBudget budget(count);
            made = make(done, count);
            memory::check();
            size = budget.isRoomy() ? std::min(2 * size, most) : size;
        } catch (const memory::BatchTooLarge&) {
            size = (count + 3) / 4;
            continue;
        }
        done += count;
        co_yield std::move(made);
    }
}

} // namespace crossings::data
