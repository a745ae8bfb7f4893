#include "exec/table_files.h"
#include "session/output_folder.h"
#include "session/queries.h"

#include <boost/json.hpp>

namespace crossings::session {
namespace {

namespace json = boost::json;
using plan::Op;
using plan::PlanPtr;

bool readsFrom(const plan::Plan& step, const Path& folder) {
    return std::ranges::any_of(step.files, [&](auto& file) { return isInside(file, folder); }) ||
           std::ranges::any_of(step.children, [&](auto& child) { return readsFrom(*child, folder); });
}

PlanPtr relisted(const PlanPtr& logical, const Path& workingFolder) {
    plan::Plan step = *logical;
    for (PlanPtr& child : step.children) {
        child = relisted(child, workingFolder);
    }
    if (step.op == Op::Files) {
        step.files = exec::listTableFiles(step.locations, workingFolder);
    }
    return plan::make(std::move(step));
}

} // namespace

json::object Queries::persist(const Request& request) {
    const PlanPtr logical = analyzer_.frame(request.number("frame")).plan;
    const auto entry = findCached(logical);
    const auto level = levelIn(request);
    if (level.persists() && entry == cached_.end()) {
        const int line = request.number("line");
        cached_.push_back({logical,
                           relationFor(logical, line),
                           level,
                           {.name = request.string("name"), .level = request.string("level"), .line = line}});
    } else if (!level.persists() && entry != cached_.end()) {
        dropBlocks(*entry);
        cached_.erase(entry);
    }
    collected_.clear();
    return {};
}

std::vector<Queries::Cached>::iterator Queries::findCached(const PlanPtr& logical) {
    return std::ranges::find_if(cached_, [&](const Cached& entry) { return plan::sameResult(entry.logical, logical); });
}

PlanPtr Queries::relationFor(const PlanPtr& logical, int line) {
    const auto around = surroundings();
    const PlanPtr optimized = plan::optimize(logical, around);
    plan::Plan relation =
        *plan::planPhysical(plan::make(plan::Operator{.op = Op::Relation, .line = line}, {optimized}), around);
    relation.size = plan::estimatedSize(*optimized);
    return plan::make(std::move(relation));
}

void Queries::dropBlocks(Cached& entry) {
    if (const auto lowered = std::exchange(entry.lowered, {})) {
        context_.setLevel(context_.datasets.at(entry.relation->id).node, {}, {});
    }
}

void Queries::recache(const Path& folder) {
    std::vector<Cached> stale;
    for (auto entry = cached_.begin(); entry != cached_.end();) {
        if (!readsFrom(*entry->logical, folder)) {
            ++entry;
            continue;
        }
        dropBlocks(stale.emplace_back(std::move(*entry)));
        entry = cached_.erase(entry);
        collected_.clear();
    }
    for (Cached& entry : stale) {
        try {
            entry.relation = relationFor(relisted(entry.logical, context_.around.workingFolder), entry.about.line);
            cached_.push_back(std::move(entry));
        } catch (const Error&) { // the write took its files away, as reading it will say
        }
    }
}

} // namespace crossings::session
