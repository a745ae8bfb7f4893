#include "base/text.h"
#include "plan/explain.h"

#include <boost/describe/enum_to_string.hpp>

namespace crossings::plan {
namespace {

using expr::PythonKind;
using physical::AggregateMethod;
using physical::JoinMethod;

constexpr std::size_t mostShown = 25;
constexpr Count heaviestShown = 200;

std::string shown(const ExprPtr& expr) {
    if (!expr) {
        return {};
    }
    return expr->weight > heaviestShown ? expr->name + "(…)" : display(expr, true);
}

std::string shown(const Computed& computed) {
    const bool isPassedOn = same(computed.value, computed.column);
    return isPassedOn ? shown(computed.column) : text("{} AS {}", shown(computed.value), shown(computed.column));
}

std::string shown(const Aggregation& function) {
    const std::string call = shown(function.result.value);
    return function.filter ? text("{} FILTER (WHERE {})", call, shown(function.filter)) : call;
}

std::string shown(const WindowColumn& function) {
    return shown(function.result);
}

template <class Item>
std::string unbracketed(const std::vector<Item>& items, const auto& show) {
    std::vector<std::string> parts;
    for (const Item& item : items | std::views::take(mostShown)) {
        parts.push_back(show(item));
    }
    if (items.size() > mostShown) {
        parts.push_back(text("... {} more fields", items.size() - mostShown));
    }
    return crossings::join(parts, ", ");
}

template <class Item>
std::string shown(const std::vector<Item>& items) {
    return "[" + unbracketed(items, [](const Item& item) { return shown(item); }) + "]";
}

std::string shownPartitioning(Spread spread, const Exprs& keys, const std::string& partitions) {
    if (spread == Spread::Single) {
        return "SinglePartition";
    }
    if (spread == Spread::RoundRobin) {
        return text("RoundRobinPartitioning({})", partitions);
    }
    return text("{}partitioning({}, {})", spread == Spread::Hash ? "hash" : "range",
                unbracketed(keys, [](const ExprPtr& key) { return shown(key); }), partitions);
}

std::string shownType(JoinType type) {
    return type == JoinType::Existence ? "ExistenceJoin" : boost::describe::enum_to_string(type, "");
}

std::string withCondition(const std::string& words, const ExprPtr& condition) {
    return condition ? text("{}, {}", words, shown(condition)) : words;
}

std::string shownLimit(std::optional<Count> count, Count offset) {
    return offset == 0 ? text("{}", count.value_or(-1)) : text("{}, {}", count.value_or(-1), offset);
}

Caption caption(const Range& range) {
    return {"Range", text("({}, {}, step={}, splits={})", range.start, range.end, range.step, range.partitions)};
}
Caption caption(const RddScan& scan) {
    return {"Scan ExistingRDD", shown(scan.output.list)};
}
Caption caption(const FileScan& scan) {
    return {"Scan " + scan.options.at("format"),
            text("{} PushedFilters: {}", shown(scan.output.list), shown(scan.pushedFilters))};
}
Caption caption(const LocalTable& table) {
    return {"LocalTableScan", (table.rows->records == 0 ? "<empty>, " : "") + shown(table.output.list)};
}
Caption caption(const OneRow&) {
    return {"Scan OneRowRelation", "[]"};
}
Caption caption(const Project& project) {
    return {"Project", shown(project.columns)};
}
Caption caption(const Filter& filter) {
    return {"Filter", shown(filter.condition)};
}
Caption caption(const Generate& generate) {
    return {"Generate", text("{}, {}, {}", shown(generate.generator), shown(generate.kept), shown(generate.made.list))};
}
Caption caption(const Expand& expand) {
    return {"Expand", text("{}, {}", shown(expand.projections), shown(expand.output.list))};
}
Caption caption(const Window& window) {
    return {"Window", text("{}, {}, {}", shown(window.functions), shown(window.partitionBy), shown(window.orderBy))};
}
Caption caption(const WindowGroupLimit& step) {
    return {"WindowGroupLimit",
            text("{}, {}, {}(), {}", shown(step.partitionBy), shown(step.orderBy), step.ranking, step.limit)};
}
Caption caption(const LocalLimit& limit) {
    return {"LocalLimit", text("{}", limit.count)};
}
Caption caption(const Union&) {
    return {"Union"};
}
Caption caption(const Coalesce& coalesce) {
    return {"Coalesce", text("{}", coalesce.partitions)};
}
Caption caption(const EvalPython& python) {
    const bool pickles = python.calls[0].value->python->kind == PythonKind::Row;
    return {pickles ? "BatchEvalPython" : "ArrowEvalPython", shown(valuesOf(python.calls))};
}
Caption caption(const MapInPython& python) {
    static const std::map<PythonKind, std::string> names{{PythonKind::MapInPandas, "MapInPandas"},
                                                         {PythonKind::MapInArrow, "MapInArrow"},
                                                         {PythonKind::GroupedMap, "FlatMapGroupsInPandas"}};
    return {names.at(python.function->python->kind), shown(Exprs{python.function})};
}

Caption caption(const CachedScan& scan) {
    return {"InMemoryRelation", shown(scan.output.list)};
}
Caption caption(const Alias& alias) {
    return {"SubqueryAlias", alias.name};
}
Caption caption(const Hint& hint) {
    return {"ResolvedHint", boost::describe::enum_to_string(hint.hint, "")};
}
Caption caption(const Distinct&) {
    return {"Distinct"};
}
Caption caption(const Deduplicate& step) {
    return {"Deduplicate", shown(step.keys)};
}
Caption caption(const Aggregate& aggregate) {
    const std::string sets = aggregate.sets ? text(", {} grouping sets", aggregate.sets->masks.size()) : "";
    return {"Aggregate", text("{}, {}{}", shown(aggregate.keys), shown(aggregate.functions), sets)};
}
Caption caption(const Sort& sort) {
    return {"Sort", text("{}, {}", shown(sort.order), sort.global)};
}
Caption caption(const Limit& limit) {
    return {"Limit", text("{}", limit.count)};
}
Caption caption(const Offset& offset) {
    return {"Offset", text("{}", offset.count)};
}
Caption caption(const Repartition& step) {
    return {"Repartition",
            shownPartitioning(step.spread, step.keys, step.partitions ? text("{}", *step.partitions) : "default")};
}
Caption caption(const Join& join) {
    return {"Join", withCondition(shownType(join.type), join.condition)};
}
Caption caption(const LateralJoin& join) {
    return {"LateralJoin", withCondition(text("{}, {}", shown(join.subquery), shownType(join.type)), join.condition)};
}

Caption caption(const physical::InMemoryRelation&) {
    return {"InMemoryRelation"};
}
Caption caption(const physical::InMemoryScan& scan) {
    return {"InMemoryTableScan", shown(scan.output.list)};
}
Caption caption(const physical::Exchange& step) {
    return {"Exchange", shownPartitioning(step.spread, step.keys, text("{}", step.partitions))};
}
Caption caption(const physical::BroadcastExchange&) {
    return {"BroadcastExchange"};
}
Caption caption(const physical::ReusedExchange& reused) {
    return {"ReusedExchange", shown(reused.output.list)};
}
Caption caption(const physical::ScalarSubquery&) {
    return {"Subquery"};
}
Caption caption(const physical::Sort& sort) {
    return {"Sort", text("{}, {}, 0", shown(sort.order), sort.global)};
}
Caption caption(const physical::TopRows& top) {
    return {"TakeOrderedAndProject", text("(limit={}, orderBy={})", top.count, shown(top.order))};
}
Caption caption(const physical::TakeOrdered& take) {
    return {"TakeOrderedAndProject", text("(limit={}, orderBy={}, output={})", shownLimit(take.count, take.offset),
                                          shown(take.order), shown(take.projection))};
}
Caption caption(const physical::GlobalLimit& limit) {
    return {"GlobalLimit", shownLimit(limit.count, limit.offset)};
}
Caption caption(const physical::CollectLimit& limit) {
    return {"CollectLimit", shownLimit(limit.count, limit.offset)};
}
Caption caption(const physical::PythonAggregate& step) {
    return {"ArrowAggregatePython", shown(valuesOf(step.calls))};
}

Caption caption(const physical::Aggregate& aggregate) {
    static const std::map<AggregateMethod, std::string> names{{AggregateMethod::Hash, "HashAggregate"},
                                                              {AggregateMethod::ObjectHash, "ObjectHashAggregate"},
                                                              {AggregateMethod::Sort, "SortAggregate"}};
    const auto withPhase = [&](const Aggregation& function) {
        if (aggregate.final) {
            return shown(function);
        }
        return (function.result.value->merges ? "merge_" : "partial_") + shown(function);
    };
    return {names.at(aggregate.method), text("(keys={}, functions=[{}])", shown(valuesOf(aggregate.keys)),
                                             unbracketed(aggregate.functions, withPhase))};
}

Caption caption(const physical::Join& join) {
    static const std::map<JoinMethod, std::string> names{{JoinMethod::BroadcastHash, "BroadcastHashJoin"},
                                                         {JoinMethod::BroadcastLoop, "BroadcastNestedLoopJoin"},
                                                         {JoinMethod::ShuffledHash, "ShuffledHashJoin"},
                                                         {JoinMethod::SortMerge, "SortMergeJoin"},
                                                         {JoinMethod::Cartesian, "CartesianProduct"}};
    const std::string keys = text("{}, {}", shown(join.leftKeys), shown(join.rightKeys));
    const std::string built = join.buildsLeft ? "BuildLeft" : "BuildRight";
    std::string detail;
    switch (join.method) {
    case JoinMethod::Cartesian:
        return {names.at(join.method), shown(join.condition)};
    case JoinMethod::BroadcastLoop:
        detail = text("{}, {}", built, shownType(join.type));
        break;
    case JoinMethod::SortMerge:
        detail = text("{}, {}", keys, shownType(join.type));
        break;
    case JoinMethod::BroadcastHash:
    case JoinMethod::ShuffledHash:
        detail = text("{}, {}, {}", keys, shownType(join.type), built);
    }
    return {names.at(join.method), withCondition(detail, join.condition)};
}

} // namespace

Caption captionOf(const physical::Node& node) {
    return std::visit([](const auto& step) { return caption(step); }, node);
}

Caption captionOf(const Node& node) {
    return std::visit([](const auto& step) { return caption(step); }, node);
}

} // namespace crossings::plan
