#pragma once

#include "lesson/figures.h"

namespace crossings::ui {

/// For whatever goes through a lesson with nobody watching: it makes each run when it is first asked for, and waits.
class RunCache {
public:
    using Maker = std::function<std::shared_ptr<const analysis::Replay>(const trace::RunRequest&)>;
    explicit RunCache(Maker make) : make_(std::move(make)) {}

    lesson::Replays runsOf(const trace::RunRequest& request);
    void forget() { made_.clear(); }

private:
    Maker make_;
    std::vector<std::pair<trace::RunRequest, std::shared_ptr<const analysis::Replay>>> made_;
};

} // namespace crossings::ui
