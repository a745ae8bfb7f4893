#include "analysis/vocabulary.h"
#include "app/commands.h"
#include "app/lesson_names.h"
#include "base/installation.h"
#include "base/platform.h"
#include "base/text.h"
#include "ui/lessons/users_course.h"

#include <CLI/CLI.hpp>

#include <ranges>

using namespace crossings;
using namespace crossings::app;

namespace {

/// The options that run and sweep share.
void addSurroundings(CLI::App& command, trace::RunRequest& request) {
    const auto addPairs = [&](const char* name, Settings& into, const char* help, const char* form) {
        command
            .add_option_function<std::vector<std::string>>(
                name,
                [=, &into](const std::vector<std::string>& pairs) {
                    for (const std::string& pair : pairs) {
                        // A source's name may hold = too, as in day=1, but hardly ever its stand-in's.
                        const std::size_t equals = name == std::string_view("--conf")
                                                       ? pair.find('=')
                                                       : pair.substr(0, pair.find("schema:")).rfind('=');
                        if (equals == 0 || equals == std::string::npos) {
                            throw CLI::ValidationError(name,
                                                       text("should be written as {}, but one is '{}'", form, pair));
                        }
                        into[pair.substr(0, equals)] = pair.substr(equals + 1);
                    }
                },
                help)
            ->type_name(form)
            ->allow_extra_args(false);
    };
    addPairs("--conf", request.settings, "A Spark setting; may be repeated", "KEY=VALUE");
    addPairs("--source", request.sources, "A file, or schema:SCHEMA, to stand in for a path or table; may be repeated",
             "NAME=FILE");
    command
        .add_option_function<std::string>(
            "--py-files", [&](const std::string& files) { request.settings["spark.submit.pyFiles"] = files; },
            "Files for the Python path, separated by commas")
        ->type_name("FILES");
    command.add_option("--python", request.python, "Your own interpreter, so that your libraries import")
        ->type_name("PATH");
    command.add_option("--spark", request.sparkMaster, "Run on real Spark, through your spark-submit")
        ->type_name("MASTER");
    command.add_flag("!--no-skip", request.skipsMagics, "Fail at a notebook's magics and dbutils calls");
}

void addWithData(CLI::App& command, trace::Data& data) {
    command.add_flag_callback(
        "--with-data", [&data] { data = trace::Data::Included; },
        "Keep sampled records, keys and the values in plans. Secrets are still hidden");
}

void addRun(CLI::App& cli, int& status) {
    const auto options = std::make_shared<RunOptions>();
    auto* command =
        cli.add_subcommand("run", "Run a PySpark script or notebook. All that follows SCRIPT goes to the script");
    command->usage("Usage: crossings run [OPTIONS] SCRIPT [ARGS]")
        ->prefix_command(CLI::PrefixCommandMode::PositionalOnly);
    addSurroundings(*command, options->request);
    command->add_option("--save", options->save, "Write the recording")->type_name("FILE.crossings");
    addWithData(*command, options->data);
    command->add_option("--report", options->report, "Write the JSON report")->type_name("FILE.json");
    command->add_option("--title", options->request.title, "The run's name in comparisons and exports");
    command->add_flag("--small", options->small, "Of LESSON:VARIANT in place of SCRIPT: its small run");
    command->callback([=, &status] {
        trace::RunRequest& request = options->request;
        request.arguments = command->remaining();
        if (request.arguments.empty()) {
            throw CLI::RequiredError("SCRIPT");
        }
        if (request.arguments.front().starts_with('-')) {
            throw CLI::ValidationError(request.arguments.front(),
                                       "not an option of run; a script's own options follow SCRIPT");
        }
        request.script = request.arguments.front();
        request.arguments.erase(request.arguments.begin());
        takeLessonIfNamed(*options);
        analysis::Replay replay;
        status = run(*options, replay);
    });
}

void addSweep(CLI::App& cli, int& status) {
    const auto options = std::make_shared<SweepOptions>();
    auto* command =
        cli.add_subcommand("sweep", "Run a lesson's variants, or a script, over every combination of some values");
    command->add_option("LESSON", options->base.script, "A lesson's name or folder, or a script")->required();
    command
        ->add_option_function<std::vector<std::string>>(
            "--over",
            [=](const std::vector<std::string>& given) {
                for (const std::string& one : given) {
                    const std::size_t equals = one.find('=');
                    if (equals == std::string::npos) {
                        throw CLI::ValidationError("--over",
                                                   text("should be written as NAME=V1,V2, but one is '{}'", one));
                    }
                    options->axes.push_back(lesson::axisOf(one.substr(0, equals), one.substr(equals + 1)));
                }
            },
            "A knob, script option or setting. Two may vary; any with one value is held there")
        ->type_name("NAME=V1,V2,...")
        ->allow_extra_args(false)
        ->required();
    command->add_option("--variants", options->variants, "Only these of the lesson's")
        ->delimiter(',')
        ->allow_extra_args(false);
    command->add_option("--repeats", options->repeats, "Runs of each point, for a median and a range")
        ->check(CLI::Range(1, 1000));
    command->add_option("--save", options->save)->type_name("FILE")->required();
    addSurroundings(*command, options->base);
    command->callback([=, &status] { status = sweep(*options); });
}

void addExport(CLI::App& cli, int& status) {
    const auto options = std::make_shared<ExportOptions>();
    auto* command =
        cli.add_subcommand("export", "Write a view as png, svg, pdf, csv, html, mp4 or gif, by OUT's extension");
    command
        ->add_option("FILE", options->files,
                     "Recordings. Unless the view compares, the first is drawn, on an axis that fits them all")
        ->required();
    command->add_option("--view", options->view, "Such as bars, map, shuffle, record, timeline, boundaries or summary")
        ->required();
    command->add_option("-o,--output", options->output)->type_name("OUT")->required();
    command->add_option("--stage", options->stage, "For the views of one stage; the last by default")
        ->check(CLI::NonNegativeNumber);
    command->add_flag("--housekeeping", options->housekeeping, "On the map, dwell on each task's small messages too");
    command->add_option("--boundary", options->boundary, "For the view record; the busiest by default")
        ->check(CLI::IsMember(analysis::boundaryTerms() | std::views::transform(&analysis::BoundaryTerm::key) |
                              std::ranges::to<std::vector<std::string>>()));
    command->add_option("--format", options->format, "For the view formats: whose bytes to show; Java by default");
    command->add_option("--metric", options->chart.metric,
                        "For the views bars and sweep: time by default, or such as shuffle.bytes");
    command
        ->add_option("--highlight", options->highlighted,
                     "A bar or line that keeps its colour, while the rest are grey")
        ->allow_extra_args(false);
    command->add_option("--callout", options->chart.callout, "For the views bars and sweep: words that point at it");
    command
        ->add_option_function<std::string>(
            "--log",
            [=](const std::string& axes) {
                options->chart.logX = axes.contains('x');
                options->chart.logY = axes.contains('y');
            },
            "A sweep's logarithmic axes; by default, those that span widely")
        ->check(CLI::IsMember({"none", "x", "y", "xy"}));
    command->add_option("--job", options->job, "Compare this job alone")->check(CLI::NonNegativeNumber);
    command
        ->add_option_function<std::string>(
            "--size",
            [=](const std::string& size) {
                const auto sides = split(lowered(size), 'x');
                options->width = sides.size() == 2 ? parseNumber<int>(sides[0]).value_or(0) : 0;
                options->height = sides.size() == 2 ? parseNumber<int>(sides[1]).value_or(0) : 0;
                if (std::min(options->width, options->height) < 160 ||
                    std::max(options->width, options->height) > 8192) {
                    throw CLI::ValidationError("--size", "should be WxH, each from 160 to 8192, such as 1920x1080");
                }
            },
            "1920x1080 by default, and 960x540 for a GIF")
        ->type_name("WxH");
    command->add_option("--theme", options->theme)->check(CLI::IsMember({"light", "dark"}));
    command->add_option("--title", options->title);
    command->add_option("--type-scale", options->typeScale, "1 is the usual size of type")->check(CLI::Range(0.5, 2.0));
    command->add_flag("--transparent", options->transparent, "No background");
    command->add_option("--hide", options->hidden, "A series or bar to leave out; may be repeated")
        ->allow_extra_args(false);
    addWithData(*command, options->data);
    const auto storySeconds = CLI::Range(0.0, 1e9);
    command->add_option("--at", options->at, "The moment of a still, in seconds of story time; the end by default")
        ->check(storySeconds);
    command->add_option("--from", options->from, "An animation's in point, in seconds of story time")
        ->check(storySeconds);
    command->add_option("--to", options->to, "Its out point")->check(storySeconds);
    command->add_option("--length", options->seconds, "How many seconds it plays")->check(CLI::Range(0.1, 1e9));
    command->callback([=, &status] { status = exportView(*options); });
}

void addPublishing(CLI::App& cli, int& status) {
    struct Options {
        std::vector<Path> files;
        Path output;
        trace::Data data = trace::Data::Withheld;
        std::string theme = "light";
    };
    const auto options = std::make_shared<Options>();
    auto* publishing =
        cli.add_subcommand("publish", "Write a deck (pptx or pdf) or a web page (html), by OUT's extension");
    publishing->add_option("WHAT", options->files, "A lesson, a running order, the word course, or recordings")
        ->required();
    publishing->add_option("--theme", options->theme)->check(CLI::IsMember({"light", "dark"}));
    addWithData(*publishing, options->data);
    publishing->callback(
        [=, &status] { status = publish(options->files, options->output, options->data, options->theme == "dark"); });
    auto* tallying = cli.add_subcommand("answers", "Tally the answers that learners handed in, as CSV");
    tallying->add_option("FILE", options->files)->required();
    tallying->callback([=, &status] { status = answers(options->files, options->output); });
    for (auto* command : {publishing, tallying}) {
        command->add_option("-o,--output", options->output)->type_name("OUT")->required();
    }
}

} // namespace

