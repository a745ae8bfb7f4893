#include "ui/lessons/run_cache.h"

#include "ui/runs.h"

namespace crossings::ui {

lesson::Replays RunCache::runsOf(const trace::RunRequest& request) {
    const auto known = std::ranges::find_if(made_, [&](const auto& one) { return isSameRun(one.first, request); });
    if (known != made_.end()) {
        return {known->second};
    }
    trace::RunRequest placed = request;
    placed.workingFolder = request.script.parent_path(); // as in the window
    return {made_.emplace_back(request, make_(placed)).second};
}

} // namespace crossings::ui
