#pragma once

#include "analysis/bytes.h"
#include "analysis/subject.h"

namespace crossings::analysis {

/// One sampled record on its way across one boundary.
struct RecordModel {
    enum Phase : std::uint8_t { Packing, Compressing, Travelling, Rebuilding };
    /// Where the record's key was seen.
    struct Stop {
        trace::Boundary boundary;
        int sample;
        int record;
    };

    int sample = trace::none;
    int record = 0;
    std::string from;
    std::string to;
    bool staysBytes = false;  ///< Whoever receives it does not look inside.
    bool cameAsBytes = false; ///< The sender passes on what Python had pickled.
    std::array<Time, 4> phases{};
    std::vector<Stop> journey;
    Count encodings = 0; ///< Of records with its key, in all the samples; as is the next.
    Count decodings = 0;
    double compression = 1; ///< The share of its batch's size that is left.
    Inspection inspection;
};

Told<RecordModel> tellRecord(const trace::Recording& recording, const Focus& focus);

} // namespace crossings::analysis
