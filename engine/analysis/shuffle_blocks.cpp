#include "analysis/shuffle_blocks.h"

namespace crossings::analysis {
namespace {

using ShuffledBlock = ShuffleModel::Block;

Bytes bytesWrittenBy(const trace::Recording& recording, const trace::Stage& stage) {
    return stage.group.sumsAt(recording.tasks, trace::atTheEnd).metrics[trace::Metric::ShuffleWriteBytes].value_or(0);
}

const trace::Stage* chooseWriter(const trace::Recording& recording, int wanted) {
    const trace::Stage* selected = recording.findStage(wanted);
    const trace::Stage* best = nullptr;
    std::tuple<bool, bool, Bytes> bestRank;
    for (const auto& [id, stage] : recording.stages) {
        const Bytes bytes = bytesWrittenBy(recording, stage);
        const std::tuple rank(id == wanted, selected != nullptr && std::ranges::contains(selected->parents, id), bytes);
        if (bytes > 0 && rank > bestRank) {
            best = &stage;
            bestRank = rank;
        }
    }
    return best;
}

/// A later job lists a stage that has already run under a new number, and skips it. Adaptive queries always do.
bool standsFor(const trace::Stage* listed, const trace::Stage& ran) {
    if (listed == nullptr || listed->started != trace::never) {
        return listed == &ran;
    }
    return listed->id > ran.id && listed->tasks == ran.tasks && listed->name == ran.name &&
           std::ranges::equal(listed->operations, ran.operations, {}, &trace::Operation::name, &trace::Operation::name);
}

Bytes bytesReadBy(const trace::Recording& recording, const trace::Stage& stage) {
    return stage.group.sumsAt(recording.tasks, trace::atTheEnd).metrics[trace::Metric::ShuffleReadBytes].value_or(0);
}

/// The parent through which `reader` reads what `writer` wrote, if it does.
std::optional<int> linkBetween(const trace::Recording& recording, const trace::Stage& writer,
                               const trace::Stage& reader) {
    const auto parent =
        std::ranges::find_if(reader.parents, [&](int id) { return standsFor(recording.findStage(id), writer); });
    if (reader.started == trace::never || parent == reader.parents.end()) {
        return std::nullopt;
    }
    const bool onlyLooksAlike =
        *parent != writer.id && bytesReadBy(recording, reader) < bytesWrittenBy(recording, writer);
    return onlyLooksAlike ? std::nullopt : std::optional(*parent);
}

/// take() and show() read a shuffle a few partitions at a time, each lot in a job of its own.
void findReaders(const trace::Recording& recording, const trace::Stage& first, ShuffleStages& found) {
    Bytes unread = 0;
    for (const trace::Stage* writer : found.writers) {
        unread += bytesWrittenBy(recording, *writer);
    }
    const auto isWriter = [&](int id) { return standsFor(recording.findStage(id), *found.writers.front()); };
    const auto isKnown = [&](int position) { return found.readers.contains(recording.tasks[position].partition); };
    for (const trace::Stage& stage : recording.stages | std::views::values) {
        const bool goesOn = stage.id > first.id && unread > 0 && std::ranges::any_of(stage.parents, isWriter) &&
                            std::ranges::none_of(stage.group.started.values, isKnown);
        if (&stage == &first || goesOn) {
            unread -= bytesReadBy(recording, stage);
            for (const int position : stage.group.started.values) {
                found.readers[recording.tasks[position].partition] = &recording.tasks[position];
            }
        }
    }
}

/// Nothing if a map task's blocks were not listed, or if they do not square with what was fetched.
std::vector<ShuffledBlock> listedBlocks(const trace::Recording& recording, const ShuffleStages& stages,
                                        const Lanes& lanes) {
    std::map<std::pair<int, int>, Time> arrivals; // by reduce task and the executor that it fetched from
    std::map<int, Bytes> unexplained;
    for (const int index : stages.fetches) {
        const trace::Crossing& fetch = recording.crossings[index];
        arrivals[{fetch.task, fetch.from.executor}] = fetch.at;
        unexplained[fetch.task] += fetch.bytes;
    }
    std::map<int, Time> lastWrites;
    for (const int index : stages.writes) {
        lastWrites[recording.crossings[index].task] = recording.crossings[index].at;
    }
    std::vector<ShuffledBlock> blocks;
    for (const auto& [id, written] : lastWrites) {
        const auto file = recording.shuffleFiles.find(id);
        if (file == recording.shuffleFiles.end()) {
            continue;
        }
        const trace::Task& task = *recording.findTask(id);
        for (const trace::ShuffleBlock& listed : file->second.blocks) {
            ShuffledBlock block{stages.sideOf(task.stage),
                                id,
                                listed.reducer,
                                lanes.of(task.executor),
                                trace::none,
                                listed.records,
                                listed.bytes,
                                false,
                                written};
            if (const auto reader = stages.readers.find(listed.reducer); reader != stages.readers.end()) {
                const auto arrival = arrivals.find({reader->second->id, task.executor});
                block.remote = reader->second->executor != task.executor;
                block.fetched = arrival != arrivals.end() ? arrival->second : trace::never;
                unexplained[reader->second->id] -= listed.bytes;
            }
            blocks.push_back(block);
        }
    }
    const auto squares = [&](const trace::Task* task) {
        return task->statusAt(trace::atTheEnd) != trace::Status::Succeeded || unexplained[task->id] == 0;
    };
    return std::ranges::all_of(stages.readers | std::views::values, squares) ? blocks : std::vector<ShuffledBlock>();
}

/// Which map task wrote a fetched byte is unknown, so a lane's fetches are matched with its writes in order.
std::vector<ShuffledBlock> fetchedBlocks(const trace::Recording& recording, const ShuffleStages& stages,
                                         const Lanes& lanes) {
    std::vector<trace::Series<Bytes>> written(lanes.count);
    for (const int index : stages.writes) {
        const trace::Crossing& write = recording.crossings[index];
        written[lanes.of(write.from.executor)].add(write.at, write.bytes);
    }
    const Time lastWrite = stages.writes.empty() ? Time() : recording.crossings[stages.writes.back()].at;
    std::vector<Bytes> taken(lanes.count);
    const auto timeOfWriting = [&](int lane, Bytes bytes) {
        taken[lane] += bytes;
        const auto& totals = written[lane].values;
        const auto reached = std::ranges::lower_bound(totals, taken[lane]);
        return reached == totals.end() ? lastWrite : written[lane].times[reached - totals.begin()];
    };
    // A log says only that bytes were remote. They are taken from the lane of other executors that has most left.
    const auto laneOfSource = [&](const trace::Crossing& fetch) {
        if (fetch.from.executor != trace::none) {
            return lanes.of(fetch.from.executor);
        }
        return std::ranges::max(std::views::iota(0, lanes.count), {}, [&](int lane) {
            const bool hasOthers = lane != lanes.of(fetch.to.executor) || lanes.executorsIn(lane) > 1;
            return std::pair(hasOthers, written[lane].last() - taken[lane]);
        });
    };
    std::vector<ShuffledBlock> blocks;
    for (const int index : stages.fetches) {
        const trace::Crossing& fetch = recording.crossings[index];
        const int lane = laneOfSource(fetch);
        blocks.push_back({0, trace::none, recording.findTask(fetch.task)->partition, lane, trace::none, fetch.records,
                          fetch.bytes, fetch.from.executor != fetch.to.executor, timeOfWriting(lane, fetch.bytes),
                          fetch.at});
    }
    Bytes unread = 0;
    for (int lane = 0; lane < lanes.count; ++lane) {
        unread += written[lane].last() - taken[lane];
    }
    for (int lane = 0; lane < lanes.count; ++lane) {
        if (const Bytes bytes = std::min(written[lane].last() - taken[lane], unread); bytes > 0) {
            blocks.push_back({.lane = lane, .bytes = bytes, .written = timeOfWriting(lane, bytes)});
            unread -= bytes;
        }
    }
    return blocks;
}

} // namespace

int ShuffleStages::sideOf(int stage) const {
    const auto found = std::ranges::find(writers, stage, &trace::Stage::id);
    return found == writers.end() ? trace::none : std::min(int(found - writers.begin()), 1);
}

ShuffleStages findShuffle(const trace::Recording& recording, int stage) {
    const trace::Stage* writer = chooseWriter(recording, stage);
    if (writer == nullptr) {
        return {};
    }
    ShuffleStages found{{writer}};
    const auto all = recording.stages | std::views::values;
    const auto reader = std::ranges::find_if(
        all, [&](const trace::Stage& one) { return linkBetween(recording, *writer, one).has_value(); });
    if (reader != all.end()) {
        const auto link = linkBetween(recording, *writer, *reader);
        Bytes unexplained = bytesReadBy(recording, *reader) - bytesWrittenBy(recording, *writer);
        for (const int id : (*reader).parents) {
            const auto other = std::ranges::find_last_if(all, [&](const trace::Stage& one) {
                const bool fits = one.id == id || bytesWrittenBy(recording, one) <= unexplained;
                return id != link && &one != writer && standsFor(recording.findStage(id), one) &&
                       bytesWrittenBy(recording, one) > 0 && fits;
            });
            if (!other.empty()) {
                found.writers.push_back(&other.front());
                unexplained -= bytesWrittenBy(recording, other.front());
            }
        }
        findReaders(recording, *reader, found);
    }
    for (const auto& [index, crossing] : recording.crossings | std::views::enumerate) {
        if (crossing.boundary != trace::Boundary::Shuffle || !crossing.moves()) {
            continue;
        }
        if (crossing.step == trace::Step::Encode && found.sideOf(crossing.stage) != trace::none) {
            found.writes.push_back(int(index));
        } else if (const trace::Task* task = recording.findTask(crossing.task);
                   task != nullptr && crossing.step != trace::Step::Encode) {
            const auto latest = found.readers.find(task->partition);
            if (latest != found.readers.end() && latest->second == task) {
                found.fetches.push_back(int(index));
            }
        }
    }
    return found;
}

std::vector<ShuffledBlock> blocksOf(const trace::Recording& recording, const ShuffleStages& stages,
                                    const Lanes& lanes) {
    std::vector<ShuffledBlock> blocks = listedBlocks(recording, stages, lanes);
    return blocks.empty() ? fetchedBlocks(recording, stages, lanes) : blocks;
}

} // namespace crossings::analysis
