#pragma once

#include "trace/run_request.h"

namespace crossings::session {

/// The built-in trace::Runner. It owns the run's threads, processes and scratch folder, and leaves none behind.
void run(const trace::RunRequest& request, trace::Inbox& inbox, const std::stop_token& stop);

trace::Engine engine();

} // namespace crossings::session
