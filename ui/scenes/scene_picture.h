#pragma once

#include "ui/picture.h"

namespace crossings::ui {

/// The scene's subject with its caption, for its run and for those beside it. It scales its type to its size.
std::unique_ptr<Picture> makeScenePicture();
/// The compared runs' maps at their ends.
std::unique_ptr<Picture> makeComparedMaps();

} // namespace crossings::ui
