#pragma once

#include "analysis/comparison.h"

namespace crossings::analysis {

/// One figure of a whole run, as a lesson's text or a sweep names it.
struct Quantity {
    std::string name;
    std::string label;
    Unit unit;
    Probe probe;
};

const std::vector<Quantity>& quantities();
/// Also knows printed.LABEL. Throws an Error for any other name.
Quantity quantityNamed(const std::string& name);

} // namespace crossings::analysis
