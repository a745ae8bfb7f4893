#pragma once

#include "base/settings.h"
#include "trace/cell_queue.h"
#include "trace/inbox.h"

#include <functional>
#include <stop_token>

namespace crossings::trace {

struct RunRequest {
    std::string title;
    Path script;                       ///< Gives the script its name, and its folder for imports.
    std::optional<std::string> source; ///< What runs; unless set, the file's contents.
    std::vector<std::string> arguments;
    Settings settings;
    /// Set on the command line: gets all output as it comes, from any thread, and lets the script read our stdin.
    std::function<void(Stream, std::string_view)> terminal;

    Path python;      ///< The user's own interpreter, if set.
    Settings sources; ///< For each source that cannot be reached: a file, or "schema:" and a schema.
    bool skipsMagics = true;
    std::shared_ptr<CellQueue> cells; ///< If set, the session runs these in place of the source, and waits for more.
    std::string sparkMaster;          ///< If set, it runs on real Spark.
    std::string variant;              ///< Of a sweep, as is the next.
    std::vector<Setting> varied;
    Path workingFolder; ///< Where its relative paths start; unless set, where ours do.
    Showing showing;
    bool followsLog = false; ///< The script is then an event log that Spark is writing.
};

/// Runs a script to its end or until stopped. It never throws, and its last event is RunEnded.
using Runner = std::function<void(const RunRequest&, Inbox&, const std::stop_token&)>;

/// A crossing or a fault that can be seen in a script without running it.
struct Mark {
    int line = 0;
    std::string kind;
    std::string message;
    std::optional<bool> bounded;
    std::string subject; ///< The source that cannot be reached.
};

/// Gives the marks in line order. It never throws.
using Scanner = std::function<std::vector<Mark>(const RunRequest&, const std::stop_token&)>;

/// All that the window asks of the half of the engine that it does not link.
struct Engine {
    Runner run;
    Scanner scan;
};

} // namespace crossings::trace
