#include "plan/physical.h"

#include "base/text.h"

namespace crossings::plan::physical {

template <class Step>
concept KeepsPhysicalColumns =
    OneOf<Step, InMemoryRelation, Filter, WindowGroupLimit, LocalLimit, GlobalLimit, CollectLimit, TopRows, Sort,
          Coalesce, Exchange, BroadcastExchange, ScalarSubquery>;

Exprs outputOf(const Node& node, const std::vector<PlanPtr>& children) {
    const Exprs none;
    const Exprs& input = children.empty() ? none : children[0]->output;
    return std::visit(
        Overloaded{[](const InMemoryScan& scan) { return scan.output.list; },
                   [](const ReusedExchange& reused) { return reused.output.list; },
                   [](const TakeOrdered& take) { return columnsOf(take.projection); },
                   [](const Aggregate& step) {
                       return step.final ? columnsOf(step.results) : columnsOf(step.keys) + step.states.list;
                   },
                   [](const PythonAggregate& step) { return columnsOf(step.keys) + columnsOf(step.calls); },
                   [&](const Join& join) { return joinOutput(join.type, input, children[1]->output, join.exists); },
                   [&]<class Step>(const Step& step) {
                       if constexpr (KeepsPhysicalColumns<Step>) {
                           return input;
                       } else {
                           return plan::outputOf(step, input);
                       }
                   }},
        node);
}

} // namespace crossings::plan::physical
