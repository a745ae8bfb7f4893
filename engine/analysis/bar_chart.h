#pragma once

#include "analysis/quantities.h"

namespace crossings::analysis {

/// One bar for each variant: the median of its runs, with their range where they differ.
/// Its headline sets `subject`, or else the least, against the one that differs most from it.
Chart barChart(const std::vector<Variant>& variants, const Quantity& quantity, std::string_view subject = {});
/// The bytes in which they differ most, since bytes repeat from run to run. If they hardly do, their time.
std::string mostTellingMetric(const std::vector<Variant>& variants);
/// Where both engines are among them, each says which one ran it.
std::vector<Variant> withEngines(std::vector<Variant> variants);

} // namespace crossings::analysis
