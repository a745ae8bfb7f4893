#pragma once

#include "lesson/shelf.h"
#include "ui/picture.h"
#include "ui/window/document.h"

namespace crossings::ui {

/// A beat, with its runs found and its figures filled in.
struct Staged {
    std::string say;
    std::string explanation;
    std::shared_ptr<Poster> poster; ///< If set, it is shown in place of the runs.
    std::shared_ptr<const analysis::Replay> run = std::make_shared<analysis::Replay>();
    std::shared_ptr<const analysis::Replay> beside;
    analysis::Topic topic = analysis::Topic::Map;
    bool housekeeping = false;
    analysis::Focus focus;
    analysis::Span span{};
    std::vector<std::string> lit;

    /// As the beat ends, in the theme and type of `look`.
    Scene scene(const Scene& look) const;
};

/// Turns a lesson's beats into pictures, for the window and for whatever else plays them.
class Stager {
public:
    /// Gives the runs of a request that have been made so far.
    using Finder = std::function<lesson::Replays(const trace::RunRequest&)>;

    Stager(const OpenLesson& open, Finder find, lesson::Shelf& shelf)
        : open_(open), lesson_(open.lesson), find_(std::move(find)), shelf_(shelf) {}

    /// The runs that must still be made before that beat can be staged.
    std::vector<trace::RunRequest> lacking(std::span<const lesson::Beat> beats, std::size_t index) const;
    /// With no picture.
    Staged wordsOf(const lesson::Beat& beat) const;
    /// Throws an Error if the beat finds nothing to show.
    Staged stage(const lesson::Beat& beat) const;
    /// Of the lesson's runs. They hold on to this stager.
    lesson::Figures figures() const;
    lesson::Replays runsOf(const lesson::RunName& name) const;
    /// The right choice of a prediction or a check, if exactly that can be said.
    std::optional<std::size_t> answerTo(const lesson::Beat& beat) const;
    /// Full, in place of small, once a knob has been turned.
    std::string sizeOf(const lesson::Beat& beat) const;

private:
    /// The runs of some variants that have one source.
    struct Source {
        std::string size;
        bool onSpark = false;
    };
    std::vector<Source> sourcesOf(const lesson::Beat& beat) const;
    /// Throws an Error if they are not there, or failed where the lesson does not expect it.
    lesson::Replays soundRuns(const std::string& variant, const Source& source) const;
    std::string titleOf(const std::string& variant) const;
    /// With its own size, if it has one there.
    std::string titleOf(const std::string& variant, const Source& source) const;
    std::string headingOf(const Source& source) const;

    void stageWatch(const lesson::Beat& beat, const lesson::Watch& watch, Staged& staged) const;
    void stageBars(const lesson::Beat& beat, const lesson::Bars& bars, Staged& staged) const;
    void stagePage(const lesson::Beat& beat, const lesson::Page& page, Staged& staged) const;
    void stageOutput(const lesson::Beat& beat, Staged& staged) const;
    void stageCode(const lesson::Beat& beat, Staged& staged) const;

    const OpenLesson& open_;
    const lesson::Lesson& lesson_;
    Finder find_;
    lesson::Shelf& shelf_;
};

} // namespace crossings::ui
