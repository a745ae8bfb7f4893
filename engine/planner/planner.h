#pragma once

#include "plan/logical.h"
#include "plan/physical.h"

/// Chooses Spark's physical operators for an optimized plan, and places shuffles as Spark does. Runs no job.
namespace crossings::planner {

/// What the planner needs of the session.
struct Setting {
    plan::Ids& ids;
    int& lastNode;
    Count shufflePartitions = 1;
    double broadcastThreshold = 0;
};

enum class Destination : std::uint8_t {
    Executors,
    Driver, ///< Where a limit needs no shuffle.
    Cache,
};

plan::physical::PlanPtr planFor(Destination destination, const plan::PlanPtr& optimized, const Setting& setting);

} // namespace crossings::planner
