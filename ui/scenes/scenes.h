#pragma once

#include "ui/scenes/easel.h"

/// A painter for each topic. Each fits 32 by 21 ems, and draws one run on a scale that suits all that are on show.
namespace crossings::ui {

/// One run at one moment.
struct Take {
    const analysis::Replay& replay;
    std::shared_ptr<const analysis::Telling> telling;
    analysis::StoryTime position;

    const trace::Recording& recording() const { return replay.recording(); }
    const analysis::Story& story() const { return telling->story; }
    Time now() const { return story().realAt(position); }
    /// Of the flight that lands at that moment.
    double progressTo(Time time) const { return story().leadingTo(time).progress(position); }
    template <class Model>
    const Model& model() const {
        return std::get<Model>(telling->model);
    }
};
using Takes = std::span<const Take>;

/// The greatest that `measure` gives for any of the runs.
template <class Model>
double mostOf(Takes takes, const auto& measure) {
    double most = 0;
    for (const Take& take : takes) {
        most = std::max(most, double(measure(take.model<Model>())));
    }
    return most;
}

/// Each returns false if the run has nothing for it to draw.
bool paintCluster(Easel& easel, QRectF area, const Take& take, Takes all);
bool paintShuffle(Easel& easel, QRectF area, const Take& take, Takes all);
bool paintClosure(Easel& easel, QRectF area, const Take& take, Takes all);
bool paintMemory(Easel& easel, QRectF area, const Take& take, Takes all);
bool paintPipe(Easel& easel, QRectF area, const Take& take, Takes all);
bool paintDriver(Easel& easel, QRectF area, const Take& take, Takes all);
bool paintRecord(Easel& easel, QRectF area, const Take& take, Takes all);

/// A key has the same colour in every scene, and in every run on show.
class KeyColors {
public:
    explicit KeyColors(Takes takes);
    QColor operator()(const std::string& key) const;

private:
    std::vector<std::string> shuffled_; ///< Sorted.
};

/// Equal boxes, one above another.
std::vector<QRectF> stacked(const QRectF& area, int count, double gap);
/// "One square is 8 KiB. One dot is 500 sales." A unit of 0 is left out.
std::string scaleNote(double bytesInSquare, double recordsInDot, const std::string& noun);

} // namespace crossings::ui
