#pragma once

#include "trace/recording.h"

#include <functional>

namespace crossings::analysis {

/// A position in the animation. Real crossings last microseconds, so a story is paced by what happens, not by the
/// clock.
using StoryTime = std::chrono::duration<long long, std::nano>;

inline double toSeconds(StoryTime time) {
    return std::chrono::duration<double>(time).count();
}
inline StoryTime fromSeconds(double seconds) {
    return std::chrono::duration_cast<StoryTime>(std::chrono::duration<double>(seconds));
}

/// Something that a picture shows happening.
struct Cue {
    Time at;
    const char* name = ""; ///< By which a lesson can stop at it.
    int kind = 0;          ///< The story dwells on the first of each kind.
    trace::Boundary boundary = trace::Boundary::Task;
    int crossing = trace::none; ///< Position in Recording::crossings, if it is one.
    int item = trace::none;     ///< For the caption: a position in some list of the picture's model.
    int dwell = 1;              ///< How many times as long as usual it takes, when it is notable.
    bool leadsIn = false;       ///< It is hurried through if it comes before all that matters.
};

/// The part of a story in which something moves.
struct Span {
    StoryTime start;
    StoryTime end;

    StoryTime middle() const { return start + ((end - start) / 2); }
    /// From 0 to 1.
    double progress(StoryTime position) const;
    /// The turn of one of `count` things that set off one after another.
    Span turn(std::size_t index, std::size_t count) const;
    bool operator==(const Span&) const = default;
};

/// A monotone, piecewise-linear map between real time and the animation.
class Story {
public:
    /// A notable cue, to which a step goes.
    struct Beat : Span {
        trace::Boundary boundary;
        int crossing;
        std::string caption;

        bool operator==(const Beat&) const = default;
    };
    using Captioner = std::function<std::string(const Cue&)>;

    Story() = default;
    Story(const trace::Recording& recording, std::vector<Cue> cues, const Captioner& captionOf);

    StoryTime at(Time time) const;
    /// When every cue up to that moment has landed, and no later one has set off.
    StoryTime landedBy(Time time) const;
    Time realAt(StoryTime position) const;
    StoryTime length() const { return knots_.back().story; }
    /// When the last cue has landed.
    StoryTime closing() const { return knots_.size() > 1 ? knots_[knots_.size() - 2].story : StoryTime(); }
    const std::vector<Beat>& beats() const { return beats_; }
    /// The last beat that had started by then.
    const Beat* beatAt(StoryTime position) const;
    /// The flight that lands at that moment. One that never lands never starts.
    Span leadingTo(Time time) const;

    /// When the first and the last cue of one name land.
    struct Landings {
        Time first;
        Time last;
    };
    const std::map<std::string_view, Landings>& landings() const { return landings_; }

private:
    struct Knot {
        Time real;
        StoryTime story;
    };

    std::vector<Knot> knots_{{Time(-1), {}}};
    std::vector<Beat> beats_;
    std::map<std::string_view, Landings> landings_;
};

/// One of the equal squares into which a flow of bytes is cut.
struct Grain {
    double share; ///< Of a whole square; less than 1 for the last.
    Span span;
};

/// The flight of the square that brings a running total up to `amount`.
Span flightAt(const Story& story, const trace::Series<Bytes>& total, double amount);
std::vector<Grain> grainsOf(const Story& story, const trace::Series<Bytes>& total, double unit);

} // namespace crossings::analysis
