#pragma once

#include <QComboBox>

namespace crossings::ui {

/// Of every figure of a run. Each item's data is the figure's name.
QComboBox* makeMetricChooser(const std::string& chosen);

} // namespace crossings::ui
