#include "analysis/record_sample.h"

#include "base/text.h"

namespace crossings::analysis {

RecordSample sampleOf(const trace::Recording& recording, std::span<const int> crossings) {
    if (crossings.empty()) {
        return {};
    }
    const trace::Boundary boundary = recording.crossings[crossings.front()].boundary;
    std::multimap<int, const trace::Sampled*> byTask;
    for (const trace::Sampled& sample : recording.samples | std::views::values) {
        if (sample.boundary == boundary &&
            (sample.cargo == trace::Cargo::Rows || sample.cargo == trace::Cargo::TaskResult)) {
            byTask.emplace(sample.task, &sample);
        }
    }
    RecordSample found;
    Count crossed = 0;
    for (const int position : crossings) {
        const trace::Crossing& crossing = recording.crossings[position];
        crossed += crossing.records;
        while (const auto node = byTask.extract(crossing.task)) {
            for (const auto& [index, seen] : node.mapped()->notes.seen | std::views::enumerate) {
                found.records.push_back({node.mapped()->id, int(index), wordsOf(seen)});
            }
        }
    }
    found.complete = crossed > 0 && crossed <= Count{mostSeen} && crossed == std::ssize(found.records);
    return found;
}

std::string wordsOf(const Seen& record) {
    return record.rest.empty() ? record.key : record.key + " " + record.rest;
}

} // namespace crossings::analysis
