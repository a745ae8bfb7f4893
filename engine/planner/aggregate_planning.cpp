#include "expr/accumulator.h"
#include "expr/function.h"
#include "planner/planning.h"

namespace crossings::planner {
namespace {

using physical::AggregateMethod;

/// Spark keeps state in a hash map only while it has a fixed width.
AggregateMethod methodFor(const std::vector<Aggregation>& functions) {
    const auto hasFixedState = [](const Aggregation& function) {
        const expr::Expr& call = *function.result.value;
        return call.name == "pivotfirst" || std::ranges::all_of(expr::stateTypes(call), &data::Type::isFixedWidth);
    };
    const auto keepsObjects = [](const Aggregation& function) {
        return expr::findFunction(function.result.value->name).keepsObjects;
    };
    if (std::ranges::all_of(functions, hasFixedState)) {
        return AggregateMethod::Hash;
    }
    return std::ranges::any_of(functions, keepsObjects) ? AggregateMethod::ObjectHash : AggregateMethod::Sort;
}

/// Runs an aggregate as a chain of steps, each of which takes over the state of the one before.
class Phases {
public:
    Phases(Planning& planning, AggregateMethod method, Physical child, int line)
        : planning_(planning), method_(method), current_(std::move(child)), line_(line) {}

    /// Returns the same functions, as merges of the state that this step gives.
    std::vector<Aggregation> partial(const std::vector<Computed>& keys, const std::vector<Aggregation>& functions) {
        physical::Aggregate step{.keys = keys, .functions = functions};
        std::vector<Aggregation> merges;
        for (const Aggregation& function : functions) {
            Exprs state;
            for (const data::Type& type : expr::stateTypes(*function.result.value)) {
                state.push_back(planning_.setting.ids.column(function.result.value->name, type, true));
            }
            step.states.list.append_range(state);
            const ExprPtr merge = withArgs(function.result.value, state);
            merge->merges = true;
            merges.push_back({.result = {.column = function.result.column, .value = merge}});
        }
        add(std::move(step));
        return merges;
    }

    void shuffle(const Exprs& keys) { current_ = planning_.clustered(current_, keys, line_); }

    Physical add(physical::Aggregate step) {
        step.method = method_;
        const Physical input =
            method_ == AggregateMethod::Sort ? planning_.sorted(current_, valuesOf(step.keys), line_) : current_;
        current_ = planning_.place(std::move(step), {input}, line_);
        return current_;
    }

private:
    Planning& planning_;
    AggregateMethod method_;
    Physical current_;
    int line_;
};

bool isDistinctCall(const Aggregation& function) {
    return function.result.value->distinct;
}

/// First groups by the distinct arguments too, which leaves each of their values once. The optimizer has seen to it
/// that all the distinct functions have the same ones. Returns the functions for the steps that follow.
std::vector<Aggregation> removeRepeats(Phases& phases, const Aggregate& aggregate, Ids& ids) {
    std::vector<Computed> keys = aggregate.keys;
    Exprs values;
    for (const ExprPtr& argument : std::ranges::find_if(aggregate.functions, isDistinctCall)->result.value->args) {
        values.push_back(keys.emplace_back(ids.computed(argument, display(argument))).column);
    }
    std::vector others(std::from_range, aggregate.functions | std::views::filter(std::not_fn(isDistinctCall)));
    others = phases.partial(keys, others);
    phases.shuffle(columnsOf(keys));
    others = phases.partial(passedOn(columnsOf(keys)), others);
    std::vector<Aggregation> functions = aggregate.functions;
    auto next = others.begin();
    for (Aggregation& function : functions) {
        if (isDistinctCall(function)) {
            function.result.value = withArgs(function.result.value, values);
        } else {
            function = *next++;
        }
    }
    return functions;
}

/// A Python function needs each group whole, so nothing is combined first.
Physical planPythonAggregate(Planning& planning, const Aggregate& aggregate, const Physical& child, int line) {
    physical::PythonAggregate step{.keys = aggregate.keys};
    for (const Aggregation& function : aggregate.functions) {
        if (!function.result.value->python) {
            reject(
                "INVALID_PANDAS_UDF_PLACEMENT", "0A000",
                "A group aggregate pandas UDF cannot be invoked together with other, non-pandas aggregate functions.");
        }
        step.calls.push_back(function.result);
    }
    const Exprs keys = valuesOf(aggregate.keys);
    return planning.place(std::move(step), {planning.sorted(planning.clustered(child, keys, line), keys, line)}, line);
}

} // namespace

Physical Planning::planAggregate(const Plan& logical, const std::vector<Computed>& results) {
    const Aggregate& aggregate = *logical.as<Aggregate>();
    const Physical child = plan(logical.child());
    if (std::ranges::any_of(aggregate.functions,
                            [](const Aggregation& one) { return one.result.value->python.has_value(); })) {
        const Physical groups = planPythonAggregate(*this, aggregate, child, logical.line);
        return areSame(columnsOf(results), groups->output) ? groups : place(Project{results}, {groups}, logical.line);
    }
    Phases phases(*this, methodFor(aggregate.functions), child, logical.line);
    const std::vector<Computed> keys = passedOn(columnsOf(aggregate.keys));
    const std::vector<Aggregation> merges = std::ranges::any_of(aggregate.functions, isDistinctCall)
                                                ? phases.partial(keys, removeRepeats(phases, aggregate, setting.ids))
                                                : phases.partial(aggregate.keys, aggregate.functions);
    phases.shuffle(columnsOf(keys));
    return phases.add({.final = true, .keys = keys, .functions = merges, .results = results});
}

} // namespace crossings::planner
