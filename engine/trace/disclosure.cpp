#include "trace/disclosure.h"

#include "base/regex.h"
#include "base/text.h"

#include <boost/pfr.hpp>

namespace crossings::trace {
namespace {

/// Visits every string of an event by reflection, so that a new field cannot be forgotten. A Setting goes whole.
template <class Part, class Visit>
void forEachText(Part& part, const Visit& visit) {
    using Plain = std::remove_const_t<Part>;
    if constexpr (std::is_same_v<Plain, std::string> || std::is_same_v<Plain, Setting>) {
        visit(part);
    } else if constexpr (std::ranges::range<Plain>) {
        for (auto& item : part) {
            forEachText(item, visit);
        }
    } else if constexpr (std::is_aggregate_v<Plain>) {
        boost::pfr::for_each_field(part, [&](auto& member) { forEachText(member, visit); });
    }
}

struct SecretHider {
    const Secrets& secrets;

    void operator()(std::string& words) const {
        if (!words.empty()) {
            words = secrets.hide(words);
        }
    }
    void operator()(Setting& setting) const { setting.value = secrets.hideSetting(setting.name, setting.value); }
};

template <class Part>
void hideSecrets(Part& part, const Secrets& secrets) {
    if constexpr (std::is_same_v<Part, RunStarted>) {
        part.arguments = Secrets::hideOptions(std::move(part.arguments));
    }
    if constexpr (requires { part.notes.runs; }) {
        for (ByteRun& run : part.notes.runs) { // a head may end in the middle of a secret
            if (const std::string cut = run.head + "…"; run.head.size() >= 4 && secrets.hide(cut) != cut) {
                run.head.clear();
            }
        }
    }
    forEachText(part, SecretHider{secrets});
}

Settings asMap(const std::vector<Setting>& settings) {
    Settings map;
    for (const Setting& setting : settings) {
        map[setting.name] = setting.value;
    }
    return map;
}

/// A pipe may cut a secret in two, so an unfinished line is moved to the next output of its stream.
std::deque<std::string> inWholeLines(const std::vector<Printed>& output) {
    std::deque<std::string> texts;
    std::map<Stream, std::size_t> latest;
    for (const Printed& printed : output) {
        std::string unfinished;
        if (const auto before = latest.find(printed.stream); before != latest.end()) {
            std::string& earlier = texts[before->second];
            unfinished = earlier.substr(earlier.rfind('\n') + 1);
            earlier.resize(earlier.size() - unfinished.size());
        }
        latest[printed.stream] = texts.size();
        texts.push_back(std::move(unfinished) + printed.text);
    }
    return texts;
}

/// A log has no script to go by. Its tables and columns count as shown, but for a pivot's, which are values.
void addNamesInPlans(const Recording& recording, ShownWords& shown) {
    const auto nodes = recording.queries | std::views::transform(&QueryPlanned::nodes) | std::views::join;
    const bool pivots = std::ranges::any_of(
        nodes, [](const PlanNode& node) { return node.detail.contains("pivot") || node.detail.contains("<=>"); });
    // A value such as Order#48213 looks like a column, so where values stand is passed over.
    Regex column(R"((?:\bIN \([^)]*|\bINSET .*|= [^\s)]+)(*SKIP)(*FAIL)|[\w.]+(?=#\d))");
    for (const PlanNode& node : nodes) {

        const bool scans = node.name.contains("Scan ");
        if (scans || !pivots) {
            column.forEach(std::string_view(node.detail).substr(0, scans ? node.detail.find(']') : std::string::npos),
                           [&](std::string_view name) {
                               shown.add(name);
                               return true;
                           });
        }
    }
}

} // namespace

bool hasText(const Event& event) {
    bool found = false;
    const auto look = Overloaded{[&](const std::string& words) { found = found || !words.empty(); },
                                 [&](const Setting&) { found = true; }};
    std::visit([&](const auto& body) { forEachText(body, look); }, event);
    return found || std::holds_alternative<Printed>(event);
}

void learnSecrets(const Event& event, Secrets& secrets) {
    if (const auto* run = std::get_if<RunStarted>(&event)) {
        secrets.learnArguments(run->arguments);
        secrets.learnSettings(asMap(run->varied));
        secrets.learnFrom(run->source);
    } else if (const auto* cell = std::get_if<CellStarted>(&event)) {
        secrets.learnFrom(cell->source);
    } else if (const auto* cluster = std::get_if<ClusterStarted>(&event)) {
        secrets.learnSettings(asMap(cluster->settings));
    } else if (const auto* told = std::get_if<Confided>(&event)) {
        secrets.learnSettings(asMap(told->settings));
    }
}

void hideSecretsOutsideScript(Event& event, const Secrets& secrets) {
    std::visit(
        [&](auto& body) {
            if constexpr (requires { body.source; }) {
                std::string source = std::exchange(body.source, {});
                hideSecrets(body, secrets);
                body.source = std::move(source);
            } else {
                hideSecrets(body, secrets);
            }
        },
        event);
}

Disclosure::Disclosure(const Recording& recording, const Secrets& secrets, Data data)
    : secrets_(secrets), data_(data), hasScript_(!recording.run.source.empty()),
      madeUpData_(recording.run.showing.madeUpData && recording.cells.empty()), // a later cell may read anything
      output_(inWholeLines(recording.output)) {
    if (data == Data::Included) {
        return;
    }
    const auto add = [&](std::string_view words) { shown_.add(secrets.hide(words)); };
    add(recording.run.source);
    add(recording.run.script);
    std::ranges::for_each(Secrets::hideOptions(recording.run.arguments), add);
    std::ranges::for_each(output_, add);
    add(recording.end ? recording.end->error : "");

    for (const QueryPlanned& query : recording.queries) {
        std::ranges::for_each(query.nodes, add, &PlanNode::name);
    }
    if (!hasScript_) {
        addNamesInPlans(recording, shown_);
    }
}

template <class Part>
void Disclosure::disclose(Part& part) {
    if constexpr (std::is_same_v<Part, Printed>) {
        if (!output_.empty()) { // unless a damaged log ended the recording sooner
            part.text = std::move(output_.front());
            output_.pop_front();
        }
    }
    hideSecrets(part, secrets_);
    if (data_ == Data::Withheld) {
        withhold(part);
    }
}

void Disclosure::discloseFailure(std::string& failure) {
    disclose(failure);
    if (data_ == Data::Withheld) {
        withholdFromFailure(failure);
    }
}

void Disclosure::apply(Event& event) {
    std::visit([&](auto& body) { disclose(body); }, event);
}

void Disclosure::apply(Recording& recording) {
    const auto each = [&](auto&& parts) { std::ranges::for_each(parts, [&](auto& part) { disclose(part); }); };
    disclose(recording.run);
    if (recording.cluster) {
        disclose(*recording.cluster);
    }
    if (recording.end) {
        disclose(*recording.end);
    }
    each(recording.closures);
    each(recording.warnings);
    each(recording.output);
    each(recording.queries);
    each(recording.formats);
    each(recording.samples | std::views::values);
    each(recording.executors | std::views::transform(&Executor::known));
    for (Task& task : recording.tasks) {
        discloseFailure(task.failure);
    }
    for (Job& job : recording.jobs | std::views::values) {
        JobStarted named{.name = job.name};
        disclose(named);
        job.name = named.name;
    }
    for (Stage& stage : recording.stages | std::views::values) {
        disclose<StageInfo>(stage);
        discloseFailure(stage.failure);
    }
    for (Dataset& dataset : recording.datasets | std::views::values) {
        disclose<Persisted>(dataset);
    }
    for (CellRun& cell : recording.cells) {
        disclose<CellStarted>(cell);
        if (cell.end) {
            disclose(*cell.end);
        }
    }
}

void Disclosure::withhold(QueryPlanned& query) {
    withholdFromName(query.name);
    for (PlanNode& node : query.nodes) {
        const bool onlyCounts = node.name.ends_with("Limit") || node.name == "Coalesce";
        if (!onlyCounts) {
            node.detail = shown_.maskPlan(node.detail);
        }
    }
}

/// A path such as self.rates['EUR'] is code but for what is in brackets.
void Disclosure::withhold(ClosureShipped& closure) {
    const auto maskKeys = [&](std::string& path) {
        if (const auto first = path.find('['); first != std::string::npos) {
            const auto last = path.rfind(']');
            const std::size_t length = last != std::string::npos && last > first ? last - first : std::string::npos;
            path.replace(first, length, shown_.mask(std::string_view(path).substr(first, length)));
        }
    };
    std::ranges::for_each(closure.captures, maskKeys, &Capture::path);
    maskKeys(closure.failure);
}

void Disclosure::withhold(Sampled& sample) {
    const bool isCode = sample.cargo == Cargo::Function || sample.boundary == Boundary::Task; // which names its files
    if (madeUpData_ && !isCode) {
        return;
    }
    sample.notes.dropData();
    for (Seen& record : sample.notes.seen) {
        record.key = text("key {}", keyNumbers_.try_emplace(record.key, keyNumbers_.size() + 1).first->second);
        for (LiveObject& object : record.objects) { // a dict's keys and a pivot's columns are data
            object.name = shown_.maskLabel(object.name);
            if (object.type.find_first_of("(<") != std::string::npos) {
                object.type.erase(object.type.find_first_of("(<"));
            }
        }
    }
    // These label their bytes with the names of columns, which a pivot or a file's first line makes from values.
    if (std::ranges::contains(std::array{"UnsafeRow", "Arrow IPC", "compressed columns"}, sample.notes.format)) {
        for (ByteRun& run : sample.notes.runs) {
            run.label = shown_.maskLabel(run.label);
        }
    }
}

void Disclosure::withhold(Persisted& dataset) {
    if (!isCallSite(dataset.name)) { // for Spark's cached DataFrames, it is their plan
        dataset.name = shown_.maskPlan(dataset.name);
    }
}

void Disclosure::withhold(StageInfo& stage) {
    withholdFromName(stage.name);
    for (Operation& operation : stage.operations) {
        if (operation.name.contains('#')) {
            operation.name = shown_.maskPlan(operation.name);
        }
    }
}

void Disclosure::withhold(StageStarted& stage) {
    withholdFromName(stage.name);
}

void Disclosure::withhold(JobStarted& job) {
    withholdFromName(job.name);
    std::ranges::for_each(job.stages, [&](StageInfo& stage) { withhold(stage); });
}

/// A script may catch an error, and never show the value that it quotes. Its kind stays.
void Disclosure::withholdFromFailure(std::string& failure) {
    thread_local Regex kind(R"(\x5b[A-Z_.]{6,}\]|\b(?!OutOfMemory|NotSerializable)\w*(?:Error|Exception): )");
    if (hasScript_ && kind.find(failure)) {
        const std::size_t start = kind.group(failure, 0).end() - failure.data();
        failure = failure.substr(0, start) + shown_.mask(std::string_view(failure).substr(start));
    }
}

/// A script can describe its jobs with values. In a log, a description is all there is of the script's text.
void Disclosure::withholdFromName(std::string& name) {
    if (hasScript_ && !isCallSite(name)) {
        name = shown_.mask(name);
    }
}

} // namespace crossings::trace
