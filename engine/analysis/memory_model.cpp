#include "analysis/memory_model.h"

#include "base/text.h"

#include <set>

namespace crossings::analysis {
namespace {

using Shelf = MemoryModel::Shelf;
using Stay = MemoryModel::Stay;

bool isSpill(const trace::Crossing& crossing) {
    return crossing.boundary == trace::Boundary::Spill && crossing.step == trace::Step::Encode && crossing.bytes > 0;
}

int busiestExecutor(const trace::Recording& recording) {
    std::map<int, Count> events{{0, 0}};
    std::ranges::for_each(recording.blockChanges, [&](auto& change) { ++events[change.executor]; });
    for (const trace::Crossing& crossing : recording.crossings | std::views::filter(isSpill)) {
        ++events[crossing.from.executor];
    }
    return std::ranges::max_element(events, {}, [](auto& entry) { return entry.second; })->first;
}

class BlockFollower {
public:
    BlockFollower(const trace::Recording& recording, MemoryModel& model) : recording_(recording), model_(model) {
        for (const trace::Crossing& crossing : recording.crossings) {
            if (crossing.boundary == trace::Boundary::Cache && crossing.format == Format::CachedColumns) {
                linesOfColumns_.insert(crossing.line);
            }
        }
    }

    void follow(const trace::BlockChanged& change) {
        const std::pair block(change.dataset, change.partition);
        const bool computed =
            change.change == trace::BlockChange::Stored || change.change == trace::BlockChange::Rejected;
        const bool redone = computed && lost_.erase(block) > 0;
        const bool lost = change.memory + change.disk == 0 && change.change != trace::BlockChange::Stored &&
                          change.change != trace::BlockChange::Removed;
        if (lost) {
            lost_.insert(block);
        }
        if (change.executor != model_.executor) {
            return;
        }
        Held& held = held_[block];
        const Held before = held;
        held.size = change.memory > 0 ? change.memory : held.size;
        if (redone) {
            add(change, Shelf::Redone, held.size, trace::none);
        }
        held.inMemory = keep(before.inMemory, change, Shelf::Memory, change.memory, before.onDisk);
        held.onDisk = keep(before.onDisk, change, Shelf::Disk, change.disk, before.inMemory);
        if (lost) {
            add(change, Shelf::Lost, held.size, before.inMemory);
        }
    }

private:
    struct Held {
        int inMemory = trace::none;
        int onDisk = trace::none;
        Bytes size = 0; ///< When it was last in memory.
    };

    MemoryModel::Form formOf(const trace::Dataset& dataset, Shelf shelf) const {
        if (linesOfColumns_.contains(dataset.line)) {
            return MemoryModel::Form::Columns;
        }
        const bool live = shelf != Shelf::Disk && dataset.level.contains("Deserialized");
        return live ? MemoryModel::Form::Objects : MemoryModel::Form::Bytes;
    }

    int add(const trace::BlockChanged& change, Shelf shelf, Bytes bytes, int origin) {
        const trace::Dataset& dataset = recording_.datasets.at(change.dataset);
        const auto [ordinal, isNew] = ordinals_.try_emplace(change.dataset, int(ordinals_.size()));
        if (isNew) {
            model_.datasetLines.push_back(dataset.line);
        }
        model_.stays.push_back({.shelf = shelf,
                                .form = formOf(dataset, shelf),
                                .dataset = ordinal->second,
                                .partition = change.partition,
                                .bytes = bytes,
                                .from = change.at,
                                .origin = origin});
        return int(model_.stays.size()) - 1;
    }

    /// The block's stay on that shelf after the change.
    int keep(int stay, const trace::BlockChanged& change, Shelf shelf, Bytes bytes, int origin) {
        if (bytes > 0) {
            return stay != trace::none ? stay : add(change, shelf, bytes, origin);
        }
        if (stay != trace::none) {
            model_.stays[stay].to = change.at;
        }
        return trace::none;
    }

