#pragma once

#include "lesson/beat.h"
#include "trace/run_request.h"

/// A lesson is a folder: lesson.toml and plain PySpark scripts. docs/writing-lessons.md describes the manifest.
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
    std::string ownSize; ///< In a setup: how its size differs from that of the others.
    Path twin;           ///< The Scala that the script stands for, if any. The lesson shows it, and real Spark runs it.
};

/// The variants with data and settings of their own: so few records that each can be drawn, or a size at which they
/// were recorded on real Spark.
struct Setup {
    std::string name;
    std::string label;
    std::vector<Variant> variants; ///< With the knobs' values worked in. A small run has all of the lesson's.
    std::vector<std::string> claims;
    bool recordedHere = false; ///< It comes with this engine's runs too.
    int rounds = 0;            ///< On Spark.
};

struct Lesson {
    std::string name;
    std::string title;
    std::string summary;
    std::string chapter;
    std::string takeaway; ///< One sentence, for a running order's recap.
    int order = 0;
    Path folder;
    std::vector<Knob> knobs;
    std::vector<Variant> variants;
    std::vector<Beat> beats;
    std::vector<std::string> claims;
    trace::Showing showing;
    std::optional<Setup> small;
    std::vector<Setup> recorded;

    bool isBuiltIn() const { return showing.madeUpData; }
    /// Throws an Error that lists the names.
    std::size_t variantNamed(std::string_view variant) const;
    const Setup* findRecorded(std::string_view setup) const;
    Path cover() const { return folder / "cover.png"; }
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

/// A lesson, or a folder of them.
Course loadFolder(const Path& folder);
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

} // namespace crossings::lesson
