#pragma once

#include "base/annotation.h"
#include "base/format.h"
#include "base/memory.h"
#include "data/column.h"

#include <functional>
#include <generator>
#include <optional>
#include <streambuf>

namespace crossings::heap {
class Roots;
}

namespace crossings::data {

/// Some records: a DataFrame's rows in `columns`, or in `bytes` what the engine carries without looking inside, such
/// as a pickle or lines of text.
struct Batch {
    std::string bytes;
    Count records = 0;
    int key = 0; ///< On the way into a shuffle: the reducer's number, before it is reduced modulo their count.
    Columns columns;
    /// On the way into a shuffle: the rows that go to that reducer, which saves copying them out first.
    std::span<const RowIndex> selection;
    std::shared_ptr<const heap::Roots> objects; ///< Or JVM objects, in an array on a heap.

    static Batch of(Columns columns, std::size_t rows) {
        return {.records = Count(rows), .columns = std::move(columns)};
    }
    static Batch of(std::vector<Column> columns, std::size_t rows);
    std::size_t rows() const { return records; }
    Batch take(std::span<const RowIndex> rows) const;
    Batch slice(std::size_t first, std::size_t count) const;
    Bytes memory() const;
    Bytes weight() const;
};

using Batches = std::generator<Batch>;

std::vector<Column> emptyColumns(const Type& row);
/// `row` is a struct, and gives the columns' types even if there are no batches.
Batch concatenate(const Type& row, std::span<const Batch> batches);
/// The same rows in batches of exactly `rows`, but for the last, and those that weigh `weight` sooner.
Batches rebatch(Type row, Batches input, std::size_t rows, Bytes weight = memory::batchBytes());

/// Makes the batch for `count` rows from `first` on. It may be cut short by an exception, and asked again for fewer.
using BatchMaker = std::function<Batch(std::size_t first, std::size_t count)>;
/// How batches are sized by bytes: `rows` rows are made `most` at a time, or as few as keep within a batch's budget.
Batches inPieces(std::size_t rows, BatchMaker make, std::size_t most = batchRows);

/// The form that batches take inside a shuffle file, a spill or a cached block.
class Serializer {
public:
    virtual ~Serializer() = default;
    virtual void write(const Batch& batch, std::string& out) const = 0;
    /// Nothing at the end of the stream. Throws an Error if it ends inside a batch.
    virtual std::optional<Batch> read(std::streambuf& in, Count records) const = 0;
    /// Explains what one call of `write` gave.
    virtual void annotate(std::string_view bytes, Annotator& notes) const = 0;
    /// Whether the stream is of single rows, so that batches may be read back in other sizes than were written.
    bool holdsRows() const { return format() == Format::UnsafeRow || isOfObjects(format()); }
    virtual Format format() const = 0;
    /// For a format in which a batch depends on those before it: one to use for a single stream.
    virtual std::unique_ptr<Serializer> newStream() const { return nullptr; }
};

} // namespace crossings::data
