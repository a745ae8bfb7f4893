#pragma once

#include <cstdint>
#include <string_view>

namespace crossings::codec {

/// Standard 32-bit MurmurHash3.
std::uint32_t murmur3(std::string_view bytes, std::uint32_t seed);

/// Spark's XORShiftRandom, which decides where a repartition starts dealing.
class XorShiftRandom {
public:
    explicit XorShiftRandom(std::int64_t seed);
    int nextInt(int bound);

private:
    std::int32_t next(int bits);
    std::uint64_t state_;
};

} // namespace crossings::codec
