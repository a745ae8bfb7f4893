#include "cluster/cluster.h"

namespace crossings::cluster {

Cluster::Cluster(Config settings, const Path& scratch, trace::Inbox& events, Warn warning)
    : config(std::move(settings)), inbox(events), warn(std::move(warning)) {
    for (int executor = 0; executor < config.executors; ++executor) {
        stores.emplace_back(executor, config, scratch / text("executor-{}", executor), inbox);
    }
}

bool Cluster::shuffleIsComplete(int shuffle) const {
    const auto found = shuffles.find(shuffle);
    return found != shuffles.end() && std::ranges::all_of(found->second, &std::optional<MapOutput>::has_value);
}

std::vector<int> Cluster::holdersOf(BlockId id) {
    std::vector<int> holders;
    for (int executor = 0; executor < config.executors; ++executor) {
        if (stores[executor].holds(id)) {
            holders.push_back(executor);
        }
    }
    return holders;
}

void Cluster::removeEverywhere(BlockId::Kind kind, int owner) {
    for (BlockStore& store : stores) {
        store.removeAll(kind, owner);
    }
}

} // namespace crossings::cluster
