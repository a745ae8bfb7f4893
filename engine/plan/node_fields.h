#pragma once

#include "plan/logical.h"
#include "plan/physical.h"

/// What can be done with any node, by going through its fields. A new kind of node needs no code here.
namespace crossings::plan {

/// Each is called in the order of the node's fields, and for no null expression.
struct ExprChanges {
    Change value = std::identity();  ///< Of what the node reads.
    Change column = std::identity(); ///< Of what it makes.
};

void changeExprs(Node& node, const ExprChanges& changes);
void changeExprs(physical::Node& node, const ExprChanges& changes);
Exprs valuesIn(const Node& node);
Exprs valuesIn(const physical::Node& node);

/// Whether two plans give the same rows, whatever their columns are called and numbered.
bool sameResult(const PlanPtr& one, const PlanPtr& other);
bool sameResult(const physical::PlanPtr& one, const physical::PlanPtr& other);

} // namespace crossings::plan
