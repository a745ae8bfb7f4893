#pragma once

#include "base/files.h"
#include "base/settings.h"
#include "cluster/block_stream.h"
#include "heap/encoding.h"

#include <memory>

namespace crossings::cluster {

struct StorageLevel {
    bool disk = false;
    bool memory = false;
    bool offHeap = false;
    int replicas = 1;
    bool deserialized = false; ///< Only JVM objects can be.

    bool persists() const { return disk || memory; }
};

struct BlockId {
    enum class Kind : std::uint8_t { Partition, BroadcastPiece };
    Kind kind;
    int owner; ///< The data set or the broadcast.
    int index;
    auto operator<=>(const BlockId&) const = default;
};

/// Whoever holds one keeps it from being evicted, as Spark's read lock does.
struct Block {
    StorageLevel level;
    int line = 0;
    RecordCounts counts;
    std::string bytes;
    Path file; ///< Set instead of `bytes` for a block on disk.
    Bytes size = 0;
    /// For JVM objects in memory, instead of `bytes`; see object_blocks.h.
    std::vector<data::Batch> onHeap;
    heap::Encoding encoding;
    bool compressed = false;
    trace::Cargo cargo = trace::Cargo::Rows;
    int stage = trace::none; ///< Of a task binary's piece.

    bool belongsOnHeap() const { return encoding.kind != heap::Encoding::Kind::None && level.memory && !level.offHeap; }
    bool onDisk() const { return !file.empty(); }
};

/// Where a block with this cargo crosses: a partition is cached, and anything else is a piece of a broadcast.
trace::Boundary boundaryOf(trace::Cargo cargo);

/// One executor's blocks and disk, and the memory that its storage and execution share, as in Spark's
/// UnifiedMemoryManager. Safe from any thread.
class BlockStore {
public:
    BlockStore(int executor, const Config& config, Path folder, trace::Inbox& inbox, std::stop_token closing);

    const Path& folder() const { return folder_; }
    Path newFile(std::string_view kind);
    void countDisk(Bytes change);
    /// Once the run is closing it leaves the file, which goes faster with its whole folder.
    void removeFile(const Path& file, Bytes size);

    /// A file to add a map task's output to. Tasks take turns at a few, since a file for each is slow to remove.
    Path borrowShuffleFile(int shuffle);
    void returnShuffleFile(int shuffle, Path file, Bytes added);
    void removeShuffle(int shuffle);

    /// Evicts the least recently used blocks of other owners if that makes enough room.
    bool reserveStorage(BlockId wanted, StorageLevel level, Bytes bytes);
    void releaseStorage(StorageLevel level, Bytes bytes);
    /// Evicts blocks as far as the storage region, and grants a task no more than its slot's share.
    bool reserveExecution(Bytes bytes, Bytes alreadyHeld);
    void releaseExecution(Bytes bytes);

    /// A block in memory must have had its size reserved.
    std::shared_ptr<const Block> keep(BlockId id, Block block);
    /// In memory if there is room, else on disk if the level allows; null if neither.
    std::shared_ptr<const Block> put(BlockId id, Block block);
    void reportRejected(BlockId id);
    /// Counts as a use.
    std::shared_ptr<const Block> find(BlockId id);
    std::optional<Bytes> sizeOf(BlockId id);
    bool holds(BlockId id) { return sizeOf(id).has_value(); }
    void removeAll(BlockId::Kind kind, int owner);
    /// The recording keeps the caches as they were at the end, so their going is not reported.
    void close() { closed_ = true; }
    /// Held while a block is made, so that two tasks never compute the same one at once.
    std::mutex& writeLock(BlockId id);

private:
    struct Entry {
        std::shared_ptr<const Block> block;
        Count lastUse = 0;
    };
    struct ShuffleFiles {
        std::vector<Path> all;
        std::vector<Path> idle;
        Bytes size = 0;
    };
    using Entries = std::map<BlockId, Entry>;

    bool evict(Bytes needed, bool offHeap, std::optional<BlockId> sparing);
    void moveToDisk(Block& block);
    void report(BlockId id, trace::BlockChange change, const Block* block);
    void reportMemory();
    void post(trace::Event event);

    int executor_;
    const Config& config_;
    Path folder_;
    trace::Inbox& inbox_;
    std::recursive_mutex mutex_;
    Entries entries_;
    std::map<BlockId, std::mutex> writeLocks_;
    std::array<Bytes, 2> storage_{}; ///< On and off the heap.
    Bytes execution_ = 0;
    Bytes disk_ = 0;
    std::pair<Bytes, Bytes> reported_;
    Count uses_ = 0;
    Count files_ = 0;
    std::map<int, ShuffleFiles> shuffleFiles_;
    std::stop_token closing_;
    bool closed_ = false;
};

/// A copy of the block's bytes, wherever they are.
std::string fetchBytes(const Block& block);

} // namespace crossings::cluster
