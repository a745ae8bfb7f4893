#pragma once

#include "cluster/cluster.h"
#include "codec/unsafe_row.h"

namespace crossings::exec {

/// Sorts rows within the task's share of execution memory, with sorted runs on disk for the rest. It is stable.
class Sorter {
public:
    using KeyMaker = std::function<data::Column(const data::Batch&)>;
    /// With `limit`, only that many first rows are wanted.
    Sorter(cluster::TaskContext& task, data::Type row, KeyMaker keysOf, int line, Count limit = -1);
    Sorter(const Sorter&) = delete;
    Sorter& operator=(const Sorter&) = delete;
    ~Sorter();

    void add(data::Batch batch);
    /// Writes these as a run of their own, for a caller whose own memory has run out.
    void spill(data::Batch batch, Bytes liveBytes);
    data::Batches drain();

private:
    struct Run {
        Path file;
        Bytes size;
        cluster::RecordCounts counts;
    };

    data::Batches sortHeld();
    data::Batches merge(std::vector<Run> runs);
    void writeRun(data::Batches rows, Bytes liveBytes);

    cluster::TaskContext& task_;
    data::Type row_;
    codec::UnsafeRows serializer_;
    KeyMaker keysOf_;
    int line_;
    Count limit_;
    cluster::MemoryGrant memory_;
    std::vector<data::Batch> held_;
    data::Column keys_{{data::Kind::Binary}};
    Bytes heldBytes_ = 0;
    std::vector<Run> runs_;
    std::vector<Run> written_; ///< To be removed at the end.
};

} // namespace crossings::exec
