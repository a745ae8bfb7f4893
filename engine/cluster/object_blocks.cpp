#include "cluster/object_blocks.h"

#include "codec/object_streams.h"
#include "heap/values.h"

namespace crossings::cluster {

Bytes liveSize(std::span<const data::Batch> batches) {
    if (batches.empty()) {
        return 0;
    }
    const heap::Mutator objects(batches[0].objects->heap, heap::Mutator::Reads);
    return heap::deepSize(objects, batches | std::views::transform([](auto& batch) { return batch.objects->refs[0]; }) |
                                       std::ranges::to<std::vector>());
}

data::Batches cutByWeight(data::Batches input) {
    for (data::Batch batch : input) {
        for (Count start = 0; batch.objects && start < batch.records;) {
            data::Batch part;
            {
                heap::Mutator objects(batch.objects->heap);
                const auto rest = heap::recordsOf(objects, *batch.objects).first(batch.records).subspan(start);
                const Bytes weight = std::max<Bytes>(heap::deepSize(objects, rest.first(1)), 1);
                part.records = std::clamp<Count>(MiB / weight, 1, std::ssize(rest));
                const std::vector taken(std::from_range, rest.first(part.records));
                part.objects = part.records == batch.records ? batch.objects : heap::keepAll(objects, taken);
            }
            start += part.records;
            co_yield std::move(part);
        }
        if (!batch.objects) {
            co_yield std::move(batch);
        }
    }
}

void moveOntoHeap(Block& block, heap::Heap& heap, trace::Meter& decoding) {
    const std::string bytes = std::exchange(block.bytes, {});
    if (block.level.deserialized) {
        const auto serializer = codec::objectStream(heap, block.encoding);
        block.onHeap.append_range(readBlock(bytes, {serializer.get(), block.compressed}, block.counts, decoding));
        block.size = liveSize(block.onHeap);
        return;
    }
    for (std::size_t start = 0; start < bytes.size(); start += MiB) { // as Spark's ChunkedByteBuffer
        heap::Mutator objects(heap);
        const heap::Ref chunk = objects.allocateArray(heap.classes[heap::Classes::ByteArray],
                                                      std::min<Bytes>(MiB, Bytes(bytes.size() - start)));
        bytes.copy(objects.elements(chunk), MiB, start);
        block.onHeap.push_back({.objects = objects.keep(chunk)});
    }
}

Block asBytes(const Block& block, trace::Inbox& inbox, int executor) {
    Block copy = block;
    const auto batches = std::exchange(copy.onHeap, {});
    if (batches.empty()) {
        return copy;
    }
    heap::Heap& heap = batches[0].objects->heap;
    if (block.level.deserialized) {
        const trace::Place memory{trace::Site::Memory, executor};
        trace::Meter meter(inbox,
                           {.boundary = trace::Boundary::Cache, .from = memory, .to = memory, .line = block.line});
        const auto serializer = codec::objectStream(heap, block.encoding);
        BlockWriter writer({serializer.get(), block.compressed}, meter);
        std::ranges::for_each(batches, [&](const data::Batch& batch) { writer.add(batch); });
        writer.finish();
        copy.bytes = std::move(writer.ready);
        copy.counts = std::move(writer.counts);
    } else {
        const heap::Mutator objects(heap, heap::Mutator::Reads);
        copy.bytes.reserve(block.size);
        for (const data::Batch& chunk : batches) {
            copy.bytes.append(objects.elements(chunk.objects->refs[0]), objects.length(chunk.objects->refs[0]));
        }
    }
    copy.size = std::ssize(copy.bytes);
    return copy;
}

} // namespace crossings::cluster
