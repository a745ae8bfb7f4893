#pragma once

#include "data/column.h"

namespace crossings::data {

struct Direction {
    bool descending = false;
    bool nullsLast = false;
};

/// For each row, a string that compares byte by byte as Spark compares those columns. Sorting, grouping, joining and
/// range partitioning all work on these, and so know nothing of types. `directions` may be empty for all ascending.
Column encodeKeys(const Columns& columns, std::size_t rows, std::span<const Direction> directions = {});

/// Numbers distinct keys in the order first seen.
class KeyTable {
public:
    RowIndex insert(std::string_view key);
    RowIndex find(std::string_view key) const;
    std::size_t size() const { return keys_.size; }
    Bytes memory() const { return keys_.memory() + Bytes(slots_.capacity() * sizeof(Slot)); }

private:
    struct Slot {
        std::uint32_t hash = 0;
        RowIndex number = noRow;
    };
    std::size_t probe(std::string_view key, std::uint32_t hash) const;

    Column keys_{{Kind::Binary}};
    std::vector<Slot> slots_{64};
};

} // namespace crossings::data
