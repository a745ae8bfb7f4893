#include "binder/binding.h"
#include "data/interval.h"

namespace crossings::binder {
namespace {

using data::Kind;

bool isPartOf(const PlanPtr& part, const PlanPtr& whole) {
    return part == whole || (whole->depth > part->depth &&
                             std::ranges::any_of(whole->children, [&](auto& child) { return isPartOf(part, child); }));
}

ExprPtr spelt(const ExprPtr& column, const std::string& name) {
    auto copy = std::make_shared<expr::Expr>(*column);
    copy->name = name;
    return copy;
}

Named lateralReference(const Named& aliased) {
    const ExprPtr name = expr::literal(Kind::String, std::string_view(aliased.aliases.front()));
    return {.expr = expr::call("lateralAliasReference", {name, aliased.expr}), .aliases = aliased.aliases};
}

NamedList wholeLiteral(const data::Type& type, Count number) {
    data::Column column{type};
    column.push(number);
    return {{expr::literal(std::move(column))}};
}

} // namespace

NamedList Binding::columns(const syntax::Expression& expression, const Scope& scope) {
    return std::visit([&](const auto& node) { return bind(node, scope, expression.line); }, expression.node);
}

NamedList Binding::columns(const syntax::Expressions& expressions, const Scope& scope) {
    NamedList all;
    for (const syntax::ExpressionPtr& expression : expressions) {
        all.append_range(columns(*expression, scope));
    }
    return all;
}

ExprPtr Binding::value(const syntax::Expression& expression, const Scope& scope) {
    const NamedList found = columns(expression, scope);
    if (found.size() != 1) {
        reject("INVALID_USAGE_OF_STAR_OR_REGEX", "42000", "Invalid usage of '*' in the place of one value.");
    }
    return found[0].expr;
}

Exprs Binding::values(const syntax::Expressions& expressions, const Scope& scope) {
    return exprsOf(columns(expressions, scope));
}

NamedList Binding::selectList(const syntax::Expressions& expressions, Scope scope) {
    NamedList all;
    for (const syntax::ExpressionPtr& expression : expressions) {
        all.append_range(columns(*expression, scope));
        if (std::holds_alternative<syntax::Alias>(expression->node) && all.back().expr->form != Form::Generator) {
            scope.aliases.push_back(lateralReference(all.back()));
        }
    }
    return all;
}

NamedList Binding::bind(const syntax::Name& name, const Scope& scope, int line) {
    if (auto found = scope.find(name.parts, line)) {
        return {std::move(*found)};
    }
    if (const std::string word = lowered(name.parts[0]);
        name.parts.size() == 1 && (word == "current_date" || word == "current_timestamp")) {
        return {{expr::call(word, {}, line)}};
    }
    auto outer = correlation_ != nullptr ? correlation_->outer.find(name.parts, line) : std::nullopt;
    if (!outer) {
        rejectUnresolved(name.parts, scope.visible);
    }
    outer->expr = expr::rewrite(outer->expr, [this](const ExprPtr& part) {
        return part->form == Form::Attribute ? parameterFor(part) : nullptr;
    });
    return {std::move(*outer)};
}

/// A sort's. Those of GROUP BY count in the select list, and `groupingKeys` takes them.
NamedList Binding::bind(const syntax::Ordinal& ordinal, const Scope& scope, int /*line*/) {
    if (ordinal.position < 1 || ordinal.position > std::ssize(scope.visible)) {
        reject("ORDER_BY_POS_OUT_OF_RANGE", "42805",
               "ORDER BY position {index} is not in select list (valid range is [1, {size}]).", ordinal.position,
               scope.visible.size());
    }
    return {{scope.visible[ordinal.position - 1]}};
}

NamedList Binding::bind(const syntax::Star& star, const Scope& scope, int line) {
    NamedList all = scope.star(star.owner, line);
    for (const ExprPtr& unwanted : values(star.except, scope)) {
        if (std::erase_if(all, [&](const Named& one) { return same(one.expr, unwanted); }) == 0) {
            unsupported("EXCEPT of \"{}\", which is not one of the columns", display(unwanted));
        }
    }
    return all;
}

void Binding::refuseIfAmbiguous(const syntax::FrameColumn& column, const Scope& scope) const {
    for (const auto& shadow : result.shadows) {
        const auto twin = shadow->newIds.find(column.id);
        if (twin != shadow->newIds.end() && std::ranges::contains(scope.visible, twin->second, &expr::Expr::id) &&
            isPartOf(setting_.frames.at(column.frame).plan, shadow->right)) {
            const std::string message =
                text("Column {0} is ambiguous. It's probably because you joined several Datasets together, and some of "
                     "these Datasets are the same. Alias them with different names before joining, and name the column "
                     "as col(\"a.{0}\").",
                     column.name);
            throw Error(message, 0, {.condition = {ErrorKind::Analysis}, .message = message});
        }
    }
}

NamedList Binding::bind(const syntax::FrameColumn& column, const Scope& scope, int /*line*/) {
    refuseIfAmbiguous(column, scope);
    const ExprPtr found = scope.findById(column.id);
    if (!found) {
        reject(
            "MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT", "XX000",
            "Resolved attribute(s) \"{missingAttributes}\" missing from {input}. It is a column of another DataFrame.",
            column.name, quoted(scope.visible));
    }
    return {{spelt(found, column.name)}};
}

NamedList Binding::bind(const syntax::FrameStar& star, const Scope& scope, int line) {
    NamedList all;
    for (const ExprPtr& column : setting_.frames.at(star.frame).plan->output) {
        all.append_range(
            bind(syntax::FrameColumn{.frame = star.frame, .id = column->id, .name = column->name}, scope, line));
    }
    return all;
}

NamedList Binding::bind(const syntax::Literal& literal, const Scope& /*scope*/, int /*line*/) const {
    if (!literal.text) {
        return {{expr::nullOf(literal.type)}};
    }
    const ExprPtr words = expr::literal(Kind::String, std::string_view(*literal.text));
    try {
        return {{expr::literal(evaluated(expr::cast(words, literal.type)))}};
    } catch (const Error&) {
        failWith({ErrorKind::Parse, "INVALID_TYPED_LITERAL", "42604"},
                 "The value of the typed literal {valueType} is invalid: '{value}'.", literal.type.quoted(),
                 *literal.text);
    }
}

NamedList Binding::bind(const syntax::Microseconds& literal, const Scope& /*scope*/, int /*line*/) {
    return wholeLiteral(literal.type, literal.count);
}

NamedList Binding::bind(const syntax::Binary& literal, const Scope& /*scope*/, int /*line*/) {
    return {{expr::literal(Kind::Binary, std::string_view(std::string(std::from_range, literal.bytes)))}};
}

NamedList Binding::bind(const syntax::Interval& literal, const Scope& /*scope*/, int /*line*/) {
    const auto interval =
        literal.type ? data::parseInterval(literal.text, *literal.type) : data::parseUnits(literal.text);
    if (!interval) {
        failWith(
            {ErrorKind::Parse, "INVALID_INTERVAL_FORMAT", "22006"},
            "Error parsing '{input}' to interval. Its units are years and months, or else weeks down to microseconds.",
            literal.text);
    }
    return wholeLiteral(interval->type, interval->amount);
}

NamedList Binding::bind(const syntax::Cast& cast, const Scope& scope, int line) {
    const ExprPtr converted =
        expr::call(cast.tolerant ? "try_cast" : "cast", {value(*cast.value, scope), expr::nullOf(cast.type)}, line);
    if (cast.isShown) {
        return {{converted}};
    }
    expr::Expr unseen = *converted;
    unseen.implicit = true;
    return {{expr::finish(std::move(unseen))}};
}

NamedList Binding::bind(const syntax::Alias& alias, const Scope& scope, int /*line*/) {
    NamedList inner = columns(*alias.value, scope);
    if (inner.size() == 1) {
        return {{.expr = inner[0].expr, .aliases = alias.names}};
    }
    if (inner.size() != alias.names.size()) {
        reject("INVALID_USAGE_OF_STAR_OR_REGEX", "42000", "Invalid usage of '*' in an alias.");
    }
    for (auto&& [one, name] : std::views::zip(inner, alias.names)) {
        one.aliases = {name};
    }
    return inner;
}

NamedList Binding::bind(const syntax::Order& order, const Scope& scope, int line) {
    const std::string name = text("{}_nulls_{}", order.descending ? "desc" : "asc", order.nullsLast ? "last" : "first");
    const auto ordered = [&](const ExprPtr& key) {
        return expr::call(name, {isOrder(key) ? key->args[0] : key}, line);
    };
    return unnamed(mapped(exprsOf(columns(*order.value, scope)), ordered));
}

} // namespace crossings::binder
