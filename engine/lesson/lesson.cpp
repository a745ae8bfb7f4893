#include "lesson/lesson.h"

#include "base/installation.h"
#include "base/text.h"
#include "lesson/beat_reader.h"
#include "lesson/figures.h"

namespace crossings::lesson {
namespace {

namespace fs = std::filesystem;

constexpr int usualRounds = 5;

Knob readKnob(const Section& section) {
    Knob knob{section.words("name"), section.words("label", section.words("name")), section.words("setting", "")};
    for (const auto& value : section.list("values", 2)) {
        knob.values.push_back(section.scalar(value));
    }
    knob.initial = std::ranges::find(knob.values, section.scalar(section.require("default"))) - knob.values.begin();
    if (knob.initial == knob.values.size()) {
        section.reject("default", "'default' is not among the knob's values");
    }
    return knob;
}

Variant readVariant(const Section& section, const Lesson& lesson, const Settings& shared) {
    Variant variant{.name = section.words("name"),
                    .title = section.words("title", section.words("name")),
                    .script = lesson.folder / section.words("script"),
                    .arguments = section.names("args"),
                    .settings = section.settingsOver(shared),
                    .fails = section.flag("fails")};
    if (std::ranges::contains(lesson.variants, variant.name, &Variant::name)) {
        section.reject("name", text("there are two variants named '{}'", variant.name));
    }
    section.checking("script", [&] { openFile(variant.script); });
    if (section.has("scala")) {
        variant.twin = lesson.folder / section.words("scala");
        section.checking("scala", [&] { openFile(variant.twin); });
    }
    section.checking("name", [&] { resolve(requestFor(lesson, variant, initialPositions(lesson)).settings); });
    return variant;
}

/// The lesson, with the section's values as its knobs' defaults.
Lesson withKnobsOf(const Section& section, Lesson lesson) {
    if (section.has("knobs")) {
        const Section values = section.child(section.require("knobs"),
                                             {std::from_range, lesson.knobs | std::views::transform(&Knob::name)});
        for (Knob& knob : lesson.knobs) {
            if (values.has(knob.name)) {
                knob.values.at(knob.initial) = values.scalar(values.require(knob.name));
            }
        }
    }
    return lesson;
}

/// A variant with a script of its own takes no arguments. Any other keeps its own, with the setup's knobs.
Variant readVariantOfSetup(const Section& setup, const Lesson& lesson, Variant variant) {
    const std::vector names(std::from_range, lesson.variants | std::views::transform(&Variant::name));
    const auto* node =
        setup.has("variants") ? setup.child(setup.require("variants"), names).find(variant.name) : nullptr;
    const auto own =
        node != nullptr ? std::optional(setup.child(*node, {"script", "conf", "knobs", "label"})) : std::nullopt;
    const Lesson turned = own ? withKnobsOf(*own, lesson) : lesson;
    const trace::RunRequest request = requestFor(turned, variant, initialPositions(turned));
    variant.arguments = request.arguments;
    variant.settings = setup.settingsOver(request.settings);
    if (own) {
        variant.settings = own->settingsOver(variant.settings);
        variant.ownSize = own->words("label", "");
        if (own->has("script")) {
            variant.script = lesson.folder / own->words("script");
            variant.arguments.clear();
            own->checking("script", [&] { openFile(variant.script); });
        }
    }
    setup.checking("label", [&] { resolve(variant.settings); });
    return variant;
}

Setup readSetup(const Section& section, const std::string& name, const Lesson& lesson) {
    Setup setup{.name = name,
                .label = section.words("label"),
                .recordedHere = section.flag("here"),
                .rounds = section.number("rounds").value_or(usualRounds)};
    const Lesson turned = withKnobsOf(section, lesson);
    const auto only = section.names("only");
    section.checking("only", [&] { std::ranges::for_each(only, [&](auto& one) { lesson.variantNamed(one); }); });
    for (const Variant& variant : lesson.variants) {
        if (only.empty() || std::ranges::contains(only, variant.name)) {
            setup.variants.push_back(readVariantOfSetup(section, turned, variant));
        }
    }
    return setup;
}

std::vector<std::string> readClaims(const Section& section, const Lesson& lesson) {
    std::vector<std::string> claims;
    for (const auto& node : section.list("claims")) {
        claims.push_back(section.scalar(node));
        section.checking(node, [&] { Figures(lesson).holds(claims.back()); });
    }
    return claims;
}

void readSetups(const Section& top, Lesson& lesson) {
    if (top.has("small")) {
        const Section small = top.child(top.require("small"), {"label", "knobs", "conf", "variants", "claims"});
        lesson.small = readSetup(small, std::string(smallSize), lesson);
        lesson.small->claims = readClaims(small, lesson);
        for (Variant& variant : lesson.small->variants) { // it is watched, and never timed
            variant.settings.erase("spark.crossings.warmImports");
        }
    }
    for (const auto& node : top.list("recorded")) {
        const Section section =
            top.child(node, {"name", "label", "knobs", "conf", "variants", "only", "here", "rounds"});
        const std::string name = section.words("name");
        if (name == fullSize || name == smallSize || name.contains('.') || lesson.findRecorded(name) != nullptr) {
            section.reject("name", text("'{}' is taken, or has a dot in it", name));
        }
        lesson.recorded.push_back(readSetup(section, name, lesson));
    }
}

} // namespace

std::string Knob::shown(std::size_t position) const {
    const auto count = parseNumber<Count>(values.at(position));
    return count ? showCount(*count) : values.at(position);
}

std::size_t Lesson::variantNamed(std::string_view variant) const {
    const auto found = std::ranges::find(variants, variant, &Variant::name);
    if (found == variants.end()) {
        fail("{} has no variant '{}'. It has: {}.", name, variant,
             join({std::from_range, variants | std::views::transform(&Variant::name)}, ", "));
    }
    return found - variants.begin();
}

const Setup* Lesson::findRecorded(std::string_view setup) const {
    const auto found = std::ranges::find(recorded, setup, &Setup::name);
    return found == recorded.end() ? nullptr : &*found;
}

KnobPositions initialPositions(const Lesson& lesson) {
    return lesson.knobs | std::views::transform(&Knob::initial) | std::ranges::to<std::vector>();
}

trace::RunRequest requestFor(const Lesson& lesson, const Variant& variant, const KnobPositions& positions) {
    trace::RunRequest request{variant.title, variant.script, {}, variant.arguments, variant.settings};
    for (const auto& [knob, position] : std::views::zip(lesson.knobs, positions)) {
        if (knob.setting.empty()) {
            request.arguments.append_range(std::array{"--" + knob.name, knob.values.at(position)});
        } else {
            request.settings.try_emplace(knob.setting, knob.values.at(position));
        }
    }
    request.settings.try_emplace("spark.crossings.warmWorkers", "true"); // or the first job would pay for their start
    request.showing = lesson.showing;
    return request;
}

trace::RunRequest smallRequestFor(const Lesson& lesson, std::size_t variant) {
    const Variant& small = lesson.small.value().variants.at(variant);
    trace::RunRequest request{
        text("{}, {}", small.title, lesson.small->label), small.script, {}, small.arguments, small.settings};
    request.settings.try_emplace("spark.crossings.warmWorkers", "true"); // or the first to start would take every task
    request.showing = lesson.showing;
    return request;
}

Lesson load(const Path& folder) {
    const Path file = fs::weakly_canonical(fs::absolute(folder) / "lesson.toml");
    const toml::table document = parseManifest(file);
    const Section top(file, document,
                      {"title", "summary", "chapter", "takeaway", "order", "spark_ui", "spot", "claims", "conf",
                       "knobs", "variants", "prediction", "quiz", "scene", "noun", "small", "recorded", "beats"});
    Lesson lesson{.name = file.parent_path().filename().string(),
                  .title = top.words("title"),
                  .summary = top.words("summary", ""),
                  .chapter = top.words("chapter", ""),
                  .takeaway = top.words("takeaway", top.words("summary", "")),
                  .order = top.number("order").value_or(0),
                  .folder = file.parent_path()};
    // A lesson from elsewhere may read its user's own data.
    lesson.showing = {.scene = analysis::termFor(readTopic(top, analysis::Topic::Map)).name,
                      .noun = top.words("noun", ""),
                      .madeUpData = lesson.folder.parent_path() == fs::weakly_canonical(installation::lessons())};
    for (const auto& node : top.list("knobs")) {
        lesson.knobs.push_back(readKnob(top.child(node, {"name", "label", "setting", "values", "default"})));
    }
    const Settings shared = top.settingsOver({});
    for (const auto& node : top.list("variants", 1)) {
        const Section section = top.child(node, {"name", "title", "script", "scala", "args", "conf", "fails"});
        lesson.variants.push_back(readVariant(section, lesson, shared));
    }
    readSetups(top, lesson);
    lesson.claims = readClaims(top, lesson);
    lesson.beats = top.has("beats") ? readBeats(top, lesson) : beatsOfPages(top, lesson);
    return lesson;
}

} // namespace crossings::lesson
