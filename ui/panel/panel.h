#pragma once

#include "ui/player.h"

namespace crossings::ui {

/// The tabs under the map, after Spark's own UI.
QWidget* makePanel(Player& player);

} // namespace crossings::ui
