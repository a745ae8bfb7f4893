#include "analysis/lanes.h"

#include "analysis/vocabulary.h"
#include "base/text.h"

namespace crossings::analysis {

Lanes::Lanes(const trace::Recording& recording, int most)
    : executors(std::max(int(recording.executors.size()), 1)), count(std::min(executors, most)),
      local(recording.cluster && recording.cluster->local) {
    for (int lane = 0; lane < count; ++lane) {
        if (local || recording.executors.empty()) {
            names.emplace_back("Executor");
        } else if (executorsIn(lane) == 1) {
            names.push_back("Executor " + shortened(executorId(recording, lane), 12));
        } else {
            names.push_back(showCount(executorsIn(lane), "more executor"));
        }
    }
}

std::string nounOf(const trace::Recording& recording) {
    return recording.run.showing.noun.empty() ? "record" : recording.run.showing.noun;
}

} // namespace crossings::analysis
