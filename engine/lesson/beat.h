#pragma once

#include "analysis/replay.h"

namespace crossings::lesson {

/// The sizes that every lesson may have. Any other name is one of its recorded setups.
inline constexpr std::string_view fullSize = "full";
inline constexpr std::string_view smallSize = "small";

/// A stretch of one run's story, or of two side by side.
struct Watch {
    analysis::Topic topic = analysis::Topic::Map;
    std::optional<trace::Boundary> boundary; ///< Whose record a close-up shows.
    std::string from = "start";              ///< Moments, as `positionOf` reads them.
    std::string until = "end";
    bool housekeeping = false; ///< The map dwells on each task's small messages too, and hurries through nothing.
};

/// A script's job, or how a second script's differs from it.
struct Code {
    std::string from; ///< Words in the first and the last statement to show; all of the job if empty.
    std::string until;
};

/// One figure of each variant, or several figures of one.
struct Bars {
    std::vector<std::string> metrics;
    std::string label;
};

/// A page of the Spark UI.
struct Page {
    std::string view;
    std::vector<std::string> columns; ///< All of them, if empty; likewise the rows.
    std::vector<std::string> rows;
};

/// What the script printed, with its error if it failed.
struct Output {};

struct Image {
    Path file;
};

/// The class clicks the lines of the script that it suspects.
struct Hunt {};

/// A running order's title or recap.
struct Outline {
    struct Item {
        std::string heading;
        std::string detail;
    };
    std::string title;
    std::vector<Item> items;
};

/// A teacher's own recording.
struct Saved {
    std::shared_ptr<const analysis::Replay> run;
    analysis::Topic topic = analysis::Topic::Map;
    analysis::Span span{};
};

/// One figure of several of a teacher's own recordings.
struct Compared {
    std::vector<std::shared_ptr<const analysis::Replay>> runs;
    std::string metric;
};

using Show = std::variant<Watch, Code, Bars, Page, Output, Image, Hunt, Outline, Saved, Compared>;

struct Choice {
    std::string text;
    std::string when; ///< Of a prediction: the claim under which this choice is the right one.
    bool correct = false;
};

/// One click of a lesson: a few sentences, and what the picture shows.
struct Beat {
    std::string title;
    std::string say; ///< Markdown, with {{figures}} to fill in, as is the explanation.
    Show show;
    std::vector<std::string> variants; ///< Those that it shows.
    std::string size{fullSize};
    bool sparkAlone = false;        ///< Recorded figures go without this engine's beside them.
    std::optional<int> stage;       ///< Among those that ran, from 0, or from the end if negative.
    std::vector<std::string> light; ///< Parts of the picture.
    std::vector<std::string> lines; ///< Words in the statements to light.
    std::vector<Choice> choices;
    std::string explanation;
    std::string notes; ///< For the presenter alone.
    bool isCover = false;
    int line = 0; ///< In the manifest.

    bool predicts() const { return !choices.empty() && !choices.front().when.empty(); }
    bool quizzes() const { return !choices.empty() && !predicts(); }
};

/// Plain text as a beat's Markdown, in which no mark has a meaning.
std::string asProse(std::string_view plain);
/// Markdown in which two braces do not begin a figure.
std::string withoutFigures(std::string markdown);

/// The prediction that this beat settles: a chart settles the one before it, and so does the last beat.
std::optional<std::size_t> predictionSettledAt(std::span<const Beat> beats, std::size_t index);

/// Where a moment lies in a run's story: "start", "end", "job N", or "first", "during" or "last" and what happens,
/// such as "first remote fetch". Throws an Error that lists what does happen.
analysis::StoryTime positionOf(std::string_view moment, const trace::Recording& recording,
                               const analysis::Story& story);

} // namespace crossings::lesson
