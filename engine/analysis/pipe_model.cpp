#include "analysis/pipe_model.h"

#include "base/text.h"

namespace crossings::analysis {
namespace {

bool isPiped(const trace::Crossing& crossing) {
    return topicOf(crossing.boundary) == Topic::Pipe && crossing.cargo == trace::Cargo::Rows && crossing.bytes > 0;
}

trace::Series<Duration> timeInLegs(const trace::Recording& recording, int stage,
                                   std::initializer_list<trace::Leg> legs) {
    std::multimap<Time, Duration> spent;
    for (const trace::Leg leg : legs) {
        if (const auto known = recording.legs.find({stage, leg}); known != recording.legs.end()) {
            Duration before{};
            for (const auto& [time, total] : std::views::zip(known->second.times, known->second.values)) {
                spent.emplace(time, total - std::exchange(before, total));
            }
        }
    }
    trace::Series<Duration> total;
    std::ranges::for_each(spent, [&](const auto& one) { total.add(one.first, one.second); });
    return total;
}

std::string describePiping(const trace::Crossing& crossing, const std::string& noun) {
    const std::string cargo = crossing.records > 0 ? showCount(crossing.records, noun) : showBytes(crossing.bytes);
    if (crossing.format != Format::Arrow && crossing.format != Format::Pickle) {
        return text("Task {} pipes {} {} Python.", crossing.task, cargo,
                    crossing.boundary == trace::Boundary::ToPython ? "to" : "from");
    }
    const bool arrow = crossing.format == Format::Arrow;
    if (crossing.boundary == trace::Boundary::FromPython) {
        return text("The worker sends back {}, {}.", cargo, arrow ? "as whole columns" : "pickling each object");
    }
    return text("Task {} pipes {} to Python, {}.", crossing.task, cargo,
                arrow ? "as columns that need no unpacking" : "which builds an object for each value");
}

} // namespace

std::string PipeModel::Way::parcels() const {
    if (batches == 0 || format == Format::Text) {
        return "bytes";
    }
    if (format == Format::Arrow) {
        return text("{} Arrow batch{}", showCount(batches), batches > 1 ? "es" : "");
    }
    return showCount(batches, "pickle");
}

Told<PipeModel> tellPipe(const trace::Recording& recording, int stage) {
    std::map<int, Bytes> piped;
    for (const trace::Crossing& crossing : recording.crossings | std::views::filter(isPiped)) {
        piped[crossing.stage] += crossing.bytes;
    }
    if (piped.empty()) {
        return {{}, Story(recording, {}, {}), "No record went to Python, so none was packed or rebuilt."};
    }
    const int busiest = std::ranges::max_element(piped, {}, [](auto& entry) { return entry.second; })->first;
    PipeModel model{.stage = piped.contains(stage) ? stage : busiest};
    std::vector<Cue> cues;
    for (const auto& [index, crossing] : recording.crossings | std::views::enumerate) {
        if (crossing.stage != model.stage || !isPiped(crossing)) {
            continue;
        }
        const bool returns = crossing.boundary == trace::Boundary::FromPython;
        if (crossing.step != trace::Step::Encode) {
            model.jvmHoldsRows = model.jvmHoldsRows || returns;
            continue;
        }
        PipeModel::Way& way = returns ? model.back : model.out;
        way.bytes.add(crossing.at, crossing.bytes);
        way.records += crossing.records;
        way.batches += crossing.batches;
        model.messages.add(crossing.at, crossing.batches);
        way.format = crossing.format;
        way.crossings.push_back(int(index));
        cues.push_back({.at = crossing.at,
                        .name = returns ? "fromPython" : "toPython",
                        .kind = int(returns),
                        .boundary = crossing.boundary,
                        .crossing = int(index)});
    }
    model.out.sample = sampleOf(recording, model.out.crossings);
    model.back.sample = sampleOf(recording, model.back.crossings);
    const std::string noun = model.noun();
    const auto captionOf = [&](const Cue& cue) { return describePiping(recording.crossings[cue.crossing], noun); };
    const PipeModel::Way& main = model.out.records > 0 ? model.out : model.back;
    std::string summary = text("{} went to Python, and {} came back.", showBytes(model.out.bytes.last()),
                               showBytes(model.back.bytes.last()));
    using enum trace::Leg;
    model.packing = timeInLegs(recording, model.stage,
                               {EngineEncode, EngineDecode, WorkerDecode, ConvertIn, ConvertOut, WorkerEncode});
    if (model.isTooSmallToTime()) {
        summary = text("{} crossed in {}: {}.", showCount(main.records, noun), main.parcels(),
                       main.format == Format::Arrow ? "Python uses the columns as they lie"
                                                    : "each value is an object in Python");
    } else if (main.records > 0 && !model.packing.times.empty()) {
        summary = text("{} crossed in {}. Packing took {}, and your function {}.", showCount(main.records, noun),
                       main.parcels(), showDuration(model.packing.last()),
                       showDuration(timeInLegs(recording, model.stage, {UserCode}).last()));
    }
    return {std::move(model), Story(recording, std::move(cues), captionOf), std::move(summary)};
}

} // namespace crossings::analysis
