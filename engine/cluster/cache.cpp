#include "cluster/cache.h"

#include "cluster/object_blocks.h"

namespace crossings::cluster {
namespace {

using trace::Boundary;
using trace::Metric;
using trace::Site;
using trace::Step;

Site siteOf(const Block& block) {
    return block.onDisk() ? Site::Disk : Site::Memory;
}

BlockId idOf(const CachedPartition& wanted) {
    return {BlockId::Kind::Partition, wanted.dataset, wanted.partition};
}

/// Gathers a partition in reserved memory, encoded or as live objects, while there is room, and then onto disk if the
/// level allows.
class Unroller {
public:
    Unroller(TaskContext& task, const CachedPartition& wanted)
        : task_(task), wanted_(wanted), meter_(task.meter(Step::Encode, Boundary::Cache, task.at(Site::Executor),
                                                          task.at(Site::Memory), wanted.line)),
          writer_(wanted.format, meter_) {
        if (!wanted.level.memory) {
            turnToDisk();
        }
    }
    Unroller(const Unroller&) = delete;
    Unroller& operator=(const Unroller&) = delete;
    ~Unroller() { task_.store().releaseStorage(wanted_.level, reserved_); }

    /// False once the partition has outgrown memory and has nowhere else to go.
    bool add(const data::Batch& batch) {
        if (keepsLive()) {
            live_.push_back(batch);
            // What it shares with the batch before it is counted already.
            const Bytes pair = liveSize(std::span(live_).last(std::min(live_.size(), 2UZ)));
            liveSize_ += pair - std::exchange(lastSize_, liveSize({&batch, 1}));
        } else {
            writer_.add(batch);
        }
        return settle();
    }

    /// Null if the last bytes did not fit.
    std::shared_ptr<const Block> keep() {
        writer_.finish();
        liveSize_ = liveSize(live_);
        if (!settle()) {
            return nullptr;
        }
        writer_.finish(); // live objects may only just have turned to disk
        settle();
        Block block{.level = wanted_.level,
                    .line = wanted_.line,
                    .counts = std::move(writer_.counts),
                    .encoding = wanted_.encoding,
                    .compressed = wanted_.format.compressed};
        if (file_) {
            file_->flush();
            block.file = file_->path();
            block.size = file_->size();
        } else {
            block.size = heldBytes();
            block.bytes = std::move(writer_.ready);
            block.bytes.shrink_to_fit();
            block.counts.append_range(live_ | std::views::transform(&data::Batch::records));
            block.onHeap = std::move(live_);
            if (block.belongsOnHeap() && !keepsLive()) {
                moveOntoHeap(block, task_.heap(), meter_);
            }
            reserved_ -= block.size;
        }
        meter_.flush();
        return task_.store().keep(idOf(wanted_), std::move(block));
    }

    /// What was encoded before memory ran out, so that it need not be computed twice.
    data::Batches giveUp() {
        writer_.finish();
        meter_.redirect(task_.at(Site::Executor));
        meter_.flush();
        task_.store().reportRejected(idOf(wanted_));
        for (data::Batch& batch : live_) {
            co_yield std::exchange(batch, {});
        }
        auto meter = task_.decoding(Boundary::Cache, wanted_.line);
        co_yield std::ranges::elements_of(readBlock(writer_.ready, wanted_.format, writer_.counts, meter));
    }

private:
    bool keepsLive() const { return wanted_.level.deserialized && !file_; }
    Bytes heldBytes() const { return keepsLive() ? liveSize_ : std::ssize(writer_.ready); }

    bool settle() {
        if (const Bytes more = heldBytes() - reserved_; !file_ && more > 0) {
            if (memory::hasRoomToDouble(std::ssize(writer_.ready)) &&
                task_.store().reserveStorage(idOf(wanted_), wanted_.level, more)) {
                reserved_ += more;
                return true;
            }
            const std::string name = text("rdd_{}_{}", wanted_.dataset, wanted_.partition);
            task_.cluster.warn(text("WARN MemoryStore: Not enough space to cache {} in memory! (computed {} so far)",
                                    name, showBytes(heldBytes())));
            if (!wanted_.level.disk) {
                return false;
            }
            task_.cluster.warn(text("WARN BlockManager: Persisting block {} to disk instead.", name));
            turnToDisk();
        }
        if (file_) {
            const trace::Stopwatch watch;
            file_->write(std::exchange(writer_.ready, {}));
            meter_.add(watch, {});
        }
        return true;
    }

    void turnToDisk() {
        file_.emplace(task_.store().newFile("block"));
        meter_.redirect(task_.at(Site::Disk));
        task_.store().releaseStorage(wanted_.level, std::exchange(reserved_, 0));
        for (const data::Batch& batch : std::exchange(live_, {})) {
            writer_.add(batch);
        }
    }

