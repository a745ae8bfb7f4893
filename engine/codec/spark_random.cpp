#include "codec/spark_random.h"

#include <boost/endian/conversion.hpp>

#include <bit>
#include <limits>

namespace crossings::codec {

std::uint32_t murmur3(std::string_view bytes, std::uint32_t seed) {
    const auto scramble = [](std::uint32_t word) { return std::rotl(word * 0xcc9e2d51U, 15) * 0x1b873593U; };
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    std::uint32_t hash = seed;
    std::size_t at = 0;
    for (; at + 4 <= bytes.size(); at += 4) {
        hash = (std::rotl(hash ^ scramble(boost::endian::load_little_u32(data + at)), 13) * 5) + 0xe6546b64U;
    }
    std::uint32_t tail = 0;
    for (std::size_t i = at; i < bytes.size(); ++i) {
        tail |= std::uint32_t{data[i]} << (8 * (i - at));
    }
    hash ^= scramble(tail) ^ static_cast<std::uint32_t>(bytes.size());
    hash = (hash ^ (hash >> 16)) * 0x85ebca6bU;
    hash = (hash ^ (hash >> 13)) * 0xc2b2ae35U;
    return hash ^ (hash >> 16);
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
