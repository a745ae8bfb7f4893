#include "session/query_events.h"

#include "plan/explain.h"

namespace crossings::session {
namespace {

namespace physical = plan::physical;
using trace::Boundary;

constexpr int deepPlan = 30;

/// The first, if it calls any.
expr::ExprPtr pythonCallOf(const physical::Plan& step) {
    if (const auto* python = step.as<plan::EvalPython>()) {
        return python->calls[0].value;
    }
    if (const auto* python = step.as<physical::PythonAggregate>()) {
        return python->calls[0].value;
    }
    return step.is<plan::MapInPython>() ? step.as<plan::MapInPython>()->function : nullptr;
}

std::optional<Boundary> boundaryOf(const physical::Plan& step) {
    if (pythonCallOf(step)) {
        return Boundary::ToPython;
    }
    using Crossed = std::optional<Boundary>;
    return std::visit(Overloaded{[](const plan::RddScan&) -> Crossed { return Boundary::FromPython; },
                                 [](const plan::FileScan&) -> Crossed { return Boundary::Input; },
                                 [](const physical::InMemoryRelation&) -> Crossed { return Boundary::Cache; },
                                 [](const physical::Exchange&) -> Crossed { return Boundary::Shuffle; },
                                 [](const physical::BroadcastExchange&) -> Crossed { return Boundary::Broadcast; },
                                 [](const auto&) -> Crossed { return std::nullopt; }},
                      step.node);
}

class NodeList {
public:
    NodeList(const physical::PlanPtr& plan, Context& context) : spans_(plan::codegenSpans(plan)), context_(context) {}

    /// A cache shows the plan that fills it. A full cache inside that plan does not, or each round of a loop that
    /// caches would list all the rounds before it.
    void add(const physical::Plan& step, int parent, bool insideCache) {
        if (step.is<physical::ScalarSubquery>() && !subqueries_.insert(step.id).second) {
            return;
        }
        const auto boundary = boundaryOf(step);
        const plan::Caption caption = plan::captionOf(step.node);
        const expr::ExprPtr call = pythonCallOf(step);
        nodes.push_back({.id = step.id,
                         .parent = parent,
                         .name = caption.name,
                         .detail = shortened(caption.detail, 600),
                         .line = step.line,
                         .span = spans_.contains(step.id) ? spans_.at(step.id) : 0,
                         .crosses = boundary.has_value(),
                         .boundary = boundary.value_or(Boundary::Task),
                         .call = call ? call->python->origin : trace::none});
        const bool isCache = step.is<physical::InMemoryRelation>();
        if (isCache && insideCache && exec::isAtHand(context_.datasets, context_.cluster, step.id)) {
            return;
        }
        for (const physical::PlanPtr& child : plan::shownBelow(step)) {
            add(*child, step.id, insideCache || isCache);
        }
    }

    std::vector<trace::PlanNode> nodes;

private:
    std::map<int, int> spans_;
    Context& context_;
    std::set<int> subqueries_;
};

/// A run of projections, and the line that made the most of them.
struct Chain {
    int length = 0;
    int line = 0;
};

Chain longestChain(const plan::Plan& top) {
    Chain longest;
    std::map<int, int> byLine;
    const plan::Plan* step = &top;
    for (; step->is<plan::Project>(); step = step->child().get()) {
        ++longest.length;
        if (++byLine[step->line] > byLine[longest.line]) {
            longest.line = step->line;
        }
    }
    for (const plan::PlanPtr& child : step->children) {
        longest = std::ranges::max(longest, longestChain(*child), {}, &Chain::length);
    }
    return longest;
}

} // namespace

void announce(const plan::Plan& logical, const physical::PlanPtr& physical, const Announcement& query,
              Context& context) {
    NodeList list(physical, context);
    list.add(*physical, trace::none, false);
    context.around.inbox.post(
        trace::QueryPlanned{.name = text("{} at {}:{}", query.action, context.around.script, query.line),
                            .line = query.line,
                            .planning = query.planning,
                            .logicalSteps = logical.weight,
                            .nodes = std::move(list.nodes)});
    if (const auto [length, line] = longestChain(logical); length >= deepPlan) {
        context.around.inbox.post(
            trace::Warned{{},
                          "deep-plan",
                          text("The plan has {} projections behind one another, and took {} to analyse and plan.",
                               length, showDuration(query.planning)),
                          line,
                          trace::none,
                          "Make all the columns in one select or withColumns."});
    }
}

} // namespace crossings::session
