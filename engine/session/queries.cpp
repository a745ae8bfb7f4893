#include "session/queries.h"

#include "exec/parquet_files.h"
#include "exec/table_files.h"
#include "plan/explain.h"

#include <boost/json.hpp>

namespace crossings::session {
namespace {

namespace json = boost::json;
using plan::Op;
using plan::PlanPtr;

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
    if (const auto* options = request.fields.if_contains("given")) { // options, such as a reader's password
        context_.around.inbox.post(trace::confided(json::value_to<Settings>(*options)));
    }
    const std::string call = request.string("call");
    if (call == "configure") {
        return configure(request);
    }
    if (call == "range" || call == "fromRdd" || call == "files") {
        return source(request);
    }
    if (call == "list") {
        const auto files = exec::listTableFiles(request.strings("paths"), context_.around.workingFolder);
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
    context_.around.inbox.post(trace::confided(given));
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
    std::ranges::for_each(explain(settings_), [&](auto& setting) { values[setting.name] = setting.value; });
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
        step.files = exec::listTableFiles(step.locations, context_.around.workingFolder);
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

} // namespace crossings::session
