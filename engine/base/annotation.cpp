#include "base/annotation.h"

#include "base/text.h"

namespace crossings {

void Annotation::dropData() {
    records.clear();
    for (ByteRun& run : runs) {
        run.head.clear();
        run.value.clear();
    }
}

std::string_view Annotator::take(std::string_view& rest, std::size_t size, Role role, std::string_view label,
                                 std::string_view value) {
    if (size > rest.size()) {
        fail("The bytes end inside {}.", label);
    }
    const std::string_view bytes = std::exchange(rest, rest.substr(size)).substr(0, size);
    if (size > 0) {
        ++counted_;
        notes.byRole.at(std::to_underlying(role)) += Bytes(size);
        if (isListing()) {
            notes.runs.push_back({role, Bytes(size), shortened(label, 60), std::string(bytes.substr(0, limits_.head)),
                                  shortened(value, 60)});
        }
    }
    return bytes;
}

void Annotator::name(std::string_view format) {
    if (notes.format.empty()) {
        notes.format = format;
    }
}

void Annotator::record(std::string_view words) {
    if (wantsRecords()) {
        notes.records.push_back(shortened(words, 240));
    }
}

void Annotator::weigh(Count records, Bytes live, std::string_view as) {
    notes.weighedRecords += records;
    notes.liveBytes += live;
    notes.liveAs = as;
}

} // namespace crossings
