#pragma once

#include "ui/export/exporter.h"

namespace crossings::ui {

inline constexpr int longestAnimationSeconds = 1800;

/// Feeds the map's frames to ffmpeg, which writes `file`. False if cancelled.
bool writeAnimation(const Export& request, const Path& file, const Progress& progress);

/// A stretch of a story, which then holds its last picture.
struct Film {
    QSize size;
    analysis::Span span;
    std::function<QImage(analysis::StoryTime)> pictureAt;
    std::optional<double> seconds; ///< With the hold. Unless set, the story keeps its own pace.
    int framesPerSecond = 30;

    double length() const;
    analysis::StoryTime positionAt(double second) const;
};

Film filmOf(const Export& request);
/// False if cancelled. The film's sides must be even, as H.264 needs.
bool writeMp4(const Film& film, const Path& file, const Progress& progress);

} // namespace crossings::ui
