#include "lesson/shelf.h"

#include "base/text.h"

namespace crossings::lesson {

Path recordedFolder(const Lesson& lesson, const std::string& setup) {
    return lesson.folder / "recorded" / setup;
}

std::vector<Path> recordedFiles(const Lesson& lesson, const RunName& name) {
    std::vector<Path> files;
    for (int round = 1;; ++round) {
        const Path file = recordedFolder(lesson, name.size) /
                          text("{}-{}.{}", name.variant, round, name.onSpark ? "zstd" : "crossings");
        if (!std::filesystem::exists(file)) {
            return files;
        }
        files.push_back(file);
    }
}

Replays Shelf::runsOf(const Lesson& lesson, const RunName& name) {
    Replays runs;
    for (const Path& file : recordedFiles(lesson, name)) {
        if (!opened_.contains(file)) {
            const auto run = analysis::Replay::load(file).at(0);
            run->rename(lesson.variants.at(lesson.variantNamed(name.variant)).title);
            opened_[file] = run;
        }
        runs.push_back(opened_.at(file));
    }
    if (runs.empty()) {
        fail("{} holds no run of '{}' {}", recordedFolder(lesson, name.size).string(), name.variant,
             name.onSpark ? "on Spark" : "on this engine");
    }
    return runs;
}

} // namespace crossings::lesson
