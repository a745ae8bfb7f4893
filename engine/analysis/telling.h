#pragma once

#include "analysis/closure_model.h"
#include "analysis/cluster_model.h"
#include "analysis/driver_model.h"
#include "analysis/memory_model.h"
#include "analysis/pipe_model.h"
#include "analysis/record_model.h"
#include "analysis/shuffle_model.h"

#include <memory>
#include <mutex>

namespace crossings::analysis {

/// Its model is the one for the subject's topic.
using Telling =
    Told<std::variant<ClusterModel, ShuffleModel, ClosureModel, MemoryModel, PipeModel, DriverModel, RecordModel>>;

/// The tellings of one run that have been asked for. A copy starts empty.
class Tellings {
public:
    Tellings() = default;
    Tellings(const Tellings& /*other*/) {}
    Tellings& operator=(const Tellings&) = delete;
    ~Tellings() = default;

    std::shared_ptr<const Telling> of(const trace::Recording& recording, const Subject& subject) const;
    void forget();
    /// While a run grows, telling it again may take only a small share of the time.
    void forgetIfCheap();

private:
    mutable std::mutex mutex_;
    mutable std::vector<std::pair<Subject, std::shared_ptr<const Telling>>> told_;
    mutable Clock::time_point keptUntil_;
};

/// Whether that picture has anything to show of the run.
bool isUsed(const trace::Recording& recording, Topic topic);

} // namespace crossings::analysis
