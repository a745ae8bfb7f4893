#pragma once

#include "plan/resolver.h"

#include <map>

namespace crossings::plan {

/// A DataFrame.
struct Frame {
    /// Where a join had the same column on both sides, the right side's copy took a new id.
    struct Shadow {
        PlanPtr right;
        std::map<int, int> newIds;
    };
    PlanPtr plan;
    std::vector<Shadow> shadows;
    Duration analysis{}; ///< Spent on it and on the frames that it came from.
};

/// Turns the script's calls into checked logical plans. It throws an Error in Spark's words at the call at fault.
class Analyzer {
public:
    /// Returns the new frame's number. pyspark/sql/dataframe.py writes the request.
    int derive(const boost::json::object& request);
    /// For a source, whose `output` is made here from `row`.
    int add(Plan source, const data::Type& row);
    const Frame& frame(int number) const { return frames_.at(number); }
    void forget(int number) { frames_.erase(number); }

    int lastId = 0; ///< Of attributes.

private:
    friend class Derivation;
    std::map<int, Frame> frames_;
    int nextFrame_ = 0;
};

} // namespace crossings::plan
