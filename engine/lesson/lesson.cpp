#include "lesson/lesson.h"

#include "base/installation.h"
#include "base/platform.h"
#include "base/text.h"
#include "lesson/figures.h"

#include <toml++/toml.h>

namespace crossings::lesson {
namespace {

namespace fs = std::filesystem;

constexpr Bytes maxFileSize = 1 * MiB;
constexpr std::string_view resultsMark = "<!-- measured -->";

/// A table of the manifest, whose every fault names its line.
class Section {
public:
    Section(const Path& file, const toml::node& node, const std::vector<std::string>& keys) : file_(file), node_(node) {
        if (!node.is_table()) {
            reject(node, "expected a table");
        }
        for (const auto& [key, value] : *node.as_table()) {
            if (!std::ranges::contains(keys, key.str())) {
                const auto meant = nearest(key.str(), keys);
                reject(value, text("unknown key '{}'{}", key.str(), meant ? text("; did you mean '{}'?", *meant) : ""));
            }
        }
    }

    [[noreturn]] void reject(const toml::node& at, const std::string& fault) const {
        fail("{}:{}: {}", file_.string(), std::max<int>(at.source().begin.line, 1), fault);
    }

    const toml::node* find(std::string_view key) const { return node_.as_table()->get(key); }

    const toml::node& require(std::string_view key) const {
        if (find(key) == nullptr) {
            reject(node_, text("'{}' is missing", key));
        }
        return *find(key);
    }

    template <class Value>
    Value get(std::string_view key, std::optional<Value> fallback = {}) const {
        if (fallback && find(key) == nullptr) {
            return *fallback;
        }
        const auto value = require(key).value_exact<Value>();
        if (!value) {
            reject(require(key), text("'{}' should be {}", key,
                                      std::is_same_v<Value, std::string> ? "text in quotes"
                                      : std::is_same_v<Value, bool>      ? "true or false"
                                                                         : "a whole number"));
        }
        return *value;
    }
    std::string words(std::string_view key, std::optional<std::string> fallback = {}) const {
        return get(key, std::move(fallback));
    }

    std::string scalar(const toml::node& value) const {
        if (!value.is_string() && !value.is_number() && !value.is_boolean()) {
            reject(value, "expected text, a number, true or false");
        }
        return value.is_string()    ? **value.as_string()
               : value.is_integer() ? text("{}", **value.as_integer())
               : value.is_boolean() ? text("{}", **value.as_boolean())
                                    : text("{}", **value.as_floating_point());
    }

    const toml::array& list(std::string_view key, std::size_t least = 0) const {
        static const toml::array none;
        if (least == 0 && find(key) == nullptr) {
            return none;
        }
        if (!require(key).is_array() || require(key).as_array()->size() < least) {
            reject(require(key), least > 0 ? text("'{}' should be a list of at least {}", key, least)
                                           : text("'{}' should be a list", key));
        }
        return *require(key).as_array();
    }

    Section child(const toml::node& node, const std::vector<std::string>& keys) const { return {file_, node, keys}; }

