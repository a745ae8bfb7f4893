#pragma once

#include "data/column.h"

namespace crossings::codec {

/// Values that became null because they were not of the type that was declared.
struct Mismatches {
    Count count = 0;
    std::string found; ///< The Python type of the first.
    std::string expected;
};

/// Appends each item of a pickled list to `column`, by Spark's rules. It knows Python's plain values and Decimal, and
/// runs nothing. Throws an Error for anything else, and for damage.
void unpickleInto(std::string_view pickle, data::Column& column, Mismatches& mismatches);

} // namespace crossings::codec
