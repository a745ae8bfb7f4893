#pragma once

#include "ui/export/slide.h"

namespace crossings::ui {

struct Export {
    Slide slide;
    Path output; ///< Its extension gives the format.
    /// For an animation: its in and out points, and how long it plays. Unless set, all of the story at its own pace.
    std::optional<analysis::StoryTime> from;
    std::optional<analysis::StoryTime> to;
    std::optional<double> seconds;
    trace::Data data = trace::Data::Withheld;

    std::string format() const;
    /// Whether it takes many pictures. Those are of the map alone, and so may be made on any thread.
    bool isLong() const;
    /// Throws an Error if there is no such view, or it has no such format.
    void check() const;
};

/// Hears the share that is done, and returns false to cancel.
using Progress = std::function<bool(double)>;

std::vector<std::string> formatsFor(const View& view);
/// Replaces the file only once the new one is whole. False if cancelled; throws an Error that names any other cause.
bool write(Export request, const Progress& progress);

} // namespace crossings::ui
