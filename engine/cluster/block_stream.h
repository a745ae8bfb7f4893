#pragma once

#include "data/batch.h"
#include "trace/meter.h"

#include <span>

/// The one path by which batches become a block's bytes and back, for shuffles, caches and broadcasts alike.
namespace crossings::cluster {

struct BlockFormat {
    const data::Serializer* serializer;
    bool compressed;
    int reducer = 0; ///< Of a shuffle's block, for its sample; as is the next.
    std::size_t keyField = 0;
};

/// The records in each batch of a block. Spark's formats do not hold them, so they are kept beside the bytes.
using RecordCounts = std::vector<Count>;

class BlockWriter {
public:
    BlockWriter(BlockFormat format, trace::Meter& meter) : format_(format), meter_(&meter) {
        meter.setFormat(format.serializer->format());
    }

    void add(const data::Batch& batch);
    /// Ends the stream. More may be added afterwards, as a stream that follows it.
    void finish();
    Bytes heldBytes() const { return std::ssize(ready) + std::ssize(plain_); }

    std::string ready; ///< Finished bytes, which the owner may take at any time.
    RecordCounts counts;

private:
    void count(Count records, Bytes encoded);

    BlockFormat format_;
    trace::Meter* meter_;
    std::unique_ptr<data::Serializer> stream_;
    Bytes counted_ = 0; ///< The encoded size of the last of `counts`.
    std::string plain_;
    bool open_ = false;
};

data::Batches readBlock(std::streambuf& source, BlockFormat format, std::span<const Count> counts, trace::Meter& meter);
data::Batches readBlock(std::string_view bytes, BlockFormat format, std::span<const Count> counts, trace::Meter& meter);

} // namespace crossings::cluster
