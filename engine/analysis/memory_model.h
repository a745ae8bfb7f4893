#pragma once

#include "analysis/subject.h"

namespace crossings::analysis {

/// Where one executor kept its blocks, and what became of them.
struct MemoryModel {
    enum class Shelf : std::uint8_t { Memory, Disk, Lost, Redone, Spilled };
    static constexpr std::size_t shelves = 5;
    enum class Form : std::uint8_t { Bytes, Objects, Columns };

    /// A block's time on one shelf.
    struct Stay {
        Shelf shelf;
        Form form = Form::Bytes;
        int dataset = 0; ///< Counted from the first that was cached.
        int partition = 0;
        Bytes bytes = 0; ///< 0 for a block that never fitted, and so was never weighed.
        Time from = trace::never;
        Time to = trace::never;
        int origin = trace::none; ///< The stay that it came from; none if a task made it.
    };

    int executor = 0;
    Bytes pool = 0;
    Bytes heap = 0;                ///< 0 unless the script made JVM objects.
    std::vector<int> datasetLines; ///< Where the script cached each.
    std::vector<Stay> stays;
    std::array<Bytes, shelves> fullest{};
    std::array<Count, shelves> arrivals{};
    std::vector<trace::Collected> collections;
    Duration paused{};

    bool isEmpty() const { return stays.empty() && heap == 0; }
};

/// Of the executor that ran `task`, or else the one that cached and spilled most often.
Told<MemoryModel> tellMemory(const trace::Recording& recording, int task);

} // namespace crossings::analysis
