#pragma once

#include "session/lowering.h"

namespace crossings::session {

/// With its expressions bound.
struct PythonStep {
    exec::op::CallPython::Gives gives = exec::op::CallPython::Gives::MoreColumns;
    expr::Exprs calls;
    std::optional<expr::Exprs> groupKeys;
};

/// Chooses the columns to send, and tells the worker which function takes which.
exec::op::CallPython lowerPython(const PythonStep& step, int line, const Config& config,
                                 const PythonFunctions& functions);

} // namespace crossings::session
