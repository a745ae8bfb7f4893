#pragma once

#include "analysis/replay.h"
#include "trace/run_request.h"

/// A lesson is a folder: lesson.toml, lesson.md and plain PySpark scripts. docs/teaching.md describes the manifest.
namespace crossings::lesson {

struct Knob {
    std::string name;
    std::string label;
    std::string setting; ///< If set, the value goes to this Spark setting; otherwise to the script, as --name.
    std::vector<std::string> values;
    std::size_t initial = 0;

    /// With commas, if it is a number.
    std::string shown(std::size_t position) const;
};

struct Variant {
    std::string name;
    std::string title;
    Path script;
    std::vector<std::string> arguments;
    Settings settings;
    bool fails = false;
};

struct Choice {
    std::string text;
    std::string when; ///< Of a prediction: the claim under which this choice is the right one.
    bool correct = false;
};

struct Question {
    std::string text;
    std::vector<Choice> choices;
    std::string explanation;
};

/// A run of so few records that each can be drawn. It has its own data and settings, under which the mistake happens.
struct SmallRun {
    std::string label;
    std::vector<Variant> variants; ///< One for each of the lesson's, with the knobs' values worked in.
    std::vector<std::string> claims;
};

struct Lesson {
    std::string name;
    std::string title;
    std::string summary;
    int order = 0;
    Path folder;
    std::string introduction; ///< Markdown, as are the next two.
    std::string measurement;  ///< With {{figures}} to fill in from the runs.
    std::string sparkUi;
    std::vector<Knob> knobs;
    std::vector<Variant> variants;
    Question prediction;
    Question quiz;
    std::vector<std::string> claims;
    bool spot = false; ///< The prediction is made by clicking lines of the script.
    trace::Showing showing;
    std::optional<SmallRun> small;
};

/// Positions in each knob's values.
using KnobPositions = std::vector<std::size_t>;
KnobPositions initialPositions(const Lesson& lesson);
trace::RunRequest requestFor(const Lesson& lesson, const Variant& variant, const KnobPositions& positions);

/// The lesson must have a small run.
trace::RunRequest smallRequestFor(const Lesson& lesson, std::size_t variant);

/// Throws an Error of the form "file:line: fault".
Lesson load(const Path& folder);

struct Course {
    std::vector<Lesson> lessons;
    std::vector<std::string> faults; ///< One for each folder that did not load.
};

/// The built-in lessons, then those in CROSSINGS_LESSONS and in `more`. Each is a lesson, or a folder of them.
Course loadCourse(const std::vector<Path>& more = {});
/// Something that people say of Spark. It is settled by a lesson, by a short script, or only on real Spark.
struct Claim {
    std::string text;
    std::string verdict; ///< "true", "false" or "partly".
    std::string finding;
    std::string lesson;
    std::string script;
    std::string prints; ///< Part of the script's output or error, which tests assert.

    bool isRunnable() const { return !lesson.empty() || !script.empty(); }
};
std::vector<Claim> loadClaims();

/// A teacher's running order of lessons and saved runs.
struct Order {
    struct Step {
        std::optional<Lesson> lesson;
        std::shared_ptr<const analysis::Replay> run; ///< Or this, with the question to ask first.
        std::string question;
        std::vector<std::size_t> watched; ///< The variants that are played on the map.
        int minutes = 0;
    };
    std::string title;
    std::vector<Step> steps;
};
/// Throws an Error of the form "file:line: fault".
Order loadOrder(const Path& file, const Course& course);

/// The one that a new user sees first.
const Lesson* firstLesson(const Course& course);

} // namespace crossings::lesson
