#include "optimizer/optimizer.h"
#include "planner/planning.h"

namespace crossings::planner {
namespace {

using physical::JoinMethod;

/// Adds the two sides of an equality to the keys. False if it does not have one from each side of the join.
bool addKeys(physical::Join& step, const ExprPtr& test, const Plan& join) {
    if ((!test->isCall("=") && !test->isCall("<=>")) ||
        !std::ranges::all_of(test->args, [](auto& arg) { return contains(arg, Form::Attribute); })) {
        return false;
    }
    // A null key matches nothing, but an array that holds a null matches its like.
    const auto key = [&](const ExprPtr& value) { return test->name == "=" ? value : expr::call("array", {value}); };
    for (const std::size_t side : {0UZ, 1UZ}) {
        if (isWithin(test->args[side], idsOf(join.children[0]->output)) &&
            isWithin(test->args[1 - side], idsOf(join.children[1]->output))) {
            step.leftKeys.push_back(key(test->args[side]));
            step.rightKeys.push_back(key(test->args[1 - side]));
            return true;
        }
    }
    return false;
}

/// The equality in `a = b OR isnull(a = b)`, which is what NOT IN of one column becomes.
ExprPtr nullAwareEquality(const Join& join) {
    if (join.type != JoinType::LeftAnti || !join.condition || !join.condition->isCall("or")) {
        return nullptr;
    }
    const ExprPtr& equality = join.condition->args[0];
    const ExprPtr& unknown = join.condition->args[1];
    return equality->isCall("=") && unknown->isCall("isnull") && same(unknown->args[0], equality) ? equality : nullptr;
}

/// Spark's JoinSelection: hints first, in order, and then sizes.
class Selection {
public:
    Selection(physical::Join& step, const Plan& logical, double threshold)
        : step_(step), join_(*logical.as<Join>()), leftSize_(optimizer::estimatedSize(*logical.children[0])),
          rightSize_(optimizer::estimatedSize(*logical.children[1])), threshold_(threshold),
          hasKeys_(!step.leftKeys.empty()) {}

    void choose() {
        const JoinMethod broadcast = hasKeys_ ? JoinMethod::BroadcastHash : JoinMethod::BroadcastLoop;
        const bool canMerge = hasKeys_ && join_.type != JoinType::LeftSingle;
        if (tryHinted(JoinHint::Broadcast, broadcast)) {
            return;
        }
        if (!canMerge || !isHinted(JoinHint::Merge)) {
            if (hasKeys_ && tryHinted(JoinHint::ShuffledHash, JoinMethod::ShuffledHash)) {
                return;
            }
            if (isInnerLike(join_.type) && isHinted(JoinHint::Cartesian)) {
                step_.method = JoinMethod::Cartesian;
                return;
            }
            if (tryBuilding(broadcast, leftSize_ <= threshold_, rightSize_ <= threshold_)) {
                return;
            }
        }
        step_.buildsLeft = join_.type == JoinType::RightOuter;
        if (canMerge) {
            step_.method = JoinMethod::SortMerge;
        } else {
            step_.method = isInnerLike(join_.type) ? JoinMethod::Cartesian : JoinMethod::BroadcastLoop;
        }
    }

private:
    bool isHinted(JoinHint hint) const { return join_.leftHint == hint || join_.rightHint == hint; }
    bool tryHinted(JoinHint hint, JoinMethod method) {
        return tryBuilding(method, join_.leftHint == hint, join_.rightHint == hint);
    }

    /// A side can be held only if its unmatched rows need not come out.
    bool tryBuilding(JoinMethod method, bool wantsLeft, bool wantsRight) {
        const bool left = wantsLeft && (isInnerLike(join_.type) || join_.type == JoinType::RightOuter);
        const bool right = wantsRight && !keepsUnmatchedRight(join_.type);
        if (!left && !right) {
            return false;
        }
        step_.method = method;
        step_.buildsLeft = left && (!right || leftSize_ < rightSize_);
        return true;
    }

    physical::Join& step_;
    const Join& join_;
    double leftSize_;
    double rightSize_;
    double threshold_;
    bool hasKeys_;
};

physical::Join chosenJoin(const Plan& logical, const Join& join, double threshold) {
    physical::Join step{.type = join.type, .exists = join.exists};
    if (const ExprPtr equality = nullAwareEquality(join); equality && addKeys(step, equality, logical)) {
        step.method = JoinMethod::BroadcastHash;
        step.nullAware = true;
        return step;
    }
    Exprs rest = conjuncts(join.condition);
    takeOut(rest, [&](const ExprPtr& test) { return addKeys(step, test, logical); });
    step.condition = allOf(rest);
    Selection(step, logical, threshold).choose();
    return step;
}

/// Its number of partitions, if a side is already hashed by just these keys.
std::optional<Count> hashedBy(const physical::Plan& side, const Exprs& keys) {
    const physical::Partitioning& now = side.partitioning;
    const bool matches = now.spread == Spread::Hash &&
                         std::ranges::any_of(now.keys, [&](const Exprs& known) { return areSame(known, keys); });
    return matches ? std::optional(now.count) : std::nullopt;
}

void bringKeysTogether(Planning& planning, const physical::Join& step, std::vector<Physical>& sides, int line) {
    const std::array keys{step.leftKeys, step.rightKeys};
    const bool areSingle =
        std::ranges::all_of(sides, [](const Physical& side) { return side->partitioning.spread == Spread::Single; });
    const std::array counts{hashedBy(*sides[0], keys[0]), hashedBy(*sides[1], keys[1])};
    const Count most = std::ranges::max(counts).value_or(0);
    const Count partitions = counts[0] && counts[1] ? most : std::max(most, planning.setting.shufflePartitions);
    for (auto&& [side, sideKeys, count] : std::views::zip(sides, keys, counts)) {
        if (!areSingle && count != partitions) {
            side = planning.shuffled(side, Spread::Hash, sideKeys, partitions, line);
        }
        if (step.method == JoinMethod::SortMerge) {
            side = planning.sorted(side, sideKeys, line);
        }
    }
}

} // namespace

Physical Planning::planStep(const Plan& logical, const Join& join) {
    physical::Join step = chosenJoin(logical, join, setting.broadcastThreshold);
    std::vector sides{plan(logical.children[0]), plan(logical.children[1])};
    if (step.broadcasts()) {
        // An executor builds its table by the keys, so only a join on the same ones can share it.
        const physical::BroadcastExchange exchange{step.buildsLeft ? step.leftKeys : step.rightKeys};
        Physical& built = sides[step.buildsLeft ? 0 : 1];
        built = placeExchange(exchange, built, logical.line);
        if (join.type == JoinType::FullOuter) { // one task must see every match, to know which rows had none
            sides[0] = place(Coalesce{1}, {sides[0]}, logical.line);
        }
    } else if (step.method != JoinMethod::Cartesian) {
        bringKeysTogether(*this, step, sides, logical.line);
    }
    return place(std::move(step), std::move(sides), logical.line);
}

} // namespace crossings::planner
