#include "analysis/closure_model.h"

#include "base/text.h"

namespace crossings::analysis {
namespace {

using Shipment = ClosureModel::Shipment;

/// It goes down the tree while a capture is mostly made of what it holds.
std::vector<trace::Capture> heaviestCaptures(const trace::ClosureShipped& closure) {
    constexpr std::size_t most = 3;
    const auto& all = closure.captures;
    std::vector<trace::Capture> found;
    for (std::size_t index = 0; index < all.size();) {
        const trace::Capture& capture = all[index++];
        const bool opens =
            index < all.size() && all[index].depth > capture.depth && all[index].bytes * 3 > capture.bytes;
        if (opens) {
            continue;
        }
        if (!capture.removed && capture.bytes * 50 >= closure.bytes) {
            found.push_back(capture);
        }
        while (index < all.size() && all[index].depth > capture.depth) {
            ++index;
        }
    }
    std::ranges::stable_sort(found, std::greater(), &trace::Capture::bytes);
    found.resize(std::min(found.size(), most));
    return found;
}

/// Adds its cues, which name it by `item`.
std::optional<Shipment> follow(const trace::Recording& recording, trace::Cargo cargo, const Lanes& lanes, int item,
                               std::vector<Cue>& cues) {
    const auto isUnpacking = [&](const trace::Crossing& one) {
        return one.cargo == cargo && one.step == trace::Step::Decode && one.task != trace::none;
    };
    std::map<int, Bytes> rebuiltByLine;
    for (const trace::Crossing& crossing : recording.crossings | std::views::filter(isUnpacking)) {
        rebuiltByLine[crossing.line] += crossing.encodedBytes;
    }
    const auto weightOf = [&](const trace::Crossing& one) {
        return std::pair(rebuiltByLine.at(one.line), one.encodedBytes);
    };
    const trace::Crossing* heaviest = nullptr;
    for (const trace::Crossing& crossing : recording.crossings | std::views::filter(isUnpacking)) {
        if (heaviest == nullptr || weightOf(crossing) > weightOf(*heaviest)) {
            heaviest = &crossing;
        }
    }
    if (heaviest == nullptr) {
        return std::nullopt;
    }
    Shipment shipment{.isBroadcast = cargo == trace::Cargo::BroadcastValue, .bytes = heaviest->encodedBytes};
    shipment.copies.resize(lanes.count);
    std::set<int> tasks; // one line may hold several functions
    const auto boundary = shipment.isBroadcast ? trace::Boundary::Broadcast : trace::Boundary::Task;
    for (const auto& [index, crossing] : recording.crossings | std::views::enumerate) {
        if (crossing.cargo != cargo || crossing.encodedBytes * 10 < shipment.bytes * 9) {
            continue;
        }
        if (crossing.step == trace::Step::Encode && shipment.packed == trace::never) {
            shipment.packed = crossing.at;
            cues.push_back({.at = crossing.at,
                            .name = shipment.isBroadcast ? "broadcast packed" : "function packed",
                            .kind = 2 * item,
                            .boundary = boundary,
                            .crossing = int(index),
                            .item = item});
        } else if (isUnpacking(crossing) && crossing.line == heaviest->line && tasks.insert(crossing.task).second) {
            shipment.copies[lanes.of(crossing.to.executor)].add(crossing.at, crossing.encodedBytes);
            cues.push_back({.at = crossing.at,
                            .name = shipment.isBroadcast ? "broadcast rebuilt" : "function rebuilt",
                            .kind = (2 * item) + 1,
                            .boundary = boundary,
                            .crossing = int(index),
                            .item = item});
        }
    }
    shipment.packed = std::min(shipment.packed, heaviest->at);
    return shipment;
}

std::string describeCopies(const Shipment& shipment) {
    return text("{} ({}) is rebuilt {}", shipment.isBroadcast ? "The broadcast" : "The function",
                showBytes(shipment.bytes),
                shipment.copiesInAll() == 1 ? "once" : showCount(shipment.copiesInAll(), "time"));
}

} // namespace

Count Shipment::copiesInAll() const {
    Count count = 0;
    std::ranges::for_each(copies, [&](const auto& lane) { count += std::ssize(lane.times); });
    return count;
}

Told<ClosureModel> tellClosure(const trace::Recording& recording) {
    ClosureModel model{Lanes(recording, 2)};
    if (!recording.closures.empty() && !recording.closures.back().failure.empty()) {
        model.refused = recording.closures.back();
        const Cue cue{.at = model.refused->at, .name = "refusal"};
        const auto captionOf = [](const Cue&) {
            return "To send a function, the driver must pack all that it refers to.";
        };
        return {std::move(model), Story(recording, {cue}, captionOf),
                "One object cannot become bytes, so nothing crosses."};
    }
    std::vector<Cue> cues;
    for (const trace::Cargo cargo : {trace::Cargo::Function, trace::Cargo::BroadcastValue}) {
        if (auto shipment = follow(recording, cargo, model.lanes, int(model.shipments.size()), cues)) {
            model.shipments.push_back(std::move(*shipment));
        }
    }
    if (model.shipments.empty()) {
        return {{},
                Story(recording, {}, {}),
                recording.run.ranOnSpark ? "An event log does not say what a function held."
                                         : "No function of the script's was sent in this run."};
    }
    if (Shipment& first = model.shipments[0]; !first.isBroadcast && !recording.closures.empty()) {
        const auto weight = [&](const trace::ClosureShipped& one) {
            return one.failure.empty() && one.bytes <= 2 * first.bytes ? one.bytes
                                                                       : -1; // a far larger one is another function
        };
        first.captures = heaviestCaptures(std::ranges::max(recording.closures, {}, weight));
    }
    const auto captionOf = [&](const Cue& cue) {
        const trace::Crossing& crossing = recording.crossings[cue.crossing];
        const bool isBroadcast = model.shipments[cue.item].isBroadcast;
        if (crossing.step == trace::Step::Encode) {
            return text("The driver packs {}: {}.",
                        isBroadcast ? "the broadcast value" : "the function, and all that it refers to",
                        showBytes(crossing.encodedBytes));
        }
        return isBroadcast ? text("Task {} rebuilds the broadcast, and later tasks there share it.", crossing.task)
                           : text("Task {} rebuilds its own copy of the function, in {}.", crossing.task,
                                  showDuration(crossing.wall));
    };
    Story story(recording, std::move(cues), captionOf);
    std::string summary = join({std::from_range, model.shipments | std::views::transform(describeCopies)}, ". ") + ".";
    return {std::move(model), std::move(story), std::move(summary)};
}

} // namespace crossings::analysis
