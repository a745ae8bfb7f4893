#include "analysis/comparison.h"

#include "analysis/narration.h"
#include "analysis/vocabulary.h"
#include "base/text.h"

namespace crossings::analysis {
namespace {

constexpr auto wallTimeName = "job time";
constexpr auto hint = "Choose two or more runs to compare, or press “Run all variants” in a lesson.";

std::string identityOf(const trace::Recording& recording) {
    if (recording.run.ranOnSpark && recording.run.varied.empty() && !recording.run.variant.empty()) {
        return recording.run.variant; // the rounds that come with a lesson
    }
    std::string identity = recording.run.source + '\0' + join(recording.run.arguments, std::string(1, 0));
    identity +=
        recording.run.source.empty() ? text("{} {}", recording.run.epochMilliseconds, recording.tasks.size()) : "";
    if (recording.cluster) {
        for (const trace::Setting& setting : recording.cluster->settings) {
            identity += setting.given || !recording.run.ranOnSpark ? text("\n{}={}", setting.name, setting.value) : "";
        }
    }
    return identity + join(recording.run.standIns, " ") + recording.run.machine +
           (recording.end ? std::to_string(int(recording.end->outcome)) : "");
}

std::optional<trace::Totals> totalsOf(const trace::Recording& recording, int job, trace::Boundary boundary) {
    if (!recording.knows(boundary)) {
        return std::nullopt;
    }
    if (job == trace::none) {
        return recording.totals[boundary].last();
    }
    const auto found = recording.jobs.find(job);
    return found == recording.jobs.end() ? std::nullopt : std::optional(found->second.totals[boundary]);
}

std::optional<double> asNumber(std::optional<Duration> time) {
    return Cell(time).number;
}

} // namespace

std::vector<Variant> groupRepeats(const std::vector<const Replay*>& runs) {
    std::vector<Variant> variants;
    std::map<std::string, std::size_t> positions;
    for (const Replay* run : runs) {
        const auto [known, isNew] = positions.try_emplace(identityOf(run->recording()), variants.size());
        if (isNew) {
            const bool taken = std::ranges::contains(variants, run->title(), &Variant::name);
            variants.push_back({taken ? text("{} ({})", run->title(), variants.size() + 1) : run->title()});
        }
        variants[known->second].runs.push_back(run);
    }
    return variants;
}

std::optional<Measurement> measure(const Variant& variant, const Probe& probe) {
    std::vector<double> values;
    for (const Replay* run : variant.runs) {
        if (const auto value = probe(run->recording())) {
            values.push_back(*value);
        }
    }
    if (values.empty()) {
        return std::nullopt;
    }
    std::ranges::sort(values);
    const double median = (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
    return Measurement{median, values.front(), values.back(), values.size()};
}

bool differClearly(const Measurement& one, const Measurement& other, Unit unit) {
    const auto [low, high] = std::minmax(one.median, other.median);
    if (unit != Unit::Time) {
        return high >= 1.05 * low;
    }
    const bool overlap = one.runs > 1 && other.runs > 1 && other.lowest <= one.highest && one.lowest <= other.highest;
    return high >= 1.1 * low && !overlap;
}

Comparison::Axis Comparison::Measure::axis() const {
    if (unit == Unit::Bytes) {
        return Axis::Bytes;
    }
    return name == wallTimeName ? Axis::WallTime : Axis::SummedTime;
}

std::string Comparison::Measure::verdict(std::size_t variant) const {
    const auto& base = byVariant.front();
    const auto& other = byVariant.at(variant);
    if (variant == 0 || !base || !other || base->median == 0 || other->median == 0) {
        return {};
    }
    const double ratio = std::max(base->median / other->median, other->median / base->median);
    const bool repeated = base->runs > 1 && other->runs > 1;
    if (!differClearly(*base, *other, unit)) {
        return unit == Unit::Time ? "within noise" : "about the same";
    }
    return text("{} {}{}", showRatio(ratio), other->median < base->median ? "less" : "more",
                unit == Unit::Time && !repeated ? ", noise unknown" : "");
}

Comparison::Comparison(const std::vector<const Replay*>& runs, int onlyJob)
    : variants(groupRepeats(runs)), job(onlyJob) {
    const auto add = [&](std::string name, Unit unit, const Focus& focus, const Probe& probe) {
        Measure row{std::move(name), unit, focus};
        for (const Variant& variant : variants) {
            row.byVariant.push_back(measure(variant, probe));
        }
        if (std::ranges::any_of(row.byVariant, [](auto& known) { return known && known->highest > 0; })) {
            measures.push_back(std::move(row));
        }
    };
    for (const BoundaryTerm& term : boundaryTerms()) {
        add(term.name, Unit::Bytes, Focus::on(term.boundary), [&](const trace::Recording& recording) {
            return totalsOf(recording, job, term.boundary).transform([](auto totals) { return double(totals.bytes); });
        });
    }
    if (job == trace::none) {
        add("cached in memory", Unit::Bytes, {},
            [](auto& recording) { return figure(recording, Unit::Bytes, recording.mostCached()).number; });
        add("closures unpickled", Unit::Bytes, {},
            [](auto& recording) { return figure(recording, Unit::Bytes, recording.unpickledShipments).number; });
    }
    std::ranges::stable_sort(measures, std::greater(), [](const Measure& row) {
        return std::ranges::max(row.byVariant |
                                std::views::transform([](auto& known) { return known ? known->median : 0; }));
    });
    add(wallTimeName, Unit::Time, {}, [&](const trace::Recording& recording) {
        const auto one = recording.jobs.find(job);
        return asNumber(job == trace::none            ? jobTime(recording)
                        : one != recording.jobs.end() ? one->second.elapsedAt(trace::atTheEnd)
                                                      : std::nullopt);
    });
    if (job == trace::none) {
        add("heap pauses", Unit::Time, {}, [](auto& recording) {
            return asNumber(std::ranges::fold_left(
                recording.collections | std::views::transform(&trace::Collected::pause), Duration(), std::plus()));
        });
    }
    for (const auto& [name, member] :
         {std::pair("encoding", &trace::Totals::encodeTime), std::pair("decoding", &trace::Totals::decodeTime)}) {
        add(name, Unit::Time, {}, [&](const trace::Recording& recording) -> std::optional<double> {
            Duration sum{};
            for (const BoundaryTerm& term : boundaryTerms()) {
                const auto totals = totalsOf(recording, job, term.boundary);
                if (!totals) {
                    return std::nullopt;
                }
                sum += *totals.*member;
            }
            return asNumber(sum);
        });
    }
}

Table Comparison::table() const {
    Table table{
        job == trace::none ? "Runs compared" : text("Job {} compared", job),
        hint,
        {{"Measure", "“Closures unpickled” counts functions and broadcast values each time a worker rebuilds them."},
         {"Run"},
         {"Median"},
         {"Lowest"},
         {"Highest"},
         {"Against the first", "Times are within noise if their ranges overlap, or differ by under 10%."}}};
    std::vector<Row> rows;
    for (const Measure& row : measures) {
        for (std::size_t index = 0; index < variants.size(); ++index) {
            const auto cell = [&](double Measurement::* member) {
                return Cell(row.unit, row.byVariant[index].transform([&](auto& known) { return known.*member; }));
            };
            rows.push_back({{row.name, variants[index].name, cell(&Measurement::median), cell(&Measurement::lowest),
                             cell(&Measurement::highest), row.verdict(index)},
                            row.focus});
        }
    }
    table.setRows(std::move(rows));
    return table;
}

Table Comparison::answers() const {
    Table table{"What each run printed", "None of these runs printed anything.", {{"Line"}, {"Agree"}}};
    std::vector<std::vector<std::string>> outputs;
    std::size_t longest = 0;
    for (const Variant& variant : variants) {
        std::string printed;
        for (const trace::Printed& piece : variant.runs.front()->recording().output) {
            printed += piece.stream == trace::Stream::DriverOut ? piece.text : "";
        }
        table.columns.push_back({variant.name});
        longest = std::max(longest, outputs.emplace_back(split(trimmed(printed), '\n')).size());
    }
    std::ranges::for_each(outputs, [&](auto& lines) { lines.resize(longest); });
    table.size = longest;
    table.row = [outputs](std::size_t index) {
        const bool same = std::ranges::all_of(outputs, [&](auto& lines) { return lines[index] == outputs[0][index]; });
        Row row{{{Unit::Id, index + 1}, same ? "yes" : "no"}, {}, {}, !same};
        std::ranges::for_each(outputs, [&](auto& lines) { row.cells.emplace_back(lines[index]); });
        return row;
    };
    return table;
}

Chart Comparison::chart(Axis axis) const {
    constexpr std::array titles{"Bytes across each boundary", "Time on the clock",
                                "Time summed over tasks and the driver"};
    const Unit unit = axis == Axis::Bytes ? Unit::Bytes : Unit::Time;
    Chart chart{.title = titles.at(std::to_underlying(axis)), .hint = hint, .unit = unit, .categoryName = "Measure"};
    chart.title += job == trace::none ? "" : text(", job {}", job);
    const auto hasFailed = [](const Variant& variant) { return variant.runs.front()->recording().hasFailed(); };
    for (const Variant& variant : variants) {
        chart.series.push_back(
            {hasFailed(variant) ? variant.name + " (failed)" : variant.name, {.index = int(chart.series.size())}});
    }
    for (const Measure& row : measures | std::views::filter([&](auto& m) { return m.axis() == axis; })) {
        for (std::size_t index = 0; index < variants.size(); ++index) {
            if (const auto& known = row.byVariant[index]) {
                const bool comparable = !hasFailed(variants.front()) && !hasFailed(variants[index]);
                const std::string verdict = comparable ? row.verdict(index) : "";
                const bool ranged = unit == Unit::Time && known->runs > 1;
                chart.series[index].points.push_back(
                    {double(chart.categories.size()), known->median, verdict.substr(0, verdict.find(", noise")),
                     ranged ? std::optional(std::pair(known->lowest, known->highest)) : std::nullopt});
            }
        }
        chart.categories.push_back({row.name, row.focus});
    }
    return chart;
}

} // namespace crossings::analysis
