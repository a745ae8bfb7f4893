#pragma once

#include "ui/export/exporter.h"

namespace crossings::ui {

inline constexpr int longestAnimationSeconds = 1800;

/// Feeds the map's frames to ffmpeg, which writes `file`. False if cancelled.
bool writeAnimation(const Export& request, const Path& file, const Progress& progress);

} // namespace crossings::ui
