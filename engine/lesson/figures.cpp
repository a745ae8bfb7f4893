#include "lesson/figures.h"

#include "analysis/findings.h"
#include "analysis/narration.h"
#include "analysis/vocabulary.h"
#include "base/text.h"

namespace crossings::lesson {
namespace {

using analysis::Cell;
using analysis::Unit;
using trace::Recording;

struct Quantity {
    Unit unit;
    analysis::Probe probe;
};

/// The number after "label:" in what the script printed. Underscores in the label stand for spaces.
std::optional<double> printedNumber(const Recording& recording, const std::string& label) {
    std::string output;
    for (const auto& printed : recording.output) {
        output += printed.stream == trace::Stream::DriverOut ? printed.text : "";
    }
    const std::string prefix = join(split(label, '_'), " ") + ":";
    for (const auto& line : split(output, '\n')) {
        if (line.starts_with(prefix)) {
            return parseNumber<double>(trimmed(std::string_view(line).substr(prefix.size())));
        }
    }
    return std::nullopt;
}

std::map<std::string, Quantity> makeQuantities() {
    std::map<std::string, Quantity> all{
        {"time", {Unit::Time, [](auto& run) { return Cell(analysis::jobTime(run)).number; }}},
        {"tasks", {Unit::Count, [](auto& run) { return double(run.tasks.size()); }}},
        {"unpickled", {Unit::Bytes, [](auto& run) { return double(run.unpickledShipments); }}},
        {"failed",
         {Unit::Count, [](auto& run) { return double(run.end && run.end->outcome == trace::Outcome::Failed); }}},
        {"closure",
         {Unit::Bytes,
          [](auto& run) {
              const auto shipped = analysis::closures(run);
              return shipped.empty() ? 0.0 : double(shipped.front()->bytes);
          }}},
        {"planning",
         {Unit::Time,
          [](auto& run) {
              return double(std::ranges::fold_left(run.queries | std::views::transform(&trace::QueryPlanned::planning),
                                                   Duration(), std::plus())
                                .count());
          }}},
        {"steps",
         {Unit::Count, [](auto& run) { return run.queries.empty() ? 0.0 : double(run.queries.back().logicalSteps); }}},
        {"jobs", {Unit::Count, [](auto& run) { return double(run.jobs.size()); }}},
        {"lastJob",
         {Unit::Time,
          [](auto& run) {
              return Cell(run.jobs.empty() ? std::nullopt : run.jobs.rbegin()->second.elapsedAt(trace::atTheEnd))
                  .number;
          }}},
        {"largestRead",
         {Unit::Bytes,
          [](auto& run) {
              return double(std::ranges::fold_left(run.tasks, Bytes(), [](Bytes most, const trace::Task& task) {
                  return std::max(most, task.metrics[trace::Metric::ShuffleReadBytes].value_or(0));
              }));
          }}},
        {"evicted",
         {Unit::Count,
          [](auto& run) {
              return double(
                  std::ranges::count(run.blockChanges, trace::BlockChange::Evicted, &trace::BlockChanged::change));
          }}},
    };
    all["cached"] = {Unit::Bytes, [](auto& run) { return double(run.mostCached()); }};
    const auto overCollections = [&](const char* name, Unit unit, Count (*amount)(const trace::Collected&)) {
        all[name] = {unit, [=](auto& run) {
                         return double(std::ranges::fold_left(run.collections | std::views::transform(amount), Count(),
                                                              std::plus()));
                     }};
    };
    overCollections("gc.time", Unit::Time, [](auto& one) { return one.pause.count(); });
    overCollections("gc.minor", Unit::Count, [](auto& one) { return Count{!one.full}; });
    overCollections("gc.full", Unit::Count, [](auto& one) { return Count{one.full}; });
    overCollections("gc.fullTime", Unit::Time, [](auto& one) { return one.full ? one.pause.count() : 0; });
    overCollections("gc.traced", Unit::Count, [](auto& one) { return one.traced; });
    overCollections("gc.promoted", Unit::Bytes, [](auto& one) { return one.promoted; });
    for (const auto& term : analysis::boundaryTerms()) {
        const auto totals = [boundary = term.boundary](const Recording& run) { return run.totals[boundary].last(); };
        all[text("{}.bytes", term.key)] = {Unit::Bytes, [=](auto& run) { return double(totals(run).bytes); }};
        all[text("{}.records", term.key)] = {Unit::Count, [=](auto& run) { return double(totals(run).records); }};
        all[text("{}.time", term.key)] = {
            Unit::Time, [=](auto& run) { return double((totals(run).encodeTime + totals(run).decodeTime).count()); }};
        all[text("{}.decoded", term.key)] = {Unit::Bytes, [=](auto& run) { return double(totals(run).decodedBytes); }};
    }
    return all;
}

Quantity quantityNamed(const std::string& name) {
    static const auto quantities = makeQuantities();
    if (constexpr std::string_view prefix = "printed."; name.starts_with(prefix)) {
        return {Unit::Count, [label = name.substr(prefix.size())](auto& run) { return printedNumber(run, label); }};
    }
    if (!quantities.contains(name)) {
        const auto meant = nearest(name, quantities | std::views::keys | std::ranges::to<std::vector>());
        fail("there is no figure '{}'{}", name, meant ? text("; did you mean '{}'?", *meant) : "");
    }
    return quantities.at(name);
}

} // namespace

Cell Figures::figure(std::string_view name) const {
    name = trimmed(name);
    const std::string variant(name.substr(0, name.find('.')));
    if (variant == name || !std::ranges::contains(lesson_.variants, variant, &Variant::name)) {
        fail("'{}' should be a variant's name, a dot and a figure", name);
    }
    const Quantity quantity = quantityNamed(std::string(name.substr(variant.size() + 1)));
    const auto runs = runs_.find(variant);
    const auto measured = runs == runs_.end() ? std::nullopt : analysis::measure(runs->second, quantity.probe);
    return {quantity.unit, measured.transform([](auto known) { return known.median; })};
}

std::string Figures::fill(std::string_view markdown) const {
    std::string filled;
    for (auto open = markdown.find("{{"); open != std::string_view::npos; open = markdown.find("{{")) {
        const auto close = markdown.find("}}", open);
        if (close == std::string_view::npos) {
            fail("a figure's {{{{ is never closed");
        }
        const std::string_view inside = markdown.substr(open + 2, close - open - 2);
        const auto slash = inside.find('/');
        const Cell first = figure(inside.substr(0, slash));
        filled += markdown.substr(0, open);
        if (slash == std::string_view::npos) {
            filled += first.show();
        } else {
            const auto second = figure(inside.substr(slash + 1)).number;
            filled += first.number && second > 0 ? showRatio(*first.number / *second) : "–";
        }
        markdown.remove_prefix(close + 2);
    }
    return filled.append(markdown);
}

std::optional<double> Figures::product(std::string_view factors) const {
    if (trimmed(factors).empty()) {
        fail("one side of a comparison is empty");
    }
    std::optional<double> result = 1;
    for (const auto& factor : split(factors, '*')) {
        const auto number = parseNumber<double>(trimmed(factor)).or_else([&] { return figure(factor).number; });
        result = result && number ? std::optional(*result * *number) : std::nullopt;
    }
    return result;
}

std::optional<bool> Figures::holds(std::string_view claim) const {
    if (const auto joint = claim.find(" and "); joint != std::string_view::npos) {
        const auto first = holds(claim.substr(0, joint));
        const auto rest = holds(claim.substr(joint + 5));
        return first && rest ? std::optional(*first && *rest) : std::nullopt;
    }
    const auto start = claim.find_first_of("<=>");
    const auto end = claim.find_first_not_of("<=>", start);
    const std::string_view sign = end == std::string_view::npos ? "" : claim.substr(start, end - start);
    if (!std::ranges::contains(std::array<std::string_view, 5>{"<", "<=", "==", ">=", ">"}, sign)) {
        fail("'{}' should compare two things with <, <=, ==, >= or >", claim);
    }
    const auto left = product(claim.substr(0, start));
    const auto right = product(claim.substr(end));
    if (!left || !right) {
        return std::nullopt;
    }
    return sign.contains(*left < *right ? '<' : *left > *right ? '>' : '=');
}

} // namespace crossings::lesson
