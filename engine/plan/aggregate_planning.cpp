#include "base/text.h"
#include "expr/accumulator.h"
#include "plan/planner.h"

namespace crossings::plan {
namespace {

using data::Kind;

bool isFixedWidth(const data::Type& type) {
    return type.kind < Kind::String;
}

bool isOfObjects(const ExprPtr& call) {
    return std::ranges::any_of(std::array{"collect_", "percentile", "median", "approx_", "type_of_"},
                               [&](auto start) { return call->name.starts_with(start); });
}

/// Runs an aggregate as a chain of steps, each of which takes over the state of the one before.
class Phases {
public:
    Phases(Planner& planner, const Plan& aggregate, PlanPtr child)
        : planner_(planner), line_(aggregate.line), current_(std::move(child)) {
        // Spark keeps state in a hash map only while it has a fixed width.
        const auto hasFixedState = [](const ExprPtr& call) {
            return call->name == "pivotfirst" || std::ranges::all_of(expr::stateTypes(*call), isFixedWidth);
        };
        name_ = std::ranges::all_of(aggregate.exprs, hasFixedState) ? "HashAggregate"
                : std::ranges::any_of(aggregate.exprs, isOfObjects) ? "ObjectHashAggregate"
                                                                    : "SortAggregate";
    }

    /// Returns the same calls, as merges of the state that this step gives.
    Exprs partial(const Exprs& keys, Exprs keyColumns, Exprs calls) {
        const Exprs updates = calls;
        for (ExprPtr& call : calls) {
            expr::Expr merge = *call;
            merge.args.clear();
            for (const data::Type& type : expr::stateTypes(*call)) {
                keyColumns.push_back(
                    merge.args.emplace_back(expr::attribute(++planner_.around.lastId, call->name, type, true)));
            }
            merge.merges = true;
            call = expr::finish(std::move(merge));
        }
        add(keys, updates, std::move(keyColumns), false);
        return calls;
    }
    void shuffle(const Exprs& keys) { current_ = planner_.clustered(current_, keys, line_); }
    PlanPtr add(const Exprs& keys, const Exprs& calls, Exprs output, bool final) {
        const bool sorts = name_ == "SortAggregate";
        return current_ = planner_.place({.op = Op::Aggregate,
                                          .line = line_,
                                          .output = std::move(output),
                                          .exprs = calls,
                                          .keys = keys,
                                          .final = final,
                                          .sorted = sorts},
                                         name_, {sorts ? planner_.sorted(current_, keys, line_) : current_});
    }

private:
    Planner& planner_;
    int line_;
    std::string name_;
    PlanPtr current_;
};

ExprPtr withArgs(const ExprPtr& call, Exprs args) {
    expr::Expr changed = *call;
    changed.args = std::move(args);
    return expr::finish(std::move(changed));
}

Exprs columnsFor(const Exprs& exprs, int& lastId) {
    return exprs | std::views::transform([&](auto& one) { return attributeFor(one, display(one), lastId); }) |
           std::ranges::to<Exprs>();
}

/// Spark's RewriteDistinctAggregates: each row is repeated for each set of distinct arguments, with the others null.
Plan withExpand(Planner& planner, const Plan& aggregate, const std::vector<Exprs>& sets, PlanPtr& child) {
    int& lastId = planner.around.lastId;
    const auto number = [](std::size_t value) { return expr::literal(Kind::Int, std::int64_t(value)); };
    const Exprs keys(aggregate.output.begin(), aggregate.output.begin() + std::ssize(aggregate.keys));
    const ExprPtr group = attributeFor(number(0), "gid", lastId);
    std::vector<std::pair<std::size_t, ExprPtr>> sources; // for each added column: its group, and its value there
    Operator expand{.op = Op::Expand, .line = aggregate.line, .output = keys + Exprs{group}};
    const auto addColumns = [&](std::size_t owner, const Exprs& values) {
        Exprs columns;
        for (const ExprPtr& value : values) {
            sources.emplace_back(owner, value);
            expand.output.push_back(columns.emplace_back(expr::attribute(++lastId, display(value), value->type, true)));
        }
        return columns;
    };
    std::vector<Exprs> setColumns;
    setColumns.reserve(sets.size());
    for (const Exprs& set : sets) {
        setColumns.push_back(addColumns(setColumns.size() + 1, set));
    }
    Plan inner{{.op = Op::Aggregate, .line = aggregate.line, .output = expand.output, .keys = expand.output}};
    Plan outer = aggregate;
    outer.keys = keys;
    for (ExprPtr& call : outer.exprs) {
        if (call->distinct) {
            const auto set = std::ranges::find_if(
                sets, [&](auto& known) { return std::ranges::equal(known, call->args, expr::same); });
            (call = withArgs(call, setColumns[set - sets.begin()]))->distinct = false;
            continue;
        }
        if ((call->name.starts_with("collect_") || call->name == "approx_count_distinct") &&
            keys.empty()) { // of no rows, it would be null and not empty
            fail("Crossings does not support {} beside several distinct aggregates, with no groupBy.", call->name);
        }
        inner.exprs.push_back(withArgs(call, addColumns(0, call->args)));
        const ExprPtr value = inner.output.emplace_back(attributeFor(call, display(call), lastId));
        const ExprPtr own = expr::call("when", {expr::call("=", {group, number(0)}), value});
        call = call->name == "count" ? expr::call("count_of_counts", {own})
                                     : expr::call("first", {own, expr::literal(Kind::Boolean, true)});
    }
    for (std::size_t owner = inner.exprs.empty() ? 1 : 0; owner <= sets.size(); ++owner) {
        expand.exprs.append_range(aggregate.keys + Exprs{number(owner)});
        for (const auto& [source, value] : sources) {
            expand.exprs.push_back(source == owner ? value : expr::nullOf(value->type));
        }
    }
    Phases phases(planner, inner, planner.place(std::move(expand), "Expand", {child}));
    const Exprs merges = phases.partial(inner.keys, inner.keys, inner.exprs);
    phases.shuffle(inner.keys);
    child = phases.add(inner.keys, merges, inner.output, true);
    return outer;
}

} // namespace

PlanPtr Planner::planAggregate(const Plan& logical) {
    PlanPtr child = plan(logical.child());
    const Exprs keys(logical.output.begin(), logical.output.begin() + std::ssize(logical.keys));
    const auto isPython = &expr::Expr::isPython;
    if (std::ranges::any_of(logical.exprs, isPython)) { // it needs each group whole, so nothing is combined first
        if (!std::ranges::all_of(logical.exprs, isPython)) {
            fail("[INVALID_PANDAS_UDF_PLACEMENT] A group aggregate pandas UDF cannot be invoked together with other, "
                 "non-pandas aggregate functions.");
        }
        Operator step = logical;
        step.op = Op::Python;
        return place(std::move(step), "ArrowAggregatePython",
                     {sorted(clustered(child, logical.keys, logical.line), logical.keys, logical.line)});
    }
    std::vector<Exprs> sets;
    for (const ExprPtr& call : logical.exprs | std::views::filter(&expr::Expr::distinct)) {
        if (std::ranges::none_of(sets,
                                 [&](auto& known) { return std::ranges::equal(known, call->args, expr::same); })) {
            sets.push_back(call->args);
        }
    }
    const Plan aggregate = sets.size() > 1 ? withExpand(*this, logical, sets, child) : logical;
    Phases phases(*this, aggregate, child);
    Exprs calls = aggregate.exprs;
    Exprs keyValues = aggregate.keys;
    if (sets.size() == 1) { // first group by the distinct arguments too, which leaves each of their values once
        const Exprs values = columnsFor(sets[0], around.lastId);
        Exprs others = calls | std::views::filter(std::not_fn(&expr::Expr::distinct)) | std::ranges::to<Exprs>();
        others = phases.partial(aggregate.keys + sets[0], keys + values, others);
        phases.shuffle(keys + values);
        others = phases.partial(keys + values, keys + values, others);
        auto next = others.begin();
        std::ranges::for_each(calls, [&](ExprPtr& call) { call = call->distinct ? withArgs(call, values) : *next++; });
        keyValues = keys;
    }
    calls = phases.partial(keyValues, keys, calls);
    phases.shuffle(keys);
    return phases.add(keys, calls, aggregate.output, true);
}

} // namespace crossings::plan
