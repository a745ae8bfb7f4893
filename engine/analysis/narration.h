#pragma once

#include "analysis/replay.h"

/// The run in sentences.
namespace crossings::analysis {

std::string describe(const trace::Recording& recording, const trace::Crossing& crossing);
std::string describe(const trace::Recording& recording, const trace::CellRun& cell);
const char* formatName(const trace::Crossing& crossing);
/// One sentence on what is happening at that point of the story.
std::string caption(const Replay& replay, const Subject& subject, StoryTime position);
/// How the run ended, or that it has not.
std::string outcome(const Replay& replay);
/// The error's last line, which names its cause, after the script's line.
std::string briefError(const trace::RunEnded& end);
/// "2 executors × 1 core", with a warning where slots outnumber the machine's cores.
std::string describeCluster(const trace::Recording& recording);
/// Such as "100 Mbit/s". Empty unless the user limited the network, and the run had one.
std::string linkRate(const trace::Recording& recording);
std::string engineName(const trace::Recording& recording);
/// Whose timings these are, on what machine and input.
std::string provenance(const trace::Recording& recording);
/// From each job's submission to its end, summed; nothing while one has not ended.
std::optional<Duration> jobTime(const trace::Recording& recording);

} // namespace crossings::analysis
