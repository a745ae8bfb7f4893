#pragma once

#include "trace/recording.h"

namespace crossings::analysis {

/// A position in the animation. Real crossings last microseconds, so the story dwells on the first of each kind.
using StoryTime = std::chrono::duration<long long, std::nano>;

inline double toSeconds(StoryTime time) {
    return std::chrono::duration<double>(time).count();
}
inline StoryTime fromSeconds(double seconds) {
    return std::chrono::duration_cast<StoryTime>(std::chrono::duration<double>(seconds));
}

/// A monotone, invertible, piecewise-linear map of real time. It only ever grows at its end.
class Story {
public:
    /// A notable crossing, which travels from `start` to `end`.
    struct Beat {
        int crossing;
        StoryTime start;
        StoryTime end;

        StoryTime middle() const { return start + ((end - start) / 2); }
        bool operator==(const Beat&) const = default;
    };

    /// Call after each event is added to the recording.
    void extend(const trace::Recording& recording);

    StoryTime at(Time time) const;
    Time realAt(StoryTime time) const;
    StoryTime length() const { return at(horizon_); }
    const std::vector<Beat>& beats() const { return beats_; }
    /// The last beat that had started by then.
    const Beat* beatAt(StoryTime time) const;

private:
    struct Knot {
        Time real;
        StoryTime story;
    };
    using Kind = std::tuple<trace::Boundary, trace::Cargo, trace::Step, trace::Site, bool>;

    /// Stretches the time from then to the horizon.
    void dwell(Time from, StoryTime length);
    StoryTime dwellForHeap(const trace::Recording& recording);

    std::vector<Knot> knots_{{}};
    std::array<std::size_t, 2> collections_{}; ///< Minor and full.
    std::vector<Beat> beats_;
    std::map<std::pair<int, Kind>, int> seenInStage_;
    std::map<Kind, int> stagesSeen_;
    std::size_t crossings_ = 0;
    Time horizon_{};
};

struct Parcel {
    int crossing;
    double progress; ///< From 0 to 1 along its path.
    bool notable;
};

/// What is in flight, the notable one first. Where there are hundreds, an even sample of them.
std::vector<Parcel> parcelsAt(const trace::Recording& recording, const Story& story, StoryTime time);

} // namespace crossings::analysis
