#include "codec/arrow_ipc.h"
#include "exec/python_functions.h"
#include "exec/text_files.h"
#include "plan/explain.h"
#include "session/output_folder.h"
#include "session/queries.h"

#include <boost/json.hpp>

#include <random>

namespace crossings::session {
namespace {

namespace json = boost::json;
using data::Batch;
using plan::Op;
using plan::PlanPtr;

constexpr int deepPlan = 30;

std::optional<trace::Boundary> boundaryOf(const plan::Plan& step) {
    using trace::Boundary;
    static const std::map<Op, Boundary> crossings{{Op::Rdd, Boundary::FromPython},
                                                  {Op::Files, Boundary::Input},
                                                  {Op::Relation, Boundary::Cache},
                                                  {Op::Exchange, Boundary::Shuffle},
                                                  {Op::BroadcastExchange, Boundary::Broadcast},
                                                  {Op::Python, Boundary::ToPython}};
    return crossings.contains(step.op) ? std::optional(crossings.at(step.op)) : std::nullopt;
}

/// A cache shows the plan that fills it. A full cache inside that plan does not, or each round of a loop that caches
/// would list all the rounds before it.
void listNodes(const plan::Plan& step, int parent, const std::map<int, int>& spans, Context& context, bool insideCache,
               std::vector<trace::PlanNode>& nodes) {
    const auto boundary = boundaryOf(step);
    nodes.push_back({step.id, parent, step.name, shortened(plan::describe(step), 600), step.line,
                     spans.contains(step.id) ? spans.at(step.id) : 0, boundary.has_value(),
                     boundary.value_or(trace::Boundary::Task),
                     step.op == Op::Python ? step.exprs[0]->origin : trace::none});
    const bool isCache = step.op == Op::Relation;
    if (isCache && insideCache && exec::isAtHand(context.datasets, context.cluster, step.id)) {
        return;
    }
    for (const PlanPtr& child : step.children) {
        listNodes(*child, step.id, spans, context, insideCache || isCache, nodes);
    }
}

/// The longest run of projections, and the line that made the last of them.
std::pair<int, int> longestChain(const plan::Plan& top) {
    int length = 0;
    const plan::Plan* step = &top;
    std::map<int, int> lines;
    for (; step->op == Op::Project; step = step->child().get()) {
        ++length;
        ++lines[step->line];
    }
    std::pair longest(length, lines.empty() ? 0 : std::ranges::max_element(lines, {}, [](auto& entry) {
                                                      return entry.second;
                                                  })->first);
    std::ranges::for_each(step->children, [&](auto& child) { longest = std::max(longest, longestChain(*child)); });
    return longest;
}

/// Spark's executeTake: one partition first, and then as many more as the yield so far suggests.
data::Batches firstRows(Lowering& lowering, exec::Action action, data::Type row, Count wanted, int partitions) {
    Count found = 0;
    for (int scanned = 0; found < wanted && scanned < partitions;) {
        const Count guess =
            found == 0 ? Count{4} * scanned : Count(std::ceil(1.5 * double(wanted - found) * scanned / double(found)));
        const int last =
            int(std::min<Count>(scanned + std::max<Count>(std::min(guess, Count{4} * scanned), 1), partitions));
        for (const Batch& batch : lowering.collect(
                 action, row, std::views::iota(std::exchange(scanned, last), last) | std::ranges::to<std::vector>())) {
            if (const Count rows = std::min(batch.records, wanted - found); rows > 0) {
                found += rows;
                co_yield batch.slice(0, rows);
            }
        }
    }
}

data::Batches merged(data::Batches tops, const plan::Query& query, data::Zone zone) {
    const Batch all =
        data::concatenate(expr::rowType(query.plan->output), std::move(tops) | std::ranges::to<std::vector>());
    const auto keys = expr::bindTo(query.order, query.plan->output);
    const auto projection = expr::bindTo(query.projection, query.plan->output);
    expr::Context context{zone};
    auto order = exec::sortedOrder(exec::sortKeys(keys, all, context));
    order.resize(std::min<Count>(std::ssize(order), *query.limit));
    co_yield Batch::of(expr::evaluate(projection, all.take(order), context), order.size());
}

} // namespace

Queries::Prepared Queries::plan(const Request& request, bool forDriver) {
    const auto began = Clock::now();
    const auto around = surroundings();
    const plan::Frame& frame = analyzer_.frame(request.number("frame"));
    const PlanPtr optimized = plan::optimize(frame.plan, around);
    Prepared prepared{forDriver ? plan::planCollect(optimized, around)
                                : plan::Query{plan::planPhysical(optimized, around)}};
    prepared.query.output = frame.plan->output;
    prepared.planning = frame.analysis + (Clock::now() - began);
    return prepared;
}

void Queries::start(Prepared& prepared, const Request& request) {
    const plan::Plan& logical = *analyzer_.frame(request.number("frame")).plan;
    trace::QueryPlanned event{
        {},
        text("{} at {}:{}", request.string("name"), context_.around.script, request.number("line")),
        request.number("line"),
        prepared.planning,
        logical.weight};
    listNodes(*prepared.query.plan, trace::none, plan::codegenSpans(prepared.query.plan), context_, false, event.nodes);
    context_.around.inbox.post(std::move(event));
    if (const auto [length, line] = longestChain(logical); length >= deepPlan) {
        context_.around.inbox.post(
            trace::Warned{{},
                          "deep-plan",
                          text("The plan has {} projections behind one another, and took {} to analyse and plan.",
                               length, showDuration(prepared.planning)),
                          line,
                          trace::none,
                          "Make all the columns in one select or withColumns."});
    }
    if (!prepared.lowered) {
        prepared.lowered = lowering_.lower(prepared.query.plan);
    }
}

json::object Queries::asRdd(const Request& request) {
    Prepared prepared = plan(request, false);
    start(prepared, request);
    const exec::Node& node =
        lowering_.append(*prepared.lowered, {.line = request.number("line"),
                                             .operation = exec::PickleRows{expr::rowType(prepared.query.output)}});
    rdds_[node.id] = prepared.lowered;
    return {{"id", node.id}, {"partitions", node.partitions}};
}

void Queries::collect(const Request& request) {
    const int frame = request.number("frame");
    Prepared& prepared = (collected_.contains(frame) ? collected_.at(frame) : collected_[frame] = plan(request, true));
    start(prepared, request);
    const plan::Query& query = prepared.query;
    const data::Type row = expr::rowType(query.output);
    exec::Action action{.name = request.string("name"),
                        .line = request.number("line"),
                        .root = query.plan->id,
                        .zone = lowering_.config.timeZone};
    if (request.flag("arrow") && !query.limit) { // the executors write Arrow, and the driver only passes it on
        action.sink = exec::CollectRows{row, action.line, lowering_.config.arrowBatchRows};
        auto results = context_.runJob(std::move(action));
        request.send({codec::arrowSchemaMessage(row)}, {});
        std::ranges::for_each(results | std::views::join, [&](const Batch& batch) { request.send(batch, {}); });
        return;
    }
    const data::Type collected = expr::rowType(query.plan->output);
    data::Batches rows = !query.order.empty() ? merged(lowering_.collect(action, collected), query, surroundings().zone)
                         : query.limit        ? firstRows(lowering_, action, collected, *query.limit,
                                                          context_.datasets.at(action.root).node.partitions)
                                              : lowering_.collect(action, collected);
    if (request.flag("arrow")) {
        const Batch all = data::concatenate(row, std::move(rows) | std::ranges::to<std::vector>());
        const trace::Stopwatch watch;
        request.send({codec::arrowSchemaMessage(row) + codec::arrowBatchMessage(all, row), all.records}, watch);
        return;
    }
    std::optional<trace::Stopwatch> since;
    for (const Batch& pickle : exec::pickledRows(row, std::move(rows), since)) {
        request.send(pickle, *since);
    }
}

void Queries::write(const Request& request) {
    const Path folder = exec::localPath(request.string("path"), context_.around.workingFolder);
    const std::string mode = request.string("mode");
    const data::Type row = expr::rowType(analyzer_.frame(request.number("frame")).plan->output);
    if (std::filesystem::exists(folder) && mode != "append" && mode != "overwrite") {
        return mode == "ignore" ? void()
                                : fail("[PATH_ALREADY_EXISTS] Path file:{} already exists. Set mode as \"overwrite\" "
                                       "to overwrite the existing path. SQLSTATE: 42K04",
                                       folder.string());
    }
    if (mode == "overwrite" && isInside(context_.around.workingFolder / "any", folder)) {
        refuseOverwritingWorkingFolder(folder);
    }
    Prepared prepared = plan(request, false);
    start(prepared, request);
    if (mode == "overwrite") {
        for (const int node : prepared.lowered->nodes) { // with a broadcast's, which Spark would not have read yet
            if (node == prepared.lowered->nodes.back() || !context_.datasets.at(node).slices.empty()) {
                refuseOverwritingInput(folder, exec::filesReadBy(context_.datasets, context_.cluster, node));
            }
        }
    }
    writeFolder(folder, mode == "append" ? IfItExists::Add : IfItExists::Replace, [&](const Path& draft) {
        std::random_device random;
        const exec::WriteTable sink{draft.string(), request.number("line"), row,
                                    text("{:08x}{:08x}", random(), random()),
                                    json::value_to<Settings>(request.fields.at("options"))};
        // With no partitions, one empty task still has to write the schema.
        const bool none = context_.datasets.at(prepared.query.plan->id).node.partitions == 0;
        exec::Node* one = none ? &lowering_.append(*prepared.lowered, {.operation = exec::Coalesce{}}) : nullptr;
        if (one != nullptr) {
            one->partitions = 1;
        }
        context_.runJob({.name = request.string("name"),
                         .line = sink.line,
                         .root = prepared.lowered->nodes.back(),
                         .sink = sink,
                         .zone = lowering_.config.timeZone});
    });
    recache(folder);
}

} // namespace crossings::session
