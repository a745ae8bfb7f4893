#include "plan/expressions.h"

namespace crossings::plan {
namespace {

void addOperands(const ExprPtr& condition, std::string_view connective, Exprs& operands) {
    if (!condition->isCall(connective)) {
        operands.push_back(condition);
        return;
    }
    for (const ExprPtr& side : condition->args) {
        addOperands(side, connective, operands);
    }
}

Exprs operandsOf(const ExprPtr& condition, std::string_view connective) {
    Exprs operands;
    if (condition) {
        addOperands(condition, connective, operands);
    }
    return operands;
}

// Halved, so that many conditions make a shallow tree.
ExprPtr connected(std::span<const ExprPtr> conditions, const std::string& connective) {
    if (conditions.size() < 2) {
        return conditions.empty() ? nullptr : conditions.front();
    }
    const std::size_t half = (conditions.size() + 1) / 2;
    return expr::call(connective,
                      {connected(conditions.first(half), connective), connected(conditions.subspan(half), connective)});
}

} // namespace

ExprPtr Ids::column(std::string name, data::Type type, bool nullable) {
    return expr::attribute(next(), std::move(name), std::move(type), nullable);
}

Computed Ids::computed(const ExprPtr& value, std::string name) {
    return {.column = column(std::move(name), value->type, value->nullable), .value = value};
}

ExprPtr Ids::twinOf(const ExprPtr& column) {
    auto twin = std::make_shared<expr::Expr>(*column);
    twin->id = next();
    return twin;
}

Columns Ids::columnsOf(const data::Type& row) {
    Columns columns;
    for (const data::Field& field : row.fields) {
        columns.list.push_back(column(field.name, field.type, field.nullable));
    }
    return columns;
}

Substitution::Substitution(const Exprs& columns, const Exprs& values) {
    for (const auto& [column, value] : std::views::zip(columns, values)) {
        values_.try_emplace(column->id, value);
    }
}

Substitution::Substitution(const std::vector<Computed>& computed) {
    for (const auto& [column, value] : computed) {
        values_.try_emplace(column->id, value);
    }
}

ExprPtr Substitution::operator()(const ExprPtr& expr) const {
    return expr::rewrite(expr, [this](const ExprPtr& part) -> ExprPtr {
        const auto found = part->form == Form::Attribute ? values_.find(part->id) : values_.end();
        return found == values_.end() ? nullptr : found->second;
    });
}

Exprs Substitution::operator()(const Exprs& exprs) const {
    return mapped(exprs, [this](const ExprPtr& one) { return (*this)(one); });
}

Count Substitution::weightAfter(const ExprPtr& expr) const {
    int depth = 0;
    Count weight = 1;
    for (const int id : idsOf({expr})) {
        if (const auto found = values_.find(id); found != values_.end()) {
            depth = std::max(depth, found->second->depth);
            weight = std::max(weight, found->second->weight);
        }
    }
    return depth + expr->depth > expr::maxDepth / 2 ? expr::maxWeight + 1 : weight * expr->weight;
}

ExprPtr inTermsOf(const std::vector<Computed>& computed, const ExprPtr& expr) {
    bool isWhole = true;
    const ExprPtr result = expr::rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
        if (part->form == Form::Literal) {
            return part;
        }
        const auto found = std::ranges::find_if(computed, [&](const Computed& one) { return same(one.value, part); });
        if (found != computed.end()) {
            return found->column;
        }
        isWhole = isWhole && part->form != Form::Attribute;
        return nullptr;
    });
    return isWhole ? result : nullptr;
}

Exprs columnsOf(const std::vector<Computed>& computed) {
    return {std::from_range, computed | std::views::transform(&Computed::column)};
}

Exprs valuesOf(const std::vector<Computed>& computed) {
    return {std::from_range, computed | std::views::transform(&Computed::value)};
}

