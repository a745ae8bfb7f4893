#include "analysis/cluster_model.h"

#include "analysis/narration.h"
#include "analysis/vocabulary.h"

namespace crossings::analysis {
namespace {

using trace::Site;

bool isHousekeeping(const trace::Crossing& crossing) {
    const bool carriesData = crossing.cargo == trace::Cargo::Rows || crossing.records > 0;
    return !carriesData && crossing.encodedBytes < 64 * KiB;
}

bool isOnExecutor(trace::Place place) {
    return place.site != Site::DriverPython && place.site != Site::Driver && place.site != Site::Storage;
}

bool isBetweenExecutors(const trace::Crossing& crossing) {
    return isOnExecutor(crossing.from) && isOnExecutor(crossing.to) && crossing.from.executor != crossing.to.executor;
}

int kindOfCue(const trace::Crossing& crossing) {
    const int route = (((int(crossing.boundary) * 8) + int(crossing.from.site)) * 8) + int(crossing.to.site);
    return (((route * 16) + int(crossing.cargo)) * 2) + int(isBetweenExecutors(crossing));
}

std::vector<Cue> cuesOnMap(const trace::Recording& recording, bool housekeeping) {
    std::vector<Cue> cues;
    trace::PerBoundary<Bytes> carried{};
    for (const auto& [index, crossing] : recording.crossings | std::views::enumerate) {
        if (crossing.moves() && (housekeeping || !isHousekeeping(crossing))) {
            cues.push_back({.at = crossing.at,
                            .name = termFor(crossing.boundary).key,
                            .kind = kindOfCue(crossing),
                            .boundary = crossing.boundary,
                            .crossing = int(index)});
            carried[crossing.boundary] +=
                crossing.step == trace::Step::Encode ? crossing.bytes * weightOf(crossing.boundary) : 0;
        }
    }
    const Topic lessons = topicNamed(recording.run.showing.scene);
    const auto busiest = trace::Boundary(std::ranges::max_element(carried) - carried.begin());
    for (Cue& cue : cues) {
        const bool isMain = cue.boundary == busiest || (lessons != Topic::Map && topicOf(cue.boundary) == lessons);
        cue.leadsIn = !housekeeping && !isMain;
    }
    return cues;
}

} // namespace

bool ClusterModel::uses(Site site) const {
    return std::ranges::any_of(flows,
                               [&](auto& flow) { return flow.route.from.site == site || flow.route.to.site == site; });
}

Told<ClusterModel> tellCluster(const trace::Recording& recording, bool housekeeping) {
    ClusterModel model{Lanes(recording, 3)};
    const auto inLane = [&](trace::Place place) {
        if (!isOnExecutor(place)) {
            return trace::Place{place.site};
        }
        return place.executor == trace::none ? place : trace::Place{place.site, model.lanes.of(place.executor)};
    };
    std::map<std::pair<trace::Route, bool>, trace::Series<Bytes>> flows;
    for (const trace::Crossing& crossing : recording.crossings) {
        if (crossing.moves() && crossing.bytes > 0) {
            const trace::Route route{crossing.boundary, inLane(crossing.from), inLane(crossing.to)};
            flows[{route, isBetweenExecutors(crossing)}].add(crossing.at, crossing.bytes);
        }
    }
    for (auto& [way, bytes] : flows) {
        model.flows.push_back({way.first, way.second, std::move(bytes)});
    }
    std::vector<Cue> cues = cuesOnMap(recording, housekeeping);
    if (cues.empty()) {
        cues = cuesOnMap(recording, true);
    }
    const auto captionOf = [&](const Cue& cue) { return describe(recording, recording.crossings[cue.crossing]); };
    return {std::move(model), Story(recording, std::move(cues), captionOf), {}};
}

} // namespace crossings::analysis
