#include "expr/expression.h"

#include "base/checkpoint.h"
#include "data/printing.h"
#include "expr/function.h"

namespace crossings::expr {
namespace {

using data::Kind;

std::string displayLiteral(const data::Column& value, bool inPlan) {
    std::string words;
    data::appendText(value, 0, data::Zone::named("").value(), !inPlan, words);
    if (value.isNull(0) || inPlan) {
        return words;
    }
    switch (value.type.kind) {
    case Kind::Date:
        return text("DATE '{}'", words);
    case Kind::Timestamp:
        return text("TIMESTAMP '{}'", words);
    case Kind::TimestampNtz:
        return text("TIMESTAMP_NTZ '{}'", words);
    case Kind::Binary:
        std::erase_if(words, [](char letter) { return std::string_view("[ ]").contains(letter); });
        return text("X'{}'", words);
    default:
        return words;
    }
}

} // namespace

ExprPtr finish(Expr expr) {
    checkpoint();
    expr.depth = 1;
    expr.weight = 1;
    for (const ExprPtr& arg : expr.args) {
        expr.depth = std::max(expr.depth, arg->depth + 1);
        expr.weight += arg->weight;
        expr.deterministic = expr.deterministic && (arg->deterministic || expr.name == "lambdafunction");
    }
    if (expr.depth > maxDepth || expr.weight > maxWeight) {
        fail("An expression is nested more than {} deep, or has more than {} parts.", showCount(maxDepth),
             showCount(maxWeight));
    }
    return std::make_shared<Expr>(std::move(expr));
}

ExprPtr attribute(int id, std::string name, data::Type type, bool nullable) {
    return finish({Form::Attribute, std::move(name), std::move(type), nullable, {}, id});
}

ExprPtr literal(data::Column value) {
    return finish({.form = Form::Literal, .type = value.type, .nullable = value.isNull(0), .value = std::move(value)});
}

ExprPtr nullOf(const data::Type& type) {
    auto column = data::Column::of(type);
    column.pushNull();
    return literal(std::move(column));
}

ExprPtr call(const std::string& name, Exprs args, int line, bool distinct) {
    const Function& function = findFunction(name);
    const Signature& signature = function.parameters;
    if (args.size() < signature.least || args.size() > signature.most) {
        reject("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "42605", "The `{functionName}` cannot take {actualNum}.", name,
               showCount(std::ssize(args), "parameter"));
    }
    static const std::set<std::string> takingDistinct{"count", "sum",          "avg",         "mean",     "min",
                                                      "max",   "collect_list", "collect_set", "array_agg"};
    if (distinct && !takingDistinct.contains(name)) {
        unsupported("DISTINCT in {}", name);
    }
    args.append_range(signature.defaults | std::views::drop(args.size() - signature.least));
    const bool nullable = std::ranges::any_of(args, &Expr::nullable);
    Expr expr{.form = function.form,
              .name = name,
              .nullable = nullable,
              .args = std::move(args),
              .line = line,
              .distinct = distinct};
    function.bind(expr);
    return finish(std::move(expr));
}

ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
    checkpoint();
    if (ExprPtr replacement = replace(expr)) {
        return replacement;
    }
    Exprs args;
    args.reserve(expr->args.size());
    for (const ExprPtr& arg : expr->args) {
        args.push_back(rewrite(arg, replace));
    }
    if (args == expr->args) {
        return expr;
    }
    Expr changed = *expr;
    for (const auto& [before, after] : std::views::zip(expr->args, args)) {
        changed.nullable = changed.nullable || (after->nullable && !before->nullable);
    }
    changed.args = std::move(args);
    return finish(std::move(changed));
}

bool contains(const ExprPtr& expr, Form form) {
    return expr->form == form || std::ranges::any_of(expr->args, [&](auto& arg) { return contains(arg, form); });
}

bool isOrder(const ExprPtr& expr) {
    return expr->form == Form::Call && expr->name.contains("sc_nulls_");
}

void collectIds(const ExprPtr& expr, std::set<int>& ids) {
    checkpoint();
    if (expr->form == Form::Attribute) {
        ids.insert(expr->id);
    }
    std::ranges::for_each(expr->args, [&](auto& arg) { collectIds(arg, ids); });
}

bool same(const ExprPtr& one, const ExprPtr& other) {
    if (one == other || one->form != other->form || one->form == Form::Attribute) {
        return one->form == other->form && one->id == other->id;
    }
    return one->deterministic && one->subquery.target == other->subquery.target && sameButForArguments(*one, *other) &&
           std::ranges::equal(one->args, other->args, same);
}

