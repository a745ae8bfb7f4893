#include "plan/resolver.h"

#include "base/text.h"
#include "expr/evaluate.h"

#include <boost/json.hpp>

namespace crossings::plan {
namespace {

namespace json = boost::json;
using data::Kind;

std::vector<std::string> nameParts(std::string_view name) {
    std::vector<std::string> parts(1);
    bool quoted = false;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (name[at] == '`' && !(quoted && name.substr(at).starts_with("``"))) {
            quoted = !quoted;
        } else if (name[at] == '.' && !quoted) {
            parts.emplace_back();
        } else {
            parts.back() += name[at += name[at] == '`' ? 1 : 0];
        }
    }
    return parts;
}

std::string quotedName(const ExprPtr& attribute) {
    return (attribute->qualifier.empty() ? "" : "`" + attribute->qualifier + "`.") + "`" + attribute->name + "`";
}

std::string quotedNames(const Exprs& attributes) {
    return crossings::join(attributes | std::views::transform(quotedName) | std::ranges::to<std::vector>(), ", ");
}

std::optional<Named> findIn(const Exprs& attributes, const std::vector<std::string>& parts, int line) {
    for (const std::size_t qualified : {1UZ, 0UZ}) {
        Exprs found = parts.size() > qualified ? attributesNamed(attributes, parts[qualified]) : Exprs();
        std::erase_if(found, [&](auto& one) { return qualified == 1 && lowered(one->qualifier) != lowered(parts[0]); });
        if (found.empty()) {
            continue;
        }
        if (idsOf(found).size() > 1) {
            fail("[AMBIGUOUS_REFERENCE] Reference `{}` is ambiguous, could be: [{}]. SQLSTATE: 42704",
                 crossings::join(parts, "`.`"), quotedNames(found));
        }
        Named named{std::make_shared<expr::Expr>(*found[0])};
        named.expr->name = parts[qualified]; // as the user spelt it
        for (const std::string& field : parts | std::views::drop(qualified + 1)) {
            named = {expr::call("extract", {named.expr, expr::literal(Kind::String, std::string_view(field))}, line),
                     {field}};
        }
        return named;
    }
    return std::nullopt;
}

/// Values come as text, but for timestamps, which come as microseconds, and binary, as a list of bytes.
ExprPtr literalOf(const data::Type& type, const json::value& value) {
    if (value.is_null()) {
        return expr::nullOf(type);
    }
    if (value.is_number()) {
        return expr::literal(type.kind, value.to_number<std::int64_t>());
    }
    if (value.is_array()) {
        const auto bytes = json::value_to<std::vector<unsigned char>>(value);
        return expr::literal(type.kind, std::string_view(std::string(bytes.begin(), bytes.end())));
    }
    expr::Context context;
    const ExprPtr words = expr::literal(Kind::String, std::string_view(value.as_string()));
    return expr::literal(*expr::evaluate({expr::cast(words, type)}, {.records = 1}, context)[0]);
}

} // namespace

std::string Named::name() const {
    if (!aliases.empty()) {
        return aliases.front();
    }
    ExprPtr inner = expr;
    while (inner->form == expr::Form::Call && (inner->name == "cast" || inner->name == "try_cast")) {
        inner = inner->args[0];
    }
    return expr::display(inner->form == expr::Form::Attribute ? inner : expr); // a cast keeps a column's name
}

Exprs attributesNamed(const Exprs& attributes, const std::string& name) {
    const std::string wanted = lowered(name);
    return attributes | std::views::filter([&](auto& one) {
               return one->name.size() == name.size() && lowered(one->name) == wanted;
           }) |
           std::ranges::to<Exprs>();
}

Named resolveName(const std::string& name, const Scope& scope, int line) {
    const auto parts = nameParts(name);
    if (auto named = findIn(scope.visible, parts, line).or_else([&] { return findIn(scope.hidden, parts, line); })) {
        return *named;
    }
    Exprs near = scope.visible;
    std::ranges::stable_sort(near, {}, [&](auto& one) { return editDistance(one->name, parts.back()); });
    near.resize(std::min(near.size(), 5UZ));
    fail("[UNRESOLVED_COLUMN.WITH_SUGGESTION] A column, variable, or function parameter with name `{}` cannot be "
         "resolved. Did you mean one of "
         "the following? [{}]. SQLSTATE: 42703",
         crossings::join(parts, "`.`"), quotedNames(near));
}

Resolver::Resolver(const json::array& nodes, Scope scope) : scope_(std::move(scope)) {
    for (const json::value& node : nodes) {
        resolved_.push_back(resolve(node.as_array()));
    }
}

std::vector<Named> Resolver::at(const json::value& positions) const {
    std::vector<Named> all;
    for (const json::value& position : positions.as_array()) {
        all.append_range(resolved_.at(position.to_number<std::size_t>()));
    }
    return all;
}

