#include "plan/planner.h"

#include "plan/shapes.h"

namespace crossings::plan {
namespace {

bool startsWith(const Exprs& whole, const Exprs& start) {
    return whole.size() >= start.size() &&
           std::ranges::equal(whole | std::views::take(start.size()), start, expr::same);
}

/// In terms of a step's output; nothing if it drops a column that this needs.
std::optional<ExprPtr> translated(const ExprPtr& expr, const Operator& step) {
    const Exprs& values = step.op == Op::Project ? step.exprs : step.keys;
    const ExprPtr result = step.op != Op::Project && step.op != Op::Aggregate
                               ? expr
                               : expr::rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
                                     const auto found =
                                         std::ranges::find_if(values, [&](auto& value) { return same(value, part); });
                                     return found == values.end() ? nullptr : step.output[found - values.begin()];
                                 });
    return isWithin(result, idsOf(step.output)) ? std::optional(result) : std::nullopt;
}

Exprs translatedPrefix(const Exprs& exprs, const Operator& step) {
    Exprs result;
    for (std::optional<ExprPtr> next;
         result.size() < exprs.size() && (next = translated(exprs[result.size()], step));) {
        result.push_back(*next);
    }
    return result;
}

/// The global sort under a limit, perhaps through a projection, which together need only each partition's first rows.
const Plan* sortUnder(const Plan& limit) {
    const Plan* below = limit.child()->op == Op::Project ? limit.child()->child().get() : limit.child().get();
    return below->op == Op::Sort && below->final ? below : nullptr;
}

PlanPtr firstRows(Planner& planner, const Plan& sort, Count count, const PlanPtr& child) {
    return planner.place({.op = Op::Sort, .line = sort.line, .keys = sort.keys, .count = count},
                         "TakeOrderedAndProject", {child});
}

} // namespace

PlanPtr Planner::place(Operator step, std::string name, std::vector<PlanPtr> children) {
    Plan placed = *make(std::move(step), std::move(children));
    placed.name = std::move(name);
    placed.id = ++around.lastNode;
    if (placed.op != Op::Union && placed.op != Op::Expand && !placed.children.empty()) {
        const Plan& streamed = *placed.children[placed.buildsLeft ? 1 : 0];
        placed.partitioning = {streamed.partitioning.spread, streamed.partitioning.count};
        for (const Exprs& keys : streamed.partitioning.keys) {
            if (Exprs kept = translatedPrefix(keys, placed); kept.size() == keys.size()) {
                placed.partitioning.keys.push_back(std::move(kept));
            }
        }
        placed.ordering = placed.op == Op::Sort                          ? placed.keys
                          : placed.op == Op::Aggregate && !placed.sorted ? Exprs()
                                                                         : translatedPrefix(streamed.ordering, placed);
    }
    if (placed.op == Op::Range) {
        placed.ordering = {expr::call(placed.step > 0 ? "asc_nulls_first" : "desc_nulls_last", placed.output)};
        placed.partitioning = {placed.count == 1 ? Spread::Single : Spread::Range, placed.count, {placed.ordering}};
    } else if (placed.op == Op::Exchange || placed.op == Op::Coalesce) {
        placed.partitioning = {placed.count == 1 ? Spread::Single : placed.spread, placed.count, {placed.keys}};
        placed.ordering.clear();
    }
    return make(std::move(placed));
}

PlanPtr Planner::exchange(const PlanPtr& child, Spread spread, Exprs keys, Count partitions, int line) {
    partitions = spread == Spread::Single ? 1 : partitions > 0 ? partitions : around.shufflePartitions;
    return place({.op = Op::Exchange,
                  .line = line,
                  .keys = std::move(keys),
                  .count = partitions,
                  .spread = partitions == 1 ? Spread::Single : spread},
                 "Exchange", {child});
}

PlanPtr Planner::clustered(const PlanPtr& child, const Exprs& keys, int line) {
    const Partitioning& now = child->partitioning;
    const auto isKey = [&](const ExprPtr& one) {
        return std::ranges::any_of(
            keys, [&](auto& key) { return same(key, now.spread == Spread::Range ? one->args[0] : one); });
    };
    const bool byKeys = (now.spread == Spread::Hash || now.spread == Spread::Range) &&
                        std::ranges::any_of(now.keys, [&](auto& list) { return std::ranges::all_of(list, isKey); });
    return now.spread == Spread::Single || byKeys
               ? child
               : exchange(child, keys.empty() ? Spread::Single : Spread::Hash, keys, 0, line);
}

PlanPtr Planner::sorted(const PlanPtr& child, const Exprs& keys, int line) {
    const Exprs order = keys | std::views::transform(ascending) | std::ranges::to<Exprs>();
    return startsWith(child->ordering, order) ? child
                                              : place({.op = Op::Sort, .line = line, .keys = order}, "Sort", {child});
}

