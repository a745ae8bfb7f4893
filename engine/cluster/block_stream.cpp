#include "cluster/block_stream.h"

#include "base/checkpoint.h"
#include "base/lz4_blocks.h"
#include "base/text.h"

#include <spanstream>

namespace crossings::cluster {

void BlockWriter::add(const data::Batch& batch) {
    trace::Stopwatch watch;
    std::string& target = format_.compressed ? plain_ : ready;
    const Bytes readyBefore = std::ssize(ready);
    const Bytes targetBefore = std::ssize(target);
    if (!open_) {
        stream_ = format_.serializer->newStream();
    }
    (stream_ ? *stream_ : *format_.serializer).write(batch, target);
    const Bytes encoded = std::ssize(target) - targetBefore;
    if (meter_->isSampling() && !(stream_ && open_)) {
        meter_->add(watch, {});
        meter_->sample([&](Annotator& notes) {
            notes.part = format_.reducer;
            notes.keyField = format_.keyField;
            format_.serializer->annotate(std::string_view(target).substr(targetBefore), notes);
        });
        watch = {};
    }
    packLz4Blocks(plain_, ready);
    count(batch.records, encoded);
    open_ = true;
    meter_->add(watch, {batch.records, encoded, std::ssize(ready) - readyBefore});
}

/// Rows are read back in batches that are small in bytes too, since a merge holds one from each of many blocks.
void BlockWriter::count(Count records, Bytes encoded) {
    const bool ofObjects = stream_ != nullptr;
    const Bytes heaviest = ofObjects ? 64 * KiB : MiB;
    const bool holdsRows = format_.serializer->holdsRows();
    if (counts.empty() || !holdsRows || counts.back() + records > Count{data::batchRows} || counted_ > heaviest) {
        counts.push_back(0);
        counted_ = 0;
    }
    counted_ += encoded;
    if (holdsRows && !ofObjects && encoded > heaviest) {
        const Count each = std::max<Count>(records * heaviest / encoded, 1);
        for (; records > each; records -= each) {
            counts.back() += each;
            counts.push_back(0);
        }
    }
    counts.back() += records;
}

void BlockWriter::finish() {
    if (std::exchange(open_, false) && format_.compressed) {
        const trace::Stopwatch watch;
        const Bytes before = std::ssize(ready);
        finishLz4Blocks(plain_, ready);
        plain_.shrink_to_fit();
        meter_->add(watch, {.bytes = std::ssize(ready) - before});
    }
}

data::Batches readBlock(std::streambuf& source, BlockFormat format, std::span<const Count> counts,
                        trace::Meter& meter) {
    meter.setFormat(format.serializer->format());
    const auto stream = format.serializer->newStream();
    Lz4BlockReader unpacked(source);
    std::streambuf& plain = format.compressed ? unpacked : source;
    trace::Meter::Amount before;
    for (std::size_t index = 0;; ++index) {
        checkpoint();
        const trace::Stopwatch watch;
        auto batch = (stream ? *stream : *format.serializer).read(plain, index < counts.size() ? counts[index] : 0);
        if (batch.has_value() != (index < counts.size())) {
            fail("A block holds other batches than were written to it.");
        }
        const Bytes stored = source.pubseekoff(0, std::ios::cur, std::ios::in);
        const Bytes encoded = format.compressed ? unpacked.plainBytesRead() : stored;
        meter.add(watch, {batch ? counts[index] : 0, encoded - before.encodedBytes, stored - before.bytes});
        before = {0, encoded, stored};
        if (!batch) {
            co_return;
        }
        batch->records = counts[index];
        co_yield std::move(*batch);
    }
}

data::Batches readBlock(std::string_view bytes, BlockFormat format, std::span<const Count> counts,
                        trace::Meter& meter) {
    std::ispanstream source(bytes);
    co_yield std::ranges::elements_of(readBlock(*source.rdbuf(), format, counts, meter));
}

} // namespace crossings::cluster
