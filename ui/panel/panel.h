#pragma once

#include "ui/player.h"

namespace crossings::ui {

/// The tabs under the map, after Spark's own UI.
QWidget* makePanel(Player& player);

/// Choosing a stage is selecting it, so every pane follows.
QWidget* makeStageChooser(Player& player, const char* unchosen);

} // namespace crossings::ui
