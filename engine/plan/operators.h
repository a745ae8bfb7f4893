#pragma once

#include "data/batch.h"
#include "plan/expressions.h"

#include <boost/describe/enum.hpp>

#include <map>

/// The steps that logical and physical plans have in common.
namespace crossings::plan {

/// An Existence join keeps each left row, and says whether it has a match. A LeftSingle one fails on a second match.
BOOST_DEFINE_FIXED_ENUM_CLASS(JoinType, std::uint8_t, Inner, Cross, LeftOuter, RightOuter, FullOuter, LeftSemi,
                              LeftAnti, LeftSingle, Existence)
BOOST_DEFINE_FIXED_ENUM_CLASS(JoinHint, std::uint8_t, None, Broadcast, Merge, ShuffledHash, Cartesian)
BOOST_DEFINE_FIXED_ENUM_CLASS(Spread, std::uint8_t, Unknown, Single, Hash, Range, RoundRobin)

bool isInnerLike(JoinType type);
/// Whether a side's rows come out even with no match.
bool keepsUnmatchedLeft(JoinType type);
bool keepsUnmatchedRight(JoinType type);
bool showsRight(JoinType type);
/// `exists` is the column that an Existence join adds.
Exprs joinOutput(JoinType type, const Exprs& left, const Exprs& right, const Columns& exists = {});

struct Range {
    Columns output;
    Count start = 0;
    Count end = 0;
    Count step = 1;
    Count partitions = 1;
};

/// The pickled rows of an RDD.
struct RddScan {
    Columns output;
    int rdd = 0;
};

struct FileScan {
    Columns output;
    std::vector<std::string> locations; ///< As the script gave them.
    std::vector<std::string> files;
    std::map<std::string, std::string> options;
    Exprs pushedFilters; ///< Over its own output. They let it pass over folders and row groups.
    double guessedRows = 0;
};

/// Rows that the driver holds.
struct LocalTable {
    Columns output;
    std::shared_ptr<const data::Batch> rows;
};

/// What a SELECT with no FROM reads.
struct OneRow {};

struct Project {
    std::vector<Computed> columns;
    bool hidesJoinKeys = false; ///< Of a join by names, whose sides' own keys can still be asked for.
};

struct Filter {
    ExprPtr condition;
};

/// The columns `kept`, beside each row that the generator makes.
struct Generate {
    Exprs kept;
    ExprPtr generator;
    Columns made;
};

/// Each row once for each projection.
struct Expand {
    std::vector<Exprs> projections;
    Columns output;
};

/// Its ends are constant offsets from the row, in rows or in the ordering's values. A null end is unbounded.
struct WindowFrame {
    bool ofRows = true;
    ExprPtr start;
    ExprPtr end;
};

struct WindowColumn {
    Computed result;
    WindowFrame frame;
};

struct Window {
    Exprs partitionBy;
    Exprs orderBy;
    std::vector<WindowColumn> functions;
};

/// Keeps the rows of each window partition whose rank is at most `limit`.
struct WindowGroupLimit {
    Exprs partitionBy;
    Exprs orderBy;
    std::string ranking; ///< row_number, rank or dense_rank.
    Count limit = 0;
};

/// The first rows of each partition.
struct LocalLimit {
    Count count = 0;
};

struct Union {
    Columns output;
};

struct Coalesce {
    Count partitions = 1;
};

/// Adds a column for each Python function.
struct EvalPython {
    std::vector<Computed> calls;
};

/// What a Python function makes of whole batches, or of the groups of `keys`.
struct MapInPython {
    Exprs keys;
    ExprPtr function;
    Columns output;
};

struct Aggregation {
    Computed result;
    ExprPtr filter; ///< If set, only the rows that pass it count.
};

Exprs columnsOf(const std::vector<Aggregation>& functions);
/// Spark's guess at the bytes of a row, which it plans joins by.
double guessedRowSize(const Exprs& columns);

// Each one's output, given that of its first input.
inline Exprs outputOf(const Range& step, const Exprs&) {
    return step.output.list;
}
inline Exprs outputOf(const RddScan& step, const Exprs&) {
    return step.output.list;
}
inline Exprs outputOf(const FileScan& step, const Exprs&) {
    return step.output.list;
}
inline Exprs outputOf(const LocalTable& step, const Exprs&) {
    return step.output.list;
}
inline Exprs outputOf(const OneRow&, const Exprs&) {
    return {};
}
inline Exprs outputOf(const Project& step, const Exprs&) {
    return columnsOf(step.columns);
}
inline Exprs outputOf(const Generate& step, const Exprs&) {
    return step.kept + step.made.list;
}
inline Exprs outputOf(const Expand& step, const Exprs&) {
    return step.output.list;
}
inline Exprs outputOf(const Union& step, const Exprs&) {
    return step.output.list;
}
inline Exprs outputOf(const EvalPython& step, const Exprs& input) {
    return input + columnsOf(step.calls);
}
inline Exprs outputOf(const MapInPython& step, const Exprs&) {
    return step.output.list;
}
Exprs outputOf(const Window& step, const Exprs& input);

template <class Step, class... Kinds>
concept OneOf = (std::same_as<Step, Kinds> || ...);

} // namespace crossings::plan
