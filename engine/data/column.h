#pragma once

#include "data/type.h"

#include <bit>
#include <memory>
#include <span>

namespace crossings::data {

/// A decimal's digits, without its point.
using Wide = __int128;
/// A position in a column; `noRow` stands for a null.
using RowIndex = std::int32_t;
inline constexpr RowIndex noRow = -1;
/// Rows that an operator handles at once: enough to spread its overhead, and few enough to stay in the cache.
inline constexpr std::size_t batchRows = 4096;

/// Values of one type. All whole numbers are held in 64 bits and floats as doubles, so a kernel is written once.
struct Column {
    Type type;
    std::size_t size = 0;
    std::vector<std::uint8_t> nulls; ///< Up to the last null.
    std::vector<std::int64_t> words; ///< The values, two words for a decimal; or where each string, array or map ends.
    std::string bytes;
    std::vector<Column> children; ///< One for each of the type's fields.

    static Column of(const Type& type);

    bool isNull(std::size_t row) const { return row < nulls.size() && nulls[row] != 0; }
    std::int64_t integer(std::size_t row) const { return words[row]; }
    double real(std::size_t row) const { return std::bit_cast<double>(words[row]); }
    Wide decimal(std::size_t row) const {
        return (Wide{words[2 * row]} << 64) | static_cast<std::uint64_t>(words[(2 * row) + 1]);
    }
    std::size_t begin(std::size_t row) const { return row == 0 ? 0 : words[row - 1]; }
    std::size_t end(std::size_t row) const { return words[row]; }
    std::string_view string(std::size_t row) const { return {bytes.data() + begin(row), end(row) - begin(row)}; }

    void push(std::int64_t value) {
        words.push_back(value);
        ++size;
    }
    void push(bool value) { push(std::int64_t{value}); }
    void push(double value) {
        push(std::bit_cast<std::int64_t>(type.kind == Kind::Float ? double(float(value)) : value));
    }
    void push(Wide value) {
        words.push_back(static_cast<std::int64_t>(value >> 64));
        push(static_cast<std::int64_t>(value));
    }
    void push(std::string_view value) {
        bytes += value;
        close();
    }
    void pushNull();
    /// Ends a value whose parts were added to `bytes` or `children`.
    void close() { push(static_cast<std::int64_t>(children.empty() ? bytes.size() : children[0].size)); }
    void append(const Column& source, std::size_t row);

    void append(const Column& source, std::size_t first, std::size_t last);
    /// With the room that it has to grow.
    Bytes memory() const;
    /// Of its values alone.
    Bytes weight() const;
};

using ColumnPtr = std::shared_ptr<const Column>;
using Columns = std::vector<ColumnPtr>;

inline ColumnPtr share(Column column) {
    return std::make_shared<const Column>(std::move(column));
}

Column take(const Column& source, std::span<const RowIndex> rows);
/// Spark's order of two values that are not null: NaN is above all else and equal to itself, and -0.0 equals 0.0.
std::weak_ordering compare(const Column& left, std::size_t leftRow, const Column& right, std::size_t rightRow);

/// Writes a value's bits as the JVM holds them, in `type.defaultSize()` bytes, and the reverse.
std::uint64_t fixedBits(const Column& column, std::size_t row);
void pushFixedBits(Column& column, std::uint64_t bits);

} // namespace crossings::data
