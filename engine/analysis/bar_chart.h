#pragma once

#include "analysis/quantities.h"

namespace crossings::analysis {

/// One bar for each variant: the median of its runs, with their range where they differ.
Chart barChart(const std::vector<Variant>& variants, const Quantity& quantity);

} // namespace crossings::analysis
