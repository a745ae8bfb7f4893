#include "cluster/shuffle.h"

namespace crossings::cluster {
namespace {

using trace::Metric;

/// Brings one reducer's blocks from the executors that wrote them.
class Fetcher {
public:
    Fetcher(TaskContext& task, const Shuffle& shuffle) : task_(task), shuffle_(shuffle) {}

    std::string fetch(const MapOutput& output, Bytes offset, Bytes size, Count records) {
        checkpoint();
        const trace::Stopwatch watch;
        if (output.file != openPath_) {
            file_ = openFile(output.file);
            openPath_ = output.file;
        }
        std::string bytes = readRange(file_, offset, size);
        task_.cluster.network.carry(output.executor, task_.executor, size);
        task_.metrics.add(Metric::FetchWaitTime, watch.wall());
        meterFor(output.executor).add(watch, trace::Meter::plain(records, size));
        task_.metrics.add(Metric::ShuffleReadBytes, size);
        task_.metrics.add(Metric::ShuffleRemoteBytes, output.executor != task_.executor ? size : 0);
        return bytes;
    }

    void report() { meters_.clear(); }

private:
    trace::Meter& meterFor(int source) {
        const trace::Crossing kind{.step = trace::Step::Copy,
                                   .boundary = trace::Boundary::Shuffle,
                                   .from = {trace::Site::Disk, source},
                                   .to = task_.at(trace::Site::Executor),
                                   .task = task_.task,
                                   .stage = task_.stage,
                                   .line = shuffle_.line,
                                   .format = shuffle_.serializer->format()};
        return meters_.try_emplace(source, task_.cluster.inbox, kind).first->second;
    }

    TaskContext& task_;
    const Shuffle& shuffle_;
    std::map<int, trace::Meter> meters_; ///< By source executor, never by block.
    Path openPath_;
    std::ifstream file_;
};

/// A block's bytes. The first `pieceSize` are fetched at once, and the rest as they are read.
class FetchedBlock final : public std::streambuf {
public:
    FetchedBlock(Fetcher& fetcher, const MapOutput& output, const MapOutput::Segment& segment, Bytes pieceSize)
        : counts(segment.counts), fetcher_(fetcher), output_(output), segment_(segment), pieceSize_(pieceSize) {
        fetchPiece(std::ranges::fold_left(counts, Count{}, std::plus()));
    }

    Bytes fetched() const { return fetched_; }

    const RecordCounts& counts;

protected:
    int_type underflow() override {
        if (fetched_ == segment_.size) {
            return traits_type::eof();
        }
        fetchPiece(0);
        return traits_type::to_int_type(*gptr());
    }

    /// Only to say how far the reading has come.
    pos_type seekoff(off_type /*offset*/, std::ios::seekdir /*from*/, std::ios::openmode /*mode*/) override {
        return fetched_ - (egptr() - gptr());
    }

private:
    void fetchPiece(Count records) {
        const Bytes size = std::min(pieceSize_, segment_.size - fetched_);
        piece_ = fetcher_.fetch(output_, segment_.offset + fetched_, size, records);
        fetched_ += size;
        setg(piece_.data(), piece_.data(), piece_.data() + size);
    }

    Fetcher& fetcher_;
    const MapOutput& output_;
    const MapOutput::Segment& segment_;
    Bytes pieceSize_;
    Bytes fetched_ = 0;
    std::string piece_;
};

} // namespace

data::Batches readShuffle(TaskContext& task, Shuffle shuffle, int reducer) {
    auto decoding = task.decoding(trace::Boundary::Shuffle, shuffle.line);
    Fetcher fetcher(task, shuffle);
    // Blocks are fetched ahead of decoding, as far as spark.reducer.maxSizeInFlight allows on Spark.
    const Bytes maxInFlight = std::min(48 * MiB, 2 * memory::batchBytes());
    const BlockFormat format{shuffle.serializer, task.cluster.config.compressShuffle};
    const auto& outputs = task.cluster.shuffles.at(shuffle.id);
    for (auto next = outputs.begin(); next != outputs.end();) {
        std::deque<FetchedBlock> blocks;
        for (Bytes inFlight = 0; next != outputs.end() && inFlight < maxInFlight; ++next) {
            const MapOutput& output = next->value();
            const auto segment = std::ranges::lower_bound(output.segments, reducer, {}, &MapOutput::Segment::reducer);
            if (segment != output.segments.end() && segment->reducer == reducer) {
                inFlight += blocks.emplace_back(fetcher, output, *segment, maxInFlight).fetched();
            }
        }
        fetcher.report();
        for (FetchedBlock& block : blocks) {
            for (data::Batch batch : readBlock(block, format, block.counts, decoding)) {
                task.metrics.add(Metric::ShuffleReadRecords, shuffle.serializer->holdsRows() ? batch.records : 1);
                co_yield std::move(batch);
            }
        }
    }
}

} // namespace crossings::cluster
