#include "plan/optimizer.h"

#include "base/text.h"
#include "expr/evaluate.h"
#include "plan/shapes.h"

#include <cmath>

namespace crossings::plan {
namespace {

using expr::Form;

bool isDeterministic(const Exprs& exprs) {
    return std::ranges::all_of(exprs, &expr::Expr::deterministic);
}

PlanPtr mapChildren(const PlanPtr& plan, const std::function<PlanPtr(const PlanPtr&)>& change) {
    return withChildren(plan, plan->children | std::views::transform(change) | std::ranges::to<std::vector>());
}

ExprPtr folded(const ExprPtr& whole, const expr::Context& constants) {
    return expr::rewrite(whole, [&](const ExprPtr& part) -> ExprPtr {
        if (part->form != Form::Call || part->weight > 64 || !part->deterministic || part->name.contains("sc_nulls_") ||
            contains(part, Form::Attribute) || contains(part, Form::Python) || contains(part, Form::Aggregate)) {
            return nullptr;
        }
        try {
            expr::Context context = constants;
            return expr::literal(*expr::evaluate({part}, {.records = 1}, context)[0]);
        } catch (const Error&) {
            return nullptr; // it fails only if a row reaches it
        }
    });
}

/// A query with a subquery that has already run keeps to that one's clock.
void setClock(const Plan& plan, expr::Context& constants) {
    const auto visit = [&](const ExprPtr& part) {
        if (part->isCall("as_of")) {
            const std::chrono::microseconds then(part->args[1]->value.integer(0));
            constants.now = std::min(constants.now, std::chrono::system_clock::time_point(then));
        }
        return nullptr;
    };
    Operator(plan).changeExprs([&](const ExprPtr& one) { return expr::rewrite(one, visit); });
    std::ranges::for_each(plan.children, [&](auto& child) { setClock(*child, constants); });
}

/// Swaps in what is cached, and works out constants.
PlanPtr prepare(const PlanPtr& plan, const Surroundings& around, const expr::Context& constants) {
    if (const auto [relation, size] = around.findCached(plan); relation) {
        Plan scan{{.op = Op::Cached, .line = relation->line, .output = plan->output}};
        for (const auto& [index, column] : plan->output | std::views::enumerate) {
            scan.keys.push_back(expr::literal(data::Kind::Int, std::int64_t{index}));
        }
        scan.relation = relation;
        scan.size = size;
        return make(std::move(scan));
    }
    Plan changed = *mapChildren(plan, [&](auto& child) { return prepare(child, around, constants); });
    changed.changeExprs([&](const ExprPtr& one) { return folded(one, constants); });
    return make(std::move(changed));
}

void countUses(const ExprPtr& expr, std::map<int, int>& uses) {
    uses[expr->id] += expr->form == Form::Attribute ? 1 : 0;
    std::ranges::for_each(expr->args, [&](auto& arg) { countUses(arg, uses); });
}

bool isCheap(const ExprPtr& value) {
    return value->args.empty() || ((value->isCall("struct") || value->isCall("record_field")) &&
                                   value->weight <= 1000 && std::ranges::all_of(value->args, isCheap));
}

/// Not where that would compute something twice, or a random value on other rows.
bool canMerge(const Plan& upper, const Plan& lower) {
    std::map<int, int> uses;
    std::ranges::for_each(upper.exprs, [&](auto& one) { countUses(one, uses); });
    for (const auto& [column, value] : std::views::zip(lower.output, lower.exprs)) {
        if (uses[column->id] > 0 && (!value->deterministic || (uses[column->id] > 1 && !isCheap(value)))) {
            return false;
        }
    }
    const expr::Positions below(lower.output);
    return std::ranges::all_of(upper.exprs, [&](auto& one) {
        return one->args.empty() || weightAfterSubstituting(one, below, lower.exprs) <= expr::maxWeight;
    });
}

/// The value itself, for a field of a struct that is made on the spot.
ExprPtr picked(const ExprPtr& part) {
    const ExprPtr owner = part->isCall("field") ? picked(part->args[0]) : nullptr;
    return owner && owner->isCall("struct") ? picked(owner->args[part->id]) : part;
}

/// So that such a struct's other fields are not needed.
ExprPtr withoutDetours(const ExprPtr& whole) {
    return expr::rewrite(whole, [](const ExprPtr& part) {
        const ExprPtr value = picked(part);
        return value == part ? nullptr : withoutDetours(value);
    });
}

PlanPtr withoutSort(const PlanPtr& plan) {
    if (plan->op == Op::Sort) {
        return withoutSort(plan->child());
    }
    const bool passes = (plan->op == Op::Project && isDeterministic(plan->exprs)) ||
                        (plan->op == Op::Filter && plan->condition->deterministic);
    return passes ? mapChildren(plan, withoutSort) : plan;
}

bool ignoresOrder(const ExprPtr& aggregate) {
    if (aggregate->isPython()) {
        return false;
    }
    return aggregate->name == "count" || aggregate->name == "min" || aggregate->name == "max" ||
           (aggregate->name == "sum" && !aggregate->type.isReal());
}

/// One step whose children are already simplified.
PlanPtr simplified(const PlanPtr& plan) {
    const Op below = plan->children.empty() ? Op::Range : plan->child()->op;
    if (plan->op == Op::Project && std::ranges::equal(plan->exprs, plan->child()->output, expr::same) &&
        std::ranges::equal(plan->output, plan->exprs, expr::same)) {
        return plan->child();
    }
    if (plan->op == Op::Project && below == Op::Project && canMerge(*plan, *plan->child())) {
        Plan merged = *withChildren(plan, plan->child()->children);
        const expr::Positions columns(plan->child()->output);
        merged.changeExprs(
            [&](const ExprPtr& one) { return withoutDetours(substitute(one, columns, plan->child()->exprs)); });
        return simplified(make(std::move(merged)));
    }
    if (plan->op == Op::Project && below == Op::Limit && isDeterministic(plan->exprs)) {
        return withChildren(plan->child(), {simplified(withChildren(plan, plan->child()->children))});
    }
    if (plan->op == below && (plan->op == Op::Limit || plan->op == Op::Coalesce)) {
        return plan->count < plan->child()->count ? withChildren(plan, plan->child()->children) : plan->child();
    }
    if (plan->op == Op::Exchange && (below == Op::Exchange || below == Op::Coalesce) &&
        (plan->spread != Spread::RoundRobin || plan->child()->keys.empty())) {
        return withChildren(plan, plan->child()->children);
    }
    if (plan->op == Op::Union && (below == Op::Union || plan->children.back()->op == Op::Union)) {
        std::vector<PlanPtr> flat;
        for (const PlanPtr& child : plan->children) {
            flat.append_range(child->op == Op::Union ? child->children : std::vector{child});
        }
        return withChildren(plan, std::move(flat));
    }
    if (plan->op == Op::Join || (plan->op == Op::Sort && plan->final) ||
        (plan->op == Op::Aggregate && std::ranges::all_of(plan->exprs, ignoresOrder))) {
        return mapChildren(plan, withoutSort);
    }
    return plan;
}

PlanPtr simplify(const PlanPtr& plan) {
    return simplified(mapChildren(plan, simplify));
}

PlanPtr prune(const PlanPtr& plan, const std::set<int>& needed);

/// With no column to spare.
PlanPtr narrow(const PlanPtr& plan, const std::set<int>& needed) {
    const PlanPtr pruned = prune(plan, needed);
    Exprs kept = pruned->output;
    return std::erase_if(kept, [&](auto& column) { return !needed.contains(column->id); }) == 0
               ? pruned
               : keepColumns(pruned, kept, plan->line);
}

PlanPtr prune(const PlanPtr& plan, const std::set<int>& needed) {
    Plan slim = *plan;
    // Of the columns from `first` on, keeps those that are needed, and the same positions of a parallel list.
    const auto dropUnneeded = [&](Exprs& parallel, std::size_t first) {
        slim.output.resize(first);
        const Exprs before = std::exchange(parallel, {});
        for (std::size_t index = first; index < plan->output.size(); ++index) {
            if (needed.contains(plan->output[index]->id)) {
                slim.output.push_back(plan->output[index]);
                parallel.append_range(before | std::views::drop(index - first) | std::views::take(1));
            }
        }
    };
    std::set<int> below;
    if (plan->op == Op::Window && !needed.contains(plan->output.back()->id)) {
        return prune(plan->child(), needed);
    }
    if (plan->op == Op::Union) {
        for (PlanPtr& child : slim.children) {
            Exprs columns = child->output;
            dropUnneeded(columns, 0);
            child = keepColumns(prune(child, idsOf(columns)), columns, plan->line);
        }
        return make(std::move(slim));
    }
    if (plan->op == Op::Project || plan->op == Op::Aggregate || plan->op == Op::Files) {
        dropUnneeded(slim.exprs, plan->keys.size());
    } else if (plan->op == Op::Cached) {
        dropUnneeded(slim.keys, 0);
    } else if (plan->op == Op::Generate) {
        std::erase_if(slim.keys, [&](auto& column) { return !needed.contains(column->id); });
        slim.output = slim.keys + Exprs(plan->output.begin() + std::ssize(plan->keys), plan->output.end());
    } else if (plan->op != Op::Expand && !(plan->op == Op::Python && plan->final)) {
        below = needed;
    }
    below.merge(slim.references());
    const bool streams = plan->op == Op::Project || plan->op == Op::Filter;
    std::ranges::for_each(slim.children,
                          [&](PlanPtr& child) { child = streams ? prune(child, below) : narrow(child, below); });
    if (plan->op == Op::Join) {
        slim.output = joinOutput(slim.children[0]->output, slim.children[1]->output, slim.join);
    } else if (plan->op == Op::Window || (plan->op == Op::Python && !plan->final)) {
        slim.output = slim.child()->output + Exprs(plan->output.end() - std::ssize(plan->exprs), plan->output.end());
    }
    return make(std::move(slim));
}

/// A function is ready once its arguments call none, but for a chain of one kind, which runs in one worker.
bool isReady(const ExprPtr& call) {
    if (call->args.size() == 1 && call->args[0]->form == Form::Python && call->args[0]->qualifier == call->qualifier) {
        return isReady(call->args[0]);
    }
    return std::ranges::none_of(call->args, [](auto& arg) { return contains(arg, Form::Python); });
}

/// Moves each function that needs only this input into a step of its own above it.
void extractOver(Plan& step, PlanPtr& input, int& lastId) {
    while (true) {
        Operator python{.op = Op::Python, .output = input->output};
        const auto takeOut = [&, ids = idsOf(input->output)](const ExprPtr& part) -> ExprPtr {
            if (part->form != Form::Python || !isReady(part) || !isWithin(part, ids) ||
                (!python.exprs.empty() && python.exprs[0]->qualifier != part->qualifier)) {
                return nullptr;
            }
            const auto index = std::ranges::find_if(python.exprs, [&](auto& known) { return same(known, part); }) -
                               python.exprs.begin();
            if (index == std::ssize(python.exprs)) {
                python.exprs.push_back(part);
                python.output.push_back(attributeFor(part, text("pythonUDF{}", index), lastId));
            }
            return python.output[input->output.size() + index];
        };
        step.changeExprs([&](const ExprPtr& one) { return expr::rewrite(one, takeOut); });
        if (python.exprs.empty()) {
            return;
        }
        python.line = python.exprs[0]->line;
        input = make(std::move(python), {input});
    }
}

PlanPtr extractPython(const PlanPtr& original, int& lastId) {
    PlanPtr plan = mapChildren(original, [&](auto& child) { return extractPython(child, lastId); });
    const auto calls = [](const ExprPtr& one) { return contains(one, Form::Python); };
    if (plan->op == Op::Python || (std::ranges::none_of(plan->exprs + plan->keys + plan->otherKeys, calls) &&
                                   !(plan->condition && calls(plan->condition)))) {
        return plan;
    }
    Plan step = *plan;
    const auto filtered = [&](const PlanPtr& input, const ExprPtr& condition) {
        return make(Operator{.op = Op::Filter, .line = plan->line, .condition = condition}, {input});
    };
    const auto conditionsThat = [&](const auto& test) {
        return allOf(conjuncts(step.condition) | std::views::filter(test) | std::ranges::to<Exprs>());
    };
    if (const ExprPtr plain = conditionsThat(std::not_fn(calls));
        plain && plan->op == Op::Filter && plan->condition->deterministic) {
        step.children = {filtered(plan->child(), plain)}; // these rows need not go to Python
        step.condition = conditionsThat(calls);
    }
    std::ranges::for_each(step.children, [&](PlanPtr& input) { extractOver(step, input, lastId); });
    if (plan->op != Op::Join) {
        return keepColumns(make(std::move(step)), plan->output, plan->line);
    }
    const ExprPtr ofBothSides = conditionsThat(calls);
    if (ofBothSides && plan->join > JoinType::Cross) {
        fail("[UNSUPPORTED_FEATURE.PYTHON_UDF_IN_ON_CLAUSE] The feature is not supported: Python UDF in the ON clause "
             "of an outer, semi or anti join.");
    }
    step.condition = conditionsThat(std::not_fn(calls));
    step.output = joinOutput(step.children[0]->output, step.children[1]->output, step.join);
    const PlanPtr joined = make(std::move(step));
    return keepColumns(ofBothSides ? extractPython(filtered(joined, ofBothSides), lastId) : joined, plan->output,
                       plan->line);
}

/// Operators work a batch at a time, so without this they would compute, or send to Python, rows past the limit.
PlanPtr cutBeforeComputing(const PlanPtr& plan, const Plan& limit, bool computes = false) {
    if (plan->op == Op::Project || (plan->op == Op::Python && !plan->final)) {
        computes = computes || std::ranges::any_of(plan->exprs, [](auto& one) { return one->form != Form::Attribute; });
        return mapChildren(plan, [&](auto& child) { return cutBeforeComputing(child, limit, computes); });
    }
    const bool sorted = plan->op == Op::Sort && plan->final;
    if (!computes || (sorted && limit.child()->child() == plan)) { // TakeOrderedAndProject cuts first anyway
        return plan;
    }
    return make(Operator{.op = Op::Limit, .name = sorted ? "" : "LocalLimit", .line = limit.line, .count = limit.count},
                {plan});
}

PlanPtr cutEarly(const PlanPtr& original) {
    const PlanPtr plan = mapChildren(original, cutEarly);
    return plan->op == Op::Limit ? withChildren(plan, {cutBeforeComputing(plan->child(), *plan)}) : plan;
}

double rowSize(const Exprs& columns) {
    return 8 + expr::rowType(columns).defaultSize();
}

} // namespace

ExprPtr substitute(const ExprPtr& expr, const expr::Positions& attributes, const Exprs& values) {
    return expr::rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
        const auto found = part->form == Form::Attribute ? attributes.of(part->id) : std::nullopt;
        return found ? values[*found] : nullptr;
    });
}

