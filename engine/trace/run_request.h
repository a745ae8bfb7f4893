#pragma once

#include "base/files.h"
#include "base/settings.h"
#include "trace/inbox.h"

#include <functional>
#include <stop_token>

namespace crossings::trace {

inline constexpr Bytes maxScriptSize = 16 * MiB;

struct RunRequest {
    std::string title;
    Path script;                       ///< Gives the script its name, and its folder for imports.
    std::optional<std::string> source; ///< What runs; unless set, the file's contents.
    std::vector<std::string> arguments;
    Settings settings;
    /// Set on the command line: gets all output as it comes, from any thread, and lets the script read our stdin.
    std::function<void(Stream, std::string_view)> terminal;
};

/// Runs a script to its end or until stopped. It never throws, and its last event is RunEnded.
using Runner = std::function<void(const RunRequest&, Inbox&, const std::stop_token&)>;

/// A crossing or a fault that can be seen in a script without running it.
struct Mark {
    int line = 0;
    std::string kind;
    std::string message;
};

/// Gives the marks in line order. It never throws.
using Scanner = std::function<std::vector<Mark>(const std::string& source, const std::stop_token&)>;

/// All that the window asks of the half of the engine that it does not link.
struct Engine {
    Runner run;
    Scanner scan;
};

} // namespace crossings::trace
