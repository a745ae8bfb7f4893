#pragma once

#include "ui/picture.h"

namespace crossings::ui {

/// The stages of one job with the script's calls inside, and the shuffles between them.
std::unique_ptr<Picture> makeStageGraph();

} // namespace crossings::ui