std::vector<Computed> passedOn(const Exprs& columns) {
    std::vector<Computed> passed;
    passed.reserve(columns.size());
    for (const ExprPtr& column : columns) {
        passed.push_back({.column = column, .value = column});
    }
    return passed;
}

ExprPtr asNullable(const ExprPtr& column) {
    auto copy = std::make_shared<expr::Expr>(*column);
    copy->nullable = true;
    return copy;
}

ExprPtr withArgs(const ExprPtr& call, Exprs args) {
    expr::Expr changed = *call;
    changed.args = std::move(args);
    return expr::finish(std::move(changed));
}

ExprPtr ascending(const ExprPtr& key) {
    return isOrder(key) ? key : expr::call("asc_nulls_first", {key});
}

ExprPtr integer(Count value) {
    return expr::literal(value == int(value) ? data::Kind::Int : data::Kind::Long, value);
}

ExprPtr truth(bool value) {
    return expr::literal(data::Kind::Boolean, value);
}

std::set<int> idsOf(const Exprs& exprs) {
    std::set<int> ids;
    for (const ExprPtr& one : exprs) {
        expr::collectIds(one, ids);
    }
    return ids;
}

bool isWithin(const ExprPtr& expr, const std::set<int>& ids) {
    return std::ranges::all_of(idsOf({expr}), [&](int id) { return ids.contains(id); });
}

bool namesAnyOf(const ExprPtr& expr, const std::set<int>& ids) {
    return std::ranges::any_of(idsOf({expr}), [&](int id) { return ids.contains(id); });
}

bool isAmong(const ExprPtr& expr, const Exprs& list) {
    return std::ranges::any_of(list, [&](const ExprPtr& one) { return same(one, expr); });
}

bool areSame(const Exprs& some, const Exprs& others) {
    return std::ranges::equal(some, others, expr::same);
}

bool areDeterministic(const Exprs& exprs) {
    return std::ranges::all_of(exprs, &expr::Expr::deterministic);
}

bool anyContains(const Exprs& exprs, Form form) {
    return std::ranges::any_of(exprs, [form](const ExprPtr& one) { return contains(one, form); });
}

Exprs subqueriesIn(const Exprs& exprs) {
    Exprs found;
    for (const ExprPtr& one : exprs) {
        found.append_range(subqueriesIn(one->args));
        if (one->form == Form::Subquery) {
            found.push_back(one);
        }
    }
    return found;
}

Exprs withoutRepeats(const Exprs& exprs) {
    Exprs distinct;
    std::unordered_map<std::size_t, Exprs> byHash;
    for (const ExprPtr& one : exprs) {
        if (Exprs& alike = byHash[expr::hashOf(one)]; !isAmong(one, alike)) {
            alike.push_back(one);
            distinct.push_back(one);
        }
    }
    return distinct;
}

Exprs conjuncts(const ExprPtr& condition) {
    return operandsOf(condition, "and");
}

Exprs disjuncts(const ExprPtr& condition) {
    return operandsOf(condition, "or");
}

ExprPtr allOf(std::span<const ExprPtr> conditions) {
    return connected(conditions, "and");
}

ExprPtr anyOf(std::span<const ExprPtr> conditions) {
    return connected(conditions, "or");
}

Exprs those(const Exprs& exprs, const Test& test) {
    Exprs passing;
    std::ranges::copy_if(exprs, std::back_inserter(passing), test);
    return passing;
}

Exprs mapped(const Exprs& exprs, const Change& change) {
    return {std::from_range, exprs | std::views::transform(change)};
}

Exprs takeOut(Exprs& exprs, const Test& test) {
    Exprs taken;
    for (const ExprPtr& one : std::exchange(exprs, {})) {
        Exprs& list = test(one) ? taken : exprs;
        list.push_back(one);
    }
    return taken;
}

} // namespace crossings::plan

namespace crossings::expr {

Exprs operator+(Exprs first, const Exprs& second) {
    first.append_range(second);
    return first;
}

} // namespace crossings::expr
