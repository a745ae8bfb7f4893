#pragma once

#include "base/units.h"

#include <algorithm>
#include <vector>

namespace crossings::trace {

/// A value over time, which can be asked for at any moment by a binary search.
template <class Value>
struct Series {
    std::vector<Time> times;
    std::vector<Value> values;

    void set(Time time, Value value) {
        times.push_back(time);
        values.push_back(std::move(value));
    }
    void add(Time time, const Value& amount) {
        Value sum = last();
        sum += amount;
        set(time, std::move(sum));
    }
    /// How many values had been set by then.
    std::size_t countAt(Time time) const { return std::ranges::upper_bound(times, time) - times.begin(); }
    Value at(Time time) const {
        const std::size_t count = countAt(time);
        return count == 0 ? Value() : values[count - 1];
    }
    Value last() const { return values.empty() ? Value() : values.back(); }
};

} // namespace crossings::trace
