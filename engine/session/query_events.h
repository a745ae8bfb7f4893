#pragma once

#include "plan/logical.h"
#include "session/context.h"

namespace crossings::session {

struct Announcement {
    std::string action;
    int line = 0;
    Duration planning{};
};

/// Tells the recording of a query's plan.
void announce(const plan::Plan& logical, const plan::physical::PlanPtr& physical, const Announcement& query,
              Context& context);

} // namespace crossings::session
