#include "session/query_cache.h"

#include "exec/table_files.h"
#include "plan/node_fields.h"
#include "session/output_folder.h"

namespace crossings::session {
namespace {

using plan::PlanPtr;

bool readsFrom(const plan::Plan& step, const Path& folder) {
    if (const auto* scan = step.as<plan::FileScan>()) {
        return std::ranges::any_of(scan->files, [&](const std::string& file) { return isInside(file, folder); });
    }
    return std::ranges::any_of(plan::plansBelow(step), [&](const PlanPtr& below) { return readsFrom(*below, folder); });
}

PlanPtr relisted(const PlanPtr& logical, const Path& workingFolder) {
    const PlanPtr outer =
        plan::mapSubqueryPlans(logical, [&](const PlanPtr& inner) { return relisted(inner, workingFolder); });
    return plan::transformUp(outer, [&](const PlanPtr& step) {
        if (!step->is<plan::FileScan>()) {
            return step;
        }
        plan::FileScan scan = *step->as<plan::FileScan>();
        scan.files = exec::listTableFiles(scan.locations, workingFolder);
        return withNode(step, std::move(scan));
    });
}

} // namespace

std::vector<QueryCache::Entry>::iterator QueryCache::find(const PlanPtr& logical) {
    return std::ranges::find_if(entries_, [&](const Entry& entry) { return plan::sameResult(entry.logical, logical); });
}

void QueryCache::persist(const PlanPtr& logical, cluster::StorageLevel level, trace::Persisted about) {
    const auto entry = find(logical);
    if (level.persists() && entry == entries_.end()) {
        Relation relation = planner_(logical, about.line);
        entries_.push_back(
            {.logical = logical, .relation = std::move(relation), .level = level, .about = std::move(about)});
    } else if (!level.persists() && entry != entries_.end()) {
        dropBlocks(*entry);
        entries_.erase(entry);
    }
}

std::optional<plan::CachedScan> QueryCache::scanFor(const PlanPtr& logical) {
    const auto entry = find(logical);
    if (entry == entries_.end()) {
        return std::nullopt;
    }
    // Once it is filled, its real size replaces the guess.
    Context& context = services_.context;
    const auto made = context.datasets.find(entry->relation.plan->id);
    const auto filled = made == context.datasets.end()
                            ? std::nullopt
                            : context.cluster.cachedSize(made->first, made->second.node.partitions);
    const double size = filled ? double(*filled) : entry->relation.guessedSize;
    return plan::CachedScan{.output = {logical->output},
                            .positions = {std::from_range, std::views::iota(0, int(logical->output.size()))},
                            .relation = entry->relation.plan,
                            .guessedRows = size / plan::guessedRowSize(logical->output)};
}

std::shared_ptr<QueryExecution> QueryCache::executionOf(const plan::physical::PlanPtr& relation) {
    if (auto known = executions_[relation->id].lock()) {
        return known;
    }
    auto execution = std::make_shared<QueryExecution>(services_, relation);
    execution->start();
    std::erase_if(executions_, [](const auto& known) { return known.second.expired(); });
    executions_[relation->id] = execution;
    const auto entry = std::ranges::find(entries_, relation, [](const Entry& one) { return one.relation.plan; });
    if (entry != entries_.end()) {
        services_.context.setLevel(services_.context.datasets.at(relation->id).node, entry->level, entry->about);
        entry->execution = execution;
    }
    return execution;
}

void QueryCache::dropBlocks(Entry& entry) {
    if (const auto execution = std::exchange(entry.execution, {})) {
        services_.context.setLevel(services_.context.datasets.at(entry.relation.plan->id).node, {}, {});
    }
}

bool QueryCache::refresh(const Path& folder) {
    const auto stale =
        std::ranges::stable_partition(entries_, [&](const Entry& entry) { return !readsFrom(*entry.logical, folder); });
    std::vector taken(std::from_range, stale | std::views::as_rvalue);
    entries_.erase(stale.begin(), stale.end());
    for (Entry& entry : taken) {
        dropBlocks(entry);
    }
    for (Entry& entry : taken) {
        try {
            entry.relation =
                planner_(relisted(entry.logical, services_.context.around.workingFolder), entry.about.line);
            entries_.push_back(std::move(entry));
        } catch (const Error&) { // the write took its files away, as reading it will say
        }
    }
    return !taken.empty();
}

} // namespace crossings::session
