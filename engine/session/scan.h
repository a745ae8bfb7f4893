#pragma once

#include "trace/run_request.h"

namespace crossings::session {

/// The marks of the editor's text, with what would stop it from running.
std::vector<trace::Mark> scan(const trace::RunRequest& request, const std::stop_token& stop);

/// Finds the crossings of scripts, notebooks and folders of them. A file that cannot be read is a fault.
struct Scanned {
    std::vector<std::pair<Path, trace::Mark>> marks;
    std::vector<std::string> faults;
};
Scanned scanFiles(const std::vector<Path>& paths);

} // namespace crossings::session
