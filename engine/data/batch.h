#pragma once

#include "base/units.h"

#include <generator>
#include <optional>
#include <streambuf>
#include <vector>

namespace crossings::data {

/// Records that the engine carries without looking inside: a pickle, or lines of text.
struct Batch {
    std::string bytes;
    Count records = 0;
    int key = 0; ///< On the way into a shuffle: the reducer's number, before it is reduced modulo their count.
};

using Batches = std::generator<Batch>;

/// The form that batches take inside a shuffle file or a cached block.
class Serializer {
public:
    virtual ~Serializer() = default;
    virtual void write(const Batch& batch, std::string& out) const = 0;
    /// Nothing at the end of the stream. Throws an Error if it ends inside a batch.
    virtual std::optional<Batch> read(std::streambuf& in) const = 0;
};

} // namespace crossings::data
