#include "planner/planning.h"

#include "base/text.h"
#include "plan/explain.h"

namespace crossings::planner {
namespace {

/// A limit, an offset or both, and what is below them.
struct Cut {
    std::optional<Count> count;
    Count offset = 0;
    PlanPtr input;
};

Cut cutAt(const Plan& logical) {
    if (const auto* offset = logical.as<Offset>()) {
        return {.offset = offset->count, .input = logical.child()};
    }
    Cut cut = logical.child()->is<Offset>() ? cutAt(*logical.child()) : Cut{.input = logical.child()};
    cut.count = logical.as<Limit>()->count;
    return cut;
}

/// The global sort under a limit, perhaps through a projection, which together need only each partition's first rows.
const Plan* sortUnder(const Cut& cut) {
    const Plan* below = cut.input->is<Project>() ? cut.input->child().get() : cut.input.get();
    return cut.count && below->is<Sort>() && below->as<Sort>()->global ? below : nullptr;
}

bool onlyRenames(const Project& project) {
    return std::ranges::all_of(project.columns, [](const Computed& one) { return one.value->form == Form::Attribute; });
}

} // namespace

template <class Step>
Physical Planning::planStep(const Plan& logical, const Step& step) {
    if constexpr (OneOf<Step, Alias, Hint, Distinct, Deduplicate, LateralJoin>) {
        fail("The optimizer has left a {} in the plan.", captionOf(logical.node).name);
    } else {
        std::vector<Physical> children;
        children.reserve(logical.children.size());
        for (const PlanPtr& child : logical.children) {
            children.push_back(plan(child));
        }
        return place(step, std::move(children), logical.line);
    }
}

Physical Planning::planStep(const Plan& /*logical*/, const CachedScan& scan) {
    return place(physical::InMemoryScan{.output = scan.output, .positions = scan.positions}, {scan.relation},
                 scan.relation->line);
}

/// An aggregate works out its own results.
Physical Planning::planStep(const Plan& logical, const Project& project) {
    const Plan& below = *logical.child();
    if (below.is<Aggregate>()) {
        return planAggregate(below, project.columns);
    }
    if (below.is<Filter>() && below.child()->is<Aggregate>() && onlyRenames(project)) {
        if (const ExprPtr having = inTermsOf(project.columns, below.as<Filter>()->condition)) {
            return place(Filter{having}, {planAggregate(*below.child(), project.columns)}, below.line);
        }
    }
    return place(project, {plan(logical.child())}, logical.line);
}

Physical Planning::planStep(const Plan& logical, const Aggregate& /*aggregate*/) {
    return planAggregate(logical, passedOn(logical.output));
}

Physical Planning::planStep(const Plan& logical, const Sort& sort) {
    Physical child = plan(logical.child());
    const physical::Partitioning& now = child->partitioning;
    const auto agrees = [&](const Exprs& keys) { return startsWith(sort.order, keys) || startsWith(keys, sort.order); };
    const bool isInRanges =
        now.spread == Spread::Single || (now.spread == Spread::Range && std::ranges::any_of(now.keys, agrees));
    if (sort.global && !isInRanges) {
        child = shuffled(child, Spread::Range, sort.order, std::nullopt, logical.line);
    }
    return startsWith(child->ordering, sort.order)
               ? child
               : place(physical::Sort{sort.order, sort.global}, {child}, logical.line);
}

Physical Planning::planStep(const Plan& logical, const Limit& limit) {
    const Cut cut = cutAt(logical);
    const int line = logical.line;
    const physical::GlobalLimit global{.count = cut.count, .offset = cut.offset};
    const Plan* sort = sortUnder(cut);
    if (sort == nullptr) {
        const Physical firsts = place(LocalLimit{limit.count + cut.offset}, {plan(cut.input)}, line);
        return place(global, {clustered(firsts, {}, line)}, line);
    }
    const physical::TopRows top{.order = sort->as<Sort>()->order, .count = limit.count + cut.offset};
    Physical rows = place(top, {plan(sort->child())}, sort->line);
    if (const Physical gathered = clustered(rows, {}, line); gathered != rows) {
        rows = place(top, {gathered}, sort->line);
    }
    if (cut.offset > 0) {
        rows = place(global, {rows}, line);
    }
    return cut.input.get() == sort ? rows : place(*cut.input->as<Project>(), {rows}, cut.input->line);
}

Physical Planning::planStep(const Plan& logical, const Offset& offset) {
    return place(physical::GlobalLimit{.offset = offset.count}, {clustered(plan(logical.child()), {}, logical.line)},
                 logical.line);
}

Physical Planning::planStep(const Plan& logical, const Repartition& repartition) {
    return shuffled(plan(logical.child()), repartition.spread, repartition.keys, repartition.partitions, logical.line);
}

Physical Planning::planStep(const Plan& logical, const Window& window) {
    const Physical groups = clustered(plan(logical.child()), window.partitionBy, logical.line);
    return place(window, {sorted(groups, window.partitionBy + window.orderBy, logical.line)}, logical.line);
}

/// Once in each map task, and again after the shuffle.
Physical Planning::planStep(const Plan& logical, const WindowGroupLimit& limit) {
    const auto limited = [&](const Physical& input) {
        return place(limit, {sorted(input, limit.partitionBy + limit.orderBy, logical.line)}, logical.line);
    };
    const Physical partial = limited(plan(logical.child()));
    const Physical groups = clustered(partial, limit.partitionBy, logical.line);
    return groups == partial ? partial : limited(groups);
}

Physical Planning::planStep(const Plan& logical, const MapInPython& python) {
    Physical child = plan(logical.child());
    if (python.function->python->kind == expr::PythonKind::GroupedMap) {
        child = sorted(clustered(child, python.keys, logical.line), python.keys, logical.line);
    }
    return place(python, {child}, logical.line);
}

Physical Planning::plan(const PlanPtr& logical) {
    return std::visit([&](const auto& step) { return planStep(*logical, step); }, logical->node);
}

Physical Planning::planForDriver(const PlanPtr& logical) {
    if (!logical->is<Limit, Offset>()) {
        return plan(logical);
    }
    const Cut cut = cutAt(*logical);
    const Plan* sort = sortUnder(cut);
    if (sort == nullptr) {
        return place(physical::CollectLimit{.count = cut.count, .offset = cut.offset}, {plan(cut.input)},
                     logical->line);
    }
    const physical::TakeOrdered take{.order = sort->as<Sort>()->order,
                                     .count = cut.count.value(),
                                     .offset = cut.offset,
                                     .projection = cut.input.get() == sort ? passedOn(sort->output)
                                                                           : cut.input->as<Project>()->columns};
    return place(take, {plan(sort->child())}, sort->line);
}

Physical planFor(Destination destination, const PlanPtr& optimized, const Setting& setting) {
    Planning planning(setting);
    if (destination == Destination::Driver) {
        return planning.planForDriver(optimized);
    }
    const Physical rows = planning.plan(optimized);
    return destination == Destination::Cache ? planning.place(physical::InMemoryRelation{}, {rows}, optimized->line)
                                             : rows;
}

} // namespace crossings::planner
