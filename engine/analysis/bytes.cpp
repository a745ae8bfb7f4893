#include "analysis/bytes.h"

#include "analysis/narration.h"
#include "analysis/subject.h"
#include "analysis/vocabulary.h"
#include "base/text.h"

namespace crossings::analysis {
namespace {

using trace::Boundary;
using trace::Cargo;
using trace::Crossing;
using trace::none;
using trace::Recording;
using trace::Sampled;

/// Those from a task's start to its end, or all for no task.
auto crossingsDuring(const Recording& recording, int taskId) {
    const trace::Task* task = recording.findTask(taskId);
    return std::ranges::subrange(trace::until(recording.crossings, task != nullptr ? task->started : Time()).end(),
                                 trace::until(recording.crossings, task != nullptr ? task->ended : trace::never).end());
}

const Crossing* descriptionOf(const Recording& recording, int task) {
    const auto during = crossingsDuring(recording, task);
    const auto found = std::ranges::find_if(
        during, [&](const Crossing& one) { return one.task == task && one.cargo == Cargo::TaskDescription; });
    return found == during.end() ? nullptr : &*found;
}

std::optional<Crossing> choose(const Recording& recording, const Focus& focus) {
    if (const auto sample = recording.samples.find(focus.sample); sample != recording.samples.end()) {
        return encodingOf(recording, sample->second);
    }
    if (focus.crossing != none) {
        return recording.crossings.at(focus.crossing);
    }
    if (const Crossing* description = focus.task != none ? descriptionOf(recording, focus.task) : nullptr) {
        return *description;
    }
    const auto rank = [&](const Sampled& one) {
        return std::tuple(focus.has(one.boundary),
                          focus.fromLine ? one.line == focus.line : focus.stage != none && one.stage == focus.stage,
                          one.cargo == Cargo::Rows, topicOf(one.boundary) == topicNamed(recording.run.showing.scene),
                          recording.totals[one.boundary].last().bytes,
                          -one.task); // whichever task came first, so that each run shows the same record
    };
    const auto samples = recording.samples | std::views::values;
    const auto best = std::ranges::max_element(samples, {}, rank);
    if (best == samples.end() || (focus.boundaries.any() && !focus.has((*best).boundary))) {
        return std::nullopt;
    }
    return encodingOf(recording, *best);
}

void addSizes(Inspection& view, const Recording& recording, const Sampled& sample, const Crossing& sum) {
    const auto each = [&](Bytes bytes) { return double(bytes) / double(std::max<Count>(sum.records, 1)); };
    view.sizesTitle = sum.records > 0 ? "On average" : "In all";
    // Python's objects are weighed by their worker. A shuffle holds what the stage's last worker gave.
    const auto weighed = std::ranges::find_last_if(recording.weighings, [&](const trace::Weighed& one) {
                             return one.stage == sample.stage && one.records > 0 &&
                                    (one.line == sample.line || sample.boundary == Boundary::Shuffle);
                         }).begin();
    if (sample.notes.weighedRecords > 0 && sum.records > 0) {
        view.sizes.emplace_back("live, as " + sample.notes.liveAs,
                                double(sample.notes.liveBytes) / double(sample.notes.weighedRecords));
    } else if (weighed != recording.weighings.end() && sample.cargo == Cargo::Rows && sum.records > 0 &&
               sample.boundary != Boundary::ToPython && sum.format == trace::Format::Pickle) {
        view.sizes.emplace_back("live, as Python objects", double(weighed->liveBytes) / double(weighed->records));
    }
    if (sum.encodedBytes > 0) {
        view.sizes.emplace_back("encoded", each(sum.encodedBytes));
    }
    if (sum.bytes != sum.encodedBytes) {
        view.sizes.emplace_back(sum.bytes > sum.encodedBytes ? "with LZ4's headers" : "compressed", each(sum.bytes));
    }
}

/// False if the stage's binary was not sampled.
bool addTaskParts(Inspection& view, const Recording& recording, Crossing crossing) {
    const trace::Stage* stage = recording.findStage(crossing.stage);
    crossing.cargo = Cargo::TaskBinary;
    const Sampled* binary = sampleFor(recording, crossing);
    if (binary == nullptr || stage == nullptr || stage->group.started.values.empty()) {
        return false;
    }
    const int task = crossing.task != none ? crossing.task : recording.tasks[stage->group.started.values[0]].id;
    const Crossing* description = descriptionOf(recording, task);
    view.title = text("Task {}: what it is made of", task);
    view.verdict = "Only the description travels with each task";
    view.shares = {{"Description", description != nullptr ? description->bytes : 0, {.index = 1}}};
    for (const Part& part : binary->notes.parts) {
        view.shares.push_back({part.name, part.bytes, {.index = view.shares.size() == 1 ? 5 : 0}});
    }
    return true;
}

} // namespace

const Sampled* sampleFor(const Recording& recording, const Crossing& crossing) {
    const Sampled* best = nullptr;
    std::tuple<bool, bool, bool, Duration> bestRank;
    for (const auto& [id, one] : recording.samples) {
        const bool sameTask = one.task == crossing.task && one.task != none;
        // A DataFrame's result is compressed rows inside a message, and the rows say more.
        const bool rowsInside =
            crossing.cargo == Cargo::TaskResult && one.cargo == Cargo::Rows && crossing.stage == one.stage;
        const bool related = crossing.cargo == Cargo::TaskBinary || crossing.cargo == Cargo::TaskDescription ||
                                     crossing.cargo == Cargo::TaskResult
                                 ? one.stage == crossing.stage
                                 : one.line == crossing.line;
        const std::tuple rank(rowsInside, sameTask, one.stage == crossing.stage,
                              -std::chrono::abs(one.at - crossing.at));
        if (one.boundary == crossing.boundary && (one.cargo == crossing.cargo || rowsInside) && related &&
            (best == nullptr || rank > bestRank)) {
            std::tie(best, bestRank) = std::pair(&one, rank);
        }
    }
    return best;
}

std::vector<Inspection::Share> sharesByRole(const Annotation& notes) {
    std::vector<Inspection::Share> shares;
    for (const int role : {5, 6, 4, 3, 2, 1, 0}) { // values first
        if (role < std::ssize(notes.byRole) && notes.byRole[role] > 0) {
            shares.push_back({roleNames.at(role), notes.byRole[role], {Tint::Palette::Role, role}});
        }
    }
    return shares;
}

Inspection inspect(const Recording& recording, const Focus& focus) {
    const auto crossing = choose(recording, focus);
    if (!crossing) {
        return {"Bytes", recording.samples.empty() ? "This run holds no sample of its bytes."
                                                   : "No bytes were sampled at this boundary."};
    }
    const auto named = recording.samples.find(focus.sample);
    const Sampled* sample = named != recording.samples.end() ? &named->second : sampleFor(recording, *crossing);
    Inspection view{text("{} · {}{}", termFor(crossing->boundary).route,
                         sample != nullptr ? sample->notes.format : formatName(*crossing),
                         crossing->line > 0 ? text(" · line {}", crossing->line) : "")};
    if (sample == nullptr) {
        view.note = crossing->format == trace::Format::Parquet
                        ? "Parquet's bytes stay inside its library, so they are not sampled."
                        : "This recording holds no sample of these bytes.";
        return view;
    }
    view.sample = sample;
    const Crossing sum = encodingOf(recording, *sample);
    const bool compressed = sum.bytes != sum.encodedBytes;
    view.note =
        text("The first bytes that {} wrote{}{}.",
             sample->task == none || sample->boundary == Boundary::Task ? "the driver" : text("task {}", sample->task),
             sample->cargo == Cargo::TaskDescription ? text(" for task {}", sample->task) : "",
             compressed ? ", before compression" : "");
    if (sample->notes.runs.front().head.empty()) {
        view.note = "Saved without its data. To keep it, save with “its data”, or run with --with-data.";
    }
    if (crossing->boundary != Boundary::Task || !addTaskParts(view, recording, *crossing)) {
        view.shares = sharesByRole(sample->notes);
        const Bytes total = std::ranges::fold_left(sample->notes.byRole, Bytes(), std::plus());
        const Bytes values =
            !view.shares.empty() && view.shares[0].tint.index == int(Role::Value) ? view.shares[0].bytes : 0;
        view.verdict = text("Values are {:.0f}% of the first {}",
                            100.0 * double(values) / double(std::max<Bytes>(total, 1)), showBytes(total));
        addSizes(view, recording, *sample, sum);
    }
    return view;
}

std::string showHex(const ByteRun& run, std::size_t most) {
    std::vector<std::string> pairs;
    for (std::size_t index = 0; index < most && Bytes(index) < run.size; ++index) {
        pairs.push_back(index < run.head.size() ? text("{:02x}", static_cast<unsigned char>(run.head[index])) : "··");
    }
    return join(pairs, " ") + (run.size > Bytes(most) ? text(" … {}", showBytes(run.size)) : "");
}

Table toTable(const Inspection& inspection) {
    Table table{
        inspection.title, inspection.note, {{"Offset"}, {"Size"}, {"Role"}, {"Label"}, {"Value"}, {"First bytes"}}};
    std::vector<Row> rows;
    Bytes offset = 0;
    for (const ByteRun& run : inspection.sample != nullptr ? inspection.sample->notes.runs : std::vector<ByteRun>()) {
        rows.push_back({{{Unit::Id, std::exchange(offset, offset + run.size)},
                         {Unit::Bytes, run.size},
                         roleNames.at(std::to_underlying(run.role)),
                         run.label,
                         run.value,
                         showHex(run, 24)}});
    }
    table.setRows(std::move(rows));
    return table;
}

Crossing encodingOf(const Recording& recording, const Sampled& sample) {
    Crossing sum{sample.at, trace::Step::Encode, sample.boundary, sample.cargo, {},
                 {},        sample.task,         sample.stage,    sample.line};
    for (const Crossing& one : crossingsDuring(recording, sample.task)) {
        if (one.step == sum.step && std::tie(one.boundary, one.cargo, one.task, one.stage, one.line) ==
                                        std::tie(sum.boundary, sum.cargo, sum.task, sum.stage, sum.line)) {
            sum.records += one.records;
            sum.encodedBytes += one.encodedBytes;
            sum.bytes += one.bytes;
            sum.format = one.format;
        }
    }
    return sum;
}

} // namespace crossings::analysis
