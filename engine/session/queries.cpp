#include "session/queries.h"

#include "codec/arrow_ipc.h"
#include "exec/parquet_files.h"
#include "exec/python_functions.h"
#include "exec/table_files.h"
#include "exec/text_files.h"
#include "plan/explain.h"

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
    static const std::map<Op, Boundary> crossings{
        {Op::Rdd, Boundary::FromPython},   {Op::Files, Boundary::Input},
        {Op::Cached, Boundary::Cache},     {Op::Relation, Boundary::Cache},
        {Op::Exchange, Boundary::Shuffle}, {Op::BroadcastExchange, Boundary::Broadcast},
        {Op::Python, Boundary::ToPython}};
    return crossings.contains(step.op) ? std::optional(crossings.at(step.op)) : std::nullopt;
}

void listNodes(const plan::Plan& step, int parent, const std::map<int, int>& spans,
               std::vector<trace::PlanNode>& nodes) {
    const auto boundary = boundaryOf(step);
    nodes.push_back({step.id, parent, step.name, plan::describe(step).substr(0, 600), step.line,
                     spans.contains(step.id) ? spans.at(step.id) : 0, boundary.has_value(),
                     boundary.value_or(trace::Boundary::Task),
                     step.op == Op::Python ? step.exprs[0]->origin : trace::none});
    std::ranges::for_each(step.children, [&](auto& child) { listNodes(*child, step.id, spans, nodes); });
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

bool readsFrom(const plan::Plan& step, const Path& folder) {
    const auto isInside = [&](const Path& file) {
        return weakly_canonical(file).string().starts_with(weakly_canonical(folder).string() + "/");
    };
    return std::ranges::any_of(step.files, isInside) ||
           std::ranges::any_of(step.children, [&](auto& child) { return readsFrom(*child, folder); });
}

PlanPtr relisted(const PlanPtr& logical) {
    plan::Plan step = *logical;
    std::ranges::transform(step.children, step.children.begin(), relisted);
    if (step.op == Op::Files) {
        step.files = exec::listTableFiles(step.locations);
    }
    return plan::make(std::move(step));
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
    const auto bound = [&](const expr::Exprs& exprs) {
        return exprs | std::views::transform([&](auto& one) { return expr::bindTo(one, query.plan->output); }) |
               std::ranges::to<expr::Exprs>();
    };
    const Batch all =
        data::concatenate(expr::rowType(query.plan->output), std::move(tops) | std::ranges::to<std::vector>());
    const auto keys = bound(query.order);
    const auto projection = bound(query.projection);
    expr::Context context{zone};
    auto order = exec::sortedOrder(exec::sortKeys(keys, all, context));
    order.resize(std::min<Count>(std::ssize(order), *query.limit));
    co_yield Batch::of(expr::evaluate(projection, all.take(order), context), order.size());
}

} // namespace

Queries::Queries(Context& context, Settings settings)
    : context_(context), settings_(std::move(settings)), lowering_(context) {
    lowering_.onRelation = [this](exec::Node& node, std::shared_ptr<Lowered> lowered) {
        const auto entry = std::ranges::find(cached_, node.id, [](const Cached& one) { return one.relation->id; });
        if (entry != cached_.end()) {
            context_.setLevel(node, entry->level, entry->about);
            entry->lowered = std::move(lowered);
        }
    };
}

