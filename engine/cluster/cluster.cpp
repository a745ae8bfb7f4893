#include "cluster/cluster.h"

namespace crossings::cluster {

namespace {

/// Each JVM may take a quarter more than its setting, since our columns are wider than its rows and a buffer that grows
/// is briefly held twice. The executors also share an allowance, without which a lesson's tiny ones could not hold a
/// batch. With what the allocator wastes, that keeps the process within 1.5 times the settings plus 256 MiB.
std::vector<memory::Account::Terms> termsFor(const Config& config) {
    const auto stretched = [](Bytes configured) { return configured + (configured / 4); };
    const memory::Account::Terms driver{.owner = "the driver",
                                        .setting = "spark.driver.memory",
                                        .configured = config.driverMemory,
                                        .limit = stretched(config.driverMemory) + (32 * MiB)};
    const Bytes allowance = 96 * MiB;
    if (config.local) {
        memory::Account::Terms both = driver;
        both.limit += allowance + config.offHeap;
        both.threads = config.cores;
        return {both};
    }
    std::vector<memory::Account::Terms> all;
    for (int executor = 0; executor < config.executors; ++executor) {
        const Bytes share = (allowance + (config.driverMemory / 8)) / config.executors;
        all.push_back({.owner = text("executor {}", executor),
                       .setting = "spark.executor.memory",
                       .configured = config.executorMemory,
                       .limit = stretched(config.executorMemory) + share + config.offHeap,
                       .threads = config.cores});
    }
    all.push_back(driver);
    return all;
}

} // namespace

Path executorFolder(const Path& scratch, int executor) {
    return scratch / text("executor-{}", executor);
}

Cluster::Cluster(Config settings, const Path& scratch, trace::Inbox& events, Warn warning,
                 const std::stop_token& closing)
    : config(std::move(settings)), inbox(events), warn(std::move(warning)), heaps(config.executors) {
    for (const auto& terms : termsFor(config)) {
        accounts.emplace_back(terms);
    }
    for (int executor = 0; executor < config.executors; ++executor) {
        stores.emplace_back(executor, config, executorFolder(scratch, executor), inbox, closing);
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
    if (shuffles.erase(shuffle) > 0) {
        for (BlockStore& store : stores) {
            store.removeShuffle(shuffle);
        }
    }
}

bool MemoryGrant::growTo(Bytes total) {
    constexpr Bytes spare = 256 * KiB; // so that the pool is not asked for each batch
    if (total <= held_) {
        return true;
    }
    const Bytes more = total - held_ + spare;
    if (!memory::hasRoomToDouble(total) || !task_.store().reserveExecution(more, task_.executionMemory)) {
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
