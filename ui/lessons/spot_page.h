#pragma once

#include "ui/editor/marks.h"

#include <QWidget>

namespace crossings::ui {

/// Where a class that has clicked its suspects in the editor is shown how it did.
QWidget* makeSpotPage(Marks& marks);

} // namespace crossings::ui
