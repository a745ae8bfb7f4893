#include "expr/accumulator.h"
#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

ExprPtr overColumns(const ExprPtr& call, Exprs columns) {
    ExprPtr changed = withArgs(call, std::move(columns));
    changed->distinct = false;
    return changed;
}

/// Each function that takes DISTINCT passes over nulls, so its filter can be part of its arguments.
Aggregation withPlainDistinct(Aggregation function) {
    ExprPtr& call = function.result.value;
    if (call->distinct && (call->name == "min" || call->name == "max")) {
        call = overColumns(call, call->args);
    } else if (call->distinct && function.filter) {
        call = withArgs(
            call, mapped(call->args, [&](const ExprPtr& arg) { return expr::call("when", {function.filter, arg}); }));
        function.filter = nullptr;
    }
    return function;
}

/// Gives each set of distinct arguments its own copy of every row, in which the others are null. Copy 0 is for the
/// functions that are not distinct. One aggregate then leaves each value once, and a second counts what is left.
class DistinctCopies {
public:
    DistinctCopies(const Aggregate& aggregate, const std::vector<Exprs>& sets, Ids& ids)
        : aggregate_(aggregate), sets_(sets), ids_(ids), copy_(ids.column("gid", {data::Kind::Int}, false)) {}

    PlanPtr over(const PlanPtr& input, int line) {
        const Exprs keys = columnsOf(aggregate_.keys);
        std::vector<Exprs> setColumns;
        for (const auto& [index, set] : sets_ | std::views::enumerate) {
            setColumns.push_back(mapped(set, [&](const ExprPtr& value) { return columnInCopy(index + 1, value); }));
        }
        Aggregate first{.keys = passedOn(keys + Exprs{copy_} + columnsOf(added_))};
        Aggregate second{.keys = passedOn(keys)};
        Project results{passedOn(keys)};
        for (const auto& [result, filter] : aggregate_.functions) {
            const ExprPtr& call = result.value;
            if (call->distinct) {
                const auto set =
                    std::ranges::find_if(sets_, [&](const Exprs& known) { return areSame(known, call->args); });
                second.functions.push_back(
                    {.result = {result.column, overColumns(call, setColumns[set - sets_.begin()])}});
                results.columns.push_back({result.column, result.column});
                continue;
            }
            const Change inFirstCopy = [this](const ExprPtr& value) {
                return value->form == Form::Literal ? value : columnInCopy(0, value);
            };
            const Computed total =
                ids_.computed(overColumns(call, mapped(call->args, inFirstCopy)), result.column->name);
            first.functions.push_back({.result = total, .filter = filter ? inFirstCopy(filter) : nullptr});
            const Computed passed =
                ids_.computed(expr::call("first", {total.column, truth(true)}), result.column->name);
            second.functions.push_back({.result = passed, .filter = expr::call("=", {copy_, integer(0)})});
            results.columns.push_back({result.column, orValueOfNoRows(passed.column, call)});
        }
        PlanPtr plan = make(expand(first.functions.empty() ? 1 : 0), {input}, line);
        plan = make(std::move(first), {plan}, line);
        plan = make(std::move(second), {plan}, line);
        return make(std::move(results), {plan}, line);
    }

private:
    ExprPtr columnInCopy(Count copy, const ExprPtr& value) {
        owners_.push_back(copy);
        return added_.emplace_back(ids_.column(display(value), value->type, true), value).column;
    }

    Expand expand(Count firstCopy) const {
        Expand step{.output = {columnsOf(aggregate_.keys) + Exprs{copy_} + columnsOf(added_)}};
        for (Count copy = firstCopy; copy <= std::ssize(sets_); ++copy) {
            Exprs& projection = step.projections.emplace_back(valuesOf(aggregate_.keys) + Exprs{integer(copy)});
            for (const auto& [owner, added] : std::views::zip(owners_, added_)) {
                projection.push_back(owner == copy ? added.value : expr::nullOf(added.value->type));
            }
        }
        return step;
    }

    const Aggregate& aggregate_;
    const std::vector<Exprs>& sets_;
    Ids& ids_;
    ExprPtr copy_;
    std::vector<Computed> added_;
    std::vector<Count> owners_; ///< The copy that each of those has its value in.
};

} // namespace

ExprPtr orValueOfNoRows(const ExprPtr& column, const ExprPtr& function) {
    if (function->python) {
        return column;
    }
    const auto accumulator = expr::makeAccumulator(*function);
    accumulator->resize(1);
    const ExprPtr ofNoRows = expr::literal(*accumulator->result(std::array{data::RowIndex{0}}));
    return ofNoRows->nullable ? column : expr::call("coalesce", {column, ofNoRows});
}

PlanPtr rewriteDistinctAggregates(const PlanPtr& plan, Ids& ids) {
    return transformUp(plan, [&](const PlanPtr& step) {
        if (!step->is<Aggregate>()) {
            return step;
        }
        Aggregate aggregate = *step->as<Aggregate>();
        std::vector<Exprs> sets;
        for (Aggregation& function : aggregate.functions) {
            function = withPlainDistinct(function);
            const ExprPtr& call = function.result.value;
            if (call->distinct &&
                std::ranges::none_of(sets, [&](const Exprs& known) { return areSame(known, call->args); })) {
                sets.push_back(call->args);
            }
        }
        return sets.size() > 1 ? DistinctCopies(aggregate, sets, ids).over(step->child(), step->line)
                               : withNode(step, aggregate);
    });
}

PlanPtr pullOutGroupingKeys(const PlanPtr& plan, Ids& ids) {
    return transformUp(plan, [&](const PlanPtr& step) {
        if (!step->is<Aggregate>()) {
            return step;
        }
        Aggregate aggregate = *step->as<Aggregate>();
        std::vector<Computed> added;
        for (Computed& key : aggregate.keys) {
            if (!key.value->args.empty()) {
                key.value = added.emplace_back(ids.computed(key.value, "_groupingexpression")).column;
            }
        }
        return added.empty() ? step
                             : make(std::move(aggregate), {addColumns(step->child(), added, step->line)}, step->line);
    });
}

} // namespace crossings::optimizer
