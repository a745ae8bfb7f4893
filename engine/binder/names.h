#pragma once

#include "binder/syntax.h"

/// Which column a name stands for.
namespace crossings::binder {

using namespace plan; // NOLINT(google-build-using-namespace): the binder speaks of little else

/// An expression with the names that the user gave it, if any. A generator may have several.
struct Named {
    ExprPtr expr;
    syntax::Names aliases;

    std::string name() const;
};
using NamedList = std::vector<Named>;

Exprs exprsOf(const NamedList& list);
NamedList unnamed(const Exprs& exprs);

/// How far below its input an expression may look for a column.
enum class Reach : std::uint8_t {
    JoinKeys, ///< Only for the keys that a join by names hid.
    Dropped,  ///< For whatever was dropped since the last table, as a filter or a sort may.
};

/// All that an expression can name, in the order in which it is tried.
struct Scope {
    NamedList variables; ///< Of lambdas, the innermost last.
    Exprs visible;
    PlanPtr input;
    Reach reach = Reach::JoinKeys;
    NamedList aliases; ///< Those that the select list has given so far.
    Exprs lastResort;
    std::shared_ptr<const Scope> insideAggregates; ///< If an aggregate's arguments see other columns.

    static Scope over(const PlanPtr& input, Reach reach = Reach::JoinKeys);
    /// Whatever its case. Throws if it is ambiguous.
    std::optional<Named> find(const syntax::Names& parts, int line) const;
    ExprPtr findById(int id) const;
    NamedList star(const syntax::Names& owner, int line) const;
};

Exprs columnsNamed(const Exprs& columns, const std::string& name);
std::string quoted(const syntax::Names& parts);
std::string quoted(const Exprs& columns);
[[noreturn]] void rejectUnresolved(const syntax::Names& parts, const Exprs& candidates);

/// The keys that the joins by names in a plan have hidden.
Exprs hiddenJoinKeys(const Plan& plan);
/// The aggregate whose rows a plan passes on, if a filter or a sort above it can reach one.
PlanPtr aggregateBeneath(const PlanPtr& plan);
/// The same plan, with the hidden columns that these name in its output as well.
PlanPtr exposing(const PlanPtr& plan, const Exprs& exprs);

} // namespace crossings::binder
