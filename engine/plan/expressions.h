#pragma once

#include "expr/expression.h"

/// What plans do with expressions.
namespace crossings::plan {

using expr::ExprPtr;
using expr::Exprs;
using expr::Form;

/// A column, and what it is computed from. One that is only passed on is its own value.
struct Computed {
    ExprPtr column;
    ExprPtr value;
};

/// Columns that a step makes, as against the expressions that it reads.
struct Columns {
    Exprs list;
};

/// Numbers the columns of one session.
class Ids {
public:
    int next() { return ++last_; }
    ExprPtr column(std::string name, data::Type type, bool nullable);
    /// A new column that holds the value.
    Computed computed(const ExprPtr& value, std::string name);
    /// A column like this one, with a new id.
    ExprPtr twinOf(const ExprPtr& column);
    Columns columnsOf(const data::Type& row);

private:
    int last_ = 0;
};

/// Replaces columns by expressions.
class Substitution {
public:
    Substitution() = default;
    Substitution(const Exprs& columns, const Exprs& values);
    explicit Substitution(const std::vector<Computed>& computed);

    void add(const ExprPtr& column, ExprPtr value) { values_[column->id] = std::move(value); }
    ExprPtr operator()(const ExprPtr& expr) const;
    Exprs operator()(const Exprs& exprs) const;
    /// No less than the result's weight, and more than the limits allow if it would be too deep.
    Count weightAfter(const ExprPtr& expr) const;

private:
    std::unordered_map<int, ExprPtr> values_;
};

/// The other way: an expression in terms of the columns that hold its parts. Null if they do not hold them all.
ExprPtr inTermsOf(const std::vector<Computed>& computed, const ExprPtr& expr);

Exprs columnsOf(const std::vector<Computed>& computed);
Exprs valuesOf(const std::vector<Computed>& computed);
std::vector<Computed> passedOn(const Exprs& columns);
ExprPtr asNullable(const ExprPtr& column);
ExprPtr withArgs(const ExprPtr& call, Exprs args);
ExprPtr ascending(const ExprPtr& key);
ExprPtr integer(Count value);
ExprPtr truth(bool value);

std::set<int> idsOf(const Exprs& exprs);
bool isWithin(const ExprPtr& expr, const std::set<int>& ids);
bool namesAnyOf(const ExprPtr& expr, const std::set<int>& ids);
bool isAmong(const ExprPtr& expr, const Exprs& list);
bool areSame(const Exprs& some, const Exprs& others);
bool areDeterministic(const Exprs& exprs);
bool anyContains(const Exprs& exprs, Form form);
Exprs subqueriesIn(const Exprs& exprs);
Exprs withoutRepeats(const Exprs& exprs);

/// Of a null condition there are none, and of none the condition is null.
Exprs conjuncts(const ExprPtr& condition);
Exprs disjuncts(const ExprPtr& condition);
ExprPtr allOf(std::span<const ExprPtr> conditions);
ExprPtr anyOf(std::span<const ExprPtr> conditions);

using Test = std::function<bool(const ExprPtr&)>;
using Change = std::function<ExprPtr(const ExprPtr&)>;
Exprs those(const Exprs& exprs, const Test& test);
Exprs mapped(const Exprs& exprs, const Change& change);
/// Removes from the list those that pass the test, and gives them.
Exprs takeOut(Exprs& exprs, const Test& test);

} // namespace crossings::plan

namespace crossings::expr {

Exprs operator+(Exprs first, const Exprs& second);

} // namespace crossings::expr
