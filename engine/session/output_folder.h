#pragma once

#include "base/files.h"

#include <functional>
#include <set>

/// The folders that jobs write, and the rules that keep a script from costing its user anything else.
namespace crossings::session {

enum class IfItExists : std::uint8_t { Replace, Add };

/// `write` fills a draft. Its files appear in `folder`, with a _SUCCESS mark, only if it returns.
/// Only what a write of Spark's or ours made is ever replaced; anything else is an Error, before `write` is called.
void writeFolder(const Path& folder, IfItExists mode, const std::function<void(const Path& draft)>& write);

/// Throws Spark's error if any of these files, which the job has yet to read, is in the folder that it overwrites.
void refuseOverwritingInput(const Path& folder, const std::set<std::string>& inputs);

/// Even an empty one: whoever works in it would be left in a folder that has gone.
[[noreturn]] void refuseOverwritingWorkingFolder(const Path& folder);

bool isInside(const Path& file, const Path& folder);

} // namespace crossings::session
