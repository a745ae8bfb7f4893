#include "eventlog/sql_plans.h"

namespace crossings::eventlog {
namespace {

using trace::Boundary;

std::optional<Boundary> boundaryOf(std::string_view name) {
    constexpr auto marks =
        std::to_array<std::pair<std::string_view, Boundary>>({{"BroadcastExchange", Boundary::Broadcast},
                                                              {"Exchange", Boundary::Shuffle},
                                                              {"Python", Boundary::ToPython},
                                                              {"Pandas", Boundary::ToPython},
                                                              {"InArrow", Boundary::ToPython},
                                                              {"InMemoryTableScan", Boundary::Cache},
                                                              {"Scan parquet", Boundary::Input},
                                                              {"Scan csv", Boundary::Input},
                                                              {"Scan json", Boundary::Input},
                                                              {"Scan orc", Boundary::Input},
                                                              {"Scan text", Boundary::Input},
                                                              {"BatchScan", Boundary::Input},
                                                              {"InsertInto", Boundary::Output}});
    const auto* found = std::ranges::find_if(marks, [&](auto& mark) { return name.contains(mark.first); });
    return found == marks.end() ? std::nullopt : std::optional(found->second);
}

} // namespace

struct SqlPlans::Walk {
    SqlPlans& plans;
    std::vector<trace::PlanNode> nodes;
    std::set<int> used;
    int spans = 0;

    /// An operator keeps its id through adaptive updates, in which its accumulators stay the same.
    int identify(const Json& metrics) {
        static const std::map<std::string_view, Counts> known{{"number of output rows", Counts::Rows},
                                                              {"shuffle records written", Counts::Rows},
                                                              {"shuffle bytes written", Counts::Bytes},
                                                              {"sort time", Counts::Milliseconds},
                                                              {"scan time", Counts::Milliseconds},
                                                              {"time in aggregation build", Counts::Milliseconds},
                                                              {"data sent to Python workers", Counts::ToPython},
                                                              {"data returned from Python workers", Counts::FromPython},
                                                              {"time to run Python workers", Counts::PythonTime}};
        int node = ++plans.nodes_;
        forEach(metrics, [&](const Json& metric) {
            if (const auto found = known.find(words(metric["name"])); found != known.end()) {
                node = plans.accumulators_.try_emplace(number(metric["accumulatorId"]), node, found->second)
                           .first->second.node;
                plans.usesPython_ = plans.usesPython_ || found->second == Counts::ToPython;
            }
        });
        return used.insert(node).second ? node : plans.nodes_;
    }

    void visit(const Json& info, int parent, int span) {
        const std::string_view name = words(info["nodeName"]);
        if (name.starts_with("WholeStageCodegen")) {
            span = parseNumber<int>(name.substr(name.find('(') + 1, name.find(')') - name.find('(') - 1))
                       .value_or(++spans);
        } else if (name == "InputAdapter") {
            span = 0;
        } else if (!name.ends_with("QueryStage") || parent == trace::none) {
            const auto boundary = boundaryOf(name);
            nodes.push_back({identify(info["metrics"]), parent, shortened(name, 60),
                             shortened(words(info["simpleString"]), 300), 0, span, boundary.has_value(),
                             boundary.value_or(Boundary::Task)});
            parent = nodes.back().id;
        }
        forEach(info["children"], [&](const Json& child) {
            if (name != "ReusedExchange" && (parent != trace::none || nodes.empty())) {
                visit(child, parent, span);
            }
        });
    }
};

trace::QueryPlanned SqlPlans::plan(const Json& event) {
    const int execution = id(event["executionId"]);
    Walk walk{*this};
    walk.visit(event["sparkPlanInfo"], trace::none, 0);
    if (walk.nodes.empty()) {
        fail("a plan has no operators");
    }
    return {.name = descriptions_.try_emplace(execution, shortened(words(event["description"]), 80)).first->second,
            .nodes = std::move(walk.nodes),
            .execution = execution};
}

trace::OperatorsRan SqlPlans::ran(const Json& accumulables) {
    trace::OperatorsRan ran;
    forEach(accumulables, [&](const Json& one) {
        const auto found = accumulators_.find(number(one["ID"]));
        if (const auto total = amount(one["Value"]); found != accumulators_.end() && total > found->second.total) {
            const Counts counts = found->second.counts;
            const auto gain = total - std::exchange(found->second.total, total);
            const bool timed = counts == Counts::Milliseconds || counts == Counts::PythonTime;
            ran.operators.push_back({found->second.node, counts == Counts::Rows ? gain : 0,
                                     counts == Counts::Bytes || counts == Counts::ToPython ? gain : 0,
                                     counts == Counts::FromPython ? gain : 0,
                                     std::chrono::milliseconds(timed ? std::min<Count>(gain, Count{1} << 40) : 0)});
        }
    });
    return ran;
}

SqlPlans::Python SqlPlans::pythonOf(const Json& accumulables) const {
    Python python;
    forEach(accumulables, [&](const Json& one) {
        if (const auto found = accumulators_.find(number(one["ID"])); found != accumulators_.end()) {
            const auto share = [&](Counts counts) {
                return found->second.counts == counts ? std::max<Count>(amount(one["Update"]), 0) : 0;
            };
            python.sent += share(Counts::ToPython);
            python.returned += share(Counts::FromPython);
            python.time += std::chrono::milliseconds(std::min<Count>(share(Counts::PythonTime), Count{1} << 32));
        }
    });
    return python;
}

} // namespace crossings::eventlog
