#include "cluster/block_store.h"

#include "base/text.h"
#include "cluster/object_blocks.h"

namespace crossings::cluster {

using trace::BlockChange;
using trace::Gauge;
using trace::Site;

trace::Boundary boundaryOf(trace::Cargo cargo) {
    switch (cargo) {
    case trace::Cargo::Rows:
        return trace::Boundary::Cache;
    case trace::Cargo::TaskBinary:
        return trace::Boundary::Task;
    default:
        return trace::Boundary::Broadcast;
    }
}

BlockStore::BlockStore(int executor, const Config& config, Path folder, trace::Inbox& inbox, std::stop_token closing)
    : executor_(executor), config_(config), folder_(std::move(folder)), inbox_(inbox), closing_(std::move(closing)) {
    std::filesystem::create_directories(folder_);
    for (const Gauge gauge : {Gauge::StorageMemory, Gauge::ExecutionMemory, Gauge::DiskUsed}) {
        post(trace::Gauged{.gauge = gauge, .place = {Site::Executor, executor_}});
    }
}

Path BlockStore::newFile(std::string_view kind) {
    const std::scoped_lock lock(mutex_);
    return folder_ / text("{}-{}", kind, files_++);
}

void BlockStore::countDisk(Bytes change) {
    const std::scoped_lock lock(mutex_);
    if (change != 0) {
        disk_ += change;
        post(trace::Gauged{.gauge = Gauge::DiskUsed, .place = {Site::Executor, executor_}, .bytes = disk_});
    }
}

bool BlockStore::reserveStorage(BlockId wanted, StorageLevel level, Bytes bytes) {
    const std::scoped_lock lock(mutex_);
    const Bytes room = (level.offHeap ? config_.offHeap : config_.pool - execution_) - storage_.at(level.offHeap);
    if (bytes > room && !evict(bytes - room, level.offHeap, wanted)) {
        return false;
    }
    storage_.at(level.offHeap) += bytes;
    return true;
}

void BlockStore::releaseStorage(StorageLevel level, Bytes bytes) {
    const std::scoped_lock lock(mutex_);
    storage_.at(level.offHeap) -= bytes;
    reportMemory();
}

bool BlockStore::reserveExecution(Bytes bytes, Bytes alreadyHeld) {
    const std::scoped_lock lock(mutex_);
    const Bytes reachable = config_.pool - std::min(storage_[0], config_.storageRegion);
    if (alreadyHeld + bytes > reachable / config_.cores || execution_ + bytes > reachable) {
        return false;
    }
    const Bytes room = config_.pool - execution_ - storage_[0];
    if (bytes > room && !evict(bytes - room, false, std::nullopt)) {
        return false;
    }
    execution_ += bytes;
    reportMemory();
    return true;
}

void BlockStore::releaseExecution(Bytes bytes) {
    const std::scoped_lock lock(mutex_);
    execution_ -= bytes;
    reportMemory();
}

bool BlockStore::evict(Bytes needed, bool offHeap, std::optional<BlockId> sparing) {
    std::vector<Entries::iterator> candidates;
    Bytes available = 0;
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
        const auto& [id, held] = *entry;
        // Spark never evicts a data set to make room for itself, which would only cycle through its partitions.
        const bool spared =
            sparing && id.kind == BlockId::Kind::Partition && id.kind == sparing->kind && id.owner == sparing->owner;
        if (!spared && !held.block->onDisk() && held.block->level.offHeap == offHeap && held.block.use_count() == 1) {
            candidates.push_back(entry);
            available += held.block->size;
        }
    }
    if (available < needed) {
        return false;
    }
    std::ranges::sort(candidates, {}, [](auto entry) { return entry->second.lastUse; });
    for (auto next = candidates.begin(); needed > 0; ++next) {
        const BlockId id = (*next)->first;
        auto& held = (*next)->second.block;
        const Bytes size = held->size;
        if (held->level.disk) {
            trace::Meter meter(inbox_, {.step = trace::Step::Copy,
                                        .boundary = boundaryOf(held->cargo),
                                        .cargo = held->cargo,
                                        .from = {Site::Memory, executor_},
                                        .to = {Site::Disk, executor_},
                                        .stage = held->stage,
                                        .line = held->line});
            Block moved = asBytes(*held, inbox_, executor_);
            const trace::Stopwatch watch;
            moveToDisk(moved);
            countDisk(moved.size);
            held = std::make_shared<const Block>(std::move(moved));
            meter.add(watch, trace::Meter::plain(0, held->size));
            report(id, BlockChange::Evicted, held.get());
        } else {
            entries_.erase(*next);
            report(id, BlockChange::Evicted, nullptr);
        }
        storage_.at(offHeap) -= size;
        needed -= size;
    }
    reportMemory();
    return true;
}

void BlockStore::moveToDisk(Block& block) {
    if (!block.onHeap.empty()) {
        block = asBytes(block, inbox_, executor_);
    }
    OutputFile file(newFile("block"));
    file.write(block.bytes);
    file.flush();
    block.file = file.path();
    std::string().swap(block.bytes);
}

