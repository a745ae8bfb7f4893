#include "codec/spark_hash.h"

#include "data/decimal.h"

#include <boost/endian/conversion.hpp>

#include <bit>
#include <cmath>
#include <limits>

namespace crossings::codec {

namespace {

using data::Kind;

std::uint32_t scramble(std::uint32_t word) {
    return std::rotl(word * 0xcc9e2d51U, 15) * 0x1b873593U;
}

std::uint32_t mix(std::uint32_t hash, std::uint32_t word) {
    return (std::rotl(hash ^ scramble(word), 13) * 5) + 0xe6546b64U;
}

std::uint32_t finish(std::uint32_t hash, std::size_t length) {
    hash ^= static_cast<std::uint32_t>(length);
    hash = (hash ^ (hash >> 16)) * 0x85ebca6bU;
    hash = (hash ^ (hash >> 13)) * 0xc2b2ae35U;
    return hash ^ (hash >> 16);
}

/// Mixes in the whole words, and leaves the rest in `bytes`.
std::uint32_t mixWords(std::uint32_t hash, std::string_view& bytes) {
    for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
        hash = mix(hash, boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(bytes.data())));
    }
    return hash;
}

/// Unlike the standard, Spark mixes each last byte as a word of its own.
std::uint32_t sparkBytesHash(std::string_view bytes, std::uint32_t seed) {
    const std::size_t length = bytes.size();
    const std::uint32_t hash = mixWords(seed, bytes);
    return finish(
        std::ranges::fold_left(bytes, hash, [](std::uint32_t sum, signed char byte) { return mix(sum, byte); }),
        length);
}

std::uint32_t hashValue(const data::Column& column, std::size_t row, std::uint32_t seed) {
    const data::Type& type = column.type;
    if (column.isNull(row)) {
        return seed;
    }
    if (type.isNested()) {
        for (std::size_t part = column.begin(row); part < column.end(row); ++part) {
            std::ranges::for_each(column.children,
                                  [&](const data::Column& child) { seed = hashValue(child, part, seed); });
        }
        return seed;
    }
    if (type.isBytes() || type.precision > 18) {
        return type.isBytes() ? sparkBytesHash(column.string(row), seed)
                              : sparkBytesHash(data::shortestBytes(column.decimal(row)), seed);
    }
    std::uint64_t bits =
        type.kind == Kind::Float || type.kind == Kind::Decimal ? data::fixedBits(column, row) : column.integer(row);
    if (type.isReal() && (column.real(row) == 0 || std::isnan(column.real(row)))) {
        bits = column.real(row) == 0 ? 0 : type.kind == Kind::Float ? 0x7fc00000 : 0x7ff8000000000000;
    }
    const std::uint32_t low = mix(seed, static_cast<std::uint32_t>(bits));
    const bool wide = type.defaultSize() == 8;
    return wide ? finish(mix(low, bits >> 32), 8) : finish(low, 4);
}

} // namespace

std::uint32_t murmur3(std::string_view bytes, std::uint32_t seed) {
    const std::size_t length = bytes.size();
    const std::uint32_t hash = mixWords(seed, bytes);
    std::uint32_t tail = 0;
    for (const unsigned char byte : bytes | std::views::reverse) {
        tail = (tail << 8) | byte;
    }
    return finish(hash ^ scramble(tail), length);
}

std::vector<std::int32_t> hashRows(const data::Columns& columns, std::size_t rows) {
    std::vector<std::int32_t> hashes(rows, 42);
    for (const auto& column : columns) {
        for (std::size_t row = 0; row < rows; ++row) {
            hashes[row] = static_cast<std::int32_t>(hashValue(*column, row, hashes[row]));
        }
    }
    return hashes;
}

XorShiftRandom::XorShiftRandom(std::int64_t seed) {
    constexpr std::uint32_t scalaArraySeed = 0x3c074a61;
    const std::int64_t bigEndian = boost::endian::native_to_big(seed);
    const std::string_view bytes(reinterpret_cast<const char*>(&bigEndian), sizeof bigEndian);
    const std::uint32_t low = murmur3(bytes, scalaArraySeed);
    state_ = (std::uint64_t{murmur3(bytes, low)} << 32) | low;
}

std::int32_t XorShiftRandom::next(int bits) {
    state_ ^= state_ << 21;
    state_ ^= state_ >> 35;
    state_ ^= state_ << 4;
    return static_cast<std::int32_t>(state_ & ((std::uint64_t{1} << bits) - 1));
}

double XorShiftRandom::nextDouble() {
    const std::int64_t high = next(26);
    return std::ldexp(double((high << 27) + next(27)), -53);
}

/// As java.util.Random specifies it.
int XorShiftRandom::nextInt(int bound) {
    if (std::has_single_bit(static_cast<unsigned>(bound))) {
        return static_cast<int>((std::int64_t{bound} * next(31)) >> 31);
    }
    while (true) {
        const std::int64_t drawn = next(31);
        if (drawn - (drawn % bound) + bound - 1 <= std::numeric_limits<std::int32_t>::max()) {
            return static_cast<int>(drawn % bound);
        }
    }
}

} // namespace crossings::codec
