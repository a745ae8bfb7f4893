#pragma once

#include "analysis/comparison.h"

#include <boost/json/fwd.hpp>

namespace crossings::analysis {

/// How every JSON report begins.
inline constexpr std::string_view reportStart = "{\n \"application\": {";

/// For a terminal: the outcome, bytes and time at each boundary, and the findings.
std::string summaryText(const Replay& replay);
std::string reportJson(const Replay& replay);
std::string comparisonJson(const Comparison& comparison);
std::string toJsonText(const boost::json::value& value);

} // namespace crossings::analysis
