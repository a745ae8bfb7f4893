#pragma once

#include "ui/picture.h"

namespace crossings::ui {

using ChartSource = std::function<analysis::Chart(const Scene&)>;

/// Only for the GUI thread, as Qt Charts is, unless the chart is a finding. A slide has a title of its own, and so
/// leaves `titled` off.
std::unique_ptr<Picture> makeChart(ChartSource source, bool titled);
/// Less the series that the scene hides; of a lone series, less those bars.
analysis::Chart filtered(analysis::Chart chart, const Scene& scene);
/// The names that a scene can hide.
std::vector<std::string> seriesNames(const analysis::Chart& chart);

} // namespace crossings::ui
