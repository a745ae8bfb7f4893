#include "binder/names.h"

#include "base/conditions.h"

namespace crossings::binder {
namespace {

bool sameName(const std::string& one, const std::string& other) {
    return one.size() == other.size() && lowered(one) == lowered(other);
}

ExprPtr fieldOf(const ExprPtr& owner, std::string_view name, int line) {
    return expr::call("extract_value", {owner, expr::literal(data::Kind::String, name)}, line);
}

Named withFields(Named owner, std::span<const std::string> fields, int line) {
    for (const std::string& field : fields) {
        owner = {.expr = fieldOf(owner.expr, field, line), .aliases = {field}};
    }
    return owner;
}

std::optional<Named> findAmong(const Exprs& columns, const syntax::Names& parts, int line) {
    // A table's name may follow that of its database.
    for (const std::size_t position : {2UZ, 1UZ, 0UZ}) {
        if (position >= parts.size()) {
            continue;
        }
        const std::string table = join({parts.begin(), parts.begin() + std::ptrdiff_t(position)}, ".");
        const Exprs found = those(columnsNamed(columns, parts[position]), [&](const ExprPtr& column) {
            return position == 0 || sameName(column->qualifier, table) ||
                   lowered(column->qualifier).ends_with('.' + lowered(table));
        });
        if (found.empty()) {
            continue;
        }
        if (idsOf(found).size() > 1) {
            reject("AMBIGUOUS_REFERENCE", "42704", "Reference {name} is ambiguous, could be: {referenceNames}.",
                   quoted(parts), "[" + quoted(found) + "]");
        }
        auto column = std::make_shared<expr::Expr>(*found[0]);
        column->name = parts[position]; // as the user spelt it
        return withFields({column}, std::span(parts).subspan(position + 1), line);
    }
    return std::nullopt;
}

std::optional<Named> findAlias(const NamedList& aliases, const syntax::Names& parts, int line) {
    const auto matches = [&](const Named& one) { return sameName(one.name(), parts[0]); };
    const auto count = std::ranges::count_if(aliases, matches);
    if (count > 1) {
        reject("AMBIGUOUS_LATERAL_COLUMN_ALIAS", "42702",
               "Lateral column alias {name} is ambiguous and has {n} matches.", quoted(parts), count);
    }
    if (count == 0) {
        return std::nullopt;
    }
    return withFields(*std::ranges::find_if(aliases, matches), std::span(parts).subspan(1), line);
}

/// Whether the columns of a step's input can still be asked for above it.
bool isSeeThrough(const Plan& plan) {
    return plan.is<Project, Filter, Sort, Limit, Offset, Repartition, Coalesce, Hint, Window, Generate, Deduplicate>();
}

/// Calls `look` on each list of hidden columns, the nearest first, until it finds something.
template <class Look>
auto findHidden(const Scope& scope, const Look& look) {
    const Plan* level = scope.input.get();
    if (level == nullptr) {
        return decltype(look(scope.visible))();
    }
    for (; scope.reach == Reach::Dropped && (isSeeThrough(*level) || level->is<Aggregate>());
         level = level->child().get()) {
        if (auto found = look(level->child()->output); found || level->is<Aggregate>()) {
            return found;
        }
    }
    return look(hiddenJoinKeys(*level));
}

} // namespace

std::string Named::name() const {
    if (!aliases.empty()) {
        return aliases.front();
    }
    ExprPtr inner = expr;
    while (!expr->implicit && (inner->isCall("cast") || inner->isCall("try_cast"))) {
        inner = inner->args[0];
    }
    return display(inner->form == Form::Attribute ? inner : expr); // a cast keeps a column's name
}

Exprs exprsOf(const NamedList& list) {
    return {std::from_range, list | std::views::transform(&Named::expr)};
}

NamedList unnamed(const Exprs& exprs) {
    return {std::from_range, exprs | std::views::transform([](const ExprPtr& one) { return Named{one}; })};
}

Scope Scope::over(const PlanPtr& input, Reach reach) {
    return {.visible = input->output, .input = input, .reach = reach};
}

std::optional<Named> Scope::find(const syntax::Names& parts, int line) const {
    for (const Named& variable : variables | std::views::reverse) {
        if (sameName(variable.name(), parts[0])) {
            return withFields({variable.expr}, std::span(parts).subspan(1), line);
        }
    }
    const auto among = [&](const Exprs& columns) { return findAmong(columns, parts, line); };
    return among(visible)
        .or_else([&] { return findHidden(*this, among); })
        .or_else([&] { return findAlias(aliases, parts, line); })
        .or_else([&] { return among(lastResort); });
}

ExprPtr Scope::findById(int id) const {
    const auto among = [id](const Exprs& columns) -> ExprPtr {
        const auto found = std::ranges::find(columns, id, &expr::Expr::id);
        return found == columns.end() ? nullptr : *found;
    };
    const ExprPtr shown = among(visible);
    return shown ? shown : findHidden(*this, among);
}

NamedList Scope::star(const syntax::Names& owner, int line) const {
    if (owner.empty()) {
        return unnamed(visible);
    }
    const Exprs all = input ? hiddenJoinKeys(*input) + visible : visible;
    const Exprs ofTable =
        those(all, [&](const ExprPtr& column) { return sameName(column->qualifier, join(owner, ".")); });
    if (!ofTable.empty()) {
        return unnamed(ofTable);
    }
    const auto parent = find(owner, line);
    if (!parent) {
        reject("CANNOT_RESOLVE_STAR_EXPAND", "42704", "Cannot resolve {targetString}.* given input columns {columns}.",
               quoted(owner), quoted(visible));
    }
    if (parent->expr->type.kind != data::Kind::Struct) {
        reject("CANNOT_RESOLVE_STAR_EXPAND", "42704",
               "Can only star expand struct data types. Attribute: {attributes}.", quoted(owner));
    }
    NamedList fields;
    for (const data::Field& field : parent->expr->type.fields) {
        fields.push_back({.expr = fieldOf(parent->expr, field.name, line), .aliases = {field.name}});
    }
    return fields;
}

Exprs columnsNamed(const Exprs& columns, const std::string& name) {
    return those(columns, [&](const ExprPtr& column) { return sameName(column->name, name); });
}

std::string quoted(const syntax::Names& parts) {
    return "`" + join(parts, "`.`") + "`";
}

std::string quoted(const Exprs& columns) {
    std::vector<std::string> names;
    for (const ExprPtr& column : columns) {
        names.push_back(column->qualifier.empty() ? quoted(syntax::Names{column->name})
                                                  : quoted(syntax::Names{column->qualifier, column->name}));
    }
    return join(names, ", ");
}

void rejectUnresolved(const syntax::Names& parts, const Exprs& candidates) {
    constexpr std::string_view unresolved =
        "A column, variable, or function parameter with name {objectName} cannot be resolved.";
    if (candidates.empty()) {
        reject("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "42703", unresolved, quoted(parts));
    }
    Exprs near = candidates;
    std::ranges::stable_sort(near, {}, [&](const ExprPtr& one) { return editDistance(one->name, parts.back()); });
    near.resize(std::min(near.size(), 5UZ));
    reject("UNRESOLVED_COLUMN.WITH_SUGGESTION", "42703",
           text("{} Did you mean one of the following? [{{proposal}}].", unresolved), quoted(parts), quoted(near));
}

Exprs hiddenJoinKeys(const Plan& plan) {
    if (const auto* join = plan.as<Join>()) {
        return joinOutput(join->type, hiddenJoinKeys(*plan.children[0]), hiddenJoinKeys(*plan.children[1]));
    }
    const auto* project = plan.as<Project>();
    if (project != nullptr && project->hidesJoinKeys) {
        const std::set<int> shown = idsOf(plan.output);
        return those(plan.child()->output + hiddenJoinKeys(*plan.child()),
                     [&](const ExprPtr& column) { return !shown.contains(column->id); });
    }
    return project == nullptr && isSeeThrough(plan) ? hiddenJoinKeys(*plan.child()) : Exprs();
}

PlanPtr aggregateBeneath(const PlanPtr& plan) {
    const PlanPtr* level = &plan;
    while (isSeeThrough(**level)) {
        level = &(*level)->child();
    }
    return (*level)->is<Aggregate>() ? *level : nullptr;
}

PlanPtr exposing(const PlanPtr& plan, const Exprs& exprs) {
    const std::set<int> shown = idsOf(plan->output);
    const Exprs lacking = those(exprs, [&](const ExprPtr& one) { return !isWithin(one, shown); });
    if (lacking.empty() || !(isSeeThrough(*plan) || plan->is<Join>())) {
        return plan;
    }
    if (plan->is<Join>()) { // what a side merely dropped may have the same id as the other side's key
        const auto isWanted = [ids = idsOf(lacking)](const ExprPtr& key) { return ids.contains(key->id); };
        return mapChildren(plan,
                           [&](const PlanPtr& side) { return exposing(side, those(hiddenJoinKeys(*side), isWanted)); });
    }
    PlanPtr wider = mapChildren(plan, [&](const PlanPtr& child) { return exposing(child, lacking); });
    if (!plan->is<Project, Generate>()) {
        return wider;
    }
    std::set<int> wanted = idsOf(lacking);
    const Exprs added = those(wider->child()->output, [&](const ExprPtr& column) {
        return !shown.contains(column->id) && wanted.erase(column->id) > 0;
    });
    Node node = plan->node;
    if (auto* project = std::get_if<Project>(&node)) {
        project->columns.append_range(passedOn(added));
    } else {
        std::get<Generate>(node).kept.append_range(added);
    }
    return withNode(wider, std::move(node));
}

} // namespace crossings::binder
