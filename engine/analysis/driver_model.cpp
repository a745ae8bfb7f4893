#include "analysis/driver_model.h"

#include "base/text.h"

namespace crossings::analysis {
namespace {

using Fate = DriverModel::Fate;

Fate fateOf(const trace::Task& task) {
    if (task.failure.contains("maxResultSize")) {
        return Fate::OverTheCap;
    }
    return task.failure.contains("TaskResultLost") ? Fate::OutOfMemory : Fate::Held;
}

/// Only a job's last stage brings home more than a note that it is done.
const trace::Stage* heaviestHomecoming(const trace::Recording& recording) {
    const trace::Stage* best = nullptr;
    Bytes most = 0;
    for (const trace::Job& job : recording.jobs | std::views::values) {
        const trace::Stage* last = job.stages.empty() ? nullptr : recording.findStage(job.stages.back());
        if (const Bytes bytes = job.totals[trace::Boundary::Result].bytes; last != nullptr && bytes > most) {
            best = last;
            most = bytes;
        }
    }
    return best;
}

std::vector<Count> recordsThatStay(const trace::Recording& recording, const DriverModel& model) {
    std::vector<Count> read(model.lanes.count);
    for (const int id : recording.jobs.at(model.job).stages) {
        const trace::Stage* stage = recording.findStage(id);
        for (const int position : stage != nullptr ? std::span(stage->group.started.values) : std::span<const int>()) {
            const trace::Task& task = recording.tasks[position];
            read[model.lanes.of(task.executor)] += task.metrics[trace::Metric::InputRecords].value_or(0);
        }
    }
    const bool mostStay =
        model.fate == Fate::Held && std::ranges::fold_left(read, Count{}, std::plus()) >= 2 * model.records;
    return mostStay ? read : std::vector<Count>(model.lanes.count);
}

std::string describeHomecoming(const DriverModel& model, const std::string& noun) {
    if (model.fate == Fate::OverTheCap) {
        return text("The results passed spark.driver.maxResultSize, {}, so the job was stopped.", showBytes(model.cap));
    }
    if (model.fate == Fate::OutOfMemory) {
        return text("The driver ran out of memory: {} of results, in {}.", showBytes(model.bytes),
                    showBytes(model.memory));
    }
    return text("The driver held {} at once{}.", showBytes(model.bytes),
                model.records > 0 ? ", for " + showCount(model.records, noun) : "");
}

} // namespace

Told<DriverModel> tellDriver(const trace::Recording& recording) {
    const trace::Stage* stage = heaviestHomecoming(recording);
    if (stage == nullptr || !recording.cluster) {
        return {{}, Story(recording, {}, {}), "No result came to the driver in this run."};
    }
    DriverModel model{.lanes = Lanes(recording, 2),
                      .cap = recording.cluster->maxResultSize,
                      .memory = recording.cluster->driverMemory};
    model.results.resize(model.lanes.count);
    const auto nextJob = recording.jobs.upper_bound(stage->job);
    const Time until = nextJob != recording.jobs.end() ? nextJob->second.started : trace::never;
    std::vector<Cue> cues;
    for (const auto& [index, crossing] : recording.crossings | std::views::enumerate) {
        if (crossing.step != trace::Step::Encode || !crossing.moves() || model.fate != Fate::Held) {
            continue;
        }
        if (crossing.boundary == trace::Boundary::Result && crossing.stage == stage->id) {
            const trace::Task* task = recording.findTask(crossing.task);
            model.fate = task != nullptr ? fateOf(*task) : Fate::Held;
            model.refused = model.fate != Fate::Held ? crossing.at : trace::never;
            model.results[model.lanes.of(crossing.from.executor)].add(crossing.at, crossing.bytes);
            model.bytes += crossing.bytes;
            model.records += crossing.records;
            model.crossings.push_back(int(index));
            const bool held = model.fate == Fate::Held;
            cues.push_back({.at = crossing.at,
                            .name = held ? "result" : "refusal",
                            .kind = held ? 0 : 2,
                            .boundary = crossing.boundary,
                            .crossing = int(index)});
        } else if (crossing.boundary == trace::Boundary::ToDriverPython && crossing.at >= stage->ended &&
                   crossing.at < until) {
            model.toScript.add(crossing.at, crossing.bytes);
            model.recordsToScript += crossing.records;
            model.handsOverColumns = crossing.format == trace::Format::Arrow;
            cues.push_back({.at = crossing.at,
                            .name = "hand over",
                            .kind = 1,
                            .boundary = crossing.boundary,
                            .crossing = int(index)});
        }
    }
    model.job = stage->job;
    model.sample = sampleOf(recording, model.crossings);
    model.staying = recordsThatStay(recording, model);
    model.noun = recording.queries.empty() ? "record" : "row";
    const std::string noun = model.noun;
    const auto captionOf = [&](const Cue& cue) {
        const trace::Crossing& crossing = recording.crossings[cue.crossing];
        const std::string cargo = crossing.records > 0 ? showCount(crossing.records, noun) : "its result";
        if (crossing.boundary == trace::Boundary::Result) {
            return text("Task {} sends {} to the driver: {}.", crossing.task, cargo, showBytes(crossing.bytes));
        }
        return text("The driver hands {} to the script, {}.", cargo,
                    crossing.format == trace::Format::Arrow ? "as whole columns" : "which rebuilds them");
    };
    std::string summary = describeHomecoming(model, noun);
    return {std::move(model), Story(recording, std::move(cues), captionOf), std::move(summary)};
}

} // namespace crossings::analysis
