#pragma once

#include "trace/run_request.h"

namespace crossings::session {

/// Runs the script through the user's spark-submit, and follows its event log.
trace::RunEnded runOnSpark(const trace::RunRequest& request, const trace::RunStarted& run, trace::Inbox& inbox,
                           const std::stop_token& stop);
/// Follows a log that someone else's Spark is writing.
trace::RunEnded followLog(const Path& log, trace::Inbox& inbox, const std::stop_token& stop);

} // namespace crossings::session
