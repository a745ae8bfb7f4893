#include "session/real_spark.h"

#include "base/notebook.h"
#include "bridge/python_process.h"
#include "eventlog/log_files.h"
#include "eventlog/reader.h"
#include "session/console.h"

#include <regex>

namespace crossings::session {
namespace {

namespace fs = std::filesystem;
using trace::Outcome;

void refuseWhatOnlyWeRun(const trace::RunRequest& request, const std::string& source) {
    static const std::regex ours(R"(\s*(from|import)\s{1,9}crossings\b)");
    if (std::ranges::any_of(split(source, '\n'), [](auto& line) {
            return std::regex_search(line.substr(0, 200), ours, std::regex_constants::match_continuous);
        })) {
        fail("This script uses crossings.jvm, which only the built-in engine has. Run it there, or type the Scala that "
             "it stands for into spark-shell.");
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
    auto environment = platform::environment();
    std::vector<std::string> command{findSubmit(platform::environment()["SPARK_HOME"]).string(), "--master",
                                     request.sparkMaster};
    const platform::ScratchFolder scratch;
    const Path logs = scratch.path() / "logs";
    fs::create_directory(logs);
    Settings settings = request.settings;
    settings.erase("spark.master");
    settings.insert({{"spark.ui.enabled", "false"},
                     {"spark.log.level", "WARN"},
                     {"spark.eventLog.logBlockUpdates.enabled", "true"}});
    settings["spark.eventLog.enabled"] = "true";
    settings["spark.eventLog.dir"] = logs.string();
    settings["spark.eventLog.compress"] = settings["spark.eventLog.rolling.enabled"] = "false";
    for (const auto& [name, value] : settings) {
        command.insert(command.end(), {"--conf", text("{}={}", name, value)});
    }
    Path script = fs::absolute(request.script);
    // So that workers too can import from the script's folder, as ours do.
    environment["PYTHONPATH"] =
        script.parent_path().string() + (environment.contains("PYTHONPATH") ? ":" + environment["PYTHONPATH"] : "");
    if (script.extension() != ".py" || !fs::is_regular_file(script) || readScript(script) != run.source) {
        replaceFile(script = (scratch.path() / script.filename()).replace_extension(".py"), run.source);
    }
    command.push_back(script.string());
    command.append_range(request.arguments);
    if (!request.python.empty()) {
        environment["PYSPARK_PYTHON"] = platform::findProgram(request.python).value_or(request.python).string();
    }
    // Spark cannot clear up after itself when it is stopped.
    environment["SPARK_SUBMIT_OPTS"] += text(" \"-Djava.io.tmpdir={}\"", scratch.path().string());

    Console console(request, inbox);
    platform::Child spark(
        command, environment,
        {-1, console.descriptor(trace::Stream::DriverOut), console.descriptor(trace::Stream::DriverError)});
    const std::stop_callback killer(stop, [&] { spark.kill(); });
    const auto isAlive = [&] { return !spark.status(); };
    const auto findLog = [&] { return platform::glob((logs / "*").string()); };
    while (findLog().empty() && isAlive()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (const auto found = findLog(); !found.empty()) {
        auto reading = readingInto(found.front(), inbox, stop);
        std::tie(reading.isAlive, reading.run, reading.given) = std::tie(isAlive, run, request.settings);
        try {
            eventlog::read(reading);
        } catch (const Error& error) { // Spark's own output says better why it wrote nothing
            console.say(error.what());
        }
    }
    const int status = spark.wait();
    if (findLog().size() > 1) {
        console.say("The script started several SparkContexts. The recording shows the first.");
    }
    if (stop.stop_requested() || status == 0) {
        return {{}, status == 0 ? Outcome::Succeeded : Outcome::Stopped};
    }
    return {
        {}, Outcome::Failed, text("spark-submit ended with {}. Its output says why.", bridge::describeExit(status))};
}

} // namespace crossings::session
