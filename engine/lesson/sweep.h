#pragma once

#include "lesson/lesson.h"

namespace crossings::lesson {

/// A knob, a script's option or a setting, with the values to try.
struct Axis {
    std::string name;
    std::vector<std::string> values;
};

/// Throws an Error unless `values` are separated by commas.
Axis axisOf(std::string name, std::string_view values);
/// The names that `planSweep` takes for this script, besides settings.
std::vector<std::string> optionsOf(std::string_view source);

/// Every combination for each of `variants`, in turns. Those of a lesson come with its `knobs`. Throws an Error for a
/// name that none of them has, a value that a setting cannot take, or too many runs.
std::vector<trace::RunRequest> planSweep(const std::vector<trace::RunRequest>& variants, const std::vector<Knob>& knobs,
                                         std::vector<Axis> axes, int repeats);

} // namespace crossings::lesson
