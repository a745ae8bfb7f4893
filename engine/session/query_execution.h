#pragma once

#include "session/context.h"
#include "session/lowering.h"

namespace crossings::session {

class QueryExecution;

/// What the queries of one session share.
struct QueryServices {
    Context& context;
    Config config; ///< With the SQL settings as they stand now.
    PythonFunctions pythonFunctions;
    /// The one that fills a cache, which has been started.
    std::function<std::shared_ptr<QueryExecution>(const plan::physical::PlanPtr& relation)> executionOfCache;
};

/// One physical plan on its way to being run, and the only part of a query that runs jobs. Whatever must be known
/// before a step can be lowered, which is a broadcast, a sort's bounds or a subquery's value, it runs first. Its nodes,
/// shuffles and broadcasts are freed with it.
class QueryExecution {
public:
    QueryExecution(QueryServices& services, plan::physical::PlanPtr plan)
        : services_(services), context_(services.context), plan_(std::move(plan)) {}
    QueryExecution(const QueryExecution&) = delete;
    QueryExecution& operator=(const QueryExecution&) = delete;
    ~QueryExecution();

    const plan::physical::PlanPtr& plan() const { return plan_; }
    /// Runs all that comes before the last job, unless that has been done. Returns the node that gives the rows.
    exec::Parent start();
    /// Of a plan that was made for the driver.
    data::Batches rows(const std::string& action, int line) { return rowsOf(plan_, jobFor(action, line)); }
    /// A node of another kind on top of one of its own.
    exec::Node& append(exec::Parent input, exec::Node node);
    exec::Action jobFor(const std::string& name, int line) const;
    const std::vector<int>& nodes() const { return nodes_; }

private:
    exec::Parent define(const plan::physical::PlanPtr& step);
    exec::Parent add(exec::Dataset dataset);
    Groundwork subqueriesOf(const plan::physical::Plan& step);
    expr::ExprPtr valueOf(const plan::physical::Plan& subquery);
    exec::op::PublishedTable publish(const plan::physical::Plan& exchange);
    std::vector<std::string> sampleBounds(const plan::physical::Plan& exchange, exec::Parent input);

    data::Batches rowsOf(plan::physical::PlanPtr top, exec::Action action);
    /// Runs a job, and passes on the rows that it returns, partition by partition.
    data::Batches collect(exec::Action action, data::Type row, std::optional<std::vector<int>> partitions = {});
    data::Batches firstRows(exec::Action action, data::Type row, Count wanted);

    QueryServices& services_;
    Context& context_;
    plan::physical::PlanPtr plan_;
    std::vector<int> nodes_;
    // By the id of the step, so that one which stands in two places runs once.
    std::map<int, exec::Parent> defined_;
    std::map<int, exec::op::PublishedTable> published_;
    std::map<int, expr::ExprPtr> values_;
    std::vector<std::shared_ptr<QueryExecution>> caches_;
};

} // namespace crossings::session