json::object Queries::answer(const Request& request) {
    const std::string call = request.string("call");
    if (call == "configure") {
        return configure(request);
    }
    if (call == "range" || call == "fromRdd" || call == "files") {
        return source(request);
    }
    if (call == "list") {
        const auto files = exec::listTableFiles(request.strings("paths"));
        return {{"files", json::value_from(files)},
                {"schema", request.flag("parquet") && !files.empty() ? exec::parquetSchema(files[0]).json() : ""}};
    }
    if (call == "function") {
        const int number = nextFunction_++;
        lowering_.pythonFunctions[number] = {request.batches.at(0).bytes, request.numbers("broadcasts"),
                                             request.strings("pyFiles")};
        return {{"number", number}};
    }
    if (call == "schema") {
        return {{"schema", expr::rowType(analyzer_.frame(request.number("frame")).plan->output).json()}};
    }
    if (call == "constant") {
        expr::Context context;
        const auto value = plan::Resolver(request.fields.at("nodes").as_array(), {}).at(request.fields.at("columns"));
        return {{"value", expr::evaluate({value.at(0).expr}, {.records = 1}, context)[0]->string(0)}};
    }
    if (call == "column") {
        const auto found =
            plan::resolveName(request.string("name"), {analyzer_.frame(request.number("frame")).plan->output});
        return {{"id", found.expr->form == expr::Form::Attribute ? json::value(found.expr->id) : json::value()},
                {"name", found.name()}};
    }
    if (call == "explain") {
        return {{"text", plan::explain(plan(request, true).query.plan)}};
    }
    if (call == "persist" || call == "rdd") {
        return call == "rdd" ? asRdd(request) : persist(request);
    }
    if (call == "collect" || call == "write") {
        call == "write" ? write(request) : collect(request);
        return {};
    }
    return described(analyzer_.derive(request.fields));
}

void Queries::forgetFrame(int frame) {
    collected_.erase(frame);
    analyzer_.forget(frame);
}

json::object Queries::described(int frame) const {
    json::array names;
    json::array ids;
    for (const expr::ExprPtr& column : analyzer_.frame(frame).plan->output) {
        names.emplace_back(column->name);
        ids.emplace_back(column->id);
    }
    return {{"frame", frame}, {"names", std::move(names)}, {"ids", std::move(ids)}};
}

json::object Queries::configure(const Request& request) {
    const auto given = json::value_to<Settings>(request.fields.at("settings"));
    Settings changed = settings_;
    std::ranges::for_each(request.strings("unset"), [&](auto& name) { changed.erase(name); });
    std::ranges::for_each(given, [&](auto& setting) { changed[setting.first] = setting.second; });
    context_.around.checkSettings(given);
    const Config config = resolve(changed);
    if (!data::Zone::named(config.timeZone)) {
        fail("[INVALID_CONF_VALUE.TIME_ZONE] The value '{}' in the config \"spark.sql.session.timeZone\" is invalid.",
             config.timeZone);
    }
    lowering_.config = config;
    settings_ = std::move(changed);
    std::ranges::for_each(notices(given), [&](auto& notice) { context_.around.warn("Note: " + notice); });
    json::object values;
    std::ranges::for_each(explain(settings_), [&](auto& setting) {
        values[setting.name] = setting.given ? settings_.at(setting.name) : setting.value;
    });
    return values;
}

json::object Queries::source(const Request& request) {
    plan::Plan step{{.line = request.number("line")}};
    data::Type row = data::Type::structOf({{"id", {data::Kind::Long}, false}});
    if (const std::string call = request.string("call"); call == "range") {
        step.op = Op::Range;
        std::tie(step.start, step.end, step.step) =
            std::tuple(request.count("start"), request.count("end"), request.count("step"));
        step.count = checkedPartitions(request.count("partitions"));
        step.size = 8 * std::max(std::ceil((double(step.end) - double(step.start)) / double(step.step)), 0.0);
    } else if (call == "fromRdd") {
        step.op = Op::Rdd;
        step.source = request.number("rdd");
        step.size = 0x1p63; // unknown, and so never broadcast unless asked
        row = data::parseType(request.string("schema"));
    } else {
        step.locations = request.strings("paths");
        step.op = Op::Files;
        step.files = exec::listTableFiles(step.locations);
        step.options = json::value_to<Settings>(request.fields.at("options"));
        std::ranges::for_each(step.files, [&](auto& file) { step.size += double(std::filesystem::file_size(file)); });
        row = data::parseType(request.string("schema")).allNullable();
    }
    return described(analyzer_.add(std::move(step), row));
}