/// A node is its kind, its script line, its arguments' positions, and then what is particular to the kind.
std::vector<Named> Resolver::resolve(const json::array& node) const {
    const std::string_view kind = node[0].as_string();
    const int line = node[1].to_number<int>();
    if (kind == "name") {
        const std::string name(node[3].as_string());
        return name == "*" || name.ends_with(".*")
                   ? star(std::string_view(name).substr(0, std::max(name.size(), 2UZ) - 2), line)
                   : std::vector{resolveName(name, scope_, line)};
    }
    if (kind == "reference" || kind == "all") {
        const int frame = node[3].to_number<int>();
        std::vector<Named> found;
        for (const ExprPtr& wanted :
             kind == "all"
                 ? scope_.columnsOf(frame)
                 : Exprs{expr::attribute(node[4].to_number<int>(), std::string(node[5].as_string()), {}, true)}) {
            scope_.checkReference(frame, wanted->id, wanted->name);
            const Exprs all = scope_.visible + scope_.hidden;
            const auto known = std::ranges::find(all, wanted->id, &expr::Expr::id);
            if (known == all.end()) {
                fail("[MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT] Resolved attribute(s) \"{}\" missing "
                     "from {}. It is a column of "
                     "another DataFrame. SQLSTATE: XX000",
                     wanted->name, quotedNames(scope_.visible));
            }
            found.emplace_back(std::make_shared<expr::Expr>(**known)).expr->name = wanted->name;
        }
        return found;
    }
    if (kind == "literal") {
        return {{literalOf(data::parseType(node[3].as_string()), node[4])}};
    }
    if (kind == "several") {
        return at(node[2]);
    }
    if (kind == "alias") {
        auto inner = at(node[2]);
        if (const auto& names = node[3].as_array(); inner.size() > 1 && inner.size() == names.size()) {
            for (auto&& [one, name] : std::views::zip(inner, names)) {
                one.aliases = {std::string(name.as_string())};
            }
            return inner;
        }
        if (inner.size() != 1) {
            fail("[INVALID_USAGE_OF_STAR_OR_REGEX] Invalid usage of '*' in an alias. SQLSTATE: 42000");
        }
        return {{inner[0].expr, json::value_to<std::vector<std::string>>(node[3])}};
    }
    return {{callOf(node)}};
}

ExprPtr Resolver::callOf(const json::array& node) const {
    const std::string name(node[3].as_string());
    const int line = node[1].to_number<int>();
    const auto named = at(node[2]);
    Exprs args = named | std::views::transform(&Named::expr) | std::ranges::to<Exprs>();
    if (std::ranges::any_of(args, [](auto& arg) { return arg->form == expr::Form::Generator; })) {
        fail("[UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS] The generator is not supported: nested in expressions. "
             "SQLSTATE: 42K0E");
    }
    if (node[0] == "python") {
        return expr::finish({.form = node[6].as_bool() ? expr::Form::Aggregate : expr::Form::Python,
                             .name = name,
                             .type = data::parseType(node[4].as_string()),
                             .args = args,
                             .id = node[5].to_number<int>(),
                             .qualifier = std::string(node[8].as_string()),
                             .line = line,
                             .origin = scope_.origin,
                             .deterministic = node[7].as_bool()});
    }
    if (name == "struct") {
        data::Type type{Kind::Struct};
        for (const Named& field : named) {
            const bool hasName = !field.aliases.empty() || field.expr->form == expr::Form::Attribute;
            type.fields.push_back({hasName                       ? field.name()
                                   : field.expr->isCall("field") ? expr::display(field.expr->args[1])
                                                                 : text("col{}", type.fields.size() + 1),
                                   field.expr->type, field.expr->nullable});
        }
        args.push_back(expr::nullOf(type));
    }
    return expr::call(name, std::move(args), line, node[4].as_bool());
}

std::vector<Named> Resolver::star(std::string_view owner, int line) const {
    std::vector<Named> all;
    for (const ExprPtr& one : owner.empty() ? scope_.visible : scope_.hidden + scope_.visible) {
        const bool repeated =
            !owner.empty() && std::ranges::any_of(all, [&](auto& known) { return known.expr->id == one->id; });
        if (owner.empty() || (lowered(one->qualifier) == lowered(owner) && !repeated)) {
            all.push_back({one});
        }
    }
    if (!all.empty() || owner.empty()) {
        return all;
    }
    const ExprPtr parent = resolveName(std::string(owner), scope_, line).expr;
    if (parent->type.kind != Kind::Struct) {
        fail("Can only star expand struct data types. Attribute: `{}`.", owner);
    }
    for (const data::Field& field : parent->type.fields) {
        all.push_back({expr::call("extract", {parent, expr::literal(Kind::String, std::string_view(field.name))}, line),
                       {field.name}});
    }
    return all;
}

} // namespace crossings::plan
