#pragma once

#include "ui/window/workspace.h"

namespace crossings::ui {

/// Chooses what the main picture shows: its topic, the size of a lesson's run, and a run to play beside it.
QWidget* makeSceneBar(Workspace& workspace);

} // namespace crossings::ui
