#pragma once

#include "cluster/cluster.h"
#include "codec/unsafe_row.h"

namespace crossings::exec {

/// Batches that wait their turn, on disk once memory is short, as in Spark's HybridRowQueue.
class RowQueue {
public:
    RowQueue(cluster::TaskContext& task, data::Type row, int line)
        : task_(task), format_(std::move(row)), line_(line) {}
    RowQueue(const RowQueue&) = delete;
    RowQueue& operator=(const RowQueue&) = delete;
    ~RowQueue();

    void push(data::Batch batch);
    data::Batch pop();
    bool isEmpty() const { return entries_.empty(); }
    Count nextRows() const { return entries_.front().batch.records; }

private:
    struct Entry {
        data::Batch batch; ///< Without its columns, if it is on disk.
        Path file;
        Bytes fileSize = 0;
    };

    cluster::TaskContext& task_;
    codec::UnsafeRows format_;
    int line_;
    std::deque<Entry> entries_;
    Bytes held_ = 0;
};

} // namespace crossings::exec
