#include "expr/function.h"
#include "optimizer/rules.h"

namespace crossings::optimizer {
namespace {

bool isLiteral(const ExprPtr& expr) {
    return expr->form == Form::Literal;
}

bool isNullLiteral(const ExprPtr& expr) {
    return isLiteral(expr) && expr->value.isNull(0);
}

bool isTruth(const ExprPtr& expr, bool wanted) {
    return isLiteral(expr) && !expr->value.isNull(0) && (expr->value.integer(0) != 0) == wanted;
}

/// (a AND b) OR (a AND c) is a AND (b OR c), in which `a` can become a join's key.
ExprPtr withCommonFactorsOut(const ExprPtr& either) {
    Exprs left = conjuncts(either->args[0]);
    Exprs right = conjuncts(either->args[1]);
    const Exprs common = takeOut(left, [&](const ExprPtr& one) { return one->deterministic && isAmong(one, right); });
    if (common.empty()) {
        return either;
    }
    takeOut(right, [&](const ExprPtr& one) { return isAmong(one, common); });
    if (left.empty() || right.empty()) {
        return allOf(common);
    }
    return allOf(common + Exprs{expr::call("or", {allOf(left), allOf(right)})});
}

ExprPtr simplifiedConnective(const ExprPtr& call) {
    const bool deciding = call->name == "or";
    for (const std::size_t side : {0UZ, 1UZ}) {
        if (isTruth(call->args[side], deciding)) {
            return call->args[side];
        }
        if (isTruth(call->args[side], !deciding)) {
            return call->args[1 - side];
        }
    }
    return deciding ? withCommonFactorsOut(call) : call;
}

ExprPtr negated(const ExprPtr& test, int line) {
    static const std::map<std::string, std::string> opposites{
        {"<", ">="}, {"<=", ">"}, {">", "<="}, {">=", "<"}, {"isnull", "isnotnull"}, {"isnotnull", "isnull"}};
    if (test->isCall("not")) {
        return test->args[0];
    }
    if (test->isCall("and") || test->isCall("or")) {
        return expr::call(test->name == "and" ? "or" : "and",
                          {negated(test->args[0], line), negated(test->args[1], line)}, line);
    }
    if (test->form == Form::Call && opposites.contains(test->name)) {
        return expr::call(opposites.at(test->name), test->args, test->line);
    }
    return expr::call("not", {test}, line);
}

/// Spark's SimplifyExtractValueOps gives null for it, where any other array raises an error.
bool isPastEndOfNewArray(const ExprPtr& call) {
    if (call->name != "item" || !call->args[0]->isCall("array") || !isLiteral(call->args[1])) {
        return false;
    }
    const Count index = call->args[1]->value.integer(0);
    return index < 0 || index >= std::ssize(call->args[0]->args);
}

class Simplifier {
public:
    explicit Simplifier(const expr::Context& constants) : constants_(constants) {}

    ExprPtr simplified(const ExprPtr& expr) {
        checkpoint();
        if (expr->form == Form::Attribute || expr->form == Form::Literal) {
            return expr;
        }
        const expr::Function* function = expr->form == Form::Call ? &expr::findFunction(expr->name) : nullptr;
        if (function != nullptr && function->standsForLastArgument) {
            return simplified(expr->args.back());
        }
        const Exprs args = mapped(expr->args, [this](const ExprPtr& arg) { return simplified(arg); });
        const ExprPtr call = args == expr->args ? expr : withArgs(expr, args);
        return function == nullptr || isOrder(call) ? call : simplifiedCall(call, *function);
    }

private:
    ExprPtr folded(const ExprPtr& call) const {
        try {
            expr::Context context = constants_;
            return expr::literal(*expr::evaluate({call}, {.records = 1}, context)[0]);
        } catch (const Error&) {
            return call; // it fails only if a row reaches it
        }
    }

    ExprPtr simplifiedCall(const ExprPtr& call, const expr::Function& function) const {
        const Exprs& args = call->args;
        if (call->deterministic && std::ranges::all_of(args, isLiteral)) {
            return folded(call);
        }
        if (function.strict && std::ranges::any_of(args, isNullLiteral)) {
            return expr::nullOf(call->type);
        }
        if (call->name == "and" || call->name == "or") {
            return simplifiedConnective(call);
        }
        if (isPastEndOfNewArray(call)) {
            return expr::nullOf(call->type);
        }
        if (call->name == "not") {
            return negated(args[0], call->line);
        }
        if ((call->name == "isnull" || call->name == "isnotnull") && args[0]->form == Form::Attribute &&
            !args[0]->nullable) {
            return truth(call->name == "isnotnull");
        }
        return call->name == "in" && args.size() == 2 ? expr::call("=", args, call->line) : call;
    }

    const expr::Context& constants_;
};

} // namespace

PlanPtr simplifyExpressions(const PlanPtr& plan, const expr::Context& constants) {
    Simplifier simplifier(constants);
    return transformUp(plan, [&](const PlanPtr& step) {
        return mapExprs(step, [&](const ExprPtr& one) { return simplifier.simplified(one); });
    });
}

} // namespace crossings::optimizer
