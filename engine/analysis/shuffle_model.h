#pragma once

#include "analysis/lanes.h"
#include "analysis/record_sample.h"
#include "analysis/subject.h"

namespace crossings::analysis {

/// One shuffle, or the two of a join, from the map tasks' records to the reduce tasks'.
struct ShuffleModel {
    /// What one map task wrote for one reducer. If only fetches were recorded: all that came from one executor.
    struct Block {
        int side = 0;
        int mapTask = trace::none;
        int reducer = trace::none;
        int lane = 0;
        int pile = trace::none; ///< Until a reduce task has started.
        Count records = 0;
        Bytes bytes = 0;
        bool remote = false;
        Time written = trace::never;
        Time fetched = trace::never;
    };
    /// One reduce task, or several neighbours where there are many.
    struct Pile {
        int lane = 0;
        int firstTask = 0;
        Count tasks = 0;
    };
    /// The blocks that take the same way.
    struct Channel {
        int side = 0;
        int lane = 0;
        int pile = trace::none;
        bool remote = false;
        double records = 0; ///< Counting each value of a list, where records are lists.
        trace::Series<Bytes> written;
        trace::Series<Bytes> fetched;
    };
    /// A record of a small run.
    struct Record {
        int block;
        int sample;
        int index; ///< In the sample.
        Seen seen;
    };
    /// What went into a record: itself, or the pairs that were combined.
    struct Source {
        int record;
        std::string words;
    };
    /// A join that needs no shuffle, since its small side went to every executor.
    struct BroadcastJoin {
        Bytes table = 0;
        std::vector<Time> arrivals; ///< By lane.
        std::vector<Count> tasks;   ///< Likewise.
    };

    Lanes lanes;
    int sides = 0;
    bool blocksHaveSides = false; ///< A fetch does not say which table of a join its bytes are from.
    std::vector<Block> blocks;
    std::vector<Pile> piles;
    std::vector<Channel> channels;
    std::vector<std::vector<Count>> recordsIn; ///< By lane and side, before any combining.
    bool holdsLists = false;                   ///< Each record is a key with all its values.
    bool combines = false;                     ///< Fewer records are written than came in.
    RecordSample sample;
    std::vector<Record> records; ///< Empty unless every one was recorded.
    std::vector<Source> sources;
    std::optional<BroadcastJoin> broadcastJoin;

    /// Of all the bytes.
    double shareOf(int pile) const;
    /// One task that gets most of the bytes, while at least two others share the rest.
    std::optional<int> toweringPile() const;
};

/// The shuffle that `stage` writes or reads, or else the run's largest.
Told<ShuffleModel> tellShuffle(const trace::Recording& recording, int stage);
Table shuffleTable(const ShuffleModel& model);

} // namespace crossings::analysis
