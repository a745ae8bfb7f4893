#pragma once

#include "analysis/lanes.h"
#include "analysis/record_sample.h"
#include "analysis/subject.h"

namespace crossings::analysis {

/// The results of the job that brought home the most.
struct DriverModel {
    enum class Fate : std::uint8_t { Held, OverTheCap, OutOfMemory };

    Lanes lanes;
    int job = 0;
    std::string noun;                          ///< Not the lesson's own, since a result is seldom what went in.
    std::vector<trace::Series<Bytes>> results; ///< By lane.
    Bytes bytes = 0;
    Count records = 0;
    trace::Series<Bytes> toScript;
    Count recordsToScript = 0;
    bool handsOverColumns = false; ///< As Arrow, from which the script builds no objects.
    Bytes cap = 0;                 ///< spark.driver.maxResultSize; 0 for none.
    Bytes memory = 0;
    Fate fate = Fate::Held;
    Time refused = trace::never;
    std::vector<int> crossings; ///< Of the results, as positions in Recording::crossings.
    RecordSample sample;
    std::vector<Count> staying; ///< By lane: records that the job read, if far fewer came home.
};

Told<DriverModel> tellDriver(const trace::Recording& recording);

} // namespace crossings::analysis
