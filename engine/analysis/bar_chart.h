#pragma once

#include "analysis/quantities.h"

namespace crossings::analysis {

/// One bar for each variant: the median of its runs, with their range where they differ.
/// Its headline sets the first of `subjects`, or else the least, against the second, or else the one that differs most.
Chart barChart(const std::vector<Variant>& variants, const Quantity& quantity,
               std::span<const std::string> subjects = {});
/// Likewise, for several figures of one unit.
Chart barChart(const Variant& variant, const std::vector<Quantity>& figures, std::span<const std::string> subjects);
/// The bytes in which they differ most, since bytes repeat from run to run. If they hardly do, their time.
std::string mostTellingMetric(const std::vector<Variant>& variants);
/// Where both engines are among them, each says which one ran it.
std::vector<Variant> withEngines(std::vector<Variant> variants);

} // namespace crossings::analysis
