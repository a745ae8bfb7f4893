#include "session/real_spark.h"

#include "base/installation.h"
#include "base/notebook.h"
#include "base/regex.h"
#include "bridge/python_process.h"
#include "eventlog/log_files.h"
#include "eventlog/reader.h"
#include "session/console.h"

namespace crossings::session {
namespace {

namespace fs = std::filesystem;
using trace::Outcome;

constexpr auto pollInterval = std::chrono::milliseconds(20);
constexpr auto timeToCleanUp = std::chrono::seconds(15);

void refuseWhatOnlyWeRun(const trace::RunRequest& request, const std::string& source) {
    if (Regex(R"((?m)^[ \t]*(from|import)[ \t]+crossings\b)").find(source)) {
        fail("This script uses crossings.jvm, which only the built-in engine has. Run it there, or type the Scala that "
             "it stands for into spark-shell.");
    }
    if (const auto network = request.settings.find(networkSetting);
        network != request.settings.end() && parseRate(network->second)) {
        fail("{} limits the links of the built-in engine only. Set it to unlimited for real Spark.", networkSetting);
    }
    if (request.cells || isNotebook(source) || !request.sources.empty()) {
        fail("Notebooks, cells and stand-in sources run on the built-in engine only. For real Spark, make it a plain "
             "script with a SparkSession of its own.");
    }
}

Path findSubmit(const std::string& home) {
    if (const auto found = platform::findProgram(home.empty() ? "spark-submit" : Path(home) / "bin/spark-submit")) {
        return *found;
    }
    fail("Real Spark was not found: {}. Install it with "
         "`micromamba create -n spark -c conda-forge python=3.13 pyspark=4.1.2 openjdk=21 pyarrow \"pandas<3\"`, "
         "and start Crossings after `micromamba activate spark`.",
         home.empty() ? "spark-submit is not on PATH, and SPARK_HOME is not set"
                      : text("SPARK_HOME, {}, holds no bin/spark-submit", home));
}

/// Lays out in `scratch` what crossings/on_spark.py expects, and gives the command that runs it.
std::vector<std::string> submission(const trace::RunRequest& request, const std::string& source, const Path& scratch) {
    std::vector<std::string> command{findSubmit(platform::environment()["SPARK_HOME"]).string(), "--master",
                                     request.sparkMaster};
    Settings settings = request.settings;
    settings.erase("spark.master");
    settings.erase("spark.remote");
    settings.insert({{"spark.ui.enabled", "false"},
                     {"spark.log.level", "WARN"},
                     {"spark.eventLog.logBlockUpdates.enabled", "true"}});
    for (const auto& [name, value] : settings) {
        command.insert(command.end(), {"--conf", text("{}={}", name, value)});
    }
    fs::create_directory(scratch / "logs");
    replaceFile(scratch / "source", source);
    // Under the script's name, which Spark gives to the application.
    const Path launcher = (scratch / request.script.filename()).replace_extension(".py");
    fs::copy_file(installation::pythonPackages() / "crossings/on_spark.py", launcher);
    command.insert(command.end(), {launcher, request.sparkMaster, scratch, fs::absolute(request.script)});
    command.append_range(request.arguments);
    return command;
}

std::map<std::string, std::string> environmentFor(const trace::RunRequest& request, const Path& scratch) {
    auto environment = platform::environment();
    environment.erase("SPARK_REMOTE");
    // So that workers too can import from the script's folder, as ours do.
    const std::string earlier = environment.contains("PYTHONPATH") ? ":" + environment["PYTHONPATH"] : "";
    environment["PYTHONPATH"] = fs::absolute(request.script).parent_path().string() + earlier;
    if (!request.python.empty()) {
        environment["PYSPARK_PYTHON"] = platform::findProgram(request.python).value_or(request.python).string();
    }
    // Spark cannot clear up after itself if it has to be killed.
    environment["SPARK_SUBMIT_OPTS"] += text(" \"-Djava.io.tmpdir={}\"", scratch.string());
    return environment;
}

/// Spark's shutdown hook releases its executors and closes its log.
void endGently(const std::stop_token& ended, platform::Child& spark) {
    spark.terminate();
    for (const auto deadline = Clock::now() + timeToCleanUp; !ended.stop_requested() && Clock::now() < deadline;) {
        std::this_thread::sleep_for(pollInterval);
    }
    spark.kill();
}

/// The lines that on_spark.py has written so far on one topic.
std::vector<std::string> linesIn(const Path& file) {
    if (!fs::exists(file)) {
        return {};
    }
    auto lines = split(readFile(file, 16 * MiB), '\n');
    if (!lines.empty()) {
        lines.pop_back(); // what follows the last line feed
    }
    return lines;
}

/// `context` is an application's id, and its log's folder.
Path logOf(const std::string& context, const Path& workingFolder) {
    const std::string application = context.substr(0, context.find(' '));
    std::string_view folder = std::string_view(context).substr(application.size() + 1);
    if (folder.starts_with("file:")) {
        folder.remove_prefix(folder.starts_with("file://") ? 7 : 5);
    }
    const auto found = platform::glob(platform::escapedForGlob(workingFolder / folder) / text("*{}*", application));
    if (found.empty()) {
        fail("Spark writes this run's log to {}, which Crossings cannot read. Copy the log here, and open it.", folder);
    }
    return found.front();
}

eventlog::Reading readingInto(const Path& log, trace::Inbox& inbox, const std::stop_token& stop) {
    return {log, [&inbox, stop](std::vector<trace::Event> events, double) { inbox.postTimed(std::move(events), stop); },
            stop};
}

} // namespace

trace::RunEnded followLog(const Path& log, trace::Inbox& inbox, const std::stop_token& stop) {
    auto reading = readingInto(log, inbox, stop);
    reading.isAlive = [&] { return eventlog::isBeingWritten(log); };
    return {{}, eventlog::read(reading) ? Outcome::Succeeded : Outcome::Stopped};
}

trace::RunEnded runOnSpark(const trace::RunRequest& request, const trace::RunStarted& run, trace::Inbox& inbox,
                           const std::stop_token& stop) {
    refuseWhatOnlyWeRun(request, run.source);
    const platform::ScratchFolder scratch;
    const auto command = submission(request, run.source, scratch.path());
    Console console(request, inbox);
    platform::Child spark(
        command, environmentFor(request, scratch.path()),
        {-1, console.descriptor(trace::Stream::DriverOut), console.descriptor(trace::Stream::DriverError)},
        request.workingFolder);
    std::jthread ender;
    const std::stop_callback stopper(stop, [&] { ender = std::jthread(endGently, std::ref(spark)); });
    const auto isAlive = [&] { return !spark.status(); };
    while (linesIn(scratch.path() / "contexts").empty() && isAlive()) {
        std::this_thread::sleep_for(pollInterval);
    }
    for (const std::string& named : linesIn(scratch.path() / "overruled")) {
        console.say(
            text("Note: the script names the master {}. It runs on {}, as you chose.", named, request.sparkMaster));
    }
    if (const auto contexts = linesIn(scratch.path() / "contexts"); !contexts.empty()) {
        try {
            auto reading = readingInto(logOf(contexts.front(), request.workingFolder), inbox, stop);
            reading.isAlive = isAlive;
            reading.run = run;
            reading.given = request.settings;
            eventlog::read(reading);
        } catch (const Error& error) {
            console.say(error.what());
        }
    }
    const int status = spark.wait();
    if (linesIn(scratch.path() / "contexts").size() > 1) {
        console.say("The script started several SparkContexts. The recording shows the first.");
    }
    if (status == 0) {
        return {{}, Outcome::Succeeded};
    }
    if (stop.stop_requested()) {
        return {{}, Outcome::Stopped};
    }
    return {
        {}, Outcome::Failed, text("spark-submit ended with {}. Its output says why.", bridge::describeExit(status))};
}

} // namespace crossings::session
