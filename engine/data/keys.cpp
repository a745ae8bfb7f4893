#include "data/keys.h"
#include "base/checkpoint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cmath>

namespace crossings::data {
namespace {

constexpr std::uint64_t signBit = std::uint64_t{1} << 63;

void appendWord(std::string& out, std::uint64_t word) {
    word = std::byteswap(word);
    out.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void appendKey(std::string& out, const Column& column, std::size_t row, char nullMark = 0) {
    if (column.isNull(row)) {
        out += nullMark;
        return;
    }
    out += '\1';
    if (column.type.isBytes()) {
        // A zero is escaped, so that two zeros can end the string and sort below all else.
        std::string_view rest = column.string(row);
        for (auto zero = rest.find('\0'); zero != std::string_view::npos; zero = rest.find('\0')) {
            out.append(rest.substr(0, zero + 1)) += '\xFF';
            rest.remove_prefix(zero + 1);
        }
        out.append(rest).append(2, '\0');
    } else if (column.type.isReal()) {
        const double value = column.real(row);
        const auto bits =
            std::bit_cast<std::uint64_t>(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value + 0.0);
        appendWord(out, (bits & signBit) != 0 ? ~bits : bits | signBit);
    } else if (column.type.kind == Kind::Decimal) {
        appendWord(out, static_cast<std::uint64_t>(column.decimal(row) >> 64) ^ signBit);
        appendWord(out, static_cast<std::uint64_t>(column.decimal(row)));
    } else if (!column.type.isNested()) {
        appendWord(out, column.integer(row) ^ signBit);
    } else {
        for (std::size_t part = column.begin(row); part < column.end(row); ++part) {
            out += '\1';
            for (const Column& child : column.children) {
                appendKey(out, child, part);
            }
        }
        out += '\0';
    }
}

std::uint32_t hashOf(std::string_view key) {
    return static_cast<std::uint32_t>(XXH3_64bits(key.data(), key.size()));
}

} // namespace

Column encodeKeys(const Columns& columns, std::size_t rows, std::span<const Direction> directions) {
    Column keys{{Kind::Binary}};
    keys.words.reserve(rows);
    keys.bytes.reserve(std::ranges::fold_left(
        columns, 0UZ, [&](auto sum, auto& c) { return sum + c->bytes.size() + (rows * (c->type.isBytes() ? 3 : 9)); }));
    Pulse pulse;
    for (std::size_t row = 0; row < rows; ++row) {
        pulse.beat();
        for (std::size_t index = 0; index < columns.size(); ++index) {
            const Direction direction = directions.empty() ? Direction() : directions[index];
            const std::size_t start = keys.bytes.size();
            appendKey(keys.bytes, *columns[index], row, direction.nullsLast ? '\2' : '\0');
            for (std::size_t at = start + 1; direction.descending && at < keys.bytes.size(); ++at) {
                keys.bytes[at] = static_cast<char>(~keys.bytes[at]);
            }
        }
        keys.close();
    }
    return keys;
}

std::size_t KeyTable::probe(std::string_view key, std::uint32_t hash) const {
    std::size_t at = hash & (slots_.size() - 1);
    while (slots_[at].number != noRow && (slots_[at].hash != hash || keys_.string(slots_[at].number) != key)) {
        at = (at + 1) & (slots_.size() - 1);
    }
    return at;
}

RowIndex KeyTable::find(std::string_view key) const {
    return slots_[probe(key, hashOf(key))].number;
}

RowIndex KeyTable::insert(std::string_view key) {
    if (2 * size() >= slots_.size()) {
        for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
            std::size_t at = slot.hash & (slots_.size() - 1);
            for (; slot.number != noRow && slots_[at].number != noRow; at = (at + 1) & (slots_.size() - 1)) {
            }
            slots_[at] = slot.number != noRow ? slot : slots_[at];
        }
    }
    const std::uint32_t hash = hashOf(key);
    Slot& slot = slots_[probe(key, hash)];
    if (slot.number == noRow) {
        slot = {hash, static_cast<RowIndex>(size())};
        keys_.push(key);
    }
    return slot.number;
}

} // namespace crossings::data
