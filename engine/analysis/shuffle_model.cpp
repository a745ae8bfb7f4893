#include "analysis/shuffle_model.h"

#include "analysis/shuffle_blocks.h"
#include "base/text.h"
#include <set>

namespace crossings::analysis {
namespace {

constexpr Count mostPilesInLane = 12;

const trace::Sampled* shuffleSampleOf(const trace::Recording& recording, int task, trace::Cargo cargo) {
    const auto samples = recording.samples | std::views::values;
    const auto found = std::ranges::find_if(samples, [&](const trace::Sampled& one) {
        return one.task == task && one.boundary == trace::Boundary::Shuffle && one.cargo == cargo;
    });
    return found == samples.end() ? nullptr : &*found;
}

class ShuffleTeller {
public:
    ShuffleTeller(const trace::Recording& recording, ShuffleStages stages)
        : recording_(recording), stages_(std::move(stages)), noun_(nounOf(recording)) {
        model_.lanes = Lanes(recording, 2);
        model_.blocks = blocksOf(recording, stages_, model_.lanes);
        model_.sides = stages_.writers.size() > 1 ? 2 : 1;
        model_.blocksHaveSides = std::ranges::contains(model_.blocks, 1, &ShuffleModel::Block::side);
        model_.sample = sampleOf(recording, stages_.writes);
        makePiles();
        countRecords();
        makeChannels();
        if (recordsOut_ > Count{mostSeen} || !listRecords()) {
            model_.records.clear();
            model_.sources.clear();
        }
    }

    Told<ShuffleModel> tell() {
        std::vector<Cue> cues;
        for (const int index : stages_.writes) {
            const trace::Crossing& write = recording_.crossings[index];
            cues.push_back({.at = write.at,
                            .name = "write",
                            .kind = stages_.sideOf(write.stage),
                            .boundary = trace::Boundary::Shuffle,
                            .crossing = index});
        }
        for (const int index : stages_.fetches) {
            const trace::Crossing& fetch = recording_.crossings[index];
            const bool local = fetch.from.executor == fetch.to.executor;
            cues.push_back({.at = fetch.at,
                            .name = local ? "local fetch" : "remote fetch",
                            .kind = local ? 2 : 3,
                            .boundary = trace::Boundary::Shuffle,
                            .crossing = index});
        }
        Story story(recording_, std::move(cues),
                    [&](const Cue& cue) { return captionOf(recording_.crossings[cue.crossing]); });
        std::string words = summary();
        return {std::move(model_), std::move(story), std::move(words)};
    }

private:
    void makePiles() {
        std::vector<std::vector<const trace::Task*>> byLane(model_.lanes.count);
        const std::set fed(std::from_range, model_.blocks | std::views::transform(&ShuffleModel::Block::reducer));
        for (const trace::Task* task : stages_.readers | std::views::values) {
            if (fed.contains(task->partition) ||
                std::ssize(stages_.readers) <= mostPilesInLane) { // of many, most may be idle
                byLane[model_.lanes.of(task->executor)].push_back(task);
            }
        }
        const Count most = std::ssize(std::ranges::max(byLane, {}, [](auto& tasks) { return tasks.size(); }));
        const Count each = std::max<Count>((most + mostPilesInLane - 1) / mostPilesInLane, 1);
        std::map<int, int> pileOfReducer;
        for (const auto& [lane, tasks] : byLane | std::views::enumerate) {
            for (const auto& neighbours : tasks | std::views::chunk(each)) {
                for (const trace::Task* task : neighbours) {
                    pileOfReducer[task->partition] = int(model_.piles.size());
                }
                model_.piles.push_back({int(lane), neighbours.front()->id, std::ssize(neighbours)});
            }
        }
        for (ShuffleModel::Block& block : model_.blocks) {
            const auto pile = pileOfReducer.find(block.reducer);
            block.pile = pile != pileOfReducer.end() ? pile->second : trace::none;
        }
    }

    Count combinedBy(int task) const {
        const auto file = recording_.shuffleFiles.find(task);
        return file != recording_.shuffleFiles.end() ? file->second.combined : 0;
    }

    void countRecords() {
        model_.recordsIn.assign(model_.lanes.count, std::vector<Count>(model_.sides));
        std::map<int, Count> byTask;
        for (const int index : stages_.writes) {
            byTask[recording_.crossings[index].task] += recording_.crossings[index].records;
        }
        for (const auto& [id, records] : byTask) {
            if (const trace::Task* task = recording_.findTask(id)) {
                const int side = std::clamp(stages_.sideOf(task->stage), 0, model_.sides - 1);
                model_.recordsIn[model_.lanes.of(task->executor)][side] += std::max(combinedBy(id), records);
                recordsIn_ += std::max(combinedBy(id), records);
                recordsOut_ += records;
            }
        }
        const auto file = recording_.shuffleFiles.find(byTask.empty() ? trace::none : byTask.begin()->first);
        model_.holdsLists = file != recording_.shuffleFiles.end() && file->second.grouped;
        model_.combines = !model_.holdsLists && recordsIn_ > recordsOut_;
    }

