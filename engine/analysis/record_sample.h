#pragma once

#include "trace/recording.h"

namespace crossings::analysis {

/// The real records that were kept of some crossings, in the order in which their tasks first crossed.
struct RecordSample {
    struct Record {
        int sample;
        int index; ///< In the sample.
        std::string words;
    };
    std::vector<Record> records;
    bool complete = false; ///< No other record crossed.
};

/// `crossings` are positions in Recording::crossings, all at one boundary.
RecordSample sampleOf(const trace::Recording& recording, std::span<const int> crossings);
/// Such as "tea 4".
std::string wordsOf(const Seen& record);

} // namespace crossings::analysis
