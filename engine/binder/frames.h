#pragma once

#include "binder/syntax.h"
#include "data/printing.h"

namespace crossings::binder {

/// Where a join had the same column on both sides, the right side's copy took a new id.
struct Shadow {
    plan::PlanPtr right;
    std::map<int, int> newIds;
};

/// A DataFrame.
struct Frame {
    plan::PlanPtr plan;
    std::vector<std::shared_ptr<const Shadow>> shadows;
    Duration analysis{}; ///< Spent on it and on the frames that it came from.
};

/// What binding needs of the session.
struct Setting {
    const std::map<int, Frame>& frames;
    plan::Ids& ids;
    data::Zone zone;
    Count parallelism = 1;
    int request = 0; ///< Tells one call's Python functions from another's.
};

/// Checks a query, and turns it into a logical plan. Runs no job. Throws an Error in Spark's words.
Frame bind(const syntax::Relation& query, const Setting& setting);
/// An expression that names no column.
data::Column constantOf(const syntax::Expression& expression, const Setting& setting);
/// The column that df[name] stands for. Null for a part of one, such as a struct's field.
plan::ExprPtr columnNamed(const Frame& frame, const syntax::Names& parts);

} // namespace crossings::binder