Count weightAfterSubstituting(const ExprPtr& expr, const expr::Positions& attributes, const Exprs& values) {
    int depth = 0;
    Count weight = 1;
    for (const int id : idsOf({expr})) {
        if (const auto found = attributes.of(id)) {
            depth = std::max(depth, values[*found]->depth);
            weight = std::max(weight, values[*found]->weight);
        }
    }
    return depth + expr->depth > expr::maxDepth / 2 ? expr::maxWeight + 1 : weight * expr->weight;
}

double estimatedSize(const Plan& plan) {
    const auto sizes = plan.children | std::views::transform([](auto& child) { return estimatedSize(*child); });
    if (plan.children.empty()) {
        return plan.size;
    }
    if (plan.op == Op::Limit || (plan.op == Op::Aggregate && plan.keys.empty())) {
        return std::max(rowSize(plan.output) * double(plan.op == Op::Limit ? plan.count : 1), 1.0);
    }
    if (plan.op == Op::Union) {
        return std::ranges::fold_left(sizes, 0.0, std::plus());
    }
    if (plan.op == Op::Join) {
        return plan.join >= JoinType::LeftSemi ? sizes[0] : std::max(sizes[0], 1.0) * std::max(sizes[1], 1.0);
    }
    return std::max(std::floor(sizes[0] * rowSize(plan.output) / rowSize(plan.child()->output)), 1.0);
}

PlanPtr optimize(const PlanPtr& plan, const Surroundings& around) {
    const auto all = idsOf(plan->output);
    expr::Context constants{around.zone};
    setClock(*plan, constants);
    PlanPtr result = simplify(prune(simplify(prepare(plan, around, constants)), all));
    result = simplify(prune(extractPython(simplify(pushFiltersDown(result)), around.lastId), all));
    return cutEarly(simplified(keepColumns(parseOnlyUsedFields(result), plan->output, plan->line)));
}

} // namespace crossings::plan
