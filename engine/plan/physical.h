#pragma once

#include "plan/operators.h"

#include <variant>

/// How a query is run: Spark's physical operators, with the shuffles and broadcasts between them.
namespace crossings::plan::physical {

/// What a cache holds. Its child fills it.
struct InMemoryRelation {};

/// Reads these positions of its child, an InMemoryRelation.
struct InMemoryScan {
    Columns output;
    std::vector<int> positions;
};

struct Exchange {
    Spread spread = Spread::Single;
    Exprs keys;
    Count partitions = 1;
};

/// Collects its input on the driver, and publishes it.
struct BroadcastExchange {
    Exprs keys; ///< That each executor builds its table by.
};

/// Its child is an exchange that stands elsewhere in the plan too, and runs once.
struct ReusedExchange {
    Columns output;
};

/// Sorts each partition.
struct Sort {
    Exprs order;
    bool global = false; ///< The partitions are ranges, so the whole is in order too.
};

/// The first rows of each partition, in an order.
struct TopRows {
    Exprs order;
    Count count = 0;
};

/// Of a single partition.
struct GlobalLimit {
    std::optional<Count> count;
    Count offset = 0;
};

/// Only at the top: the driver reads partitions until it has enough.
struct CollectLimit {
    std::optional<Count> count;
    Count offset = 0;
};

/// Only at the top: each partition gives its first rows, and the driver merges and projects them.
struct TakeOrdered {
    Exprs order;
    Count count = 0;
    Count offset = 0;
    std::vector<Computed> projection;
};

enum class AggregateMethod : std::uint8_t { Hash, ObjectHash, Sort };

struct Aggregate {
    AggregateMethod method = AggregateMethod::Hash;
    bool final = false;
    std::vector<Computed> keys;
    std::vector<Aggregation> functions;
    Columns states;                ///< What a partial one gives after its keys.
    std::vector<Computed> results; ///< What a final one gives, from the columns of its keys and functions.
};

/// Python functions over each whole group of sorted rows.
struct PythonAggregate {
    std::vector<Computed> keys;
    std::vector<Computed> calls;
};

enum class JoinMethod : std::uint8_t { BroadcastHash, BroadcastLoop, ShuffledHash, SortMerge, Cartesian };

struct Join {
    JoinType type = JoinType::Inner;
    JoinMethod method = JoinMethod::SortMerge;
    Exprs leftKeys;
    Exprs rightKeys;
    ExprPtr condition;
    Columns exists;
    bool buildsLeft = false; ///< The side that is held in memory, while the other streams past.
    bool nullAware = false;  ///< For NOT IN: a null key on either side matches everything.

    bool broadcasts() const { return method == JoinMethod::BroadcastHash || method == JoinMethod::BroadcastLoop; }
};

/// Its child gives a value for an expression of the step that holds it, and runs first.
struct ScalarSubquery {
    std::shared_ptr<const plan::Subquery> source;
};

using Node = std::variant<Range, RddScan, FileScan, LocalTable, OneRow, InMemoryRelation, InMemoryScan, Project, Filter,
                          Generate, Expand, Window, WindowGroupLimit, LocalLimit, GlobalLimit, CollectLimit,
                          TakeOrdered, TopRows, Sort, Union, Coalesce, EvalPython, MapInPython, Aggregate,
                          PythonAggregate, Join, Exchange, BroadcastExchange, ReusedExchange, ScalarSubquery>;

/// How rows lie among partitions. After a join, the keys of either side describe it.
struct Partitioning {
    Spread spread = Spread::Unknown;
    Count count = 0;
    std::vector<Exprs> keys;
};

struct Plan;
using PlanPtr = std::shared_ptr<const Plan>;

struct Plan {
    Node node;
    std::vector<PlanPtr> children;
    int line = 0;
    int id = 0; ///< Higher than those of all below it.
    std::vector<PlanPtr> subqueries;
    Exprs output;
    Partitioning partitioning;
    Exprs ordering;

    const PlanPtr& child() const { return children.front(); }
    template <class Step>
    const Step* as() const {
        return std::get_if<Step>(&node);
    }
    template <class... Steps>
    bool is() const {
        return (std::holds_alternative<Steps>(node) || ...);
    }
};

Exprs outputOf(const Node& node, const std::vector<PlanPtr>& children);

} // namespace crossings::plan::physical
