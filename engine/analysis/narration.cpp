#include "analysis/narration.h"

#include "analysis/vocabulary.h"
#include "base/settings.h"
#include "base/text.h"

namespace crossings::analysis {
namespace {

using trace::Boundary;
using trace::Cargo;
using trace::Step;

std::string cargoOf(const trace::Recording& recording, const trace::Crossing& crossing) {
    const auto file = recording.shuffleFiles.find(crossing.task);
    if (crossing.boundary == Boundary::Shuffle && crossing.step == Step::Encode &&
        file != recording.shuffleFiles.end() && file->second.combined > crossing.records && crossing.records > 0) {
        return text("{} as {}", showCount(file->second.combined, nounOf(recording)),
                    showCount(crossing.records, "record"));
    }
    switch (crossing.cargo) {
    case Cargo::Function:
        return "the function";
    case Cargo::TaskBinary:
        return text("stage {}'s task binary", crossing.stage);
    case Cargo::BroadcastValue:
        return "the broadcast value";
    case Cargo::Table:
        return "the join's small table";
    default:
        return crossing.records > 0
                   ? showCount(crossing.records,
                               crossing.format > Format::Text && crossing.format < Format::Java ? "row" : "record")
                   : "its data";
    }
}

std::string inBatches(const trace::Crossing& crossing) {
    if (crossing.cargo != Cargo::Rows || crossing.batches == 0 || crossing.format == Format::Text) {
        return "";
    }
    return crossing.format == Format::Arrow
               ? text(" in {} Arrow batch{}", showCount(crossing.batches), crossing.batches > 1 ? "es" : "")
               : " in " + showCount(crossing.batches, "pickle");
}

std::string action(const trace::Recording& recording, const trace::Crossing& crossing) {
    const std::string from = placeName(recording, crossing.from);
    const std::string to = placeName(recording, crossing.to);
    const std::string task = crossing.task != trace::none ? text("task {}", crossing.task) : "a task";
    const std::string cargo = cargoOf(recording, crossing);
    const bool encodes = crossing.step == Step::Encode;
    const std::string batched = inBatches(crossing);
    if (crossing.cargo == Cargo::TaskDescription) {
        const std::string carrying = crossing.records > 0 ? ", with " + cargo + " inside" : "";
        return encodes ? text("the driver sends {} to {}{}", task, to, carrying) : task + " decodes its description";
    }
    if (crossing.step == Step::Decode && crossing.to.site == trace::Site::Worker &&
        crossing.boundary != Boundary::Spill) {
        return crossing.cargo == Cargo::Function
                   ? task + " unpickles its own copy of the function"
                   : text("{} {} {}", to, crossing.format == Format::Arrow ? "reads Arrow batches of" : "unpickles",
                          cargo);
    }
    if (crossing.cargo == Cargo::Function && crossing.format == Format::Java) {
        return encodes ? "the driver serializes what the function captured"
                       : task + " deserializes its own copy of the closure";
    }
    if (crossing.boundary == Boundary::Cache && crossing.task == trace::none && encodes && !recording.run.ranOnSpark) {
        return text("{} must leave {}, so they are serialized", cargo, from);
    }
    switch (crossing.boundary) {
    case Boundary::Task:
    case Boundary::Broadcast:
        if (crossing.step != Step::Copy) {
            return encodes ? "the driver packs " + cargo + " for broadcast" : text("{} unpacks {}", task, cargo);
        }
        if (crossing.to.site == trace::Site::Disk) {
            return text("a piece of {} is evicted from {} to {}", cargo, from, to);
        }
        return text("{} fetches {}{} from {}", to,
                    crossing.to.site == trace::Site::Executor && crossing.cargo != Cargo::TaskBinary ? "a piece of "
                                                                                                     : "",
                    cargo, from);
    case Boundary::Shuffle:
        return encodes ? text("{} writes {} to a shuffle file", task, cargo)
                       : text("{} fetches {} from {}", task, cargo, from);
    case Boundary::Spill:
        return encodes ? text("memory is short, so {} spills {} to disk", task, cargo)
                       : text("{} reads {} back from its spill", task, cargo);
    case Boundary::Cache:
        if (crossing.step == Step::Copy) {
            return text("a cached partition {} from {} to {}",
                        crossing.to.site == trace::Site::Disk ? "is evicted" : "is copied", from, to);
        }
        return encodes ? text("{} caches {} in {}", task, cargo, to)
                       : text("{} reads {} from the cache in {}", task, cargo, from);
    case Boundary::Result:
        if (!encodes) {
            return "the driver decodes the result of " + task;
        }
        return crossing.records > 0
                   ? text("{} returns {} to the driver", task, cargo)
                   : task + (recording.run.ranOnSpark ? " returns its result" : " tells the driver that it is done");
    case Boundary::ToPython:
        return text("{} pipes {} to its Python worker{}", task, cargo, batched);
    case Boundary::FromPython:
        if (!encodes) {
            return text("{} decodes {} from its worker", task, cargo);
        }
        return text("{}'s worker pipes {} back{}", task, cargo, batched);
    case Boundary::ToDriverPython:
        return text("the driver hands {} to the script{}", cargo, batched);
    case Boundary::FromDriverPython:
        return text("the script pickles {} on line {}", crossing.cargo == Cargo::Function ? "the function" : cargo,
                    crossing.line);
    case Boundary::Input:
        return text("{} reads {} from storage", task, cargo);
    case Boundary::Output:
        return text("{} writes {} to storage", task, cargo);
    }
    std::unreachable();
}

std::string progress(const trace::Recording& recording, Time now) {
    const trace::Stage* stage =
        recording.currentStage.countAt(now) > 0 ? recording.findStage(recording.currentStage.at(now)) : nullptr;
    if (stage == nullptr || stage->statusAt(now) != trace::Status::Running) {
        return recording.run.ranOnSpark
                   ? "The driver is at work between stages."
                   : "The script is running on the driver. Nothing crosses until it calls an action.";
    }
    return text("Stage {} is running: {} of {} done.", trace::stageName(stage->id),
                showCount(stage->group.sumsAt(recording.tasks, now).succeeded), showCount(stage->tasks, "task"));
}

} // namespace

std::string describe(const trace::Recording& recording, const trace::Crossing& crossing) {
    std::string sentence = action(recording, crossing);
    sentence[0] = static_cast<char>(std::toupper(sentence[0]));
    const bool pooled = recording.run.ranOnSpark && crossing.task == trace::none && crossing.stage != trace::none;
    return text("{}: {}{}{}.", sentence, showBytes(crossing.bytes),
                recording.run.ranOnSpark && crossing.wall == Duration() ? "" : " in " + showDuration(crossing.wall),
                pooled ? ", with others like it" : "");
}

std::string describe(const trace::Recording& recording, const trace::CellRun& cell) {
    const auto bytes = [&](const BoundaryTerm& term) {
        return recording.bytesOf(cell, term.boundary, trace::atTheEnd);
    };
    const BoundaryTerm& most = *std::ranges::max_element(boundaryTerms(), {}, bytes);
    if (cell.jobs > 0) {
        return text("The cell ran {}. Busiest boundary: “{}”, {}.", showCount(cell.jobs, "job"), most.name,
                    showBytes(bytes(most)));
    }
    const char* kind = cell.end && !cell.end->lazy.empty() ? "Plan only" : "No job ran";
    return bytes(most) == 0 ? text("{}: nothing crossed.", kind)
                            : text("{}: nothing crossed but {} on the driver.", kind, showBytes(bytes(most)));
}

const char* formatName(const trace::Crossing& crossing) {
    if (crossing.cargo == Cargo::TaskBinary) {
        return "Boost.Serialization";
    }
    if (crossing.cargo == Cargo::TaskDescription || crossing.cargo == Cargo::TaskResult) {
        return "Cap'n Proto";
    }
    if (crossing.format == Format::Pickle &&
        (crossing.boundary == Boundary::Shuffle || crossing.boundary == Boundary::Cache)) {
        return "Python's batches in Kryo frames";
    }
    constexpr std::array names{"pickle",    "text",    "UnsafeRow",          "compressed columns",
                               "Arrow IPC", "Parquet", "Java serialization", "Kryo",
                               "unknown"};
    return crossing.cargo == Cargo::Table ? "UnsafeRow" : names.at(std::to_underlying(crossing.format));
}

std::string caption(const Replay& replay, const Subject& subject, StoryTime position) {
    if (replay.isEmpty() && !replay.isCutShort()) {
        return "Round things are objects, and square things are bytes. Press Run.";
    }
    constexpr std::size_t longestCaption = 105; // two lines; an error is whole in the output
    const trace::Recording& recording = replay.recording();
    const auto telling = replay.tell(subject);
    const Story& story = telling->story;

    const bool over = recording.ending() != nullptr || replay.isCutShort();
    const auto* beat = story.beatAt(position - StoryTime(1)); // where two meet, nothing of the later has happened

    if (over && (position > story.closing() || position >= story.length())) {
        const auto* driver = std::get_if<DriverModel>(&telling->model);
        const auto* closure = std::get_if<ClosureModel>(&telling->model);
        const bool explainsItself =
            (driver != nullptr && driver->fate != DriverModel::Fate::Held) || (closure != nullptr && closure->refused);
        const bool wentWell = recording.ending() != nullptr && recording.ending()->outcome == trace::Outcome::Succeeded;
        return telling->summary.empty() || !(wentWell || explainsItself) ? shortened(outcome(replay), longestCaption)
                                                                         : telling->summary;
    }
    if (position == StoryTime() && !story.beats().empty()) {
        return "";
    }
    if (beat != nullptr && position < beat->end + std::chrono::seconds(1)) {
        return beat->caption;
    }
    if (beat == nullptr && !story.beats().empty() && story.beats().front().start < std::chrono::seconds(1)) {
        return story.beats().front().caption;
    }
    return progress(recording, story.realAt(position));
}

std::string briefError(const trace::RunEnded& end) {
    // A task's traceback ends with its exception; an exception of the driver begins with it, and notes follow.
    const auto lines = split(trimmed(end.error), '\n');
    const auto lastFrame = std::ranges::find_last_if(lines, [](auto& line) { return line.starts_with("  "); }).begin();
    const bool traced =
        end.error.contains("Traceback (most") && lastFrame != lines.end() && lastFrame + 1 != lines.end();
    std::string cause = lines.empty() ? "" : traced ? *(lastFrame + 1) : lines.front();
    // Of an aborted stage, which task was lost matters less than why.
    if (const auto lost = cause.find("(localhost executor ");
        lost != std::string::npos && cause.find("): ", lost) != std::string::npos) {
        cause.erase(0, cause.find("): ", lost) + 3);
    }
    for (const std::string_view prefix : {"pyspark.errors.", "org.apache.spark.", "api.python.PythonException: ",
                                          "SparkException: ", "Job aborted due to stage failure: "}) {
        cause.erase(0, cause.starts_with(prefix) ? prefix.size() : 0);
    }
    return end.line > 0 ? text("line {}: {}", end.line, cause) : cause;
}

std::string outcome(const Replay& replay) {
    const trace::Recording& recording = replay.recording();
    const trace::RunEnded* end = recording.ending();
    if (end == nullptr) {
        return replay.isCutShort()
                   ? text("This {} is cut short after {}.", recording.run.ranOnSpark ? "log" : "recording",
                          showDuration(recording.horizon))
                   : "Running.";
    }
    if (end->outcome == trace::Outcome::Stopped) {
        return !recording.end ? "The cell was stopped. The session still has its variables and caches."
                              : text("Stopped after {}.", showDuration(recording.horizon));
    }
    if (end->outcome == trace::Outcome::Failed) {
        return (end->line > 0 ? "Failed at " : "Failed: ") + briefError(*end);
    }
    if (!recording.end) {
        return describe(recording, recording.cells.back());
    }
    if (recording.jobs.empty()) {
        if (!recording.formats.empty()) {
            return "Finished. Export the view “Format workbench” to see the record in each format.";
        }
        return "Finished with no action, so no job ran.";
    }
    const auto bytes = [&](const BoundaryTerm& term) { return recording.totals[term.boundary].last().bytes; };
    const BoundaryTerm& most = *std::ranges::max_element(boundaryTerms(), {}, bytes);
    const auto failed =
        std::ranges::count(recording.jobs | std::views::values, trace::Outcome::Failed, &trace::Job::outcome);
    return text("Finished {} and {}: job time {}. Busiest boundary: “{}”, {}.",
                showCount(std::ssize(recording.jobs), "job") +
                    (failed > 0 ? text(" ({} failed)", showCount(failed)) : ""),
                showCount(std::ssize(recording.tasks), "task"), Cell(jobTime(recording)).show(), most.name,
                showBytes(bytes(most)));
}

std::string engineName(const trace::Recording& recording) {
    return recording.run.ranOnSpark ? std::string(trimmed("Spark " + recording.run.sparkVersion)) : "Crossings";
}

std::string linkRate(const trace::Recording& recording) {
    if (!recording.cluster || recording.cluster->local) {
        return {};
    }
    const auto& settings = recording.cluster->settings;
    const auto setting = std::ranges::find(settings, networkSetting, &trace::Setting::name);
    const auto bits = setting == settings.end() ? std::nullopt : parseRate(setting->value);
    if (!bits) {
        return {};
    }
    if (*bits >= 1e9) {
        return text("{:g} Gbit/s", *bits / 1e9);
    }
    return *bits >= 1e6 ? text("{:g} Mbit/s", *bits / 1e6) : text("{:g} kbit/s", *bits / 1e3);
}

std::string describeCluster(const trace::Recording& recording) {
    if (!recording.cluster) {
        return "no cluster started";
    }
    const auto& cluster = *recording.cluster;
    const std::string links = linkRate(recording).empty() ? "" : ", links of " + linkRate(recording);
    if (recording.run.ranOnSpark) {
        const auto removed =
            std::ranges::count_if(recording.executors, [](auto& one) { return one.removed != trace::never; });
        return text("{} · {}{}{}{}", engineName(recording), showCount(cluster.executors, "executor"),
                    cluster.slots > 0 ? " × " + showCount(cluster.slots, "core") : "",
                    removed > 0 ? text(", {} removed", showCount(removed)) : "", links);
    }
    const bool crowded = Count{cluster.executors} * cluster.slots > recording.run.cores;
    return text("{}{} × {}{}{}{}", recording.run.standIns.empty() ? "" : "Stand-in data · ",
                showCount(cluster.executors, "executor"), showCount(cluster.slots, "core"), links,
                recording.usesHeap() ? ", on our engine's heap" : "",
                crowded ? " (more slots than real cores, so times include waiting)" : "");
}

std::string provenance(const trace::Recording& recording) {
    const std::string arguments = join(recording.run.arguments, " ");
    return text("{} · {} · {} · {}{}{}",
                recording.run.ranOnSpark ? "From Spark's event log" : "Timed on Crossings' own engine, not Spark",
                describeCluster(recording), recording.run.machine, recording.run.script, arguments.empty() ? "" : " ",
                arguments);
}

std::optional<Duration> jobTime(const trace::Recording& recording) {
    Duration total{};
    Time covered{}; // jobs that run side by side count once
    for (const auto& [id, job] : recording.jobs) {
        if (job.ended == trace::never) {
            return std::nullopt;
        }
        total += std::max(job.ended, covered) - std::max(job.started, covered);
        covered = std::max(job.ended, covered);
    }
    return total;
}

} // namespace crossings::analysis
