#include "base/checkpoint.h"
#include "plan/node_fields.h"
#include "planner/planning.h"

namespace crossings::planner {
namespace {

using physical::JoinMethod;

/// In terms of a step's output. Null if the step drops a column that it needs.
ExprPtr translatedBy(const physical::Plan& step, const ExprPtr& expr) {
    if (const auto* project = step.as<Project>()) {
        return inTermsOf(project->columns, expr);
    }
    if (const auto* aggregate = step.as<physical::Aggregate>()) {
        const ExprPtr ofKeys = inTermsOf(aggregate->keys, expr);
        return ofKeys && aggregate->final ? inTermsOf(aggregate->results, ofKeys) : ofKeys;
    }
    if (const auto* aggregate = step.as<physical::PythonAggregate>()) {
        return inTermsOf(aggregate->keys, expr);
    }
    if (step.is<physical::ReusedExchange>()) {
        return Substitution(step.child()->output, step.output)(expr);
    }
    return isWithin(expr, idsOf(step.output)) ? expr : nullptr;
}

Exprs translatedPrefix(const physical::Plan& step, const Exprs& exprs) {
    Exprs prefix;
    for (const ExprPtr& one : exprs) {
        const ExprPtr translated = translatedBy(step, one);
        if (!translated) {
            break;
        }
        prefix.push_back(translated);
    }
    return prefix;
}

void inherit(physical::Plan& step, const physical::Plan& input) {
    step.partitioning = {.spread = input.partitioning.spread, .count = input.partitioning.count};
    for (const Exprs& keys : input.partitioning.keys) {
        if (Exprs kept = translatedPrefix(step, keys); kept.size() == keys.size()) {
            step.partitioning.keys.push_back(std::move(kept));
        }
    }
    step.ordering = translatedPrefix(step, input.ordering);
}

physical::Partitioning partitionedInto(Count count, Spread spread, const Exprs& keys) {
    return {.spread = count == 1 ? Spread::Single : spread, .count = count, .keys = {keys}};
}

void describeJoin(physical::Plan& step, const physical::Join& join) {
    if (join.method == JoinMethod::Cartesian || join.type == JoinType::FullOuter) {
        return;
    }
    inherit(step, *step.children[join.buildsLeft ? 1 : 0]);
    if (!join.broadcasts() && isInnerLike(join.type)) {
        step.partitioning.keys.append_range(step.children[join.buildsLeft ? 0 : 1]->partitioning.keys);
    }
}

/// Works out how a step's rows lie among its partitions, and within each.
void describeRows(physical::Plan& step) {
    if (const auto* range = step.as<Range>()) {
        step.ordering = {expr::call(range->step > 0 ? "asc_nulls_first" : "desc_nulls_last", step.output)};
        step.partitioning = partitionedInto(range->partitions, Spread::Range, step.ordering);
    } else if (const auto* exchange = step.as<physical::Exchange>()) {
        step.partitioning = partitionedInto(exchange->partitions, exchange->spread, exchange->keys);
    } else if (const auto* coalesce = step.as<Coalesce>()) {
        step.partitioning = partitionedInto(coalesce->partitions, Spread::Unknown, {});
    } else if (const auto* join = step.as<physical::Join>()) {
        describeJoin(step, *join);
    } else if (!step.children.empty() && !step.is<Union, Expand>()) {
        inherit(step, *step.child());
    }
    if (const auto* sort = step.as<physical::Sort>()) {
        step.ordering = sort->order;
    } else if (const auto* top = step.as<physical::TopRows>()) {
        step.ordering = top->order;
    } else if (const auto* aggregate = step.as<physical::Aggregate>();
               aggregate != nullptr && aggregate->method != physical::AggregateMethod::Sort) {
        step.ordering.clear();
    }
}

} // namespace

bool startsWith(const Exprs& whole, const Exprs& start) {
    return whole.size() >= start.size() &&
           std::ranges::equal(whole | std::views::take(start.size()), start, expr::same);
}

Physical Planning::planSubquery(const ExprPtr& subquery) {
    const auto& source = subquery->subquery.target;
    if (!subqueries_.contains(source.get())) {
        subqueries_[source.get()] =
            place(physical::ScalarSubquery{source}, {planForDriver(source->plan)}, subquery->line);
    }
    return subqueries_.at(source.get());
}

Physical Planning::place(physical::Node node, std::vector<Physical> children, int line) {
    checkpoint();
    physical::Plan step{.node = std::move(node), .children = std::move(children), .line = line};
    for (const ExprPtr& subquery : withoutRepeats(subqueriesIn(valuesIn(step.node)))) {
        step.subqueries.push_back(planSubquery(subquery));
    }
    step.id = ++setting.lastNode;
    step.output = physical::outputOf(step.node, step.children);
    describeRows(step);
    return std::make_shared<const physical::Plan>(std::move(step));
}

Physical Planning::placeExchange(physical::Node exchange, const Physical& child, int line) {
    const Physical fresh = place(std::move(exchange), {child}, line);
    const auto earlier = std::ranges::find_if(exchanges_, [&](const Physical& one) { return sameResult(one, fresh); });
    if (earlier == exchanges_.end()) {
        return exchanges_.emplace_back(fresh);
    }
    return place(physical::ReusedExchange{{fresh->output}}, {*earlier}, line);
}

Physical Planning::shuffled(const Physical& child, Spread spread, Exprs keys, std::optional<Count> partitions,
                            int line) {
    const Count count = spread == Spread::Single ? 1 : partitions.value_or(setting.shufflePartitions);
    if (count == 1) {
        return placeExchange(physical::Exchange{}, child, line);
    }
    return placeExchange(physical::Exchange{.spread = spread, .keys = std::move(keys), .partitions = count}, child,
                         line);
}

Physical Planning::clustered(const Physical& child, const Exprs& keys, int line) {
    const physical::Partitioning& now = child->partitioning;
    const auto isKey = [&](const ExprPtr& one) {
        return isAmong(now.spread == Spread::Range ? one->args[0] : one, keys);
    };
    const bool isByKeys =
        (now.spread == Spread::Hash || now.spread == Spread::Range) &&
        std::ranges::any_of(now.keys, [&](const Exprs& list) { return std::ranges::all_of(list, isKey); });
    if (now.spread == Spread::Single || isByKeys) {
        return child;
    }
    return shuffled(child, keys.empty() ? Spread::Single : Spread::Hash, keys, std::nullopt, line);
}

Physical Planning::sorted(const Physical& child, const Exprs& keys, int line) {
    const Exprs order = mapped(keys, ascending);
    return startsWith(child->ordering, order) ? child : place(physical::Sort{order}, {child}, line);
}

} // namespace crossings::planner
