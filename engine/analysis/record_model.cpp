#include "analysis/record_model.h"

#include "analysis/bytes.h"
#include "analysis/vocabulary.h"
#include "base/text.h"

namespace crossings::analysis {
namespace {

using trace::Boundary;

/// An RDD's pickles are made by one Python process and read by another. The JVMs between them only carry them.
struct Handling {
    bool encodes = true;
    bool decodes = true;
};

bool isDecodedByJvm(const trace::Recording& recording, const trace::Sampled& sample) {
    return std::ranges::any_of(recording.crossings, [&](const trace::Crossing& one) {
        return one.boundary == sample.boundary && one.step == trace::Step::Decode && one.stage == sample.stage;
    });
}

Handling handlingOf(const trace::Recording& recording, const trace::Sampled& sample) {
    const Annotation& notes = sample.notes;
    if (sample.cargo != trace::Cargo::Rows && sample.cargo != trace::Cargo::TaskResult) {
        return {};
    }
    const bool ofPython =
        notes.format.starts_with("Python's") || notes.format == "pickle" || sample.cargo == trace::Cargo::TaskResult;
    if (!ofPython) {
        return {};
    }
    switch (sample.boundary) {
    case Boundary::FromPython:
        return {true, isDecodedByJvm(recording, sample)};
    case Boundary::FromDriverPython:
        return {true, false};
    case Boundary::ToPython:
    case Boundary::ToDriverPython:
        return {notes.weighedRecords > 0, true};
    case Boundary::Spill:
        return {};
    default:
        return {false, false};
    }
}

std::pair<const char*, const char*> endsOf(Boundary boundary) {
    constexpr auto ends = std::to_array<std::pair<const char*, const char*>>({{"Driver", "Task"},
                                                                              {"Driver", "Executor"},
                                                                              {"Map task", "Reduce task"},
                                                                              {"Task", "Same task, later"},
                                                                              {"Task", "A later task"},
                                                                              {"Task", "Driver"},
                                                                              {"JVM", "Python worker"},
                                                                              {"Python worker", "JVM"},
                                                                              {"Driver's JVM", "Script"},
                                                                              {"Script", "Driver's JVM"},
                                                                              {"File", "Task"},
                                                                              {"Task", "File"}});
    return ends.at(std::to_underlying(boundary));
}

void followKey(const trace::Recording& recording, const std::string& key, RecordModel& model) {
    for (const auto& [id, sample] : recording.samples) {
        const auto& seen = sample.notes.seen;
        const Count times = std::ranges::count(seen, key, &Seen::key);
        if (times == 0 || (sample.cargo != trace::Cargo::Rows && sample.cargo != trace::Cargo::TaskResult)) {
            continue;
        }
        const Handling handling = handlingOf(recording, sample);
        model.encodings += handling.encodes ? times : 0;
        model.decodings += handling.decodes ? times : 0;
        if (!std::ranges::contains(model.journey, sample.boundary, &RecordModel::Stop::boundary)) {
            model.journey.push_back(
                {sample.boundary, id, int(std::ranges::find(seen, key, &Seen::key) - seen.begin())});
        }
    }
}

} // namespace

Told<RecordModel> tellRecord(const trace::Recording& recording, const Focus& focus) {
    const Inspection inspection = inspect(recording, focus);
    if (inspection.sample == nullptr) {
        return {{},
                Story(recording, {}, {}),
                recording.run.ranOnSpark ? "An event log holds sizes and times, but none of the bytes."
                                         : inspection.note};
    }
    const trace::Sampled& sample = *inspection.sample;
    const auto& seen = sample.notes.seen;
    const Handling handling = handlingOf(recording, sample);
    const bool carried = !handling.encodes && !handling.decodes;
    const auto [from, to] = endsOf(sample.boundary);
    RecordModel model{sample.id,
                      std::clamp(focus.record, 0, std::max(int(seen.size()) - 1, 0)),
                      from,
                      to,
                      !carried && !handling.decodes,
                      !carried && !handling.encodes};
    if (!seen.empty()) {
        followKey(recording, seen[model.record].key, model);
    }
    const trace::Crossing sum = encodingOf(recording, sample);
    const bool compressed = sum.bytes != sum.encodedBytes;
    model.compression = sum.encodedBytes > 0 ? double(sum.bytes) / double(sum.encodedBytes) : 1;
    model.inspection = inspection;
    const std::array<std::string, 4> captions{
        model.cameAsBytes ? "These bytes were packed earlier, and are passed on as they are."
                          : "Each object is visited in turn, and written as bytes.",
        text("Its whole batch is compressed, from {} to {}.", showBytes(sum.encodedBytes), showBytes(sum.bytes)),
        text("Only the bytes travel: {}.", lowered(termFor(sample.boundary).route)),
        model.staysBytes ? "The JVM does not look inside. It passes the bytes on."
                         : "New objects are built from the bytes: a copy, equal but not the same."};
    constexpr std::array names{"pack", "compress", "travel", "rebuild"};
    std::vector<Cue> cues;
    for (int phase = 0; phase < 4; ++phase) { // all in one instant of the run
        model.phases.at(phase) = sample.at + Time(phase);
        if (phase != RecordModel::Compressing || compressed) {
            cues.push_back({.at = model.phases.at(phase),
                            .name = names.at(phase),
                            .kind = phase,
                            .boundary = sample.boundary,
                            .dwell = phase == RecordModel::Packing ? 2 : 1});
        }
    }
    const bool isOfTask = !seen.empty() && sample.task != trace::none && !sample.notes.runs.front().head.empty();
    const std::string summary =
        text("{} {}.", isOfTask ? text("A record of task {}.", sample.task) : inspection.note, inspection.verdict);
    return {std::move(model), Story(recording, std::move(cues), [&](const Cue& cue) { return captions.at(cue.kind); }),
            summary};
}

} // namespace crossings::analysis
