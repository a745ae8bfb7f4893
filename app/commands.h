#pragma once

#include "analysis/replay.h"
#include "analysis/sweep_chart.h"
#include "lesson/sweep.h"

/// Each returns the exit status, or throws an Error for bad input.
namespace crossings::app {

enum Status : std::uint8_t { Success = 0, Failure = 1, WrongUsage = 2, Interrupted = 130 };

struct RunOptions {
    trace::RunRequest request;
    Path save;
    Path report;
    trace::Data data = trace::Data::Withheld;
    bool small = false;
};

struct SweepOptions {
    trace::RunRequest base; ///< Its script may name a lesson.
    std::vector<lesson::Axis> axes;
    std::vector<std::string> variants;
    int repeats = 1;
    Path save;
};

struct ExportOptions {
    std::vector<Path> files;
    std::string view;
    Path output;
    int stage = trace::none;
    int job = trace::none;
    std::string boundary;
    std::string format;
    analysis::ChartLook chart;
    int width = 0; ///< 0 for the format's own.
    int height = 0;
    std::string theme = "light";
    std::string title;
    double typeScale = 1;
    bool transparent = false;
    trace::Data data = trace::Data::Withheld;
    std::vector<std::string> hidden;
    std::vector<std::string> highlighted;
    std::optional<double> at;
    std::optional<double> from;
    std::optional<double> to;
    std::optional<double> seconds;
    bool housekeeping = false;
};

int run(RunOptions options, analysis::Replay& replay);
int report(const Path& file, bool json, trace::Data data);
int compare(const std::vector<Path>& files, int job, bool json);
int exportView(const ExportOptions& options);
int sweep(const SweepOptions& options);
int scan(const std::vector<Path>& paths, bool json);
int lessons(bool json);
/// Those in `folder`, or else the whole course. With `covers`, it draws each lesson's cover.png again.
int checkLessons(const Path& folder, bool covers);
/// `subjects` are recordings, or one lesson, running order or "course".
int publish(const std::vector<Path>& subjects, const Path& output, trace::Data data, bool dark);
int answers(const std::vector<Path>& files, const Path& output);
int window(const Path& file);

void print(std::FILE* stream, std::string_view words);
/// Throws an Error if something printed to stdout was lost.
void checkOutput();
std::vector<std::shared_ptr<const analysis::Replay>> loadAll(const std::vector<Path>& files, trace::Data data);
std::vector<const analysis::Replay*> pointersTo(const std::vector<std::shared_ptr<const analysis::Replay>>& runs);
/// Throws an Error if two of an input and its outputs are one file.
void requireDistinct(std::initializer_list<Path> files);
/// Shows how far `work` has come on a terminal, and tells it of Ctrl-C. It returns false if it was cancelled.
int withProgress(const std::function<bool(const std::function<bool(double)>&)>& work);
/// Runs until the end or Ctrl-C. `grew` is called as it goes, and returns false to stop the run.
void record(const trace::RunRequest& request, analysis::Replay& replay, const std::function<bool()>& grew);

} // namespace crossings::app
