#include "exec/row_queue.h"

namespace crossings::exec {

RowQueue::~RowQueue() {
    for (const Entry& entry : entries_) {
        if (!entry.file.empty()) {
            task_.store().removeFile(entry.file, entry.fileSize);
        }
    }
}

void RowQueue::push(data::Batch batch) {
    const Bytes weight = batch.memory();
    if (batch.columns.empty() || memory::hasRoomToDouble(held_ + weight)) {
        held_ += weight;
        entries_.push_back({.batch = std::move(batch)});
        return;
    }
    auto meter = task_.meter(trace::Step::Encode, trace::Boundary::Spill, task_.at(trace::Site::Executor),
                             task_.at(trace::Site::Disk), line_);
    cluster::BlockWriter writer({&format_, true}, meter);
    writer.add(batch);
    writer.finish();
    OutputFile file(task_.store().newFile("queue"));
    file.write(writer.ready);
    file.flush();
    task_.store().countDisk(file.size());
    task_.metrics.add(trace::Metric::MemorySpilled, weight);
    task_.metrics.add(trace::Metric::DiskSpilled, file.size());
    entries_.push_back({.batch = {.records = batch.records}, .file = file.path(), .fileSize = file.size()});
}

data::Batch RowQueue::pop() {
    Entry entry = std::move(entries_.front());
    entries_.pop_front();
    if (entry.file.empty()) {
        held_ -= entry.batch.memory();
        return std::move(entry.batch);
    }
    auto meter = task_.meter(trace::Step::Decode, trace::Boundary::Spill, task_.at(trace::Site::Disk),
                             task_.at(trace::Site::Executor), line_);
    auto file = openFile(entry.file);
    task_.store().removeFile(entry.file, entry.fileSize);
    const cluster::RecordCounts whole{entry.batch.records};
    for (data::Batch batch : cluster::readBlock(*file.rdbuf(), {&format_, true}, whole, meter)) {
        entry.batch = std::move(batch);
    }
    return std::move(entry.batch);
}

} // namespace crossings::exec
