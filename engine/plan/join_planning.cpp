#include "plan/planner.h"

namespace crossings::plan {
namespace {

using expr::Form;

/// Moves each equality between the two sides from the condition to the keys.
void findKeys(Operator& step, const Plan& join) {
    const auto left = idsOf(join.children[0]->output);
    const auto right = idsOf(join.children[1]->output);
    Exprs rest;
    for (const ExprPtr& part : conjuncts(join.condition)) {
        const bool equality = part->form == Form::Call && (part->name == "=" || part->name == "<=>") &&
                              std::ranges::all_of(part->args, [](auto& arg) { return contains(arg, Form::Attribute); });
        const std::size_t first = equality && isWithin(part->args[0], left) ? 0 : 1;
        if (!equality || !isWithin(part->args[first], left) || !isWithin(part->args[1 - first], right)) {
            rest.push_back(part);
            continue;
        }
        // A null key matches nothing, but an array that holds a null matches its like.
        const auto key = [&](const ExprPtr& value) { return part->name == "=" ? value : expr::call("array", {value}); };
        step.keys.push_back(key(part->args[first]));
        step.otherKeys.push_back(key(part->args[1 - first]));
    }
    step.condition = allOf(rest);
}

/// Spark's JoinSelection: hints first, in order, and then sizes.
void choose(Operator& step, const Plan& join, double threshold) {
    const bool inner = join.join <= JoinType::Cross;
    const std::array sizes{estimatedSize(*join.children[0]), estimatedSize(*join.children[1])};
    const std::array canBuild{inner || join.join == JoinType::RightOuter,
                              inner || join.join == JoinType::LeftOuter || join.join >= JoinType::LeftSemi};
    const auto building = [&](Strategy strategy, bool left, bool right) {
        left = left && canBuild[0];
        right = right && canBuild[1];
        step.strategy = strategy;
        step.buildsLeft = left && (!right || sizes[0] < sizes[1]);
        return left || right;
    };
    const auto hinted = [&](Strategy strategy) {
        return building(strategy, join.sideHints[0] == strategy, join.sideHints[1] == strategy);
    };
    const auto eitherHints = [&](Strategy strategy) { return std::ranges::contains(join.sideHints, strategy); };
    const bool equi = !step.keys.empty();
    if (hinted(Strategy::Broadcast)) {
        return;
    }
    if (!equi || !eitherHints(Strategy::Merge)) {
        if ((equi && hinted(Strategy::ShuffledHash)) ||
            (inner && eitherHints(Strategy::Cartesian) && building(Strategy::Cartesian, false, true)) ||
            building(Strategy::Broadcast, sizes[0] <= threshold, sizes[1] <= threshold)) {
            return;
        }
    }
    step.strategy = equi ? Strategy::Merge : inner ? Strategy::Cartesian : Strategy::Broadcast;
    step.buildsLeft = join.join == JoinType::RightOuter;
}

/// Its number of partitions, if a side is already hashed by just these keys.
std::optional<Count> hashedBy(const Plan& side, const Exprs& keys) {
    const auto matches = [&](const Exprs& known) { return std::ranges::equal(known, keys, expr::same); };
    return side.partitioning.spread == Spread::Hash && std::ranges::any_of(side.partitioning.keys, matches)
               ? std::optional(side.partitioning.count)
               : std::nullopt;
}

} // namespace

PlanPtr Planner::planJoin(const Plan& join) {
    Operator step = join;
    findKeys(step, join);
    choose(step, join, around.broadcastThreshold);
    std::vector sides{plan(join.children[0]), plan(join.children[1])};
    const std::array keys{step.keys, step.otherKeys};
    std::string name = step.strategy == Strategy::Merge          ? "SortMergeJoin"
                       : step.strategy == Strategy::ShuffledHash ? "ShuffledHashJoin"
                                                                 : "CartesianProduct";
    if (step.strategy == Strategy::Broadcast) {
        name = step.keys.empty() ? "BroadcastNestedLoopJoin" : "BroadcastHashJoin";
        PlanPtr& built = sides[step.buildsLeft ? 0 : 1];
        built = place({.op = Op::BroadcastExchange, .line = join.line}, "BroadcastExchange", {built});
        if (join.join == JoinType::FullOuter) { // one task must see every match, to know which rows had none
            sides[0] = place({.op = Op::Coalesce, .line = join.line, .count = 1}, "Coalesce", {sides[0]});
        }
    } else if (step.strategy != Strategy::Cartesian) {
        const bool single =
            std::ranges::all_of(sides, [](auto& side) { return side->partitioning.spread == Spread::Single; });
        const std::array counts{hashedBy(*sides[0], keys[0]), hashedBy(*sides[1], keys[1])};
        const Count partitions = counts[0] && counts[1]
                                     ? *std::ranges::max(counts)
                                     : std::max(std::ranges::max(counts).value_or(0), around.shufflePartitions);
        for (auto&& [side, sideKeys, count] : std::views::zip(sides, keys, counts)) {
            side = single || count == partitions ? side : exchange(side, Spread::Hash, sideKeys, partitions, join.line);
            side = step.strategy == Strategy::Merge ? sorted(side, sideKeys, join.line) : side;
        }
    }
    Plan placed = *place(std::move(step), std::move(name), sides);
    if (placed.strategy == Strategy::Cartesian || join.join == JoinType::FullOuter) {
        placed.partitioning = {};
        placed.ordering.clear();
    } else if (placed.strategy != Strategy::Broadcast && join.join <= JoinType::Cross) {
        placed.partitioning.keys.append_range(sides[placed.buildsLeft ? 0 : 1]->partitioning.keys);
    }
    return make(std::move(placed));
}

} // namespace crossings::plan
