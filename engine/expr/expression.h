#pragma once

#include "data/column.h"

#include <boost/describe/enum.hpp>

#include <functional>
#include <optional>
#include <set>
#include <unordered_map>

namespace crossings::plan {
struct Subquery;
}

namespace crossings::expr {

enum class Form : std::uint8_t { Attribute, Literal, Call, Aggregate, Generator, Python, Window, Subquery };

/// How a Python function is called.
BOOST_DEFINE_FIXED_ENUM_CLASS(PythonKind, std::uint8_t, Row, ArrowRow, Pandas, PandasIterator, PandasAggregate, Arrow,
                              ArrowIterator, ArrowAggregate, MapInPandas, MapInArrow, GroupedMap)

struct PythonFunction {
    int number = 0; ///< Of its pickle, which the session keeps.
    PythonKind kind = PythonKind::Row;
    int origin = 0; ///< The DataFrame call that applied it.
};

/// No task ever sees one: it has become a join or a constant by then.
struct SubqueryLink {
    std::shared_ptr<const plan::Subquery> target;
};

struct Expr;
/// Never changed once shared, so trees share their branches.
using ExprPtr = std::shared_ptr<Expr>;
using Exprs = std::vector<ExprPtr>;

/// A typed expression. Its arguments have been cast to what its function needs.
struct Expr {
    Form form = Form::Call;
    std::string name;
    data::Type type;
    bool nullable = true;
    Exprs args;
    int id = 0;            ///< Which attribute; once bound, its position in the input. For a field, its position.
    std::string qualifier; ///< The alias of an attribute's DataFrame.
    data::Column value;    ///< A literal's.
    int line = 0;
    std::optional<PythonFunction> python;
    SubqueryLink subquery;
    bool implicit = false; ///< A cast that the user did not write, and so no part of a column's name.
    bool distinct = false;
    bool merges = false; ///< An aggregate whose arguments are its own partial state.
    bool ignoresNulls = false;
    bool deterministic = true;
    int depth = 1;
    Count weight = 1; ///< Nodes, counting a shared branch each time.

    bool isCall(std::string_view function) const { return form == Form::Call && name == function; }
};

inline constexpr int maxDepth = 1000;
inline constexpr Count maxWeight = 1'000'000;

/// Works out depth, weight and determinism, and throws an Error past the limits.
ExprPtr finish(Expr expr);
ExprPtr attribute(int id, std::string name, data::Type type, bool nullable);
ExprPtr literal(data::Column value);
ExprPtr nullOf(const data::Type& type);

template <class Value>
ExprPtr literal(data::Kind kind, Value value) {
    data::Column column{{kind}};
    column.push(value);
    return literal(std::move(column));
}

/// Checks and coerces the arguments as Spark's analyzer does, or throws an Error in its words.
ExprPtr call(const std::string& function, Exprs args, int line = 0, bool distinct = false);
ExprPtr cast(ExprPtr value, const data::Type& to, bool implicit = true, int line = 0);

/// From the top down; where `replace` gives an expression, its branches are not visited.
ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace);
bool contains(const ExprPtr& expr, Form form);
/// Such as x DESC NULLS LAST.
bool isOrder(const ExprPtr& expr);
void collectIds(const ExprPtr& expr, std::set<int>& ids);
bool same(const ExprPtr& one, const ExprPtr& other);
/// Of two that are no attributes. It does not look into subqueries either.
bool sameButForArguments(const Expr& one, const Expr& other);
/// Equal for those that are the same.
std::size_t hashOf(const ExprPtr& expr);

/// Where each attribute first stands in a list. Searching the list for each would be quadratic in a table's width.
class Positions {
public:
    explicit Positions(const Exprs& attributes);
    std::optional<std::size_t> of(int id) const;

private:
    std::unordered_map<int, std::size_t> byId_;
};

/// With each attribute's id turned into its position among `input`.
Exprs bindTo(const Exprs& exprs, const Exprs& input);
data::Type rowType(const Exprs& attributes);

/// The name that Spark gives the column; with `ids`, as plans show it.
std::string display(const ExprPtr& expr, bool ids = false);
std::string display(const Exprs& exprs, bool ids = false);

} // namespace crossings::expr
