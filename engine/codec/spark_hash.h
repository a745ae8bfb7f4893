#pragma once

#include "data/column.h"

namespace crossings::codec {

/// Standard 32-bit MurmurHash3.
std::uint32_t murmur3(std::string_view bytes, std::uint32_t seed);

/// Spark's hash of each row, by which it partitions: Murmur3 from seed 42, through one column after another.
std::vector<std::int32_t> hashRows(const data::Columns& columns, std::size_t rows);

/// Spark's XORShiftRandom, which decides where a repartition starts dealing.
class XorShiftRandom {
public:
    explicit XorShiftRandom(std::int64_t seed);
    int nextInt(int bound);
    double nextDouble();

private:
    std::int32_t next(int bits);
    std::uint64_t state_;
};

} // namespace crossings::codec
