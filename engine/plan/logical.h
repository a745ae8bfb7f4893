#pragma once

#include "plan/operators.h"

#include <variant>

/// What a query means, with every name resolved.
namespace crossings::plan {

namespace physical {
struct Plan;
}

/// Reads these positions of what a cache holds.
struct CachedScan {
    Columns output;
    std::vector<int> positions;
    std::shared_ptr<const physical::Plan> relation;
    double guessedRows = 0;
};

/// Gives its columns a table's name, and hides all that is below it.
struct Alias {
    std::string name;
};

/// For the next join above.
struct Hint {
    JoinHint hint = JoinHint::None;
};

/// SQL's DISTINCT.
struct Distinct {};

/// One row for each value of `keys`, with the first of every other column.
struct Deduplicate {
    Exprs keys;
};

/// Each row counts once for each mask, whose bits say which keys are null, with the first key's highest.
struct GroupingSets {
    std::vector<Count> masks;
    Columns mask;
};

/// Gives its keys, its functions, and then the mask of any grouping sets.
struct Aggregate {
    std::vector<Computed> keys;
    std::vector<Aggregation> functions;
    std::optional<GroupingSets> sets;
};

struct Sort {
    Exprs order;
    bool global = true;
};

struct Limit {
    Count count = 0;
};

struct Offset {
    Count count = 0;
};

struct Repartition {
    Spread spread = Spread::RoundRobin;
    Exprs keys;
    std::optional<Count> partitions;
};

struct Join {
    JoinType type = JoinType::Inner;
    ExprPtr condition;
    JoinHint leftHint = JoinHint::None;
    JoinHint rightHint = JoinHint::None;
    Columns exists;
};

/// Joins each row to the rows that a subquery gives for it.
struct LateralJoin {
    JoinType type = JoinType::Inner;
    ExprPtr subquery;
    Columns right;
    ExprPtr condition;
};

using Node = std::variant<Range, RddScan, FileScan, LocalTable, OneRow, CachedScan, Alias, Hint, Project, Filter,
                          Generate, Expand, Window, WindowGroupLimit, Distinct, Deduplicate, Aggregate, Sort, Limit,
                          LocalLimit, Offset, Union, Repartition, Coalesce, Join, LateralJoin, EvalPython, MapInPython>;

struct Plan;
using PlanPtr = std::shared_ptr<const Plan>;

struct Plan {
    Node node;
    std::vector<PlanPtr> children;
    int line = 0;
    Exprs output;
    int depth = 1;
    Count weight = 1; ///< Steps, counting a shared branch each time.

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

BOOST_DEFINE_FIXED_ENUM_CLASS(SubqueryKind, std::uint8_t, Scalar, Exists, In, Lateral)

/// What an expression of Form::Subquery refers to. That expression's arguments are the values that IN looks for, and
/// then one for each parameter.
struct Subquery {
    SubqueryKind kind = SubqueryKind::Scalar;
    PlanPtr plan;
    Exprs parameters; ///< Stand in the plan for what it takes from the query around it.
};

ExprPtr subqueryExpression(Subquery subquery, Exprs args, int line);
/// Whether there is a subquery in it that becomes a join. One that gives a value and has no parameter runs apart.
bool needsJoin(const ExprPtr& expr);

inline constexpr int maxPlanDepth = 3000;
inline constexpr Count maxPlanWeight = 200'000;

/// Works out the output, depth and weight, and throws an Error past the limits.
PlanPtr make(Node node, std::vector<PlanPtr> children, int line);
PlanPtr withNode(const PlanPtr& plan, Node node);
PlanPtr withChildren(const PlanPtr& plan, std::vector<PlanPtr> children);

using Rewrite = std::function<PlanPtr(const PlanPtr&)>;
PlanPtr mapChildren(const PlanPtr& plan, const Rewrite& rewrite);
/// Rewrites each step after those below it.
PlanPtr transformUp(const PlanPtr& plan, const Rewrite& rewrite);

/// Those that the top step reads.
Exprs exprsOf(const Plan& plan);
PlanPtr mapExprs(const PlanPtr& plan, const Change& change);
/// In every step, but not inside the subqueries themselves.
PlanPtr mapSubqueries(const PlanPtr& plan, const Change& change);
PlanPtr mapSubqueryPlans(const PlanPtr& plan, const Rewrite& rewrite);
/// The top step's inputs, and the plans of its subqueries.
std::vector<PlanPtr> plansBelow(const Plan& plan);
/// The columns that any step reads.
std::set<int> idsReadIn(const Plan& plan);

PlanPtr keepColumns(const PlanPtr& child, const Exprs& columns, int line);
/// The child itself, if there are none.
PlanPtr addColumns(const PlanPtr& child, const std::vector<Computed>& added, int line);
PlanPtr filtered(const PlanPtr& child, const Exprs& conditions, int line);
PlanPtr emptyTable(const Exprs& columns, int line);

/// The same plan, in which the chosen columns have new ids, so that it can stand beside itself.
PlanPtr withNewIds(const PlanPtr& plan, const std::function<bool(int id)>& isChosen, Ids& ids);

} // namespace crossings::plan
