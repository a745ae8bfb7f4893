#pragma once

#include "cluster/cluster.h"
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

    const plan::Operator& op() const { return node.step; }
    data::Type outputType() const { return expr::rowType(op().output); }
    data::Columns evaluate(const expr::Exprs& exprs, const data::Batch& batch) {
        return expr::evaluate(exprs, batch, context);
    }
    /// All of the input beside its values, in pieces that keep both small.
    std::generator<expr::Evaluated> evaluated(expr::Exprs exprs, data::Batches input);
};

data::Batches range(Step step);
data::Batches project(Step step, data::Batches input);
data::Batches filter(Step step, data::Batches input);
data::Batches limit(Step step, data::Batches input);
data::Batches generate(Step step, data::Batches input);
data::Batches expand(Step step, data::Batches input);
data::Batches window(Step step, data::Batches input);
data::Batches sort(Step step, data::Batches input);
data::Batches aggregate(Step step, data::Batches input);
/// `built` is the side that is held, and is not read at all for a broadcast join.
data::Batches joinRows(Step step, data::Batches streamed, data::Batches built);
/// Gives each batch the key and the rows of one reducer.
data::Batches partition(Step step, data::Batches input);
data::Batches sample(Step step, data::Batches input);
data::Batches unpickleRows(Step step, data::Batches input);

/// For keys such as `x DESC NULLS LAST`.
data::Column sortKeys(const expr::Exprs& orders, const data::Batch& batch, expr::Context& context);
/// The positions of the keys in sorted order; equal ones keep theirs.
std::vector<data::RowIndex> sortedOrder(const data::Column& keys);
/// Spark's RangePartitioner.determineBounds, on what `sample` gave.
std::vector<std::string> rangeBounds(const data::Batch& samples, Count partitions);

} // namespace crossings::exec
