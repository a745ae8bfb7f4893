#pragma once

#include "data/batch.h"

namespace crossings::codec {

/// Some of a batch's rows as Spark's JVM pickles them for Python: a tuple of them, in protocol 2. With `asRows` each
/// is a call that makes a Row, and otherwise a plain tuple, which cannot hold what `needsConversion`.
std::string pickleRows(const data::Batch& batch, const data::Type& row, std::size_t first, std::size_t count,
                       bool asRows);

/// Whether Python must convert such a value from the form in which it travels.
bool needsConversion(const data::Type& type);

} // namespace crossings::codec