std::shared_ptr<const Block> BlockStore::keep(BlockId id, Block block) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = entries_.find(id); known != entries_.end()) { // a replica arrived first
        releaseStorage(block.level, block.onDisk() ? 0 : block.size);
        return known->second.block;
    }
    countDisk(block.onDisk() ? block.size : 0);
    auto kept = std::make_shared<const Block>(std::move(block));
    entries_[id] = {kept, ++uses_};
    report(id, BlockChange::Stored, kept.get());
    reportMemory();
    return kept;
}

std::shared_ptr<const Block> BlockStore::put(BlockId id, Block block) {
    block.size = block.onHeap.empty() ? std::ssize(block.bytes) : block.size;
    if (!block.level.memory || !reserveStorage(id, block.level, block.size)) {
        if (!block.level.disk) {
            reportRejected(id);
            return nullptr;
        }
        moveToDisk(block);
    }
    return keep(id, std::move(block));
}

void BlockStore::reportRejected(BlockId id) {
    const std::scoped_lock lock(mutex_);
    if (!entries_.contains(id)) {
        report(id, BlockChange::Rejected, nullptr);
    }
}

std::shared_ptr<const Block> BlockStore::find(BlockId id) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(id);
    if (found == entries_.end()) {
        return nullptr;
    }
    found->second.lastUse = ++uses_;
    return found->second.block;
}

void BlockStore::removeFile(const Path& file, Bytes size) {
    if (std::error_code ignored; !closed_ && !closing_.stop_requested()) {
        std::filesystem::remove(file, ignored);
        countDisk(-size);
    }
}

Path BlockStore::borrowShuffleFile(int shuffle) {
    const std::scoped_lock lock(mutex_);
    ShuffleFiles& files = shuffleFiles_[shuffle];
    if (files.idle.empty()) {
        return files.all.emplace_back(newFile("shuffle"));
    }
    Path file = std::move(files.idle.back());
    files.idle.pop_back();
    return file;
}

void BlockStore::returnShuffleFile(int shuffle, Path file, Bytes added) {
    const std::scoped_lock lock(mutex_);
    shuffleFiles_[shuffle].idle.push_back(std::move(file));
    shuffleFiles_[shuffle].size += added;
    countDisk(added);
}

void BlockStore::removeShuffle(int shuffle) {
    const std::scoped_lock lock(mutex_);
    if (auto files = shuffleFiles_.extract(shuffle)) {
        for (const Path& file : files.mapped().all) {
            removeFile(file, std::exchange(files.mapped().size, 0));
        }
    }
}

std::optional<Bytes> BlockStore::sizeOf(BlockId id) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(id);
    return found == entries_.end() ? std::nullopt : std::optional(found->second.block->size);
}

void BlockStore::removeAll(BlockId::Kind kind, int owner) {
    const std::scoped_lock lock(mutex_);
    const auto end = entries_.lower_bound({kind, owner + 1, 0});
    for (auto entry = entries_.lower_bound({kind, owner, 0}); entry != end; entry = entries_.erase(entry)) {
        const Block& block = *entry->second.block;
        if (block.onDisk()) {
            removeFile(block.file, block.size);
        } else {
            storage_.at(block.level.offHeap) -= block.size;
        }
        report(entry->first, BlockChange::Removed, nullptr);
    }
    reportMemory();
}

std::mutex& BlockStore::writeLock(BlockId id) {
    const std::scoped_lock lock(mutex_);
    return writeLocks_[id];
}

void BlockStore::report(BlockId id, BlockChange change, const Block* block) {
    if (id.kind == BlockId::Kind::Partition) {
        const Bytes size = block != nullptr ? block->size : 0;
        const Bytes onDisk = block != nullptr && block->onDisk() ? size : 0;
        post(trace::BlockChanged{{}, change, id.owner, id.index, executor_, size - onDisk, onDisk});
    }
}

void BlockStore::reportMemory() {
    const auto before = std::exchange(reported_, {storage_[0], execution_});
    const trace::Place place{Site::Executor, executor_};
    if (before.first != storage_[0]) {
        post(trace::Gauged{.gauge = Gauge::StorageMemory, .place = place, .bytes = storage_[0]});
    }
    if (before.second != execution_ && (execution_ == 0 || std::abs(execution_ - before.second) < config_.pool / 100)) {
        reported_.second = execution_ == 0 ? 0 : before.second; // a growing sort would otherwise report each batch
    }
    if (before.second != reported_.second) {
        post(trace::Gauged{.gauge = Gauge::ExecutionMemory, .place = place, .bytes = execution_});
    }
}

void BlockStore::post(trace::Event event) {
    if (!closed_) {
        inbox_.post(std::move(event));
    }
}

std::string fetchBytes(const Block& block) {
    return block.onDisk() ? readFile(block.file, block.size) : block.bytes;
}

} // namespace crossings::cluster
