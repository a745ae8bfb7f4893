#pragma once

#include "ui/panel/table_view.h"

namespace crossings::ui {

/// A table for a slide: as many rows and columns as stay legible, with a note on the rest.
std::unique_ptr<Picture> makeTablePicture(TableSource source);

} // namespace crossings::ui
