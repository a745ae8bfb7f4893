#include "base/conditions.h"
#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

bool callsPython(const ExprPtr& expr) {
    return contains(expr, Form::Python);
}

/// A function is ready once its arguments call none, but for a chain of one kind, which runs in one worker.
bool isReady(const ExprPtr& call) {
    const Exprs& args = call->args;
    if (args.size() == 1 && args[0]->form == Form::Python && args[0]->python->kind == call->python->kind) {
        return isReady(args[0]);
    }
    return !anyContains(args, Form::Python);
}

/// Moves each function that needs only one input into a step of its own above that input.
PlanPtr extractedOver(PlanPtr step, std::size_t side, Ids& ids) {
    while (true) {
        EvalPython python;
        const auto takeOut = [&, given = idsOf(step->children[side]->output)](const ExprPtr& part) -> ExprPtr {
            if (part->form != Form::Python || !isReady(part) || !isWithin(part, given) ||
                (!python.calls.empty() && python.calls[0].value->python->kind != part->python->kind)) {
                return nullptr;
            }
            const auto known =
                std::ranges::find_if(python.calls, [&](const Computed& one) { return same(one.value, part); });
            if (known != python.calls.end()) {
                return known->column;
            }
            return python.calls.emplace_back(ids.computed(part, text("pythonUDF{}", python.calls.size()))).column;
        };
        step = mapExprs(step, [&](const ExprPtr& one) { return expr::rewrite(one, takeOut); });
        if (python.calls.empty()) {
            return step;
        }
        const int line = python.calls[0].value->line;
        std::vector<PlanPtr> children = step->children;
        children[side] = make(std::move(python), {children[side]}, line);
        step = withChildren(step, std::move(children));
    }
}

PlanPtr extractedFrom(const PlanPtr& original, Ids& ids);

/// A function of both sides runs after the join.
PlanPtr extractedFromJoin(const PlanPtr& original, Ids& ids) {
    const PlanPtr step = extractedOver(extractedOver(original, 0, ids), 1, ids);
    Join join = *step->as<Join>();
    Exprs conditions = conjuncts(join.condition);
    const Exprs ofBothSides = takeOut(conditions, callsPython);
    if (!ofBothSides.empty() && !isInnerLike(join.type)) {
        reject("UNSUPPORTED_FEATURE.PYTHON_UDF_IN_ON_CLAUSE", "0A000",
               "The feature is not supported: Python UDF in the ON clause of an outer, semi or anti join.");
    }
    join.condition = allOf(conditions);
    return extractedFrom(filtered(withNode(step, std::move(join)), ofBothSides, step->line), ids);
}

PlanPtr extractedFrom(const PlanPtr& original, Ids& ids) {
    if (original->is<MapInPython>() || !anyContains(exprsOf(*original), Form::Python)) {
        return original;
    }
    PlanPtr step = original;
    if (const auto* filter = step->as<Filter>(); filter != nullptr && filter->condition->deterministic) {
        Exprs plain = conjuncts(filter->condition);
        const Exprs calling = takeOut(plain, callsPython);
        step = filtered(filtered(step->child(), plain, step->line), calling, step->line); // fewer rows go to Python
    }
    step = step->is<Join>() ? extractedFromJoin(step, ids) : extractedOver(step, 0, ids);
    return keepColumns(step, original->output, original->line);
}

} // namespace

PlanPtr extractPythonFunctions(const PlanPtr& plan, Ids& ids) {
    return transformUp(plan, [&](const PlanPtr& step) { return extractedFrom(step, ids); });
}

} // namespace crossings::optimizer
