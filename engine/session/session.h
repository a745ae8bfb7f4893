#pragma once

#include "trace/run_request.h"

namespace crossings::session {

/// The built-in trace::Engine. It owns the run's threads, processes and scratch folder, and leaves none behind.
void run(const trace::RunRequest& request, trace::Inbox& inbox, const std::stop_token& stop);

/// Prints the crossings of scripts, notebooks and folders without running them. False if any could not be read.
bool scan(const std::vector<Path>& paths, bool json);

} // namespace crossings::session
