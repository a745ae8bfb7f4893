#include "cluster/cluster.h"

namespace crossings::cluster {

Cluster::Cluster(Config settings, const Path& scratch, trace::Inbox& events, Warn warning)
    : config(std::move(settings)), inbox(events), warn(std::move(warning)), heaps(config.executors) {
    for (int executor = 0; executor < config.executors; ++executor) {
        stores.emplace_back(executor, config, scratch / text("executor-{}", executor), inbox);
    }
}

heap::Heap& Cluster::heapOf(int executor) {
    const std::scoped_lock lock(makingHeap);
    if (!heaps[executor]) {
        heaps[executor] = std::make_unique<heap::Heap>(
            classes, config.executorMemory, [this, executor](heap::Usage usage, const heap::Collection* done) {
                if (done != nullptr) {
                    inbox.post(trace::Collected{
                        {}, executor, done->full, done->pause, done->traced, done->promoted, done->freed});
                }
                inbox.post(trace::Gauged{{}, trace::Gauge::HeapYoung, {trace::Site::Executor, executor}, usage.young});
                inbox.post(trace::Gauged{{}, trace::Gauge::HeapOld, {trace::Site::Executor, executor}, usage.old});
            });
    }
    return *heaps[executor];
}

std::optional<Duration> Cluster::heapPauses(int executor) {
    const std::scoped_lock lock(makingHeap);
    return heaps[executor] ? std::optional(heaps[executor]->paused()) : std::nullopt;
}

bool Cluster::shuffleIsComplete(int shuffle) const {
    const auto found = shuffles.find(shuffle);
    return found != shuffles.end() && std::ranges::all_of(found->second, &std::optional<MapOutput>::has_value);
}

std::vector<int> Cluster::holdersOf(BlockId id) {
    std::vector<int> holders;
    for (int executor = 0; executor < config.executors; ++executor) {
        if (stores[executor].holds(id)) {
            holders.push_back(executor);
        }
    }
    return holders;
}

std::optional<Bytes> Cluster::cachedSize(int dataset, int partitions) {
    Bytes total = 0;
    for (int partition = 0; partition < partitions; ++partition) {
        const BlockId id{BlockId::Kind::Partition, dataset, partition};
        const auto holders = holdersOf(id);
        if (holders.empty()) {
            return std::nullopt;
        }
        total += stores[holders[0]].sizeOf(id).value_or(0);
    }
    return total;
}

void Cluster::removeShuffle(int shuffle) {
    if (const auto outputs = shuffles.extract(shuffle)) {
        std::vector<Bytes> freed(stores.size());
        for (const auto& output : outputs.mapped() | std::views::filter(&std::optional<MapOutput>::has_value)) {
            std::error_code ignored;
            std::filesystem::remove(output->file, ignored);
            freed[output->executor] +=
                output->segments.empty() ? 0 : output->segments.back().offset + output->segments.back().size;
        }
        for (auto&& [store, bytes] : std::views::zip(stores, freed)) {
            store.countDisk(-bytes);
        }
    }
}

bool MemoryGrant::growTo(Bytes total) {
    constexpr Bytes spare = 256 * KiB; // so that the pool is not asked for each batch
    if (total <= held_) {
        return true;
    }
    const Bytes more = total - held_ + spare;
    if (!task_.store().reserveExecution(more, task_.executionMemory)) {
        return false;
    }
    held_ += more;
    task_.executionMemory += more;
    task_.metrics.set(trace::Metric::PeakExecutionMemory,
                      std::max(task_.executionMemory, *task_.metrics[trace::Metric::PeakExecutionMemory]));
    return true;
}

void MemoryGrant::release() {
    task_.executionMemory -= held_;
    task_.store().releaseExecution(std::exchange(held_, 0));
}

void Cluster::removeEverywhere(BlockId::Kind kind, int owner) {
    for (BlockStore& store : stores) {
        store.removeAll(kind, owner);
    }
}

} // namespace crossings::cluster
