#pragma once

#include "lesson/figures.h"

namespace crossings::lesson {

/// Where a recorded setup's runs are kept, whether or not they are there.
Path recordedFolder(const Lesson& lesson, const std::string& setup);
/// Those that are there: Spark's event logs, or this engine's recordings.
std::vector<Path> recordedFiles(const Lesson& lesson, const RunName& name);

/// The runs that come with lessons. It opens each when it is first asked for.
class Shelf {
public:
    /// Throws an Error if there are none, or one cannot be read.
    Replays runsOf(const Lesson& lesson, const RunName& name);

private:
    std::map<Path, std::shared_ptr<const analysis::Replay>> opened_;
};

} // namespace crossings::lesson
