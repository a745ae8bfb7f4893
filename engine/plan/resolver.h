#pragma once

#include "plan/plan.h"

#include <boost/json/fwd.hpp>

namespace crossings::plan {

/// An expression with the names that the user gave it, if any. A generator may have several.
struct Named {
    ExprPtr expr;
    std::vector<std::string> aliases;

    std::string name() const;
};

struct Scope {
    Exprs visible;
    Exprs hidden; ///< Tried only for what is not visible.
    /// Throws if df.column could mean either side of a self-join.
    std::function<void(int frame, int attribute, const std::string& name)> checkReference;
    std::function<Exprs(int frame)> columnsOf;
    int origin = 0;
};

/// Resolves the flat list of nodes that pyspark/sql/column.py sends, in which each follows its arguments.
class Resolver {
public:
    Resolver(const boost::json::array& nodes, Scope scope);
    /// With each * spread out.
    std::vector<Named> at(const boost::json::value& positions) const;

private:
    std::vector<Named> resolve(const boost::json::array& node) const;
    ExprPtr callOf(const boost::json::array& node) const;
    std::vector<Named> star(std::string_view owner, int line) const;

    Scope scope_;
    std::vector<std::vector<Named>> resolved_;
};

/// By name, whatever its case: perhaps after a qualifier, and perhaps followed by fields.
Named resolveName(const std::string& name, const Scope& scope, int line = 0);
Exprs attributesNamed(const Exprs& attributes, const std::string& name);

} // namespace crossings::plan
