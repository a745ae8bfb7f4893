#pragma once

#include "ui/lessons/guide.h"

namespace crossings::ui {

/// A chooser for each knob of the guide's lesson, and a way back to the lesson's own values.
QWidget* makeKnobPanel(Guide& guide);

} // namespace crossings::ui
