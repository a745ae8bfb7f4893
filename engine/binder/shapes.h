#pragma once

#include "binder/names.h"

/// Builds the logical plan for a clause whose expressions have been bound.
namespace crossings::binder {

struct Site {
    int line;
    Ids& ids;
};

// select_list.cpp

/// Finds any aggregate, window or generator among the columns, and computes it in a step of its own.
PlanPtr select(const PlanPtr& input, NamedList columns, Site site);
/// Only names the columns.
Project projectionOf(const PlanPtr& input, const NamedList& columns, Ids& ids);
PlanPtr generate(const PlanPtr& input, const Named& generator, Site site);
void requirePlain(const ExprPtr& expr, const std::string& condition, const std::string& sqlState,
                  std::string_view place);
PlanPtr filter(const PlanPtr& input, const ExprPtr& condition, int line);
PlanPtr sort(const PlanPtr& input, Exprs order, bool global, Site site);

// grouping.cpp

/// An aggregate, while expressions over it are being gathered.
class Grouping {
public:
    Grouping(PlanPtr input, const Exprs& keys, const std::optional<std::vector<Exprs>>& sets, Site site);
    /// Goes on with one that has been made.
    Grouping(const Plan& aggregate, Ids& ids);

    /// In terms of the aggregate's output, to which it adds any function that it needs. Null if it needs a column that
    /// is neither a key nor inside a function.
    ExprPtr tryOver(const ExprPtr& expr);
    ExprPtr over(const ExprPtr& expr);
    NamedList over(const NamedList& columns);
    PlanPtr plan() const;

private:
    ExprPtr columnForFunction(const ExprPtr& call);
    ExprPtr groupingFunction(const ExprPtr& call) const;

    PlanPtr input_;
    std::set<int> inputIds_;
    Site site_;
    Aggregate step_;
    std::unordered_multimap<std::size_t, Computed> known_; ///< Keys and functions, by hash.
    ExprPtr ungrouped_;                                    ///< Why `tryOver` last failed.
};

/// A plan that has been widened, and expressions in terms of its output.
struct Reached {
    PlanPtr plan;
    Exprs exprs;
};

/// For a filter or a sort, which may name a column that was dropped, or an aggregate that was never selected.
Reached reachDown(const PlanPtr& input, Exprs exprs, Ids& ids);

// pivots.cpp

PlanPtr pivot(const PlanPtr& input, const NamedList& keys, const ExprPtr& column, const NamedList& values,
              const NamedList& results, Site site);
PlanPtr unpivot(const PlanPtr& input, const NamedList& kept, const NamedList& values, const syntax::Unpivot& how,
                Site site);

// set_operations.cpp

PlanPtr combine(const PlanPtr& left, const PlanPtr& right, syntax::SetOperator operation, bool keepsRepeats, Site site);
/// Throws unless rows can be told apart by these columns.
void requireComparable(const Exprs& columns);

} // namespace crossings::binder
