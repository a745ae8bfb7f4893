#pragma once

#include "ui/player.h"

namespace crossings::ui {

/// What the run printed, and why it failed. It is shown at once; what comes after the playhead is paler.
/// After a cell that made only a plan, it offers to `count` that.
QWidget* makeOutputPane(Player& player, const std::function<void()>& count);

} // namespace crossings::ui
