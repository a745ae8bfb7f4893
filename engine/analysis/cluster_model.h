#pragma once

#include "analysis/lanes.h"
#include "analysis/subject.h"

namespace crossings::analysis {

/// The paths that a run used.
struct ClusterModel {
    struct Flow {
        trace::Route route; ///< Its places name lanes in place of executors, or none if unknown.
        bool remote;        ///< From one executor to another, even within one lane.
        trace::Series<Bytes> bytes;
    };
    Lanes lanes;
    std::vector<Flow> flows;

    bool uses(trace::Site site) const;
};

Told<ClusterModel> tellCluster(const trace::Recording& recording, bool housekeeping);

} // namespace crossings::analysis
