#pragma once

#include <generator>
#include <string_view>

namespace crossings::eventlog {

/// Each piece lasts until the next is asked for.
using Pieces = std::generator<std::string_view>;

/// Whether a file that starts so is packed by one of Spark's four codecs.
bool isCompressed(std::string_view start);
/// Hands on each block as soon as it is whole, so that a log can be followed. Throws an Error at a damaged one.
Pieces decompressed(Pieces packed);

} // namespace crossings::eventlog
