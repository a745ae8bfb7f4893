#pragma once

#include "ui/player.h"

namespace crossings::ui {

/// The playback controls under the map.
QWidget* makeTransport(Player& player);

} // namespace crossings::ui
