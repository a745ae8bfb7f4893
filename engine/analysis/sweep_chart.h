#pragma once

#include "analysis/charts.h"

namespace crossings::analysis {

/// A sweep is only its runs, each of which knows its variant and the values that were varied.
bool isSweep(const std::vector<const Replay*>& runs);

/// The metric against the first varied value, with a line for each variant and each second value.
Chart sweepChart(const std::vector<const Replay*>& runs, const ChartLook& look);

} // namespace crossings::analysis
