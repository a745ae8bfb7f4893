#pragma once

#include "data/batch.h"
#include "trace/meter.h"

#include <boost/json/object.hpp>

#include <functional>

namespace crossings::session {

/// What goes with each of the things that the driver's Python asks for, which requests.h lists.
struct Request {
    Count serial = 0;
    int line = 0;
    std::vector<data::Batch> batches; ///< Sent ahead of it.
    /// Passes records back ahead of the answer. `since` is when the work of encoding them began.
    std::function<void(const data::Batch&, const trace::Stopwatch& since)> send;
    /// Passes bytes back that stand for no crossing.
    std::function<void(std::string_view)> attach;
};

using Answer = boost::json::object;

} // namespace crossings::session
