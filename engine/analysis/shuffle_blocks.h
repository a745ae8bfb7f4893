#pragma once

#include "analysis/shuffle_model.h"

namespace crossings::analysis {

/// The stages on either side of a shuffle, and what they were recorded to do.
struct ShuffleStages {
    std::vector<const trace::Stage*> writers;  ///< The largest first.
    std::map<int, const trace::Task*> readers; ///< By reducer: its latest attempt.
    std::vector<int> writes;                   ///< Positions in Recording::crossings, as is the next.
    std::vector<int> fetches;

    int sideOf(int stage) const;
};

/// Of the shuffle that `stage` writes or reads, or else of the run's largest. It has no writers if there is none.
ShuffleStages findShuffle(const trace::Recording& recording, int stage);
/// They add up to the bytes that were written, and have no pile yet.
std::vector<ShuffleModel::Block> blocksOf(const trace::Recording& recording, const ShuffleStages& stages,
                                          const Lanes& lanes);

} // namespace crossings::analysis
