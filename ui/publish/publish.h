#pragma once

#include "lesson/order.h"
#include "ui/export/exporter.h"

namespace crossings::ui {

struct Publishing {
    lesson::Order order;
    Path output; ///< Its extension gives the format: html, pptx or pdf.
    trace::Data data = trace::Data::Withheld;
    bool dark = false;
    trace::Runner engine; ///< For the order's lessons, if it has any.

    /// Throws an Error if the output has none of those extensions.
    static std::string formatOf(const Path& output);
};

/// Replaces the file only once the new one is whole. False if cancelled; throws an Error that names any other cause.
/// It may run on any thread.
bool publish(const Publishing& request, const Progress& progress);

} // namespace crossings::ui
