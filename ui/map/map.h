#pragma once

#include "ui/picture.h"

namespace crossings::ui {

/// The boundary map with its caption. It scales its type to its size.
std::unique_ptr<Picture> makeMap();
/// The compared runs' maps at their ends. Path widths are on one absolute scale.
std::unique_ptr<Picture> makeMapGrid();

} // namespace crossings::ui
