#include "session/lowering.h"

#include "codec/unsafe_row.h"
#include "exec/table_files.h"
#include "plan/explain.h"
#include "plan/node_fields.h"
#include "session/context.h"
#include "session/python_lowering.h"

namespace crossings::session {
namespace {

namespace op = exec::op;
namespace physical = plan::physical;
using expr::ExprPtr;
using expr::Exprs;
using plan::columnsOf;
using plan::valuesOf;

class StepLowering {
public:
    StepLowering(const physical::Plan& step, Groundwork groundwork, const Config& config,
                 const PythonFunctions& functions)
        : step_(step), groundwork_(std::move(groundwork)), config_(config), functions_(functions) {}

    exec::Dataset dataset() && {
        dataset_.node = {.id = step_.id, .parents = groundwork_.parents, .line = step_.line, .measured = true};
        dataset_.calls = {{plan::captionOf(step_.node).name, step_.line}};
        partitions_ = groundwork_.parents.empty() ? 0 : groundwork_.parents[0].partitions;
        std::visit([this](const auto& node) { lower(node); }, withValues(step_, groundwork_));
        dataset_.node.partitions = checkedPartitions(partitions_);
        return std::move(dataset_);
    }

private:
    const Exprs& input() const { return step_.child()->output; }
    Exprs bound(const Exprs& exprs) const { return expr::bindTo(exprs, input()); }
    ExprPtr bound(const ExprPtr& expr) const { return expr ? bound(Exprs{expr})[0] : nullptr; }

    template <class Operator>
    void becomes(Operator made) {
        exec::Relational relational{.step = std::move(made), .output = expr::rowType(step_.output)};
        for (const physical::PlanPtr& child : step_.children) {
            relational.inputs.push_back(expr::rowType(child->output));
        }
        dataset_.node.operation = std::move(relational);
    }

    /// Each task is sent its share of the rows.
    void lowerRows(const data::Batch& rows) {
        partitions_ = std::min<Count>(rows.records, config_.defaultParallelism);
        const codec::UnsafeRows serializer(expr::rowType(step_.output));
        for (Count partition = 0; partition < partitions_; ++partition) {
            const Count first = partition * rows.records / partitions_;
            const Count count = ((partition + 1) * rows.records / partitions_) - first;
            data::Batch& encoded = dataset_.slices.emplace_back().batches.emplace_back(std::string(), count);
            serializer.write(rows.slice(first, count), encoded.bytes);
        }
        becomes(op::ReadRows{});
    }

    void lower(const plan::Range& range) {
        partitions_ = range.partitions;
        becomes(op::Range{.start = range.start, .end = range.end, .step = range.step, .partitions = range.partitions});
    }
    void lower(const plan::FileScan& scan) {
        op::ReadFiles read{.options = scan.options, .filters = expr::bindTo(scan.pushedFilters, step_.output)};
        dataset_.slices = exec::splitTable(read, expr::rowType(step_.output), scan.files, config_.defaultParallelism,
                                           data::Zone::named(config_.timeZone).value());
        partitions_ = std::ssize(dataset_.slices);
        becomes(std::move(read));
    }
    void lower(const plan::RddScan& /*scan*/) { becomes(op::UnpickleRows{}); }
    void lower(const plan::LocalTable& table) { lowerRows(*table.rows); }
    void lower(const plan::OneRow& /*row*/) { lowerRows({.records = 1}); }
    void lower(const physical::InMemoryRelation& /*relation*/) { becomes(op::FillCache{}); }
    void lower(const physical::InMemoryScan& scan) { becomes(op::ReadCache{scan.positions}); }
    void lower(const plan::Project& project) { becomes(op::Project{bound(valuesOf(project.columns))}); }
    void lower(const plan::Filter& filter) { becomes(op::Filter{bound(filter.condition)}); }
    void lower(const plan::Generate& generate) {
        becomes(op::Generate{.kept = bound(generate.kept), .generator = bound(generate.generator)});
    }
    void lower(const plan::LocalLimit& limit) { becomes(op::Limit{limit.count}); }
    void lower(const physical::GlobalLimit& limit) { becomes(op::Limit{.count = limit.count, .offset = limit.offset}); }
    void lower(const physical::CollectLimit& limit) {
        becomes(op::Limit{limit.count.transform([&](Count count) { return count + limit.offset; })});
    }
    void lower(const physical::Sort& sort) { becomes(op::Sort{bound(sort.order)}); }
    void lower(const physical::TopRows& top) { becomes(op::Sort{.order = bound(top.order), .count = top.count}); }

    void lower(const physical::TakeOrdered& take) {
        becomes(op::Sort{.order = bound(take.order), .count = take.count + take.offset});
        std::get<exec::Relational>(dataset_.node.operation).output = expr::rowType(input()); // the driver projects
    }