bool sameButForArguments(const Expr& one, const Expr& other) {
    const auto parts = [](const Expr& e) {
        return std::tie(e.name, e.id, e.distinct, e.merges, e.ignoresNulls, e.value.nulls, e.value.words,
                        e.value.bytes);
    };
    const auto pickle = [](const Expr& e) {
        return e.python.transform([](auto& function) { return function.number; });
    };
    return parts(one) == parts(other) && pickle(one) == pickle(other) && one.type.sameShape(other.type) &&
           (one.form != Form::Literal || one.value.isNull(0) || data::compare(one.value, 0, other.value, 0) == 0);
}

std::size_t hashOf(const ExprPtr& expr) {
    if (expr->form == Form::Attribute) {
        return std::hash<int>()(expr->id);
    }
    std::size_t hash = std::hash<std::string>()(expr->name) ^ std::hash<std::string>()(expr->value.bytes);
    const auto mix = [&](std::size_t more) { hash = (hash * 1'000'003) ^ more; };
    std::ranges::for_each(expr->value.words, mix);
    std::ranges::for_each(expr->args, mix, hashOf);
    return hash;
}

Positions::Positions(const Exprs& attributes) {
    for (const auto& [position, attribute] : attributes | std::views::enumerate) {
        byId_.try_emplace(attribute->id, position);
    }
}

std::optional<std::size_t> Positions::of(int id) const {
    const auto found = byId_.find(id);
    return found == byId_.end() ? std::nullopt : std::optional(found->second);
}

Exprs bindTo(const Exprs& exprs, const Exprs& input) {
    const Positions positions(exprs.empty() ? Exprs() : input);
    std::map<std::pair<int, bool>, ExprPtr> bound; // shared, or a wide struct's type would travel once for each field
    const auto byPosition = [&](const ExprPtr& part) -> ExprPtr {
        if (part->form != Form::Attribute) {
            return nullptr;
        }
        const auto found = positions.of(part->id);
        if (!found) {
            failWith({ErrorKind::Job, "INTERNAL_ERROR", ""}, "Couldn't find {column} in [{input}].",
                     display(part, true), display(input, true));
        }
        ExprPtr& known = bound[{part->id, part->nullable}];
        if (!known) {
            known = attribute(int(*found), part->name, part->type, part->nullable);
        }
        return known;
    };
    return exprs | std::views::transform([&](auto& one) { return rewrite(one, byPosition); }) |
           std::ranges::to<Exprs>();
}

data::Type rowType(const Exprs& attributes) {
    data::Type row{Kind::Struct};
    for (const ExprPtr& one : attributes) {
        row.fields.push_back({one->name, one->type, one->nullable});
    }
    return row;
}

std::string display(const Exprs& exprs, bool ids) {
    return join(exprs | std::views::transform([&](auto& one) { return display(one, ids); }) |
                    std::ranges::to<std::vector>(),
                ", ");
}

std::string display(const ExprPtr& expr, bool ids) {
    checkpoint();
    if (expr->form == Form::Attribute) {
        return ids ? text("{}#{}{}", expr->name, expr->id, expr->type.kind == Kind::Long ? "L" : "") : expr->name;
    }
    if (expr->form == Form::Literal) {
        return displayLiteral(expr->value, ids);
    }
    if (expr->implicit && !ids) {
        return display(expr->args[0]);
    }
    const Function* function = expr->python ? nullptr : &findFunction(expr->name);
    if (function != nullptr && function->describe) {
        return function->describe(*expr, ids);
    }
    // In a pattern, {0} and {1} are arguments, {*} is all of them, and {+} all but the first.
    const std::string pattern = function != nullptr && !function->pattern.empty() ? function->pattern
                                : expr->distinct                                  ? expr->name + "(DISTINCT {*})"
                                                                                  : expr->name + "({*})";
    std::string words;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] != '{' || at + 2 >= pattern.size() || pattern[at + 2] != '}') {
            words += pattern[at];
            continue;
        }
        const char mark = pattern[(at += 2) - 1];
        words += mark == '*' || mark == '+'
                     ? display(Exprs(expr->args.begin() + (mark == '+' ? 1 : 0), expr->args.end()), ids)
                     : display(expr->args.at(mark - '0'), ids);
    }
    return words;
}

} // namespace crossings::expr