int main(int argc, char** argv) {
    int status = Success;
    Path file;
    std::vector<Path> files;
    int job = trace::none;
    bool json = false;
    bool check = false;
    bool covers = false;
    trace::Data data = trace::Data::Withheld;

    ui::nameApplication();
    CLI::App cli("Shows where a Spark job turns objects into bytes.", "crossings");
    cli.set_version_flag("--version", installation::version());
    cli.require_subcommand(0, 1);
    cli.add_option("FILE", file, "A script, notebook, recording, event log, lesson or running order to open");
    addRun(cli, status);
    auto* reporting = cli.add_subcommand("report", "Summarise a recording or an event log")->callback([&] {
        status = report(file, json, data);
    });
    reporting->add_option("FILE", file)->required();
    addWithData(*reporting, data);
    auto* comparing = cli.add_subcommand("compare", "Set recordings side by side")->callback([&] {
        status = compare(files, job, json);
    });
    comparing->add_option("FILE", files, "Repeats of one run count as one, with a median and range")->required();
    comparing->add_option("--job", job, "This job alone")->check(CLI::NonNegativeNumber);
    addSweep(cli, status);
    addExport(cli, status);
    addPublishing(cli, status);
    auto* listing = cli.add_subcommand("lessons", "List the lessons, or check them")->callback([&] {
        status = check ? checkLessons(file, covers) : lessons(json);
    });
    auto* checking =
        listing->add_flag("--check", check, "Run each, and fail on a false claim or a beat with nothing to show");
    listing->add_option("FOLDER", file, "A lesson, or a folder of them; the whole course by default")->needs(checking);
    listing->add_flag("--covers", covers, "Draw each lesson's cover.png again")->needs(checking);
    auto* scanning = cli.add_subcommand("scan", "Find the crossings in scripts without running them")->callback([&] {
        status = scan(files, json);
    });
    scanning->add_option("PATH", files, "Scripts, notebooks or folders")->required();
    for (auto* command : {reporting, comparing, listing, scanning}) {
        command->add_flag("--json", json, "As JSON");
    }

    try {
        cli.parse(argc, argv);
        checkOutput();
        return cli.get_subcommands().empty() ? window(file) : status;
    } catch (const CLI::ParseError& error) {
        return cli.exit(error) == 0 ? Success : WrongUsage;
    } catch (const std::exception& error) {
        print(stderr, text("crossings: {}\n", error.what()));
        return Failure;
    }
}
