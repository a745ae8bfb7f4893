#include "data/column.h"
#include "base/checkpoint.h"

#include <cmath>

namespace crossings::data {

Column Column::of(const Type& type) {
    Column column{type};
    for (const Field& field : type.fields) {
        column.children.push_back(of(field.type));
    }
    return column;
}

void Column::pushNull() {
    nulls.resize(size);
    nulls.push_back(1);
    if (type.kind == Kind::Struct) {
        std::ranges::for_each(children, &Column::pushNull);
    }
    if (type.kind == Kind::Decimal) {
        push(Wide{});
    } else {
        close();
    }
}

void Column::append(const Column& source, std::size_t row) {
    if (source.isNull(row)) {
        pushNull();
    } else if (type.isBytes()) {
        push(source.string(row));
    } else if (type.kind == Kind::Decimal) {
        push(source.decimal(row));
    } else if (!type.isNested()) {
        push(source.integer(row));
    } else {
        for (std::size_t child = 0; child < children.size(); ++child) {
            children[child].append(source.children[child], source.begin(row), source.end(row));
        }
        close();
    }
}

void Column::append(const Column& source, std::size_t first, std::size_t last) {
    if (type.kind < Kind::String && type.kind != Kind::Decimal && source.nulls.size() <= first) {
        words.append_range(std::span(source.words).subspan(first, last - first));
        size += last - first;
        return;
    }
    Pulse pulse;
    for (std::size_t row = first; row < last; ++row) {
        pulse.beat();
        append(source, row);
    }
}

Bytes Column::weight() const {
    auto total = Bytes(nulls.size() + (words.size() * sizeof(std::int64_t)) + bytes.size());
    for (const Column& child : children) {
        total += child.weight();
    }
    return total;
}

Bytes Column::memory() const {
    auto total =
        Bytes(sizeof(Column) + nulls.capacity() + (words.capacity() * sizeof(std::int64_t)) + bytes.capacity());
    for (const Column& child : children) {
        total += child.memory();
    }
    return total;
}

Column take(const Column& source, std::span<const RowIndex> rows) {
    checkpoint();
    Column result = Column::of(source.type);
    result.words.reserve(rows.size());
    const bool plain = source.type.kind < Kind::String && source.type.kind != Kind::Decimal;
    for (const RowIndex row : rows) {
        if (row == noRow) {
            result.pushNull();
        } else if (plain && !source.isNull(row)) {
            result.push(source.integer(row));
        } else {
            result.append(source, row);
        }
    }
    return result;
}

std::weak_ordering compare(const Column& left, std::size_t leftRow, const Column& right, std::size_t rightRow) {
    if (left.type.isBytes()) {
        return left.string(leftRow) <=> right.string(rightRow);
    }
    if (left.type.isReal()) {
        const double a = left.real(leftRow);
        const double b = right.real(rightRow);
        return a < b ? std::weak_ordering::less : a > b ? std::weak_ordering::greater : std::isnan(a) <=> std::isnan(b);
    }
    if (left.type.kind == Kind::Decimal) {
        return left.decimal(leftRow) <=> right.decimal(rightRow);
    }
    if (!left.type.isNested()) {
        return left.integer(leftRow) <=> right.integer(rightRow);
    }
    std::size_t i = left.begin(leftRow);
    std::size_t j = right.begin(rightRow);
    for (; i < left.end(leftRow) && j < right.end(rightRow); ++i, ++j) {
        for (const auto& [a, b] : std::views::zip(left.children, right.children)) {
            const auto order = a.isNull(i) || b.isNull(j) ? b.isNull(j) <=> a.isNull(i) : compare(a, i, b, j);
            if (order != 0) {
                return order;
            }
        }
    }
    return left.end(leftRow) - i <=> right.end(rightRow) - j;
}

std::uint64_t fixedBits(const Column& column, std::size_t row) {
    switch (column.type.kind) {
    case Kind::Byte:
        return static_cast<std::uint8_t>(column.integer(row));
    case Kind::Short:
        return static_cast<std::uint16_t>(column.integer(row));
    case Kind::Int:
    case Kind::Date:
    case Kind::YearMonth:
        return static_cast<std::uint32_t>(column.integer(row));
    case Kind::Float:
        return std::bit_cast<std::uint32_t>(static_cast<float>(column.real(row)));
    case Kind::Decimal:
        return static_cast<std::uint64_t>(column.decimal(row));
    default:
        return column.integer(row);
    }
}

void pushFixedBits(Column& column, std::uint64_t bits) {
    const auto signedIn = [&](int width) { return static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width); };
    switch (column.type.kind) {
    case Kind::Boolean:
    case Kind::Byte:
        return column.push(signedIn(8));
    case Kind::Short:
        return column.push(signedIn(16));
    case Kind::Int:
    case Kind::Date:
    case Kind::YearMonth:
        return column.push(signedIn(32));
    case Kind::Float:
        return column.push(double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
    case Kind::Decimal:
        return column.push(Wide{signedIn(64)});
    default:
        return column.push(signedIn(64));
    }
}

} // namespace crossings::data
