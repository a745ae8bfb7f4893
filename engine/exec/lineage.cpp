#include "exec/lineage.h"

#include "base/text.h"

namespace crossings::exec {

bool Node::isShuffle() const {
    return relationalStep<op::Shuffle>() != nullptr || std::holds_alternative<Shuffled>(operation);
}

std::vector<Piece> piecesBehind(const Node& node, int partition) {
    const auto* join = node.relationalStep<op::Join>();
    if (node.isShuffle()) {
        return {};
    }
    if (std::holds_alternative<Cartesian>(node.operation) ||
        (join != nullptr && join->how.method == plan::physical::JoinMethod::Cartesian)) {
        const int width = node.parents[1].partitions;
        return {{node.parents[0].id, partition / width}, {node.parents[1].id, partition % width}};
    }
    std::vector<Piece> pieces;
    const auto sameInEach = [&] {
        for (const Parent& parent : node.parents) {
            pieces.push_back({parent.id, partition});
        }
    };
    std::visit(Overloaded{
                   [&](const Union& how) {
                       if (how.aligned) {
                           return sameInEach();
                       }
                       auto parent = node.parents.begin();
                       for (; partition >= parent->partitions; ++parent) {
                           partition -= parent->partitions;
                       }
                       pieces.push_back({parent->id, partition});
                   },
                   [&](const Coalesce&) {
                       const Count all = node.parents[0].partitions;
                       for (Count i = partition * all / node.partitions; i < (partition + 1) * all / node.partitions;
                            ++i) {
                           pieces.push_back({node.parents[0].id, static_cast<int>(i)});
                       }
                   },
                   [&](const auto&) { sameInEach(); },
               },
               node.operation);
    return pieces;
}

} // namespace crossings::exec
