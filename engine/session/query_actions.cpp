#include "base/conditions.h"
#include "codec/arrow_ipc.h"
#include "exec/python_functions.h"
#include "exec/text_files.h"
#include "session/output_folder.h"
#include "session/queries.h"
#include "session/query_events.h"

#include <random>

namespace crossings::session {

using planner::Destination;

Queries::Planned Queries::planned(int frame, Destination destination) {
    const auto began = Clock::now();
    const binder::Frame& bound = frames_.at(frame);
    auto execution = std::make_shared<QueryExecution>(services_, physical(optimized(bound.plan), destination));
    return {.execution = std::move(execution), .planning = bound.analysis + (Clock::now() - began)};
}

void Queries::announce(const Planned& query, int frame, const std::string& action, int line) {
    session::announce(*frames_.at(frame).plan, query.execution->plan(),
                      {.action = action, .line = line, .planning = query.planning}, context_);
}

Answer Queries::serve(const ask::AsRdd& asked, const Request& request) {
    const Planned query = planned(asked.frame, Destination::Executors);
    announce(query, asked.frame, asked.name, request.line);
    const exec::PickleRows pickle{expr::rowType(frames_.at(asked.frame).plan->output)};
    const exec::Node& node =
        query.execution->append(query.execution->start(), {.line = request.line, .operation = pickle});
    rdds_[node.id] = query.execution;
    return {{"id", node.id}, {"partitions", node.partitions}};
}

Answer Queries::serve(const ask::Collect& asked, const Request& request) {
    if (!collected_.contains(asked.frame)) {
        collected_[asked.frame] = planned(asked.frame, Destination::Driver);
    }
    announce(collected_.at(asked.frame), asked.frame, asked.name, request.line);
    QueryExecution& execution = *collected_.at(asked.frame).execution;
    const data::Type row = expr::rowType(frames_.at(asked.frame).plan->output);
    if (!asked.arrow) {
        std::optional<trace::Stopwatch> since;
        for (const data::Batch& pickle : exec::pickledRows(row, execution.rows(asked.name, request.line), since)) {
            request.send(pickle, *since);
        }
    } else if (execution.plan()->is<plan::physical::CollectLimit, plan::physical::TakeOrdered, plan::LocalTable>()) {
        const data::Batch all =
            data::concatenate(row, execution.rows(asked.name, request.line) | std::ranges::to<std::vector>());
        const trace::Stopwatch watch;
        request.send({codec::arrowSchemaMessage(row) + codec::arrowBatchMessage(all, row), all.records}, watch);
    } else { // the executors write Arrow, and the driver only passes it on
        const data::Batch schema{codec::arrowSchemaMessage(row)};
        exec::Action action = execution.jobFor(asked.name, request.line);
        action.root = execution.start().id;
        action.sink = exec::CollectRows{row, request.line, services_.config.arrowBatchRows};
        const auto results = context_.runJob(std::move(action));
        request.send(schema, {});
        for (const data::Batch& batch : results | std::views::join) {
            request.send(batch, {});
        }
    }
    return {};
}

Answer Queries::serve(const ask::Write& asked, const Request& request) {
    using ask::SaveMode;
    context_.around.inbox.post(trace::confided(asked.given));
    const Path folder = exec::localPath(asked.path, context_.around.workingFolder);
    if (asked.mode == SaveMode::Ignore && std::filesystem::exists(folder)) {
        return {};
    }
    if (asked.mode == SaveMode::Error && std::filesystem::exists(folder)) {
        reject("PATH_ALREADY_EXISTS", "42K04",
               "Path file:{outputPath} already exists. Set mode as \"overwrite\" to overwrite the existing path.",
               folder.string());
    }
    if (asked.mode == SaveMode::Overwrite && isInside(context_.around.workingFolder / "any", folder)) {
        refuseOverwritingWorkingFolder(folder);
    }
    const Planned query = planned(asked.frame, Destination::Executors);
    announce(query, asked.frame, asked.name, request.line);
    QueryExecution& execution = *query.execution;
    const exec::Parent rows = execution.start();
    for (const int node : asked.mode == SaveMode::Overwrite ? execution.nodes() : std::vector<int>()) {
        // With what a broadcast or a subquery has read, which Spark would not have read yet.
        if (node == rows.id || !context_.datasets.at(node).slices.empty()) {
            refuseOverwritingInput(folder, exec::filesReadBy(context_.datasets, context_.cluster, node));
        }
    }
    exec::Action action = execution.jobFor(asked.name, request.line);
    action.root = rows.id;
    if (rows.partitions == 0) { // one empty task still has to write the schema
        exec::Node& one = execution.append(rows, {.operation = exec::Coalesce{}});
        one.partitions = 1;
        action.root = one.id;
    }
    writeFolder(folder, asked.mode == SaveMode::Append ? IfItExists::Add : IfItExists::Replace, [&](const Path& draft) {
        std::random_device random;
        action.sink = exec::WriteTable{.folder = draft.string(),
                                       .line = request.line,
                                       .row = expr::rowType(frames_.at(asked.frame).plan->output),
                                       .tag = text("{:08x}{:08x}", random(), random()),
                                       .options = asked.options};
        context_.runJob(action);
    });
    if (cache_.refresh(folder)) {
        collected_.clear();
    }
    return {};
}

} // namespace crossings::session