    void makeChannels() {
        std::map<std::tuple<int, int, int, bool>, std::vector<const ShuffleModel::Block*>> ways;
        for (const ShuffleModel::Block& block : model_.blocks) {
            ways[{block.lane, block.side, block.pile, block.remote}].push_back(&block);
            bytes_ += block.bytes;
            remoteBytes_ += block.remote ? block.bytes : 0;
        }
        const bool counted = std::ranges::any_of(model_.blocks, [](auto& block) { return block.records > 0; });
        const double valuesEach = model_.holdsLists ? double(recordsIn_) / double(std::max<Count>(recordsOut_, 1)) : 1;
        for (auto& [way, blocks] : ways) {
            const auto [lane, side, pile, remote] = way;
            ShuffleModel::Channel& channel = model_.channels.emplace_back(side, lane, pile, remote);
            std::ranges::stable_sort(blocks, {}, &ShuffleModel::Block::written);
            for (const ShuffleModel::Block* block : blocks) {
                channel.written.add(block->written, block->bytes);
                const double byBytes = double(block->bytes) * double(recordsOut_) / double(std::max<Bytes>(bytes_, 1));
                channel.records += valuesEach * (counted ? double(block->records) : byBytes);
            }
            std::ranges::stable_sort(blocks, {}, &ShuffleModel::Block::fetched);
            for (const ShuffleModel::Block* block : blocks) {
                if (block->fetched != trace::never) {
                    channel.fetched.add(block->fetched, block->bytes);
                }
            }
        }
    }

    /// False unless the samples hold every record.
    bool listRecords() {
        for (const auto& [position, block] : model_.blocks | std::views::enumerate) {
            const trace::Sampled* sample = shuffleSampleOf(recording_, block.mapTask, trace::Cargo::Rows);
            if (sample == nullptr ||
                std::ranges::count(sample->notes.seen, block.reducer, &Seen::part) != block.records) {
                return false;
            }
            for (const auto& [index, seen] : sample->notes.seen | std::views::enumerate) {
                if (seen.part == block.reducer) {
                    model_.records.push_back({int(position), sample->id, int(index), seen});
                }
            }
        }
        const auto taskOf = [&](const ShuffleModel::Record& record) { return model_.blocks[record.block].mapTask; };
        for (const auto& records : model_.records | std::views::chunk_by([&](auto& one, auto& next) {
                                       return taskOf(one) == taskOf(next);
                                   })) {
            if (!listSources(taskOf(records.front()), records)) {
                return false;
            }
        }
        return model_.sources.size() <= mostSeen;
    }

    bool listSources(int task, std::span<const ShuffleModel::Record> records) {
        const auto add = [&](const ShuffleModel::Record& record, const Seen& seen) {
            model_.sources.push_back({int(&record - model_.records.data()), wordsOf(seen)});
        };
        if (combinedBy(task) == 0) {
            std::ranges::for_each(records, [&](const ShuffleModel::Record& record) { add(record, record.seen); });
            return true;
        }
        const trace::Sampled* pairs = shuffleSampleOf(recording_, task, trace::Cargo::Uncombined);
        if (pairs == nullptr || std::ssize(pairs->notes.seen) != combinedBy(task)) {
            return false;
        }
        for (const Seen& pair : pairs->notes.seen) {
            const auto hasKey = [&](const ShuffleModel::Record& one) { return one.seen.key == pair.key; };
            if (std::ranges::count_if(records, hasKey) != 1) { // a key of several columns is known by its first
                return false;
            }
            add(*std::ranges::find_if(records, hasKey), pair);
        }
        return true;
    }

    std::string cargoOf(Count in, Count out) const {
        if (in <= out) {
            return out > 0 ? showCount(out, noun_) : "its data";
        }
        return model_.holdsLists ? text("{} in {}", showCount(in, noun_), showCount(out, "list"))
                                 : text("{} combined into {}", showCount(in, noun_), showCount(out));
    }

    std::string captionOf(const trace::Crossing& crossing) const {
        if (crossing.step == trace::Step::Encode) {
            const auto file = recording_.shuffleFiles.find(crossing.task);
            const bool isWhole =
                file != recording_.shuffleFiles.end() &&
                recording_.findTask(crossing.task)->metrics[trace::Metric::ShuffleWriteBytes] == crossing.bytes;
            return text("Task {} packs {}, and writes {} to its disk.", crossing.task,
                        cargoOf(isWhole ? file->second.combined : 0, crossing.records), showBytes(crossing.bytes));
        }
        return text("Task {} fetches {} {}, and rebuilds the objects.", crossing.task, showBytes(crossing.bytes),
                    crossing.from.executor == crossing.to.executor ? "from its own disk" : "over the network");
    }

