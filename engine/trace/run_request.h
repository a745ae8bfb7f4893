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
using Engine = std::function<void(const RunRequest&, Inbox&, const std::stop_token&)>;

} // namespace crossings::trace