    const trace::Recording& recording_;
    MemoryModel& model_;
    std::set<int> linesOfColumns_;
    std::map<int, int> ordinals_;
    std::map<std::pair<int, int>, Held> held_;
    std::set<std::pair<int, int>> lost_;
};

void measureShelves(MemoryModel& model) {
    std::vector<std::tuple<Time, Bytes, Shelf>> changes;
    for (const Stay& stay : model.stays) {
        ++model.arrivals.at(std::to_underlying(stay.shelf));
        changes.emplace_back(stay.from, stay.bytes, stay.shelf);
        changes.emplace_back(stay.to, -stay.bytes, stay.shelf);
    }
    std::ranges::sort(changes);
    std::array<Bytes, MemoryModel::shelves> held{};
    for (const auto& [time, bytes, shelf] : changes) {
        const auto index = std::to_underlying(shelf);
        held.at(index) += bytes;
        model.fullest.at(index) = std::max(model.fullest.at(index), held.at(index));
    }
}

std::string describeStay(const Stay& stay) {
    const std::string size = showBytes(stay.bytes);
    constexpr std::array forms{"bytes", "live objects", "compressed columns"};
    switch (stay.shelf) {
    case Shelf::Memory:
        return text("A block of {} is kept in memory, as {}.", size, forms.at(std::to_underlying(stay.form)));
    case Shelf::Disk:
        return stay.origin == trace::none ? text("A block is written to disk: {}.", size)
                                          : text("Memory is full, so the oldest block moves to disk: {}.", size);
    case Shelf::Lost:
        return stay.origin == trace::none ? "A block does not fit, so it is not kept."
                                          : text("Memory is full, so the oldest block is thrown away: {}.", size);
    case Shelf::Redone:
        return "A block that was thrown away is needed, so a task computes it again.";
    case Shelf::Spilled:
        return text("A task runs short of memory, and spills {} to disk.", size);
    }
    std::unreachable();
}

std::string summarize(const MemoryModel& model) {
    const auto count = [&](Shelf shelf) { return model.arrivals.at(std::to_underlying(shelf)); };
    std::vector<std::string> parts;
    if (count(Shelf::Lost) > 0) {
        parts.push_back(text("{} thrown away, {} computed again", showCount(count(Shelf::Lost), "block"),
                             showCount(count(Shelf::Redone))));
    } else if (count(Shelf::Memory) + count(Shelf::Disk) > 0) {
        parts.emplace_back("no block thrown away");
    }
    if (count(Shelf::Spilled) > 0) {
        parts.push_back(showBytes(model.fullest.at(std::to_underlying(Shelf::Spilled))) + " spilled");
    }
    if (model.heap > 0) {
        parts.push_back(text("{} paused for GC", showDuration(model.paused)));
    }
    return parts.empty() ? "Nothing was cached or spilled in this run."
                         : "On this executor: " + join(parts, "; ") + ".";
}

} // namespace

Told<MemoryModel> tellMemory(const trace::Recording& recording, int task) {
    const trace::Task* chosen = recording.findTask(task);
    MemoryModel model{.executor = chosen != nullptr ? chosen->executor : busiestExecutor(recording)};
    if (recording.cluster && model.executor >= 0 && model.executor < std::ssize(recording.executors)) {
        model.pool = std::max(recording.executors[model.executor].known.pool, recording.cluster->pool);
        model.heap = recording.usesHeap() ? recording.cluster->heap : 0;
    }
    BlockFollower follower(recording, model);
    std::ranges::for_each(recording.blockChanges, [&](const auto& change) { follower.follow(change); });
    for (const trace::Crossing& spill : recording.crossings | std::views::filter(isSpill)) {
        if (spill.from.executor == model.executor) {
            model.stays.push_back({.shelf = Shelf::Spilled, .bytes = spill.bytes, .from = spill.at});
        }
    }
    measureShelves(model);
    constexpr std::array names{"kept", "to disk", "thrown away", "computed again", "spill"};
    std::vector<Cue> cues;
    for (const auto& [index, stay] : model.stays | std::views::enumerate) {
        const auto boundary = stay.shelf == Shelf::Spilled ? trace::Boundary::Spill : trace::Boundary::Cache;
        cues.push_back({.at = stay.from,
                        .name = names.at(std::to_underlying(stay.shelf)),
                        .kind = std::to_underlying(stay.shelf),
                        .boundary = boundary,
                        .item = int(index)});
    }
    constexpr int firstKindOfPause = MemoryModel::shelves;
    for (const trace::Collected& collection : recording.collections) {
        if (collection.executor == model.executor) {
            cues.push_back({.at = collection.at,
                            .name = collection.full ? "full pause" : "minor pause",
                            .kind = firstKindOfPause + int(collection.full),
                            .boundary = trace::Boundary::Spill,
                            .item = int(model.collections.size())});
            model.collections.push_back(collection);
            model.paused += collection.pause;
        }
    }
    const auto captionOf = [&](const Cue& cue) {
        if (cue.kind < firstKindOfPause) {
            return describeStay(model.stays[cue.item]);
        }
        const trace::Collected& collection = model.collections[cue.item];
        return text("A {} collection stops every task for {}, to trace {}.", collection.full ? "full" : "minor",
                    showDuration(collection.pause), showCount(collection.traced, "object"));
    };
    Story story(recording, std::move(cues), captionOf);
    std::string summary = summarize(model);
    return {std::move(model), std::move(story), std::move(summary)};
}

} // namespace crossings::analysis