    std::string summary() const {
        std::string cargo = cargoOf(recordsIn_, recordsOut_);
        if (bytes_ < recording_.totals[trace::Boundary::Shuffle].last().bytes) { // there are others
            cargo = text("stage {}, {}", trace::stageName(stages_.writers[0]->id), cargo);
        }
        cargo[0] = char(std::toupper(cargo[0]));
        if (stages_.fetches.empty()) {
            return text("{}: {} written. No task is known to have fetched it.", cargo, showBytes(bytes_));
        }
        if (const auto pile = model_.toweringPile()) {
            return text("{}: {} shuffled, and one task of {} gets {:.0f}% of it.", cargo, showBytes(bytes_),
                        stages_.readers.size(), 100 * model_.shareOf(*pile));
        }
        return text("{}: {} shuffled, {} over the network.", cargo, showBytes(bytes_), showBytes(remoteBytes_));
    }

    const trace::Recording& recording_;
    ShuffleStages stages_;
    std::string noun_;
    ShuffleModel model_;
    Count recordsIn_ = 0;
    Count recordsOut_ = 0;
    Bytes bytes_ = 0;
    Bytes remoteBytes_ = 0;
};

/// Nothing unless a join's table was broadcast.
std::optional<Told<ShuffleModel>> tellBroadcastJoin(const trace::Recording& recording) {
    ShuffleModel model{Lanes(recording, 2)};
    ShuffleModel::BroadcastJoin join{0, std::vector(model.lanes.count, trace::never),
                                     std::vector<Count>(model.lanes.count)};
    std::vector<Cue> cues;
    const trace::Stage* stage = nullptr;
    for (const auto& [index, crossing] : recording.crossings | std::views::enumerate) {
        if (crossing.cargo != trace::Cargo::Table) {
            continue;
        }
        if (crossing.step == trace::Step::Encode) {
            join.table = std::max(join.table, crossing.bytes);
        } else if (Time& arrival = join.arrivals[model.lanes.of(crossing.to.executor)];
                   crossing.moves() && arrival == trace::never) {
            arrival = crossing.at;
            stage = recording.findStage(crossing.stage);
            cues.push_back({.at = crossing.at,
                            .name = "broadcast",
                            .boundary = trace::Boundary::Broadcast,
                            .crossing = int(index)});
        }
    }
    if (stage == nullptr) {
        return std::nullopt;
    }
    for (const int position : stage->group.started.values) {
        ++join.tasks[model.lanes.of(recording.tasks[position].executor)];
    }
    model.broadcastJoin = join;
    const auto captionOf = [&](const Cue& cue) {
        return text("{} fetches its own copy of the small table.",
                    model.lanes.names[model.lanes.of(recording.crossings[cue.crossing].to.executor)]);
    };
    Story story(recording, std::move(cues), captionOf);
    return Told{
        std::move(model), std::move(story),
        text("The small table travels, {} to each executor. The large side stays where it is.", showBytes(join.table))};
}

} // namespace

double ShuffleModel::shareOf(int pile) const {
    Bytes all = 0;
    Bytes own = 0;
    for (const Channel& channel : channels) {
        all += channel.written.last();
        own += channel.pile == pile ? channel.written.last() : 0;
    }
    return double(own) / double(std::max<Bytes>(all, 1));
}

std::optional<int> ShuffleModel::toweringPile() const {
    constexpr std::size_t fewestForSkew = 12; // fewer records cannot be expected to spread evenly
    if (!records.empty() && records.size() < fewestForSkew) {
        return std::nullopt;
    }
    for (int pile = 0; piles.size() > 2 && pile < std::ssize(piles); ++pile) {
        if (piles[pile].tasks == 1 && shareOf(pile) > 0.5) {
            return pile;
        }
    }
    return std::nullopt;
}

Told<ShuffleModel> tellShuffle(const trace::Recording& recording, int stage) {
    ShuffleStages stages = findShuffle(recording, stage);
    if (auto join = stages.writers.size() < 2 && stages.sideOf(stage) == trace::none ? tellBroadcastJoin(recording)
                                                                                     : std::nullopt;
        join && join->model.broadcastJoin->table >= recording.totals[trace::Boundary::Shuffle].last().bytes) {
        return std::move(*join);
    }
    if (stages.writers.empty()) {
        return {{}, Story(recording, {}, {}), "Nothing was shuffled in this run."};
    }
    return ShuffleTeller(recording, std::move(stages)).tell();
}

Table shuffleTable(const ShuffleModel& model) {
    const auto id = [](int known) {
        return Cell(Unit::Id, known == trace::none ? std::nullopt : std::optional<double>(known));
    };
    std::vector<Row> rows;
    rows.reserve(model.blocks.size());
    for (const ShuffleModel::Block& block : model.blocks) {
        rows.push_back({{id(block.mapTask),
                         id(block.reducer),
                         {Unit::Count, block.records},
                         {Unit::Count, block.bytes},
                         block.remote ? "true" : "false"}});
    }
    Table table{"Shuffle blocks", "Nothing was shuffled.", {{"map"}, {"reduce"}, {"records"}, {"bytes"}, {"remote"}}};
    table.setRows(std::move(rows));
    return table;
}

} // namespace crossings::analysis