    void lower(const plan::Expand& expand) {
        op::Expand made;
        for (const Exprs& projection : expand.projections) {
            made.projections.push_back(bound(projection));
        }
        becomes(std::move(made));
    }

    void lower(const plan::Window& window) {
        op::Window made{.partitionBy = bound(window.partitionBy), .orderBy = bound(window.orderBy)};
        for (const plan::WindowColumn& function : window.functions) {
            made.calls.push_back({.function = bound(function.result.value), .frame = function.frame});
        }
        becomes(std::move(made));
    }

    void lower(plan::WindowGroupLimit limit) {
        limit.partitionBy = bound(limit.partitionBy);
        limit.orderBy = bound(limit.orderBy);
        becomes(std::move(limit));
    }

    void lower(const plan::Union& /*step*/) {
        partitions_ = std::ranges::fold_left(groundwork_.parents | std::views::transform(&exec::Parent::partitions),
                                             Count{}, std::plus());
        dataset_.node.operation = exec::Union{};
    }

    void lower(const plan::Coalesce& coalesce) {
        partitions_ = std::clamp<Count>(partitions_, 1, coalesce.partitions);
        dataset_.node.operation = exec::Coalesce{};
    }

    void lower(const physical::Aggregate& aggregate) {
        op::Aggregate made{
            .method = aggregate.method, .final = aggregate.final, .keys = bound(valuesOf(aggregate.keys))};
        Exprs functions;
        for (const plan::Aggregation& function : aggregate.functions) {
            functions.push_back(function.result.value);
        }
        for (const auto& [function, call] : std::views::zip(aggregate.functions, bound(functions))) {
            made.calls.push_back({.function = call, .filter = bound(function.filter)});
        }
        made.results =
            expr::bindTo(valuesOf(aggregate.results), columnsOf(aggregate.keys) + columnsOf(aggregate.functions));
        becomes(std::move(made));
    }

    void lower(physical::Join join) {
        const Exprs& right = step_.children[1]->output;
        join.leftKeys = bound(join.leftKeys);
        join.rightKeys = expr::bindTo(join.rightKeys, right);
        if (join.condition) {
            join.condition = expr::bindTo({join.condition}, input() + right)[0];
        }
        if (join.method == physical::JoinMethod::Cartesian) {
            partitions_ *= groundwork_.parents[1].partitions;
        }
        becomes(op::Join{.how = std::move(join), .built = groundwork_.built});
    }

    void lower(physical::Exchange exchange) {
        exchange.keys = bound(exchange.keys);
        if (exchange.spread == plan::Spread::Range) {
            exchange.partitions = std::ssize(groundwork_.bounds) + 1;
        }
        partitions_ = exchange.partitions;
        becomes(op::Shuffle{.how = std::move(exchange), .bounds = groundwork_.bounds});
    }

    void lower(const plan::EvalPython& python) {
        becomes(pythonCall({.gives = op::CallPython::Gives::MoreColumns, .calls = bound(valuesOf(python.calls))}));
    }

    void lower(const physical::PythonAggregate& python) {
        becomes(pythonCall({.gives = op::CallPython::Gives::RowForEachGroup,
                            .calls = bound(valuesOf(python.calls)),
                            .groupKeys = bound(valuesOf(python.keys))}));
    }

    void lower(const plan::MapInPython& python) {
        const bool isGrouped = python.function->python->kind == expr::PythonKind::GroupedMap;
        becomes(pythonCall({.gives = op::CallPython::Gives::OwnRows,
                            .calls = {bound(python.function)},
                            .groupKeys = isGrouped ? std::optional(bound(python.keys)) : std::nullopt}));
    }

    template <plan::OneOf<physical::BroadcastExchange, physical::ReusedExchange, physical::ScalarSubquery> Step>
    void lower(const Step& /*step*/) {
        fail("A {} has no tasks of its own.", plan::captionOf(step_.node).name);
    }

    op::CallPython pythonCall(const PythonStep& python) const {
        return lowerPython(python, step_.line, config_, functions_);
    }

    const physical::Plan& step_;
    Groundwork groundwork_;
    const Config& config_;
    const PythonFunctions& functions_;
    exec::Dataset dataset_;
    Count partitions_ = 0;
};

} // namespace

physical::Node withValues(const physical::Plan& step, const Groundwork& groundwork) {
    physical::Node node = step.node;
    if (step.subqueries.empty()) {
        return node;
    }
    const auto valueOf = [&](const ExprPtr& part) {
        return part->form == expr::Form::Subquery ? groundwork.subqueryValues.at(part->subquery.target.get()) : nullptr;
    };
    plan::changeExprs(node, {.value = [&](const ExprPtr& whole) { return expr::rewrite(whole, valueOf); }});
    return node;
}

exec::Dataset lower(const physical::Plan& step, Groundwork groundwork, const Config& config,
                    const PythonFunctions& functions) {
    return StepLowering(step, std::move(groundwork), config, functions).dataset();
}

} // namespace crossings::session