plan::Surroundings Queries::surroundings() {
    const auto cachedAs = [this](const PlanPtr& logical) -> std::pair<PlanPtr, double> {
        const auto entry = findCached(logical);
        if (entry == cached_.end()) {
            return {};
        }
        // Once it is filled, its real size replaces the guess.
        const auto made = context_.datasets.find(entry->relation->id);
        const auto size = made == context_.datasets.end()
                              ? std::nullopt
                              : context_.cluster.cachedSize(made->first, made->second.node.partitions);
        return {entry->relation, size ? double(*size) : entry->relation->size};
    };
    const Config& config = lowering_.config;
    return {analyzer_.lastId,         context_.around.counters.nodes,        data::Zone::named(config.timeZone).value(),
            config.shufflePartitions, double(config.broadcastJoinThreshold), cachedAs};
}

json::object Queries::persist(const Request& request) {
    const PlanPtr logical = analyzer_.frame(request.number("frame")).plan;
    const auto entry = findCached(logical);
    const auto level = levelIn(request);
    if (level.persists() && entry == cached_.end()) {
        const int line = request.number("line");
        cached_.push_back({logical,
                           relationFor(logical, line),
                           level,
                           {.name = request.string("name"), .level = request.string("level"), .line = line}});
    } else if (!level.persists() && entry != cached_.end()) {
        dropBlocks(*entry);
        cached_.erase(entry);
    }
    collected_.clear();
    return {};
}

std::vector<Queries::Cached>::iterator Queries::findCached(const PlanPtr& logical) {
    return std::ranges::find_if(cached_, [&](const Cached& entry) { return plan::sameResult(entry.logical, logical); });
}

PlanPtr Queries::relationFor(const PlanPtr& logical, int line) {
    const auto around = surroundings();
    const PlanPtr optimized = plan::optimize(logical, around);
    plan::Plan relation =
        *plan::planPhysical(plan::make(plan::Operator{.op = Op::Relation, .line = line}, {optimized}), around);
    relation.size = plan::estimatedSize(*optimized);
    return plan::make(std::move(relation));
}

void Queries::dropBlocks(Cached& entry) {
    if (const auto lowered = std::exchange(entry.lowered, {})) {
        context_.setLevel(context_.datasets.at(entry.relation->id).node, {}, {});
    }
}

void Queries::recache(const Path& folder) {
    std::vector<Cached> stale;
    for (auto entry = cached_.begin(); entry != cached_.end();) {
        if (!readsFrom(*entry->logical, folder)) {
            ++entry;
            continue;
        }
        dropBlocks(stale.emplace_back(std::move(*entry)));
        entry = cached_.erase(entry);
        collected_.clear();
    }
    for (Cached& entry : stale) {
        try {
            entry.relation = relationFor(relisted(entry.logical), entry.about.line);
            cached_.push_back(std::move(entry));
        } catch (const Error&) { // the write took its files away, as reading it will say
        }
    }
}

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
    listNodes(*prepared.query.plan, trace::none, plan::codegenSpans(prepared.query.plan), event.nodes);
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
    const Path folder = exec::localPath(request.string("path"));
    const std::string mode = request.string("mode");
    const data::Type row = expr::rowType(analyzer_.frame(request.number("frame")).plan->output);
    if (std::filesystem::exists(folder) && mode != "append" && mode != "overwrite") {
        return mode == "ignore" ? void()
                                : fail("[PATH_ALREADY_EXISTS] Path file:{} already exists. Set mode as \"overwrite\" "
                                       "to overwrite the existing path. SQLSTATE: 42K04",
                                       folder.string());
    }
    Prepared prepared = plan(request, false);
    start(prepared, request);
    writeFolder(folder, mode == "append", [&](const Path& draft) {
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
