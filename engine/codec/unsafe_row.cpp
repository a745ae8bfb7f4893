#include "codec/unsafe_row.h"

#include "base/checkpoint.h"
#include "base/text.h"
#include "data/decimal.h"

#include <cstring>

namespace crossings::codec {
namespace {

using data::Column;
using data::Kind;

constexpr std::size_t word = 8;
constexpr std::size_t longDecimalRoom = 16;

std::size_t padded(std::size_t size) {
    return (size + word - 1) / word * word;
}

std::size_t nullBytes(std::size_t count) {
    return (count + 63) / 64 * word;
}

std::size_t slotWidth(const data::Type& element) {
    return isFixedWidth(element) && element.kind != Kind::Null ? element.defaultSize() : word;
}

/// Where one field or element goes, in a row or array that starts at `base`.
struct Slot {
    std::size_t base;
    std::size_t nullBits;
    std::size_t index;
    std::size_t at;
    std::size_t width;
};

inline void writeSlot(const Column& column, std::size_t row, Slot slot, bool inRow, std::string& out) {
    const bool roomy = inRow && column.type.precision > 18; // kept even when null, so that it can be updated in place
    std::uint64_t bits = 0;
    if (column.isNull(row)) {
        out[slot.nullBits + (slot.index / 8)] |= static_cast<char>(1 << (slot.index % 8));
        if (!roomy) {
            return;
        }
    }
    if (isFixedWidth(column.type)) {
        bits = data::fixedBits(column, row);
    } else {
        const std::size_t start = out.size();
        if (!column.isNull(row)) {
            appendUnsafeValue(column, row, out);
        }
        bits = ((start - slot.base) << 32) | (out.size() - start);
        out.resize(start + (roomy ? longDecimalRoom : padded(out.size() - start)));
    }
    slot.width == word ? std::memcpy(out.data() + slot.at, &bits, word)
                       : std::memcpy(out.data() + slot.at, &bits, slot.width);
}

template <class Fields>
void writeRow(const Fields& fields, std::size_t row, std::string& out) {
    const std::size_t base = out.size();
    const std::size_t first = base + nullBytes(fields.size());
    out.resize(first + (word * fields.size()));
    for (std::size_t index = 0; index < fields.size(); ++index) {
        writeSlot(fields[index], row, {base, base, index, first + (word * index), word}, true, out);
    }
}

void writeArray(const Column& elements, std::size_t begin, std::size_t end, std::string& out) {
    const std::size_t base = out.size();
    const std::uint64_t count = end - begin;
    const std::size_t width = slotWidth(elements.type);
    const std::size_t first = base + word + nullBytes(count);
    out.resize(first + padded(count * width));
    std::memcpy(out.data() + base, &count, word);
    for (std::size_t index = 0; index < count; ++index) {
        writeSlot(elements, begin + index, {base, base + word, index, first + (width * index), width}, false, out);
    }
}

inline std::string_view part(std::string_view bytes, std::size_t offset, std::size_t size) {
    if (offset > bytes.size() || size > bytes.size() - offset) {
        fail("An UnsafeRow points outside itself.");
    }
    return {bytes.data() + offset, size};
}

inline std::uint64_t bitsAt(std::string_view bytes, std::size_t offset, std::size_t width = word) {
    std::uint64_t bits = 0;
    const char* source = part(bytes, offset, width).data();
    width == word ? std::memcpy(&bits, source, word) : std::memcpy(&bits, source, width);
    return bits;
}

inline void readSlot(std::string_view bytes, Slot slot, Column& column) {
    const std::uint64_t bits = bitsAt(bytes, slot.at, slot.width);
    if (((bytes[slot.nullBits + (slot.index / 8)] >> (slot.index % 8)) & 1) != 0) {
        column.pushNull();
    } else if (isFixedWidth(column.type)) {
        data::pushFixedBits(column, bits);
    } else {
        readUnsafeValue(part(bytes, bits >> 32, bits & 0xFFFFFFFF), column);
    }
}

void readRow(std::string_view bytes, std::vector<Column>& fields) {
    const std::size_t first = nullBytes(fields.size());
    for (std::size_t index = 0; index < fields.size(); ++index) {
        readSlot(bytes, {0, 0, index, first + (word * index), word}, fields[index]);
    }
}

void readArray(std::string_view bytes, Column& elements) {
    const std::size_t count = bitsAt(bytes, 0);
    const std::size_t width = slotWidth(elements.type);
    for (std::size_t index = 0; index < count; ++index) {
        readSlot(bytes, {0, word, index, word + nullBytes(count) + (width * index), width}, elements);
    }
}

} // namespace

bool isFixedWidth(const data::Type& type) {
    return type.kind < Kind::String && type.precision <= 18;
}

void appendUnsafeRow(const data::Columns& columns, std::size_t row, std::string& out) {
    writeRow(columns | std::views::transform([](const auto& column) -> const Column& { return *column; }), row, out);
}

void appendUnsafeValue(const Column& column, std::size_t row, std::string& out) {
    if (column.type.isBytes()) {
        out += column.string(row);
    } else if (column.type.kind == Kind::Decimal) {
        out += data::shortestBytes(column.decimal(row));
    } else if (column.type.kind == Kind::Struct) {
        writeRow(column.children, row, out);
    } else {
        if (column.type.kind == Kind::Map) { // the size of the keys, the keys, and the values
            const std::size_t start = out.size();
            writeArray(column.children[0], column.begin(row), column.end(row), out.append(word, 0));
            const std::uint64_t size = out.size() - start - word;
            std::memcpy(out.data() + start, &size, word);
        }
        writeArray(column.children.back(), column.begin(row), column.end(row), out);
    }
}

void readUnsafeValue(std::string_view bytes, Column& column) {
    if (column.type.isBytes()) {
        column.bytes += bytes;
    } else if (column.type.kind == Kind::Decimal) {
        const data::Wide sign = !bytes.empty() && (bytes[0] & 0x80) != 0 ? -1 : 0;
        column.push(
            std::ranges::fold_left(bytes, sign, [](data::Wide high, unsigned char low) { return (high << 8) | low; }));
        return;
    } else if (column.type.kind == Kind::Struct) {
        readRow(bytes, column.children);
    } else {
        if (column.type.kind == Kind::Map) {
            const std::string_view keys = part(bytes, word, bitsAt(bytes, 0));
            readArray(keys, column.children[0]);
            bytes.remove_prefix(word + keys.size());
        }
        readArray(bytes, column.children.back());
    }
    column.close();
}

void UnsafeRows::write(const data::Batch& batch, std::string& out) const {
    for (std::size_t index = 0; index < batch.rows(); ++index) {
        const std::size_t start = out.size();
        appendUnsafeRow(batch.columns, batch.selection.empty() ? index : batch.selection[index], out.append(4, 0));
        const auto length = std::byteswap(static_cast<std::uint32_t>(out.size() - start - 4));
        std::memcpy(out.data() + start, &length, 4);
    }
}

std::optional<data::Batch> UnsafeRows::read(std::streambuf& in, Count records) const {
    if (in.sgetc() == std::streambuf::traits_type::eof()) {
        return std::nullopt;
    }
    auto columns = data::emptyColumns(row_);
    std::ranges::for_each(columns, [&](Column& column) { column.words.reserve(records); });
    std::string row;
    Pulse pulse;
    for (Count index = 0; index < records; ++index) {
        pulse.beat();
        std::uint32_t length = 0;
        const bool announced = in.sgetn(reinterpret_cast<char*>(&length), 4) == 4;
        length = std::byteswap(length);
        row.resize(std::max<std::size_t>(row.size(), length));
        if (!announced || in.sgetn(row.data(), length) != length) {
            fail("A stream of UnsafeRows ends inside a row.");
        }
        readRow({row.data(), length}, columns);
    }
    return data::Batch::of(std::move(columns), records);
}

} // namespace crossings::codec
