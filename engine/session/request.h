#pragma once

#include "data/batch.h"
#include "trace/meter.h"

#include <boost/json/object.hpp>

#include <functional>
#include <stop_token>

namespace crossings::session {

/// What the driver's Python asks for, with the batches that it sent ahead.
struct Request {
    boost::json::object fields;
    std::vector<data::Batch> batches;
    /// Passes records back ahead of the answer. `since` is when the work of encoding them began.
    std::function<void(const data::Batch&, const trace::Stopwatch& since)> send;

    /// Passes bytes back that stand for no crossing.
    std::function<void(std::string_view)> attach;

    int number(std::string_view name) const;
    Count count(std::string_view name) const;
    bool flag(std::string_view name) const;
    std::string string(std::string_view name) const;
    std::vector<int> numbers(std::string_view name) const;
    std::vector<std::string> strings(std::string_view name) const;
};

} // namespace crossings::session
