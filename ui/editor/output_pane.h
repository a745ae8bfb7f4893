#pragma once

#include "ui/player.h"

namespace crossings::ui {

/// What the run printed, and why it failed. It is shown at once; what comes after the playhead is paler.
QWidget* makeOutputPane(Player& player);

} // namespace crossings::ui
