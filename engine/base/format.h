#pragma once

#include <cstdint>

namespace crossings {

/// Of records, and of a JVM closure or broadcast. Its twin in recording.capnp matches it by position.
enum class Format : std::uint8_t { Pickle, Text, UnsafeRow, CachedColumns, Arrow, Parquet, Java, Kryo, Unknown };

inline bool isOfObjects(Format format) {
    return format == Format::Java || format == Format::Kryo;
}

} // namespace crossings
