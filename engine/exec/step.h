#pragma once

#include "cluster/cluster.h"
#include "cluster/messages.h"
#include "exec/lineage.h"
#include "expr/evaluate.h"

/// The DataFrame operators. Each is a generator over the batches of its input.
namespace crossings::exec {

/// One operator in one task.
struct Step {
    cluster::TaskContext& task;
    const Relational& node;
    expr::Context context;
    trace::OperatorMetrics& metrics;
    int line;

    data::Columns evaluate(const expr::Exprs& exprs, const data::Batch& batch) {
        return expr::evaluate(exprs, batch, context);
    }
    /// All of the input beside its values, in pieces that keep both small.
    std::generator<expr::Evaluated> evaluated(expr::Exprs exprs, data::Batches input);
};

data::Batches range(Step step, const op::Range& range);
data::Batches readRows(Step step, const cluster::TaskInput& input);
data::Batches run(Step step, const op::UnpickleRows& unpickle, data::Batches input);
data::Batches run(Step step, const op::Project& project, data::Batches input);
data::Batches run(Step step, const op::Filter& filter, data::Batches input);
data::Batches run(Step step, const op::Limit& limit, data::Batches input);
data::Batches run(Step step, const op::Generate& generate, data::Batches input);
data::Batches run(Step step, const op::Expand& expand, data::Batches input);
data::Batches run(Step step, const op::Window& window, data::Batches input);
data::Batches run(Step step, const plan::WindowGroupLimit& limit, data::Batches input);
data::Batches run(Step step, const op::Sort& sort, data::Batches input);
data::Batches run(Step step, const op::Aggregate& aggregate, data::Batches input);
data::Batches run(Step step, const op::Sample& sample, data::Batches input);
/// `built` is the side that is held, and is not read at all for a broadcast join.
data::Batches joinRows(Step step, const op::Join& join, data::Batches streamed, data::Batches built);
/// Gives each batch the key and the rows of one reducer.
data::Batches partition(Step step, const op::Shuffle& shuffle, data::Batches input);
data::Batches limited(op::Limit limit, data::Batches input);

[[noreturn]] void failWithTooManyRows();

/// For keys such as `x DESC NULLS LAST`.
data::Column sortKeys(const expr::Exprs& orders, const data::Batch& batch, expr::Context& context);
/// The positions of the keys in sorted order; equal ones keep theirs.
std::vector<data::RowIndex> sortedOrder(const data::Column& keys);
/// Spark's RangePartitioner.determineBounds, on what `sample` gave.
std::vector<std::string> rangeBounds(const data::Batch& samples, Count partitions);

} // namespace crossings::exec
