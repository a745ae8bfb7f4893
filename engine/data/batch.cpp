#include "data/batch.h"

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
    return count == rows()
               ? *this
               : take(std::views::iota(RowIndex(first), RowIndex(first + count)) | std::ranges::to<std::vector>());
}

Bytes Batch::memory() const {
    return std::ranges::fold_left(columns | std::views::transform(&Column::memory), std::ssize(bytes), std::plus());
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
        rows += batch.rows();
        for (auto&& [target, source] : std::views::zip(columns, batch.columns)) {
            for (std::size_t index = 0; index < batch.rows(); ++index) {
                target.append(*source, index);
            }
        }
    }
    return Batch::of(std::move(columns), rows);
}

Batches rebatch(Type row, Batches input, std::size_t rows) {
    std::vector<Batch> held;
    std::size_t count = 0;
    for (const Batch& batch : input) {
        for (std::size_t done = 0; done < batch.rows();) {
            const std::size_t more = std::min(batch.rows() - done, rows - count);
            held.push_back(batch.slice(std::exchange(done, done + more), more));
            count += more;
            if (count == rows) {
                count = 0;
                Batch whole = concatenate(row, std::exchange(held, {}));
                co_yield std::move(whole);
            }
        }
    }
    if (count > 0) {
        co_yield concatenate(row, held);
    }
}

} // namespace crossings::data
