#pragma once

#include "expr/expression.h"

namespace crossings::plan {

using expr::ExprPtr;
using expr::Exprs;

enum class Op : std::uint8_t {
    Range,     ///< From `start` to `end` by `step`, in `count` partitions.
    Rdd,       ///< The pickled rows of the RDD `source`.
    Files,     ///< Reads `files` by `options`. `condition` lets it pass over folders and row groups.
    Relation,  ///< What a cache holds.
    Cached,    ///< Reads the columns of a Relation whose positions are `keys`.
    Project,   ///< `exprs` give the output.
    Filter,    ///< By `condition`.
    Aggregate, ///< Gives `keys`, then the results of `exprs`, or unless `final` their states.
    Sort,      ///< By `keys`; across partitions if `final`. Keeps the first `count`, unless that is negative.
    Limit,     ///< The first `count`.
    Join,      ///< Where `keys` equal `otherKeys`, and `condition` holds.
    Union,
    Exchange,          ///< A shuffle into `count` partitions, by `spread` and `keys`.
    Coalesce,          ///< Into `count` partitions.
    Generate,          ///< The columns `keys`, beside each row that the generator in `exprs` makes.
    Expand,            ///< Each row once for each list of `exprs`.
    BroadcastExchange, ///< Collects its input on the driver, and publishes it as the broadcast `source`.
    Python, ///< Adds a column for each function in `exprs`; or if `final`, gives what they make of batches or groups.
    Window, ///< Adds the function in `exprs`, by `keys` and in the order of `otherKeys`, over the frame `start` to
            ///< `end`.
    Sample, ///< `count` random sort keys of each partition, to choose a range shuffle's bounds by.
};

enum class JoinType : std::uint8_t { Inner, Cross, LeftOuter, RightOuter, FullOuter, LeftSemi, LeftAnti };
enum class Strategy : std::uint8_t { None, Broadcast, Merge, ShuffledHash, Cartesian };
enum class Spread : std::uint8_t { Unknown, Single, Hash, Range, RoundRobin };

/// One step of a plan. The same struct serves the logical plan, the physical plan and the task binary.
struct Operator {
    Op op = Op::Project;
    std::string name; ///< Spark's name for the physical operator.
    int id = 0;
    int line = 0;
    Exprs output;
    Exprs exprs;
    Exprs keys;
    Exprs otherKeys;
    ExprPtr condition;
    Count count = -1;
    Count start = 0;
    Count end = 0;
    Count step = 1;
    int source = 0;
    JoinType join = JoinType::Inner;
    Strategy strategy = Strategy::None;
    Spread spread = Spread::Unknown;
    bool final = false;
    bool sorted = false;            ///< An aggregate's input comes in key order.
    bool buildsLeft = false;        ///< The side that a join holds in memory, while the other streams past.
    std::vector<std::string> files; ///< Or for a range shuffle, its bounds.
    std::map<std::string, std::string> options;

    /// Applies `change` to every expression but the output.
    void changeExprs(const std::function<ExprPtr(const ExprPtr&)>& change);
    std::set<int> references() const;
};

/// How rows lie among partitions. After a join, the keys of either side describe it.
struct Partitioning {
    Spread spread = Spread::Unknown;
    Count count = 0;
    std::vector<Exprs> keys;
};

struct Plan;
using PlanPtr = std::shared_ptr<const Plan>;

struct Plan : Operator {
    std::vector<PlanPtr> children;
    int depth = 1;
    Count weight = 1;
    Strategy hint = Strategy::None; ///< For the next join above.
    std::array<Strategy, 2> sideHints{};
    bool hidesColumns = false; ///< The projection of a join by names, through which each side's columns stay reachable.
    double size = 0;           ///< Of a source, in bytes.
    PlanPtr relation;          ///< What a Cached scan reads, until it is planned.
    std::vector<std::string> locations; ///< Of Files, as the script gave them.
    Partitioning partitioning;
    Exprs ordering;

    const PlanPtr& child() const { return children.front(); }
};

inline constexpr int maxPlanDepth = 3000;
inline constexpr Count maxPlanWeight = 200'000;

/// Works out depth and weight, and throws an Error past the limits. An operator that only passes rows on gets its
/// child's output.
PlanPtr make(Plan plan);
PlanPtr make(Operator step, std::vector<PlanPtr> children = {});
PlanPtr withChildren(const PlanPtr& plan, std::vector<PlanPtr> children);
/// Just these of the child's columns.
PlanPtr keepColumns(const PlanPtr& child, const Exprs& attributes, int line);

/// Whether two logical plans give the same rows, whatever their columns are called.
bool sameResult(const PlanPtr& one, const PlanPtr& other);

std::set<int> idsOf(const Exprs& exprs);
bool isWithin(const ExprPtr& expr, const std::set<int>& ids);
Exprs conjuncts(const ExprPtr& condition);
/// Null for none.
ExprPtr allOf(std::span<const ExprPtr> conditions);
Exprs operator+(Exprs first, const Exprs& second);
/// A new attribute that holds the expression's value.
ExprPtr attributeFor(const ExprPtr& expr, std::string name, int& lastId);

} // namespace crossings::plan
