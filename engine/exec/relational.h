#pragma once

#include "plan/physical.h"

namespace crossings::exec {

struct RunPython {
    std::string command;
    std::vector<int> broadcasts;
    std::vector<std::string> pyFiles;
    int inputLine = 0;
    int functionLine = 0;
    std::string plan;  ///< For UDFs: JSON that tells the worker what `command` holds, and how to call it.
    std::string names; ///< Of those UDFs.
};

/// The DataFrame operators as a task gets them, with each column named by its position in the input.
namespace op {

using expr::ExprPtr;
using expr::Exprs;

struct Range {
    Count start = 0;
    Count end = 0;
    Count step = 1;
    Count partitions = 1;
};
struct UnpickleRows {};
/// Those that came in the task's description.
struct ReadRows {};
struct ReadFiles {
    std::map<std::string, std::string> options;
    Exprs filters;
};
struct FillCache {};
struct ReadCache {
    std::vector<int> positions;
};
struct Project {
    Exprs values;
};
struct Filter {
    ExprPtr condition;
};
struct Generate {
    Exprs kept;
    ExprPtr generator;
};
struct Expand {
    std::vector<Exprs> projections;
};
struct WindowCall {
    ExprPtr function;
    plan::WindowFrame frame;
};
struct Window {
    Exprs partitionBy;
    Exprs orderBy;
    std::vector<WindowCall> calls;
};
struct Limit {
    std::optional<Count> count;
    Count offset = 0;
};
/// With a count, it keeps only the first rows.
struct Sort {
    Exprs order;
    std::optional<Count> count;
};
struct AggregateCall {
    ExprPtr function;
    ExprPtr filter;
};

struct Aggregate {
    plan::physical::AggregateMethod method = plan::physical::AggregateMethod::Hash;
    bool final = false;
    Exprs keys;
    std::vector<AggregateCall> calls;
    Exprs results; ///< Of a final one, over its keys and then its calls.
};

struct PublishedTable {
    int broadcast = 0;
    Count rows = 0;
};

struct Join {
    plan::physical::Join how; ///< Its condition is over the left columns and then the right.
    std::optional<PublishedTable> built;
};

struct Shuffle {
    plan::physical::Exchange how;
    std::vector<std::string> bounds; ///< Of ranges.
};

/// Random sort keys of each partition, to choose a range shuffle's bounds by.
struct Sample {
    Exprs order;
    Count count = 0;
};

struct CallPython {
    enum class Gives : std::uint8_t { MoreColumns, RowForEachGroup, OwnRows };
    Gives gives = Gives::MoreColumns;
    expr::PythonKind kind = expr::PythonKind::Row;
    std::optional<Exprs> groupKeys; ///< If each batch is a whole group.
    Exprs arguments;                ///< The columns that are sent.
    data::Type returned;
    Count batchRows = 0;
    RunPython function;
};

} // namespace op

struct Relational {
    std::variant<op::Range, op::UnpickleRows, op::ReadRows, op::ReadFiles, op::FillCache, op::ReadCache, op::Project,
                 op::Filter, op::Generate, op::Expand, op::Window, plan::WindowGroupLimit, op::Limit, op::Sort,
                 op::Aggregate, op::Join, op::Shuffle, op::Sample, op::CallPython>
        step;
    std::vector<data::Type> inputs;
    data::Type output;
};

} // namespace crossings::exec
