#pragma once

#include "ui/picture.h"

namespace crossings::ui {

/// The workbench's figures, over the record as live objects beside its bytes in the selected format.
std::unique_ptr<Picture> makeFormatPicture();

} // namespace crossings::ui