PlanPtr Planner::planSort(const Plan& sort) {
    PlanPtr child = plan(sort.child());
    const Partitioning& now = child->partitioning;
    const auto agrees = [&](const Exprs& keys) { return startsWith(sort.keys, keys) || startsWith(keys, sort.keys); };
    if (sort.final && now.spread != Spread::Single &&
        (now.spread != Spread::Range || std::ranges::none_of(now.keys, agrees))) {
        child = exchange(child, Spread::Range, sort.keys, 0, sort.line);
    }
    return startsWith(child->ordering, sort.keys) ? child : place(sort, "Sort", {child});
}

PlanPtr Planner::planLimit(const Plan& limit) {
    if (!limit.name.empty()) { // the optimizer's, within each partition
        return place(limit, limit.name, {plan(limit.child())});
    }
    if (const Plan* sort = sortUnder(limit)) {
        PlanPtr first = firstRows(*this, *sort, limit.count, plan(sort->child()));
        if (const PlanPtr gathered = clustered(first, {}, limit.line); gathered != first) {
            first = firstRows(*this, *sort, limit.count, gathered);
        }
        return limit.child().get() == sort ? first : place(*limit.child(), "Project", {first});
    }
    return place(limit, "GlobalLimit", {clustered(place(limit, "LocalLimit", {plan(limit.child())}), {}, limit.line)});
}

PlanPtr Planner::planPython(const Plan& python) {
    const std::string& kind = python.exprs[0]->qualifier;
    PlanPtr child = plan(python.child());
    if (kind == "groupedMap") {
        child = sorted(clustered(child, python.keys, python.line), python.keys, python.line);
    }
    static const std::map<std::string, std::string> names{{"row", "BatchEvalPython"},
                                                          {"mapInPandas", "MapInPandas"},
                                                          {"mapInArrow", "MapInArrow"},
                                                          {"groupedMap", "FlatMapGroupsInPandas"}};
    return place(python, names.contains(kind) ? names.at(kind) : "ArrowEvalPython", {child});
}

PlanPtr Planner::plan(const PlanPtr& logical) {
    if (logical->op == Op::Project && logical->child()->op == Op::Aggregate &&
        std::ranges::equal(logical->exprs, logical->child()->output, expr::same)) { // it only names the results
        Plan named = *logical->child();
        named.output = logical->output;
        return planAggregate(named);
    }
    switch (logical->op) {
    case Op::Join:
        return planJoin(*logical);
    case Op::Aggregate:
        return planAggregate(*logical);
    case Op::Sort:
        return planSort(*logical);
    case Op::Limit:
        return planLimit(*logical);
    case Op::Python:
        return planPython(*logical);
    case Op::Window:
        return place(*logical, "Window",
                     {sorted(clustered(plan(logical->child()), logical->keys, logical->line),
                             logical->keys + logical->otherKeys, logical->line)});
    case Op::Files:
        return place(*logical, "Scan " + logical->options.at("format"), {});
    case Op::Exchange:
        return exchange(plan(logical->child()), logical->spread, logical->keys, logical->count, logical->line);
    case Op::Cached:
        return place(*logical, "InMemoryTableScan", {logical->relation});
    default:
        static const std::map<Op, std::string> names{{Op::Range, "Range"},       {Op::Rdd, "Scan ExistingRDD"},
                                                     {Op::Project, "Project"},   {Op::Filter, "Filter"},
                                                     {Op::Union, "Union"},       {Op::Coalesce, "Coalesce"},
                                                     {Op::Generate, "Generate"}, {Op::Relation, "InMemoryRelation"}};
        return place(*logical, names.at(logical->op), logical->children | std::views::transform([this](auto& child) {
                                                          return plan(child);
                                                      }) | std::ranges::to<std::vector>());
    }
}

PlanPtr planPhysical(const PlanPtr& optimized, const Surroundings& surroundings) {
    return Planner(surroundings).plan(optimized);
}

Query planCollect(const PlanPtr& optimized, const Surroundings& surroundings) {
    Planner planner(surroundings);
    if (optimized->op != Op::Limit) {
        return {planner.plan(optimized), optimized->output};
    }
    if (const Plan* sort = sortUnder(*optimized)) {
        const PlanPtr first = firstRows(planner, *sort, optimized->count, planner.plan(sort->child()));
        return {first, optimized->output, optimized->count, sort->keys,
                optimized->child().get() == sort ? first->output : optimized->child()->exprs};
    }
    return {planner.place(*optimized, "CollectLimit", {planner.plan(optimized->child())}), optimized->output,
            optimized->count};
}

} // namespace crossings::plan