    TaskContext& task_;
    const CachedPartition& wanted_;
    trace::Meter meter_;
    BlockWriter writer_;
    std::optional<OutputFile> file_;
    Bytes reserved_ = 0;
    std::vector<data::Batch> live_;
    Bytes liveSize_ = 0;
    Bytes lastSize_ = 0;
};

Block copyBetween(TaskContext& task, const Block& block, int from, int to) {
    auto meter = task.meter(Step::Copy, Boundary::Cache, {Site::Executor, from}, {Site::Executor, to}, block.line);
    trace::Stopwatch watch;
    Block copy = asBytes(block, task.cluster.inbox, from);
    watch = block.level.deserialized ? trace::Stopwatch() : watch; // serializing is a crossing of its own
    if (copy.onDisk()) {
        copy.bytes = fetchBytes(block);
        copy.file.clear();
    }
    task.cluster.network.carry(from, to, copy.size);
    meter.add(watch, trace::Meter::plain(0, copy.size));
    return copy;
}

/// A peer that is full takes no copy, which is no fault of this task.
bool replicateTo(int peer, TaskContext& task, BlockId id, const Block& block) {
    const memory::Charging thePeers(&task.cluster.accounts[peer]);
    try {
        Block copy = copyBetween(task, block, task.executor, peer);
        if (copy.belongsOnHeap()) {
            auto meter =
                task.meter(Step::Decode, Boundary::Cache, {Site::Executor, peer}, {Site::Memory, peer}, block.line);
            moveOntoHeap(copy, task.cluster.heapOf(peer), meter);
        }
        return task.cluster.stores[peer].put(id, std::move(copy)) != nullptr;
    } catch (const Error&) {
        return false;
    } catch (const memory::OutOfMemory&) {
        return false;
    }
}

void replicate(TaskContext& task, BlockId id, const Block& block) {
    const int executors = task.cluster.config.executors;
    int copies = 0;
    for (int step = 1; step < executors && copies < block.level.replicas - 1; ++step) {
        copies += replicateTo((task.executor + step) % executors, task, id, block) ? 1 : 0;
    }
    if (copies < block.level.replicas - 1) {
        task.cluster.warn(text("WARN BlockManager: Block rdd_{}_{} replicated to only {} peer(s) instead of {} peers",
                               id.owner, id.index, copies, block.level.replicas - 1));
    }
}

std::shared_ptr<const Block> findAnywhere(TaskContext& task, BlockId id) {
    if (auto block = task.store().find(id)) {
        return block;
    }
    for (const int peer : task.cluster.holdersOf(id)) {
        if (const auto block = task.cluster.stores[peer].find(id)) {
            return std::make_shared<const Block>(copyBetween(task, *block, peer, task.executor));
        }
    }
    return nullptr;
}

data::Batches decode(TaskContext& task, const Block& block, BlockFormat format, bool local) {
    auto meter = task.meter(Step::Decode, Boundary::Cache, task.at(local ? siteOf(block) : Site::Executor),
                            task.at(Site::Executor), block.line);
    if (block.onDisk()) {
        auto file = openFile(block.file);
        co_yield std::ranges::elements_of(readBlock(*file.rdbuf(), format, block.counts, meter));
    } else if (!block.onHeap.empty() && block.level.deserialized) { // nothing crosses
        for (const data::Batch& batch : block.onHeap) {
            co_yield data::Batch(batch);
        }
    } else if (!block.onHeap.empty()) {
        const Block copy = asBytes(block, task.cluster.inbox, task.executor);
        co_yield std::ranges::elements_of(readBlock(copy.bytes, format, block.counts, meter));
    } else {
        co_yield std::ranges::elements_of(readBlock(block.bytes, format, block.counts, meter));
    }
}

} // namespace

data::Batches readThroughCache(TaskContext& task, CachedPartition wanted, std::function<data::Batches()> compute) {
    const BlockId id = idOf(wanted);
    std::unique_lock writing(task.store().writeLock(id));
    auto block = findAnywhere(task, id);
    if (block) {
        task.metrics.add(Metric::InputBytes, block->size);
        task.metrics.add(Metric::InputRecords, wanted.format.serializer->holdsRows()
                                                   ? std::ranges::fold_left(block->counts, Count(), std::plus())
                                                   : std::ssize(block->counts));
    } else {
        auto input = wanted.level.deserialized ? compute() : cutByWeight(compute());
        auto next = input.begin();
        {
            Unroller unroller(task, wanted);
            bool fits = true;
            for (; fits && next != input.end(); ++next) {
                fits = unroller.add(*next);
            }
            block = fits ? unroller.keep() : nullptr;
            if (!block) {
                writing.unlock();
                co_yield std::ranges::elements_of(unroller.giveUp());
            }
        }
        if (!block) {
            for (; next != input.end(); ++next) {
                co_yield *next;
            }
            co_return;
        }
        replicate(task, id, *block);
    }
    writing.unlock();
    co_yield std::ranges::elements_of(decode(task, *block, wanted.format, task.store().holds(id)));
}

} // namespace crossings::cluster
