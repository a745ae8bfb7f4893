#include "lesson/sweep.h"

#include "base/text.h"

namespace crossings::lesson {
namespace {

constexpr Count mostRuns = 1000;

/// Where a value goes: to a setting, or else after an option.
struct Target {
    std::string setting;
    std::string option;
};

Target targetOf(const std::string& name, const std::vector<Knob>& knobs, const trace::RunRequest& variant) {
    if (const auto knob = std::ranges::find(knobs, name, &Knob::name); knob != knobs.end()) {
        return {knob->setting, "--" + name};
    }
    const std::string source = variant.source ? *variant.source : readScript(variant.script);
    std::vector<std::string> known = optionsOf(source);
    if (std::ranges::contains(known, name)) {
        return {{}, "--" + name};
    }
    const bool realSparks = !variant.sparkMaster.empty() && name.starts_with("spark.");
    if (realSparks || std::ranges::contains(modelledSettings(), name) ||
        (name.contains('.') && source.contains(name))) {
        return {name};
    }
    known.append_range(knobs | std::views::filter([](auto& knob) { return !knob.setting.empty(); }) |
                       std::views::transform(&Knob::name));
    const std::string listed = join(known, ", ");
    known.append_range(modelledSettings());
    const auto meant = nearest(name, known);
    fail("'{}' is no knob or option of {}, and no setting that has an effect here. {}", name,
         variant.script.filename().string(),
         meant            ? text("Did you mean {}?", *meant)
         : listed.empty() ? "It has no options."
                          : text("It has: {}.", listed));
}

void apply(trace::RunRequest& request, const Target& target, const std::string& value) {
    if (!target.setting.empty()) {
        request.settings[target.setting] = value;
    } else if (const auto given = std::ranges::find(request.arguments, target.option);
               request.arguments.end() - given > 1) {
        given[1] = value;
    } else {
        request.arguments.append_range(std::array{target.option, value});
    }
}

} // namespace

Axis axisOf(std::string name, std::string_view values) {
    Axis axis{std::move(name)};
    axis.name.erase(0, axis.name.find_first_not_of("- "));
    for (const std::string& value : split(values, ',')) {
        if (!trimmed(value).empty() && !std::ranges::contains(axis.values, trimmed(value))) {
            axis.values.emplace_back(trimmed(value));
        }
        if (std::ssize(axis.values) > mostRuns) {
            fail("{} has over {} values, and a sweep has at most that many runs.", axis.name, showCount(mostRuns));
        }
    }
    if (axis.name.empty() || axis.values.empty()) {
        fail("A sweep needs a name and its values, such as rows=1000,10000.");
    }
    return axis;
}

std::vector<std::string> optionsOf(std::string_view source) {
    std::vector<std::string> names;
    for (auto at = source.find("--", 1); at != std::string_view::npos; at = source.find("--", at + 2)) {
        const std::string_view name = source.substr(at + 2, source.find_first_of("\"' =\n", at) - at - 2);
        if (std::string_view("\"'").contains(source[at - 1]) && !name.empty() && name[0] != '-' &&
            !std::ranges::contains(names, name)) {
            names.emplace_back(name);
        }
    }
    return names;
}

std::vector<trace::RunRequest> planSweep(const std::vector<trace::RunRequest>& variants, const std::vector<Knob>& knobs,
                                         std::vector<Axis> axes, int repeats) {
    const auto varies = [](const Axis& axis) { return axis.values.size() > 1; };
    // The first is the chart's horizontal axis, for which numbers are best.
    std::ranges::stable_sort(axes, std::greater(), [&](const Axis& axis) {
        return std::pair(varies(axis), std::isdigit(static_cast<unsigned char>(axis.values[0][0])) != 0);
    });
    if (axes.empty() || std::ranges::count_if(axes, varies) > 2 ||
        std::set(std::from_range, axes | std::views::transform(&Axis::name)).size() < axes.size()) {
        fail("A sweep varies one or two different things.");
    }
    const Count combinations = std::ssize(axes[0].values) * (axes.size() > 1 ? std::ssize(axes[1].values) : 1);
    if (const Count runs = combinations * std::ssize(variants) * repeats; runs > mostRuns) {
        fail("{} of {}, {} each, are {} runs. The limit is {}: use fewer values or repeats.",
             showCount(combinations, "point"), showCount(std::ssize(variants), "variant"), showCount(repeats, "time"),
             showCount(runs), showCount(mostRuns));
    }
    std::vector<trace::RunRequest> round;
    for (Count combination = 0; combination < combinations; ++combination) {
        for (const trace::RunRequest& variant : variants) {
            trace::RunRequest& request = round.emplace_back(variant);
            request.variant = variants.size() > 1 ? variant.title : "";
            Count stride = combinations;
            for (const Axis& axis : axes) {
                stride /= std::ssize(axis.values);
                const std::string& value = axis.values[combination / stride % axis.values.size()];
                apply(request, targetOf(axis.name, knobs, variant), value);
                if (varies(axis) || request.varied.empty()) {
                    request.varied.push_back({axis.name, value});
                    request.title += text(", {} {}", axis.name, value);
                }
            }
            if (request.sparkMaster.empty()) {
                resolve(request.settings);
            }
        }
    }
    return std::views::repeat(round, repeats) | std::views::join | std::ranges::to<std::vector>();
}

} // namespace crossings::lesson
