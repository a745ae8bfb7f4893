#include "plan/explain.h"

#include "base/text.h"

namespace crossings::plan {
namespace {

constexpr std::size_t mostShown = 25;

std::string listed(const Exprs& exprs, const Exprs& names = {}) {
    std::vector<std::string> parts;
    for (const auto& [index, one] : exprs | std::views::take(mostShown) | std::views::enumerate) {
        const bool renamed = !names.empty() && !same(one, names[index]);
        parts.push_back((one->weight > 200 ? one->name + "(…)" : display(one, true)) +
                        (renamed ? " AS " + display(names[index], true) : ""));
    }
    return crossings::join(parts, ", ") +
           (exprs.size() > mostShown ? text(", ... {} more fields", exprs.size() - mostShown) : "");
}

std::string describeJoin(const Plan& join) {
    constexpr std::array types{"Inner", "Cross", "LeftOuter", "RightOuter", "FullOuter", "LeftSemi", "LeftAnti"};
    const bool builds = join.strategy == Strategy::Broadcast || join.strategy == Strategy::ShuffledHash;
    return text("{}{}{}{}", join.keys.empty() ? "" : text("[{}], [{}], ", listed(join.keys), listed(join.otherKeys)),
                types.at(std::to_underlying(join.join)),
                !builds           ? ""
                : join.buildsLeft ? ", BuildLeft"
                                  : ", BuildRight",
                join.condition ? ", " + listed({join.condition}) : "");
}

std::string describeAggregate(const Plan& aggregate) {
    std::vector<std::string> calls;
    for (const ExprPtr& call : aggregate.exprs | std::views::take(mostShown)) {
        calls.push_back((aggregate.final ? "" : call->merges ? "merge_" : "partial_") + listed({call}));
    }
    return text("(keys=[{}], functions=[{}])", listed(aggregate.keys), crossings::join(calls, ", "));
}

bool generatesCode(const Plan& step) {
    return std::ranges::contains(std::to_array<std::string_view>(
                                     {"Range", "Scan ExistingRDD", "Scan parquet", "Project", "Filter", "HashAggregate",
                                      "Sort", "LocalLimit", "GlobalLimit", "Generate", "Expand", "SortMergeJoin",
                                      "BroadcastHashJoin", "ShuffledHashJoin", "BroadcastNestedLoopJoin"}),
                                 step.name);
}

/// Returns the nodes of the span that is still open at this step, for its parent to continue or close.
std::vector<int> numberSpans(const Plan& step, std::map<int, int>& spans, int& last) {
    std::vector<int> open;
    for (const PlanPtr& child : step.children) {
        const std::vector<int> below = numberSpans(*child, spans, last);
        if (generatesCode(step) && (step.op != Op::Join || step.strategy == Strategy::Broadcast)) {
            open.append_range(below);
        } else if (!below.empty()) {
            std::ranges::for_each(below, [&spans, number = ++last](int id) { spans[id] = number; });
        }
    }
    if (generatesCode(step)) {
        open.push_back(step.id);
    }
    return open;
}

void addLines(const Plan& step, const std::map<int, int>& spans, const std::string& indent, std::string& out) {
    const std::string details = describe(step);
    out += text("{}{}{}{}\n", spans.contains(step.id) ? text("*({}) ", spans.at(step.id)) : "", step.name,
                details.empty() || step.op == Op::Aggregate ? "" : " ", details);
    for (const PlanPtr& child : step.children) {
        const bool last = &child == &step.children.back();
        out += indent + (last ? "+- " : ":- ");
        addLines(*child, spans, indent + (last ? "   " : ":  "), out);
    }
}

} // namespace

std::string describe(const Plan& step) {
    switch (step.op) {
    case Op::Range:
        return text("({}, {}, step={}, splits={})", step.start, step.end, step.step, step.count);
    case Op::Files:
        return text("[{}] PushedFilters: [{}]", listed(step.output), listed(conjuncts(step.condition)));
    case Op::Project:
        return text("[{}]", listed(step.exprs, step.output));
    case Op::Filter:
        return listed({step.condition});
    case Op::Aggregate:
        return describeAggregate(step);
    case Op::Sort:
        return step.count < 0 ? text("[{}], {}, 0", listed(step.keys), step.final)
                              : text("(limit={}, orderBy=[{}])", step.count, listed(step.keys));
    case Op::Limit:
    case Op::Coalesce:
        return std::to_string(step.count);
    case Op::Join:
        return describeJoin(step);
    case Op::Exchange:
        return step.spread == Spread::Single ? "SinglePartition"
               : step.spread == Spread::RoundRobin
                   ? text("RoundRobinPartitioning({})", step.count)
                   : text("{}partitioning({}, {})", step.spread == Spread::Hash ? "hash" : "range", listed(step.keys),
                          step.count);
    case Op::Window:
        return text("[{}], [{}], [{}]", listed(step.exprs), listed(step.keys), listed(step.otherKeys));
    case Op::Generate:
    case Op::Python:
        return text("[{}]", listed(step.exprs));
    case Op::Union:
    case Op::BroadcastExchange:
        return {};
    default:
        return text("[{}]", listed(step.output));
    }
}

std::map<int, int> codegenSpans(const PlanPtr& plan) {
    std::map<int, int> spans;
    int last = 0;
    numberSpans(Plan{{}, {plan}}, spans, last);
    return spans;
}

std::string explain(const PlanPtr& plan) {
    std::string out = "== Physical Plan ==\n";
    addLines(*plan, codegenSpans(plan), "", out);
    return out;
}

} // namespace crossings::plan
