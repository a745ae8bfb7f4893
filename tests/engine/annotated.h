#pragma once

#include "base/annotation.h"

#include <algorithm>
#include <functional>

namespace crossings::tests {

/// Whether the runs, end to end, are the bytes, and the sums by role agree.
inline bool coversOnce(std::string_view bytes, const std::function<void(Annotator&)>& annotate) {
    Annotator annotator({SIZE_MAX, SIZE_MAX, SIZE_MAX});
    annotate(annotator);
    std::string joined;
    std::vector<Bytes> byRole(roleCount);
    for (const ByteRun& run : annotator.notes.runs) {
        joined += run.head;
        byRole.at(std::size_t(run.role)) += run.size;
    }
    return joined == bytes && byRole == annotator.notes.byRole;
}

} // namespace crossings::tests
