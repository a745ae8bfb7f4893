#include "cluster/shuffle.h"

namespace crossings::cluster {
namespace {

using trace::Boundary;
using trace::Metric;
using trace::Site;
using trace::Step;

/// With few reducers Spark streams to a file for each and takes no execution memory; this is the buffer for that.
constexpr Bytes bypassBuffer = 8 * MiB;

class ShuffleWriter {
public:
    ShuffleWriter(TaskContext& task, const Shuffle& shuffle)
        : task_(task), shuffle_(shuffle), bypass_(shuffle.reducers <= task.cluster.config.bypassMergeThreshold),
          meter_(task.meter(Step::Encode, Boundary::Shuffle, task.at(Site::Executor), task.at(Site::Disk),
                            shuffle.line)) {}
    ShuffleWriter(const ShuffleWriter&) = delete;
    ShuffleWriter& operator=(const ShuffleWriter&) = delete;

    ~ShuffleWriter() {
        if (runs_) {
            task_.store().removeFile(runs_->path(), runs_->size());
        }
    }

    void add(const data::Batch& batch) {
        const int reducer = ((batch.key % shuffle_.reducers) + shuffle_.reducers) % shuffle_.reducers;
        const BlockFormat format{shuffle_.serializer, task_.cluster.config.compressShuffle, reducer, shuffle_.keyField};
        BlockWriter& writer = buckets_.try_emplace(reducer, BlockWriter(format, meter_)).first->second.writer;
        const Bytes before = writer.heldBytes();
        writer.add(batch);
        held_ += writer.heldBytes() - before;
        task_.metrics.add(Metric::ShuffleWriteRecords, shuffle_.serializer->holdsRows() ? batch.records : 1);
        if (bypass_ ? held_ > std::min(bypassBuffer, memory::batchBytes()) : !memory_.growTo(held_)) {
            writeRun();
        }
    }

    MapOutput finish() {
        if (buckets_.empty()) {
            return {task_.executor};
        }
        MapOutput output{task_.executor, task_.store().borrowShuffleFile(shuffle_.id)};
        for (auto& [reducer, bucket] : buckets_) {
            bucket.writer.finish();
        }
        auto spillMeter =
            task_.meter(Step::Decode, Boundary::Spill, task_.at(Site::Disk), task_.at(Site::Executor), shuffle_.line);
        const trace::Stopwatch watch;
        OutputFile file(output.file, OutputFile::AtEnd());
        const Bytes sizeBefore = file.size();
        std::ifstream runs;
        if (runs_) {
            runs_->flush();
            runs = openFile(runs_->path());
        }
        for (auto& [reducer, bucket] : buckets_) {
            const Bytes start = file.size();
            for (const auto& [offset, size] : bucket.runs) {
                checkpoint();
                const trace::Stopwatch reading;
                const std::string run = readRange(runs, offset, size);
                spillMeter.add(reading, trace::Meter::plain(0, bypass_ ? 0 : size));
                file.write(run);
            }
            file.write(bucket.writer.ready);
            output.segments.push_back({reducer, start, file.size() - start, std::move(bucket.writer.counts)});
        }
        file.flush();
        meter_.add(watch, {});
        meter_.flush();
        task_.store().returnShuffleFile(shuffle_.id, output.file, file.size() - sizeBefore);
        task_.metrics.add(Metric::ShuffleWriteBytes, file.size() - sizeBefore);
        task_.metrics.add(Metric::ShuffleWriteTime, meter_.totalTime());
        report(output);
        return output;
    }

private:
    void report(const MapOutput& output) const {
        trace::ShuffleWritten written{.task = task_.task, .combined = task_.combinedRecords, .grouped = task_.grouped};
        const Count blocks = std::ssize(task_.cluster.shuffles.at(shuffle_.id)) * shuffle_.reducers;
        if (blocks <= trace::mostListedBlocks) {
            for (const MapOutput::Segment& segment : output.segments) {
                const Count records = std::ranges::fold_left(segment.counts, Count{}, std::plus());
                written.blocks.push_back({segment.reducer, records, segment.size});
            }
        }
        task_.cluster.inbox.post(std::move(written));
    }

    struct Bucket {
        BlockWriter writer;
        std::vector<std::pair<Bytes, Bytes>> runs; ///< Offsets and sizes in the file of runs.
    };

    void writeRun() {
        if (!runs_) {
            runs_.emplace(task_.store().newFile("runs"));
        }
        if (!bypass_) {
            std::ranges::for_each(buckets_, [](auto& entry) { entry.second.writer.finish(); });
        }
        const trace::Stopwatch watch;
        const Bytes start = runs_->size();
        Bytes stillHeld = 0;
        for (auto& [reducer, bucket] : buckets_) {
            if (!bucket.writer.ready.empty()) {
                bucket.runs.emplace_back(runs_->size(), bucket.writer.ready.size());
                runs_->write(bucket.writer.ready);
                std::string().swap(bucket.writer.ready);
            }
            stillHeld += bucket.writer.heldBytes();
        }
        if (bypass_) {
            meter_.add(watch, {});
        } else {
            task_.meter(Step::Encode, Boundary::Spill, task_.at(Site::Executor), task_.at(Site::Disk), shuffle_.line)
                .add(watch, {0, held_, runs_->size() - start});
            task_.metrics.add(Metric::MemorySpilled, held_);
            task_.metrics.add(Metric::DiskSpilled, runs_->size() - start);
            memory_.release();
        }
        task_.store().countDisk(runs_->size() - start);
        held_ = stillHeld;
    }

    TaskContext& task_;
    const Shuffle& shuffle_;
    bool bypass_;
    trace::Meter meter_;
    std::map<int, Bucket> buckets_;
    std::optional<OutputFile> runs_;
    Bytes held_ = 0;
    MemoryGrant memory_{task_};
};

} // namespace

void writeShuffle(TaskContext& task, const Shuffle& shuffle, data::Batches input) {
    ShuffleWriter writer(task, shuffle);
    for (const data::Batch& batch : input) {
        checkpoint();
        writer.add(batch);
    }
    task.cluster.shuffles.at(shuffle.id).at(task.partition) = writer.finish();
}

} // namespace crossings::cluster
