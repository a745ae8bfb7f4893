#pragma once

#include "analysis/lanes.h"
#include "analysis/subject.h"

namespace crossings::analysis {

/// The run's heaviest function and its heaviest broadcast value: each packed once, and unpacked many times.
struct ClosureModel {
    struct Shipment {
        bool isBroadcast = false;
        Bytes bytes = 0;
        std::vector<trace::Capture> captures; ///< The heaviest of what it holds, none inside another.
        Time packed = trace::never;
        std::vector<trace::Series<Bytes>> copies; ///< By lane: an entry for each time that it is unpacked.

        Count copiesInAll() const;
    };
    Lanes lanes;
    std::vector<Shipment> shipments;
    std::optional<trace::ClosureShipped> refused;
};

Told<ClosureModel> tellClosure(const trace::Recording& recording);

} // namespace crossings::analysis
