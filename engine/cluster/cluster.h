#pragma once

#include "base/checkpoint.h"
#include "base/memory.h"
#include "base/text.h"
#include "cluster/block_store.h"
#include "cluster/network.h"
#include "heap/heap.h"

#include <deque>
#include <functional>
#include <stop_token>

namespace crossings::cluster {

/// Where one map task left its share of a shuffle.
struct MapOutput {
    struct Segment {
        int reducer;
        Bytes offset;
        Bytes size;
        RecordCounts counts;
    };
    int executor = 0;
    Path file;
    std::vector<Segment> segments; ///< By reducer, without the empty ones.
};

/// A value that the driver has cut into pieces for executors to fetch.
struct Broadcast {
    /// The value, once an executor has put the pieces together.
    struct Copy {
        std::mutex fetching;
        std::optional<std::string> value;
        Path file;                          ///< Instead of `value`, for what a Python worker reads.
        std::shared_ptr<const void> object; ///< Instead of `value`, for what the engine builds from it.
    };
    trace::Cargo cargo = trace::Cargo::BroadcastValue;
    int stage = trace::none; ///< Of a task binary.
    int line = 0;
    heap::Encoding encoding; ///< Of JVM objects.
    std::vector<std::string> pieces;
    std::deque<Copy> copies; ///< By executor.
};

Path executorFolder(const Path& scratch, int executor);

/// The state that outlives a task: executors' stores, shuffle outputs and broadcasts. The driver's thread adds and
/// removes entries only between jobs, or before the tasks that use them start; a map task fills in its own output.
struct Cluster {
    using Warn = std::function<void(const std::string&)>;
    Cluster(Config settings, const Path& scratch, trace::Inbox& events, Warn warning, const std::stop_token& closing);

    const Config config;
    trace::Inbox& inbox;
    const Warn warn; ///< Prints one of Spark's log lines; safe from any thread.
    std::deque<memory::Account>
        accounts; ///< The executors', and last the driver's, which in local mode is the only one.
    Network network{config};
    heap::Classes classes;
    std::mutex makingHeap;
    std::vector<std::unique_ptr<heap::Heap>> heaps; ///< Ahead of all that may hold their objects.
    std::deque<BlockStore> stores;
    std::map<int, std::vector<std::optional<MapOutput>>> shuffles;
    std::map<int, Broadcast> broadcasts;

    const memory::Account& driverAccount() const { return accounts.back(); }
    /// Made on first use, since only crossings.jvm needs one.
    heap::Heap& heapOf(int executor);
    std::optional<Duration> heapPauses(int executor);
    bool shuffleIsComplete(int shuffle) const;
    std::vector<int> holdersOf(BlockId id);
    /// Nothing unless every partition is cached.
    std::optional<Bytes> cachedSize(int dataset, int partitions);
    void removeShuffle(int shuffle);
    void removeEverywhere(BlockId::Kind kind, int owner);
    /// As Spark's messages name it.
    std::string executorName(int executor) const { return config.local ? "driver" : std::to_string(executor); }
};

/// One attempt at a task, used by its own thread alone.
struct TaskContext {
    Cluster& cluster;
    int executor;
    std::stop_token stop;
    int task = 0;
    int stage = 0;
    int partition = 0;
    int attempt = 0;
    int line = 0; ///< Of its stage.
    trace::Metrics metrics{0};
    Duration earlyResultCpu{}; ///< Of a result that the task's body serialized itself.
    std::vector<std::string> accumulatorUpdates;
    Bytes executionMemory = 0;
    bool grouped = false;
    Count combinedRecords = 0; ///< Those that it combined by key before the shuffle.

    BlockStore& store() const { return cluster.stores[executor]; }
    heap::Heap& heap() const { return cluster.heapOf(executor); }
    trace::Place at(trace::Site site) const { return {site, executor}; }
    trace::Meter meter(trace::Step step, trace::Boundary boundary, trace::Place from, trace::Place to, int line,
                       trace::Cargo cargo = trace::Cargo::Rows, trace::Format format = trace::Format::Pickle) const {
        return {cluster.inbox, {{}, step, boundary, cargo, from, to, task, stage, line, 0, 0, 0, {}, {}, format}};
    }
    /// For decoding that happens on the executor itself.
    trace::Meter decoding(trace::Boundary boundary, int line, trace::Cargo cargo = trace::Cargo::Rows) const {
        return meter(trace::Step::Decode, boundary, at(trace::Site::Executor), at(trace::Site::Executor), line, cargo);
    }
};

/// Execution memory that one operator holds.
class MemoryGrant {
public:
    explicit MemoryGrant(TaskContext& task) : task_(task) {}
    MemoryGrant(const MemoryGrant&) = delete;
    MemoryGrant& operator=(const MemoryGrant&) = delete;
    ~MemoryGrant() { release(); }

    /// False if the task's share does not reach that far, and it is time to spill.
    bool growTo(Bytes total);
    void release();

private:
    TaskContext& task_;
    Bytes held_ = 0;
};

/// Runs `action` when it goes out of scope, as when a task fails or a generator is dropped early.
template <class Action>
struct AtExit {
    Action action;
    ~AtExit() { action(); }
};

} // namespace crossings::cluster
