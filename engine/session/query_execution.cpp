#include "session/query_execution.h"

#include "cluster/broadcast.h"
#include "codec/unsafe_row.h"
#include "exec/step.h"

#include <cmath>

namespace crossings::session {
namespace {

namespace physical = plan::physical;
using data::Batch;

/// Apart from the script's own broadcasts, which count from 0.
constexpr int firstBroadcast = 1 << 30;

physical::PlanPtr originalOf(const physical::PlanPtr& step) {
    return step->is<physical::ReusedExchange>() ? step->child() : step;
}

std::vector<Batch> allOf(data::Batches batches) {
    return {std::from_range, std::move(batches) | std::views::as_rvalue};
}

Batch mergedTops(const Batch& tops, const physical::TakeOrdered& take, const expr::Exprs& columns, data::Zone zone) {
    expr::Context context{zone};
    const auto order = exec::sortedOrder(exec::sortKeys(expr::bindTo(take.order, columns), tops, context));
    const std::vector kept(std::from_range, order | std::views::drop(take.offset) | std::views::take(take.count));
    return Batch::of(expr::evaluate(expr::bindTo(plan::valuesOf(take.projection), columns), tops.take(kept), context),
                     kept.size());
}

} // namespace

QueryExecution::~QueryExecution() {
    for (const int id : nodes_) {
        context_.release(id);
    }
    for (const auto& [id, table] : published_) {
        cluster::withdraw(context_.cluster, table.broadcast, true);
    }
}

exec::Action QueryExecution::jobFor(const std::string& name, int line) const {
    return {.name = name, .line = line, .zone = services_.config.timeZone};
}

exec::Parent QueryExecution::start() {
    return define(originalOf(plan_));
}

exec::Parent QueryExecution::add(exec::Dataset dataset) {
    const exec::Parent made{dataset.node.id, dataset.node.partitions};
    context_.datasets.insert_or_assign(made.id, std::move(dataset));
    nodes_.push_back(made.id);
    return made;
}

exec::Node& QueryExecution::append(exec::Parent input, exec::Node node) {
    node.id = ++context_.around.counters.nodes;
    node.partitions = input.partitions;
    node.parents = {input};
    return context_.datasets.at(add({std::move(node)}).id).node;
}

exec::Parent QueryExecution::define(const physical::PlanPtr& step) {
    if (const auto known = defined_.find(step->id); known != defined_.end()) {
        return known->second;
    }
    if (step->is<physical::InMemoryRelation>() && step != plan_) {
        return defined_[step->id] = caches_.emplace_back(services_.executionOfCache(step))->start();
    }
    Groundwork groundwork = subqueriesOf(*step);
    for (const physical::PlanPtr& child : step->children | std::views::transform(originalOf)) {
        if (child->is<physical::BroadcastExchange>()) {
            groundwork.built = publish(*child);
        } else {
            groundwork.parents.push_back(define(child));
        }
    }
    if (const auto* scan = step->as<plan::RddScan>()) {
        groundwork.parents.push_back({scan->rdd, context_.datasets.at(scan->rdd).node.partitions});
    }
    if (const auto* exchange = step->as<physical::Exchange>();
        exchange != nullptr && exchange->spread == plan::Spread::Range) {
        groundwork.bounds = sampleBounds(*step, groundwork.parents[0]);
    }
    return defined_[step->id] = add(lower(*step, std::move(groundwork), services_.config, services_.pythonFunctions));
}

Groundwork QueryExecution::subqueriesOf(const physical::Plan& step) {
    Groundwork groundwork;
    for (const physical::PlanPtr& subquery : step.subqueries) {
        groundwork.subqueryValues[subquery->as<physical::ScalarSubquery>()->source.get()] = valueOf(*subquery);
    }
    return groundwork;
}

expr::ExprPtr QueryExecution::valueOf(const physical::Plan& subquery) {
    if (values_.contains(subquery.id)) {
        return values_.at(subquery.id);
    }
    const data::Type row = expr::rowType(subquery.output);
    const Batch rows = data::concatenate(
        row, allOf(exec::limited({.count = 2}, rowsOf(subquery.child(), jobFor("subquery", subquery.line)))));
    if (rows.records > 1) {
        exec::failWithTooManyRows();
    }
    context_.around.inbox.post(
        trace::OperatorsRan{{}, {{.node = subquery.id, .rows = rows.records, .bytes = rows.weight()}}});
    return values_[subquery.id] = rows.records == 0 ? expr::nullOf(row.child()) : expr::literal(*rows.columns[0]);
}

exec::op::PublishedTable QueryExecution::publish(const physical::Plan& exchange) {
    if (published_.contains(exchange.id)) {
        return published_.at(exchange.id);
    }
    const data::Type row = expr::rowType(exchange.output);
    std::vector<Batch> batches = allOf(rowsOf(exchange.child(), jobFor("broadcast", exchange.line)));
    const trace::Stopwatch watch;
    exec::op::PublishedTable table{.broadcast = firstBroadcast + exchange.id};
    std::string bytes;
    for (const Batch& batch : std::exchange(batches, {})) {
        codec::UnsafeRows(row).write(batch, bytes);
        table.rows += batch.records;
        if (std::ssize(bytes) > std::min(services_.config.driverMemory, GiB)) {
            throw Error("Not enough memory to build and broadcast the table to all worker nodes. As a workaround, you "
                        "can either disable broadcast by setting spark.sql.autoBroadcastJoinThreshold to -1 or "
                        "increase spark.driver.memory.",
                        exchange.line);
        }
    }
    cluster::publish(context_.cluster, table.broadcast, std::move(bytes), watch, trace::Cargo::Table, exchange.line,
                     [&](std::string_view rows, Annotator& notes) { codec::UnsafeRows(row).annotate(rows, notes); });
    const auto sizes =
        context_.cluster.broadcasts.at(table.broadcast).pieces | std::views::transform(&std::string::size);
    const auto size = Bytes(std::ranges::fold_left(sizes, 0UZ, std::plus()));
    context_.around.inbox.post(
        trace::OperatorsRan{{}, {{.node = exchange.id, .rows = table.rows, .bytes = size, .time = watch.wall()}}});
    return published_[exchange.id] = table;
}

/// As on Spark, this runs the shuffle's input once more.
std::vector<std::string> QueryExecution::sampleBounds(const physical::Plan& exchange, exec::Parent input) {
    const auto how = std::get<physical::Exchange>(withValues(exchange, subqueriesOf(exchange)));
    const data::Type row =
        data::Type::structOf({{"key", {data::Kind::Binary}, false}, {"weight", {data::Kind::Double}, false}});
    const Count inAll = 3 * std::min<Count>(100 * how.partitions, 1'000'000);
    const exec::op::Sample sample{.order = expr::bindTo(how.keys, exchange.output),
                                  .count = (inAll + input.partitions - 1) / std::max(input.partitions, 1)};
    exec::Action action = jobFor("sample", exchange.line);
    action.root =
        append(input, {.line = exchange.line, .operation = exec::Relational{.step = sample, .output = row}}).id;
    return exec::rangeBounds(data::concatenate(row, allOf(collect(action, row))), how.partitions);
}

data::Batches QueryExecution::rowsOf(physical::PlanPtr top, exec::Action action) {
    using std::ranges::elements_of;
    if (const auto* table = top->as<plan::LocalTable>()) { // the driver has them already
        co_yield Batch(*table->rows);
        co_return;
    }
    action.root = define(originalOf(top)).id;
    if (top->is<physical::TakeOrdered>()) {
        const expr::Exprs& columns = top->child()->output;
        const Batch tops = data::concatenate(expr::rowType(columns), allOf(collect(action, expr::rowType(columns))));
        const auto take = std::get<physical::TakeOrdered>(withValues(*top, subqueriesOf(*top)));
        co_yield mergedTops(tops, take, columns, data::Zone::named(action.zone).value());
    } else if (const auto* limit = top->as<physical::CollectLimit>()) {
        const data::Type row = expr::rowType(top->output);
        data::Batches rows =
            limit->count ? firstRows(action, row, *limit->count + limit->offset) : collect(action, row);
        const exec::op::Limit cut{.count = limit->count, .offset = limit->offset};
        co_yield elements_of(exec::limited(cut, std::move(rows)));
    } else {
        co_yield elements_of(collect(action, expr::rowType(top->output)));
    }
}

/// Spark's executeTake: one partition first, and then as many more as the yield so far suggests.
data::Batches QueryExecution::firstRows(exec::Action action, data::Type row, Count wanted) {
    constexpr Count mostGrowth = 4; // spark.sql.limit.scaleUpFactor
    const int partitions = context_.datasets.at(action.root).node.partitions;
    Count found = 0;
    for (int scanned = 0; found < wanted && scanned < partitions;) {
        Count more = mostGrowth * scanned;
        if (found > 0) {
            more = std::min(more, Count(std::ceil(1.5 * double(wanted - found) * scanned / double(found))));
        }
        const int first = std::exchange(scanned, int(std::min<Count>(scanned + std::max<Count>(more, 1), partitions)));
        for (Batch batch : collect(action, row, std::vector(std::from_range, std::views::iota(first, scanned)))) {
            found += batch.records;
            co_yield std::move(batch);
        }
    }
}

data::Batches QueryExecution::collect(exec::Action action, data::Type row, std::optional<std::vector<int>> partitions) {
    const int line = action.line;
    action.sink = exec::CollectRows{row, line};
    auto results = context_.runJob(std::move(action), std::move(partitions));
    const codec::UnsafeRows serializer(row);
    trace::Meter meter(context_.around.inbox, {.step = trace::Step::Decode,
                                               .boundary = trace::Boundary::Result,
                                               .line = line,
                                               .format = trace::Format::UnsafeRow});
    for (auto& partition : results) {
        for (const Batch& chunk : std::exchange(partition, {})) {
            co_yield std::ranges::elements_of(
                cluster::readBlock(chunk.bytes, {&serializer, true}, std::span(&chunk.records, 1), meter));
        }
    }
}

} // namespace crossings::session
