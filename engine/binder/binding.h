#pragma once

#include "base/conditions.h"
#include "binder/frames.h"
#include "binder/shapes.h"

namespace crossings::binder {

/// The binding of one query. Each of the files named below has a part of it.
class Binding {
public:
    explicit Binding(const Setting& setting) : setting_(setting), ids_(setting.ids) {}

    PlanPtr relation(const syntax::Relation& relation);
    data::Column constant(const syntax::Expression& expression);

    Frame result; ///< Gathers the shadows and the time of the frames that the query reads.

private:
    /// What a subquery takes from the query around it.
    struct Correlation {
        const Scope& outer;
        std::vector<Computed> parameters;
    };

    struct CommonTable {
        std::string name;
        PlanPtr plan;
        const Correlation* needs = nullptr; ///< That of the subquery which defines it, if it names an outer column.
    };

    Site at(int line) const { return {line, ids_}; }
    data::Column evaluated(const ExprPtr& expr) const;

    // expressions.cpp
    /// With each * spread out.
    NamedList columns(const syntax::Expression& expression, const Scope& scope);
    NamedList columns(const syntax::Expressions& expressions, const Scope& scope);
    ExprPtr value(const syntax::Expression& expression, const Scope& scope);
    Exprs values(const syntax::Expressions& expressions, const Scope& scope);
    /// Each may use the aliases before it.
    NamedList selectList(const syntax::Expressions& expressions, Scope scope);
    NamedList bind(const syntax::Name& name, const Scope& scope, int line);
    static NamedList bind(const syntax::Ordinal& ordinal, const Scope& scope, int line);
    NamedList bind(const syntax::Star& star, const Scope& scope, int line);
    NamedList bind(const syntax::FrameColumn& column, const Scope& scope, int line);
    NamedList bind(const syntax::FrameStar& star, const Scope& scope, int line);
    NamedList bind(const syntax::Literal& literal, const Scope& scope, int line) const;
    static NamedList bind(const syntax::Microseconds& literal, const Scope& scope, int line);
    static NamedList bind(const syntax::Binary& literal, const Scope& scope, int line);
    static NamedList bind(const syntax::Interval& literal, const Scope& scope, int line);
    NamedList bind(const syntax::Cast& cast, const Scope& scope, int line);
    NamedList bind(const syntax::Alias& alias, const Scope& scope, int line);
    NamedList bind(const syntax::Order& order, const Scope& scope, int line);
    void refuseIfAmbiguous(const syntax::FrameColumn& column, const Scope& scope) const;

    // calls.cpp
    NamedList bind(const syntax::Call& call, const Scope& scope, int line);
    NamedList bind(const syntax::PythonCall& call, const Scope& scope, int line);
    static NamedList bind(const syntax::Lambda& lambda, const Scope& scope, int line);
    NamedList bind(const syntax::Over& over, const Scope& scope, int line);
    NamedList arguments(const syntax::Call& call, const Scope& scope, int line);
    ExprPtr function(const syntax::Call& call, const Scope& scope, int line);

    // subqueries.cpp
    NamedList bind(const syntax::Subquery& subquery, const Scope& scope, int line);
    NamedList bind(const syntax::Outer& outer, const Scope& scope, int line);
    /// The subquery, and the values of its parameters.
    std::pair<Subquery, Exprs> correlated(SubqueryKind kind, const syntax::Relation& query, const Scope& outer);
    ExprPtr parameterFor(const ExprPtr& outerValue);
    /// An aggregate of outer columns alone is computed by the outer query.
    ExprPtr movedOutIfOuter(const ExprPtr& aggregate);

    // tables.cpp
    PlanPtr bind(const syntax::Frame& frame, int line);
    PlanPtr bind(const syntax::Table& table, int line);
    static PlanPtr bind(const syntax::OneRow& row, int line);
    PlanPtr bind(const syntax::Values& table, int line);
    PlanPtr bind(const syntax::TableFunction& table, int line);
    PlanPtr bind(const syntax::TableAlias& alias, int line);
    PlanPtr bind(const syntax::With& with, int line);
    Count wholeNumber(const syntax::Expression& expression);

    // clauses.cpp
    PlanPtr bind(const syntax::Select& step, int line);
    PlanPtr bind(const syntax::WithColumns& step, int line);
    PlanPtr bind(const syntax::Drop& step, int line);
    PlanPtr bind(const syntax::Rename& step, int line);
    PlanPtr bind(const syntax::LateralView& step, int line);
    PlanPtr bind(const syntax::Filter& step, int line);
    PlanPtr bind(const syntax::Distinct& step, int line);
    PlanPtr bind(const syntax::DropDuplicates& step, int line);
    PlanPtr bind(const syntax::Sort& step, int line);
    PlanPtr bind(const syntax::Limit& step, int line);
    PlanPtr bind(const syntax::Offset& step, int line);
    PlanPtr bind(const syntax::Repartition& step, int line);
    PlanPtr bind(const syntax::Coalesce& step, int line);
    PlanPtr bind(const syntax::Hint& step, int line);
    PlanPtr bind(const syntax::SetOperation& step, int line);
    PlanPtr bind(const syntax::MapInPython& step, int line);
    Reached reaching(const PlanPtr& input, const syntax::Expressions& expressions);
    Count rowCount(const syntax::Expression& expression, std::string_view clause);

    // aggregates.cpp
    PlanPtr bind(const syntax::Aggregate& step, int line);
    PlanPtr bind(const syntax::Pivot& step, int line);
    PlanPtr bind(const syntax::Unpivot& step, int line);
    NamedList groupingKeys(const syntax::Expressions& keys, const Scope& source, const NamedList& results);
    ExprPtr having(const syntax::Expression& condition, Grouping& grouping, const Scope& source, const Exprs& keys,
                   const NamedList& results);

    // joins.cpp
    PlanPtr bind(const syntax::Join& step, int line);
    PlanPtr lateralJoin(const syntax::Join& step, const PlanPtr& left, int line);
    ExprPtr joinCondition(const syntax::Expression& condition, const PlanPtr& pairs,
                          const std::shared_ptr<const Shadow>& shadow);

    const Setting& setting_;
    Ids& ids_;
    std::vector<CommonTable> commonTables_; ///< The innermost last.
    Correlation* correlation_ = nullptr;    ///< Of the subquery that is being bound.
};

} // namespace crossings::binder
