#include "codec/cached_batch.h"

#include "base/text.h"
#include "codec/annotations.h"
#include "codec/unsafe_row.h"
#include "data/keys.h"

#include <cstring>

namespace crossings::codec {
namespace {

using data::Column;
using data::Kind;

/// By Spark's own numbers.
enum Scheme : std::uint8_t { Plain, RunLength, Dictionary, BitSet, IntDelta, LongDelta };
constexpr char escape = -128; // before a value that is too far from the last for a delta

void putBits(std::string& out, std::uint64_t bits, std::size_t width = 4) {
    out.append(reinterpret_cast<const char*>(&bits), width);
}

class Reader {
public:
    explicit Reader(std::string_view bytes) : rest_(bytes) {}
    std::string_view bytes(std::size_t size) {
        if (size > rest_.size()) {
            fail("A cached column ends too soon.");
        }
        return std::exchange(rest_, rest_.substr(size)).substr(0, size);
    }
    std::uint64_t bits(std::size_t width = 4) {
        std::uint64_t value = 0;
        std::memcpy(&value, bytes(width).data(), width);
        return value;
    }
    void value(Column& column) {
        isFixedWidth(column.type) ? data::pushFixedBits(column, bits(column.type.defaultSize()))
                                  : readUnsafeValue(bytes(bits()), column);
    }

private:
    std::string_view rest_;
};

/// Each value that is not null, in its plain form. All of them together are the Plain encoding.
Column plainValues(const Column& column) {
    Column values{{Kind::Binary}};
    const std::size_t width = column.type.defaultSize();
    for (std::size_t row = 0; row < column.size; ++row) {
        if (column.isNull(row)) {
            continue;
        }
        if (isFixedWidth(column.type)) {
            putBits(values.bytes, data::fixedBits(column, row), width);
        } else {
            const std::size_t start = values.bytes.size();
            appendUnsafeValue(column, row, values.bytes.append(4, 0));
            const auto size = static_cast<std::uint32_t>(values.bytes.size() - start - 4);
            std::memcpy(values.bytes.data() + start, &size, 4);
        }
        values.close();
    }
    return values;
}

/// Gives up, with a longer result than `limit`, once it cannot win.
std::string encode(Scheme scheme, const Column& column, const Column& values, std::size_t limit) {
    std::string out;
    if (scheme == RunLength) {
        for (std::size_t first = 0, last = 0; first < values.size && out.size() <= limit; first = last) {
            for (; last < values.size && values.string(last) == values.string(first); ++last) {
            }
            putBits(out += values.string(first), last - first);
        }
    } else if (scheme == Dictionary) {
        data::KeyTable seen;
        std::string codes;
        for (std::size_t index = 0; index < values.size && out.size() + (2 * values.size) <= limit; ++index) {
            const std::size_t known = seen.size();
            putBits(codes, seen.insert(values.string(index)), 2);
            out += seen.size() > known ? values.string(index) : "";
        }
        std::string count;
        putBits(count, seen.size());
        out = seen.size() > 32'767 || codes.size() < 2 * values.size ? std::string(limit + 1, 0) : count + out + codes;
    } else if (scheme == BitSet) {
        putBits(out, values.size);
        out.resize(4 + ((values.size + 63) / 64 * 8));
        for (std::size_t index = 0; index < values.size; ++index) {
            out[4 + (index / 8)] |= static_cast<char>(values.bytes[index] << (index % 8));
        }
    } else {
        std::optional<std::int64_t> last;
        for (std::size_t row = 0, index = 0; row < column.size && out.size() <= limit; ++row) {
            if (!column.isNull(row)) {
                const data::Wide delta = last ? data::Wide{column.integer(row)} - *last : 128;
                delta > -128 && delta < 128 ? out += static_cast<char>(delta) : (out += escape) += values.string(index);
                last = column.integer(row);
                ++index;
            }
        }
    }
    return out;
}

std::vector<Scheme> schemesFor(Kind kind) {
    switch (kind) {
    case Kind::Boolean:
        return {RunLength, BitSet};
    case Kind::Byte:
    case Kind::Short:
        return {RunLength};
    case Kind::Int:
    case Kind::Date:
    case Kind::YearMonth:
        return {RunLength, Dictionary, IntDelta};
    case Kind::Long:
    case Kind::Timestamp:
    case Kind::TimestampNtz:
    case Kind::DayTime:
        return {RunLength, Dictionary, LongDelta};
    case Kind::String:
        return {RunLength, Dictionary};
    default:
        return {};
    }
}

void writeColumn(const Column& column, std::string& out) {
    putBits(out, std::ranges::count(column.nulls, 1));
    for (std::size_t row = 0; row < column.nulls.size(); ++row) {
        if (column.isNull(row)) {
            putBits(out, row);
        }
    }
    const Column values = plainValues(column);
    std::pair<Scheme, std::string> best{Plain, {}};
    std::size_t limit = values.bytes.size() * 8 / 10; // Spark compresses only where it saves a fifth
    for (const Scheme scheme : schemesFor(column.type.kind) | std::views::reverse) { // the cheapest to try comes first
        if (std::string encoded = encode(scheme, column, values, limit); encoded.size() < limit) {
            limit = encoded.size();
            best = {scheme, std::move(encoded)};
        }
    }
    putBits(out, best.first);
    out += best.first == Plain ? values.bytes : best.second;
}

Column readColumn(std::string_view bytes, const data::Type& type, std::size_t rows) {
    Reader in(bytes);
    std::vector<data::RowIndex> positions(rows);
    const std::size_t nulls = in.bits();
    for (std::size_t index = 0; index < nulls; ++index) {
        positions.at(in.bits()) = data::noRow;
    }
    const auto scheme = static_cast<Scheme>(in.bits());
    Column values = Column::of(type);
    for (std::size_t entries = scheme == Dictionary ? in.bits() : 0; entries > 0; --entries) {
        in.value(values);
    }
    const std::string_view flags = scheme == BitSet ? in.bytes((in.bits() + 63) / 64 * 8) : "";
    std::size_t left = 0; // of the current run
    for (data::RowIndex& position : positions | std::views::filter([](auto known) { return known != data::noRow; })) {
        if (scheme == Dictionary) {
            position = static_cast<data::RowIndex>(std::min<std::size_t>(in.bits(2), values.size - 1));
            continue;
        }
        if (scheme == BitSet) {
            values.push(((flags.at(values.size / 8) >> (values.size % 8)) & 1) != 0);
        } else if (const char delta = scheme >= IntDelta ? in.bytes(1)[0] : escape;
                   delta != escape && values.size > 0) {
            values.push(values.words.back() + static_cast<signed char>(delta));
        } else if (left == 0) {
            in.value(values);
            left = scheme == RunLength ? in.bits() : 0;
        }
        left -= left > 0 ? 1 : 0;
        position = static_cast<data::RowIndex>(values.size - 1);
    }
    return nulls == 0 && scheme != RunLength && scheme != Dictionary ? values : data::take(values, positions);
}

} // namespace

void CachedBatches::write(const data::Batch& batch, std::string& out) const {
    putBits(out, batch.rows());
    for (const auto& column : batch.columns) {
        const std::size_t start = out.size();
        writeColumn(*column, out.append(4, 0));
        const auto size = static_cast<std::uint32_t>(out.size() - start - 4);
        std::memcpy(out.data() + start, &size, 4);
    }
}

void CachedBatches::annotate(std::string_view bytes, Annotator& notes) const {
    static constexpr std::array schemes{"plain", "run-length", "dictionary", "bit set", "delta", "delta"};
    notes.name("compressed columns");
    const auto number = [&](Role role, const std::string& label) {
        const std::size_t value = Reader(bytes).bits();
        notes.take(bytes, 4, role, label, role == Role::TypeName ? schemes.at(value) : std::to_string(value));
        return value;
    };
    const std::size_t rows = number(Role::Length, "rows");
    std::vector<Column> columns;
    for (const data::Field& field : row_.fields) {
        const std::size_t size = number(Role::Length, field.name + ": size");
        columns.push_back(readColumn(bytes.substr(0, size), field.type, rows));
        const std::size_t nulls = number(Role::Length, "nulls");
        notes.take(bytes, 4 * nulls, Role::Framing, "rows that are null");
        if (number(Role::TypeName, "encoding") == Plain && !isFixedWidth(field.type)) {
            for (std::size_t row = 0; row < rows; ++row) {
                if (!columns.back().isNull(row)) {
                    const std::size_t length = number(Role::Length, "length");
                    annotateUnsafeValue(bytes.substr(0, length), columns.back(), row, field.name, notes);
                    bytes.remove_prefix(length);
                }
            }
            continue;
        }
        notes.take(bytes, size - 8 - (4 * nulls), Role::Value, field.name,
                   rows > 0 ? showValue(columns.back(), 0) + ", …" : "");
    }
    describeRows(data::Batch::of(std::move(columns), rows), row_, notes);
}

std::optional<data::Batch> CachedBatches::read(std::streambuf& in, Count /*records*/) const {
    const auto next = [&] {
        std::uint32_t number = 0;
        return in.sgetn(reinterpret_cast<char*>(&number), 4) == 4 ? std::optional(number) : std::nullopt;
    };
    const auto rows = next();
    if (!rows) {
        return std::nullopt;
    }
    std::vector<Column> columns(wanted_.size());
    std::string bytes;
    for (int index = 0; index < std::ssize(row_.fields); ++index) {
        const std::uint32_t size = next().value_or(0);
        const auto place = std::ranges::find(wanted_, index);
        if (place == wanted_.end()) {
            in.pubseekoff(size, std::ios::cur, std::ios::in);
            continue;
        }
        bytes.resize(size);
        bytes.resize(in.sgetn(bytes.data(), size));
        columns[place - wanted_.begin()] = readColumn(bytes, row_.child(index), *rows);
    }
    return data::Batch::of(std::move(columns), *rows);
}

} // namespace crossings::codec