    /// Gives an Error from `check` the place of the value that it checks.
    void checking(const toml::node& at, const std::function<void()>& check) const {
        try {
            check();
        } catch (const Error& error) {
            reject(at, error.what());
        }
    }

private:
    const Path& file_;
    const toml::node& node_;
};

/// Dotted keys are tables to TOML, and names to Spark.
void readSettings(const Section& section, const toml::node& node, const std::string& name, Settings& settings) {
    if (const auto* table = node.as_table()) {
        for (const auto& [key, value] : *table) {
            readSettings(section, value, (name.empty() ? "" : name + ".") + std::string(key.str()), settings);
        }
    } else if (name.empty()) {
        section.reject(node, "'conf' should be a table of settings");
    } else {
        settings[name] = section.scalar(node);
    }
}

Knob readKnob(const Section& section) {
    Knob knob{section.words("name"), section.words("label", section.words("name")), section.words("setting", "")};
    for (const auto& value : section.list("values", 2)) {
        knob.values.push_back(section.scalar(value));
    }
    knob.initial = std::ranges::find(knob.values, section.scalar(section.require("default"))) - knob.values.begin();
    if (knob.initial == knob.values.size()) {
        section.reject(section.require("default"), "'default' is not among the knob's values");
    }
    return knob;
}

Variant readVariant(const Section& section, const Lesson& lesson, Settings settings) {
    Variant variant{section.words("name"), section.words("title", section.words("name")),
                    lesson.folder / section.words("script")};
    if (std::ranges::contains(lesson.variants, variant.name, &Variant::name)) {
        section.reject(section.require("name"), text("there are two variants named '{}'", variant.name));
    }
    section.checking(section.require("script"), [&] { openFile(variant.script); });
    for (const auto& argument : section.list("args")) {
        variant.arguments.push_back(section.scalar(argument));
    }
    if (const auto* own = section.find("conf")) {
        readSettings(section, *own, "", settings);
    }
    variant.settings = std::move(settings);
    variant.fails = section.get<bool>("fails", false);
    section.checking(section.require("name"),
                     [&] { resolve(requestFor(lesson, variant, initialPositions(lesson)).settings); });
    return variant;
}

/// A variant with a script of its own takes no arguments. Any other keeps its own, with the small run's knobs.
Variant readSmallVariant(const Section& small, const Lesson& lesson, const Lesson& turned, Variant variant) {
    const trace::RunRequest request = requestFor(turned, variant, initialPositions(turned));
    variant.arguments = request.arguments;
    variant.settings = request.settings;
    if (const auto* conf = small.find("conf")) {
        readSettings(small, *conf, "", variant.settings);
    }
    const std::vector names(std::from_range, lesson.variants | std::views::transform(&Variant::name));
    const auto* all = small.find("variants");
    const auto* node = all != nullptr ? small.child(*all, names).find(variant.name) : nullptr;
    if (node != nullptr) {
        const Section own = small.child(*node, {"script", "conf"});
        if (own.find("script") != nullptr) {
            variant.script = lesson.folder / own.words("script");
            variant.arguments.clear();
            own.checking(own.require("script"), [&] { openFile(variant.script); });
        }
        if (const auto* conf = own.find("conf")) {
            readSettings(own, *conf, "", variant.settings);
        }
    }
    small.checking(small.require("label"), [&] { resolve(variant.settings); });
    return variant;
}

SmallRun readSmallRun(const Section& section, const Lesson& lesson) {
    Lesson turned = lesson;
    if (const auto* node = section.find("knobs")) {
        const Section values =
            section.child(*node, {std::from_range, lesson.knobs | std::views::transform(&Knob::name)});
        for (Knob& knob : turned.knobs) {
            if (const auto* value = values.find(knob.name)) {
                knob.values.at(knob.initial) = values.scalar(*value);
            }
        }
    }
    SmallRun small{section.words("label")};
    for (const Variant& variant : lesson.variants) {
        small.variants.push_back(readSmallVariant(section, lesson, turned, variant));
    }
    for (const auto& node : section.list("claims")) {
        small.claims.push_back(section.scalar(node));
        section.checking(node, [&] { Figures(lesson).holds(small.claims.back()); });
    }
    return small;
}

trace::Showing readShowing(const Section& top, const Path& folder) {
    const std::string scene = top.words("scene", "map");
    if (analysis::termFor(analysis::topicNamed(scene)).name != scene) {
        top.reject(
            top.require("scene"),
            text("'scene' should be one of: {}",
                 join({std::from_range, analysis::topicTerms | std::views::transform(&analysis::TopicTerm::name)},
                      ", ")));
    }
    // A lesson from elsewhere may read its user's own data.
    return {scene, top.words("noun", ""), folder.parent_path() == fs::weakly_canonical(installation::lessons())};
}

Question readQuestion(const Section& section, const Lesson& lesson, bool measured) {
    Question question{section.words("question"), {}, section.words("explanation", "")};
    for (const auto& node : section.list("choices", 2)) {
        const Section choice = section.child(node, {"text", measured ? "when" : "correct"});
        question.choices.push_back(
            {choice.words("text"), measured ? choice.words("when") : "", choice.get<bool>("correct", false)});
        if (measured) {
            choice.checking(node, [&] { Figures(lesson).holds(question.choices.back().when); });
        }
    }
    if (!measured && std::ranges::none_of(question.choices, &Choice::correct)) {
        section.reject(section.require("choices"), "no choice has correct = true");
    }
    return question;
}

void readText(Lesson& lesson) {
    const Path file = lesson.folder / "lesson.md";
    std::string all = readFile(file, maxFileSize);
    all.erase(0, all.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    std::erase(all, '\r');
    const auto mark = all.find(resultsMark);
    if (mark == std::string::npos) {
        fail("{}:1: a line {} should part the introduction from what is shown after the runs", file.string(),
             resultsMark);
    }
    lesson.introduction = all.substr(0, mark);
    lesson.measurement = all.substr(mark + resultsMark.size());
    for (const auto& [index, line] : split(all, '\n') | std::views::enumerate) {
        try {
            Figures(lesson).fill(line);
        } catch (const Error& error) {
            fail("{}:{}: {}", file.string(), index + 1, error.what());
        }
    }
}

toml::table parsed(const Path& file) {
    try {
        return toml::parse(readFile(file, maxFileSize));
    } catch (const toml::parse_error& error) {
        fail("{}:{}: {}", file.string(), error.source().begin.line, error.description());
    }
}

void addLessons(Course& course, const Path& folder) {
    std::vector<Lesson> found;
    try {
        const bool single = fs::exists(folder / "lesson.toml");
        for (const Path& entry : single ? std::set{folder} : std::set<Path>(fs::directory_iterator(folder), {})) {
            try {
                if (fs::is_directory(entry) && !entry.filename().string().starts_with('.')) {
                    found.push_back(load(entry));
                }
            } catch (const Error& error) {
                course.faults.emplace_back(error.what());
            }
        }
    } catch (const fs::filesystem_error& error) {
        course.faults.push_back(text("Cannot read {}: {}", folder.string(), error.code().message()));
    }
    std::ranges::stable_sort(found, {}, &Lesson::order);
    course.lessons.append_range(std::move(found));
}

} // namespace

std::string Knob::shown(std::size_t position) const {
    const auto count = parseNumber<Count>(values.at(position));
    return count ? showCount(*count) : values.at(position);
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
    request.showing = lesson.showing;
    return request;
}

trace::RunRequest smallRequestFor(const Lesson& lesson, std::size_t variant) {
    const Variant& small = lesson.small.value().variants.at(variant);
    trace::RunRequest request{
        text("{}, {}", small.title, lesson.small->label), small.script, {}, small.arguments, small.settings};
    request.showing = lesson.showing;
    return request;
}

Lesson load(const Path& folder) {
    const Path file = fs::weakly_canonical(fs::absolute(folder) / "lesson.toml");
    const toml::table document = parsed(file);
    const Section top(file, document,
                      {"title", "summary", "order", "spark_ui", "spot", "claims", "conf", "knobs", "variants",
                       "prediction", "quiz", "scene", "noun", "small"});
    Lesson lesson{file.parent_path().filename().string(), top.words("title"), top.words("summary", ""),
                  static_cast<int>(top.get<std::int64_t>("order", 0)), file.parent_path()};
    lesson.spot = top.get<bool>("spot", false);
    lesson.showing = readShowing(top, lesson.folder);
    lesson.sparkUi = top.words("spark_ui", "");
    for (const auto& node : top.list("knobs")) {
        lesson.knobs.push_back(readKnob(top.child(node, {"name", "label", "setting", "values", "default"})));
    }
    Settings shared;
    if (const auto* conf = top.find("conf")) {
        readSettings(top, *conf, "", shared);
    }
    for (const auto& node : top.list("variants", 1)) {
        lesson.variants.push_back(
            readVariant(top.child(node, {"name", "title", "script", "args", "conf", "fails"}), lesson, shared));
    }
    if (const auto* node = top.find("prediction")) {
        lesson.prediction = readQuestion(top.child(*node, {"question", "choices"}), lesson, true);
    }
    if (const auto* node = top.find("quiz")) {
        lesson.quiz = readQuestion(top.child(*node, {"question", "choices", "explanation"}), lesson, false);
    }
    for (const auto& node : top.list("claims")) {
        lesson.claims.push_back(top.scalar(node));
        top.checking(node, [&] { Figures(lesson).holds(lesson.claims.back()); });
    }
    if (const auto* node = top.find("small")) {
        lesson.small = readSmallRun(top.child(*node, {"label", "knobs", "conf", "variants", "claims"}), lesson);
    }
    readText(lesson);
    return lesson;
}

Course loadCourse(const std::vector<Path>& more) {
    std::vector<Path> folders{installation::lessons()};
    folders.append_range(split(platform::environment()["CROSSINGS_LESSONS"], ':'));
    folders.append_range(more);
    Course course;
    for (const Path& folder : folders) {
        if (!folder.empty()) {
            addLessons(course, folder);
        }
    }
    return course;
}

std::vector<Claim> loadClaims() {
    const Path file = installation::resources() / "claims.toml";
    const toml::table document = parsed(file);
    const Section top(file, document, {"prelude", "claims"});
    std::vector<Claim> claims;
    for (const auto& node : top.list("claims", 1)) {
        const Section claim = top.child(node, {"text", "verdict", "finding", "lesson", "script", "prints"});
        const std::string script = claim.words("script", "");
        claims.push_back({claim.words("text"), claim.words("verdict"), claim.words("finding"),
                          claim.words("lesson", ""), script.empty() ? "" : top.words("prelude") + script,
                          claim.words("prints", "")});
    }
    return claims;
}

Order loadOrder(const Path& file, const Course& course) {
    const toml::table document = parsed(file);
    const Section top(file, document, {"title", "steps"});
    Order order{top.words("title")};
    for (const auto& node : top.list("steps", 1)) {
        const Section section = top.child(node, {"lesson", "watch", "run", "question", "minutes"});
        Order::Step& step = order.steps.emplace_back();
        step.minutes = int(section.get<std::int64_t>("minutes", 0));
        if (section.find("run") != nullptr) {
            const Path saved = file.parent_path() / section.words("run");
            section.checking(node, [&] { step.run = analysis::Replay::load(saved).front(); });
            step.question = section.words("question", "Which boundary will carry the most?");
            step.watched = {0};
            continue;
        }
        const std::string name = section.words("lesson");
        const auto known = std::ranges::find(course.lessons, name, &Lesson::name);
        section.checking(section.require("lesson"), [&] {
            step.lesson = known != course.lessons.end() ? *known : load(file.parent_path() / name);
        });
        const auto& variants = step.lesson->variants;
        for (const auto& wanted : section.list("watch")) {
            if (step.watched.emplace_back(std::ranges::find(variants, section.scalar(wanted), &Variant::name) -
                                          variants.begin()) == variants.size()) {
                section.reject(wanted, text("{} has no variant '{}'", name, section.scalar(wanted)));
            }
        }
        step.watched.append_range(std::views::iota(0UZ, step.watched.empty() ? variants.size() : 0));
    }
    return order;
}

const Lesson* firstLesson(const Course& course) {
    const auto found = std::ranges::find(course.lessons, "group-vs-reduce", &Lesson::name);
    return found != course.lessons.end() ? &*found : course.lessons.empty() ? nullptr : &course.lessons.front();
}

} // namespace crossings::lesson
