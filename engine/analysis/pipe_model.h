#pragma once

#include "analysis/record_sample.h"
#include "analysis/subject.h"

namespace crossings::analysis {

/// What the tasks of one stage piped to their Python workers and back.
struct PipeModel {
    struct Way {
        trace::Series<Bytes> bytes;
        Count records = 0;
        Count batches = 0;
        Format format = Format::Pickle;
        std::vector<int> crossings; ///< Positions in Recording::crossings.
        RecordSample sample;

        /// Such as "5,000 pickles".
        std::string parcels() const;
    };

    int stage = trace::none; ///< None if no record was piped.
    Way out;
    Way back;
    trace::Series<Count> messages;
    trace::Series<Duration> packing; ///< CPU time, on both sides of the pipe.
    bool jvmHoldsRows = false;       ///< An RDD's records are only ever bytes to it.

    /// The times of so few records are those of first calls, and say nothing of the format.
    bool isTooSmallToTime() const { return out.sample.complete || back.sample.complete; }
    const char* noun() const { return jvmHoldsRows ? "row" : "record"; }
};

/// Of `stage` if it piped anything, or else of the stage that piped most.
Told<PipeModel> tellPipe(const trace::Recording& recording, int stage);

} // namespace crossings::analysis
