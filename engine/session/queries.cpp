#include "session/queries.h"

#include "base/conditions.h"
#include "exec/parquet_files.h"
#include "exec/table_files.h"
#include "optimizer/optimizer.h"
#include "plan/explain.h"

#include <boost/json.hpp>

namespace crossings::session {

using plan::PlanPtr;

Queries::Queries(Context& context, Settings settings)
    : context_(context), settings_(std::move(settings)),
      services_{.context = context,
                .config = context.cluster.config,
                .executionOfCache = [this](const auto& relation) { return cache_.executionOf(relation); }},
      cache_(services_, [this](const PlanPtr& logical, int line) {
          const PlanPtr rows = optimized(logical);
          auto relation = std::make_shared<plan::physical::Plan>(*physical(rows, planner::Destination::Cache));
          relation->line = line;
          return QueryCache::Relation{.plan = relation, .guessedSize = optimizer::estimatedSize(*rows)};
      }) {}

Answer Queries::answer(const ask::OfQueries& asked, const Request& request) {
    return std::visit([&](const auto& one) { return serve(one, request); }, asked);
}

void Queries::forgetFrame(int frame) {
    collected_.erase(frame);
    frames_.erase(frame);
}

data::Zone Queries::zone() const {
    return data::Zone::named(services_.config.timeZone).value();
}

binder::Setting Queries::bindingFor(const Request& request) {
    return {.frames = frames_,
            .ids = ids_,
            .zone = zone(),
            .parallelism = services_.config.defaultParallelism,
            .request = int(request.serial)};
}

PlanPtr Queries::optimized(const PlanPtr& logical) {
    return optimizer::optimize(logical, {.ids = ids_, .constants = {zone()}, .findCached = [this](const PlanPtr& part) {
                                             return cache_.scanFor(part);
                                         }});
}

plan::physical::PlanPtr Queries::physical(const PlanPtr& optimized, planner::Destination destination) {
    return planner::planFor(destination, optimized,
                            {.ids = ids_,
                             .lastNode = context_.around.counters.nodes,
                             .shufflePartitions = services_.config.shufflePartitions,
                             .broadcastThreshold = double(services_.config.broadcastJoinThreshold)});
}

Answer Queries::add(binder::Frame frame) {
    boost::json::array names;
    boost::json::array ids;
    for (const expr::ExprPtr& column : frame.plan->output) {
        names.emplace_back(column->name);
        ids.emplace_back(column->id);
    }
    frames_[nextFrame_] = std::move(frame);
    return {{"frame", nextFrame_++}, {"names", std::move(names)}, {"ids", std::move(ids)}};
}

Answer Queries::serve(const ask::Configure& asked, const Request& /*request*/) {
    context_.around.inbox.post(trace::confided(asked.settings));
    Settings changed = settings_;
    for (const std::string& name : asked.unset) {
        changed.erase(name);
    }
    for (const auto& [name, value] : asked.settings) {
        changed[name] = value;
    }
    context_.around.checkSettings(asked.settings);
    const Config config = resolve(changed);
    if (!data::Zone::named(config.timeZone)) {
        failWith({ErrorKind::IllegalArgument, "INVALID_CONF_VALUE.TIME_ZONE", "22022"},
                 "The value '{confValue}' in the config \"spark.sql.session.timeZone\" is invalid.", config.timeZone);
    }
    services_.config = config;
    settings_ = std::move(changed);
    for (const std::string& notice : notices(asked.settings)) {
        context_.around.warn("Note: " + notice);
    }
    Answer values;
    for (const auto& setting : explain(settings_)) {
        values[setting.name] = setting.value;
    }
    return values;
}

Answer Queries::serve(const ask::Analyze& asked, const Request& request) {
    return add(binder::bind(*asked.query, bindingFor(request)));
}

Answer Queries::serve(const ask::ScanRdd& asked, const Request& request) {
    return add({plan::make(plan::RddScan{.output = ids_.columnsOf(asked.row), .rdd = asked.rdd}, {}, request.line)});
}

Answer Queries::serve(const ask::ScanFiles& asked, const Request& request) {
    plan::FileScan scan{.output = ids_.columnsOf(asked.row.allNullable()),
                        .locations = asked.paths,
                        .files = exec::listTableFiles(asked.paths, context_.around.workingFolder),
                        .options = asked.options};
    const double rowSize = plan::guessedRowSize(ids_.columnsOf(asked.table).list);
    for (const std::string& file : scan.files) {
        scan.guessedRows += double(std::filesystem::file_size(file)) / rowSize;
    }
    return add({plan::make(std::move(scan), {}, request.line)});
}

Answer Queries::serve(const ask::ListFiles& asked, const Request& /*request*/) {
    context_.around.inbox.post(trace::confided(asked.given));
    const auto files = exec::listTableFiles(asked.paths, context_.around.workingFolder);
    return {{"files", boost::json::value_from(files)},
            {"schema", asked.parquet && !files.empty() ? exec::parquetSchema(files[0]).json() : ""}};
}

Answer Queries::serve(const ask::AddFunction& asked, const Request& request) {
    services_.pythonFunctions[nextFunction_] = {
        .command = request.batches.at(0).bytes, .broadcasts = asked.broadcasts, .pyFiles = asked.pyFiles};
    return {{"number", nextFunction_++}};
}

Answer Queries::serve(const ask::Schema& asked, const Request& /*request*/) {
    return {{"schema", expr::rowType(frames_.at(asked.frame).plan->output).json()}};
}

Answer Queries::serve(const ask::Constant& asked, const Request& request) {
    return {{"value", binder::constantOf(*asked.value, bindingFor(request)).string(0)}};
}

Answer Queries::serve(const ask::FindColumn& asked, const Request& /*request*/) {
    const expr::ExprPtr column = binder::columnNamed(frames_.at(asked.frame), asked.parts);
    return column ? Answer{{"id", column->id}, {"name", column->name}} : Answer();
}

Answer Queries::serve(const ask::Explain& asked, const Request& /*request*/) {
    const PlanPtr& analyzed = frames_.at(asked.frame).plan;
    const PlanPtr best = optimized(analyzed);
    const std::string logical = asked.extended
                                    ? text("== Analyzed Logical Plan ==\n{}\n== Optimized Logical Plan ==\n{}\n",
                                           explain(analyzed), explain(best))
                                    : "";
    return {{"text",
             text("{}== Physical Plan ==\n{}", logical, plan::explain(physical(best, planner::Destination::Driver)))}};
}

Answer Queries::serve(const ask::PersistFrame& asked, const Request& request) {
    cache_.persist(frames_.at(asked.frame).plan, asked.level.places,
                   {.name = asked.name, .level = asked.level.description, .line = request.line});
    collected_.clear();
    return {};
}

} // namespace crossings::session
