#include "plan/shapes.h"

#include "expr/function.h"

namespace crossings::plan {
namespace {

using expr::Form;

void requirePlain(const ExprPtr& expr, std::string_view condition, std::string_view place) {
    if (contains(expr, Form::Aggregate) || contains(expr, Form::Generator) || contains(expr, Form::Window)) {
        fail("[{}] The {} \"{}\" contains an aggregate, a window or a generator. Compute it as a column first.",
             condition, place, display(expr));
    }
}

PlanPtr project(const PlanPtr& child, const std::vector<Named>& columns, Site site) {
    Operator step{.line = site.line};
    for (const Named& column : columns) {
        if (isOrder(column.expr)) {
            fail("[INTERNAL_ERROR] \"{}\" is an order, which only a sort can take.", display(column.expr));
        }
        const bool passes = column.expr->form == Form::Attribute && column.aliases.empty();
        step.output.push_back(passes ? column.expr : attributeFor(column.expr, column.name(), site.lastId));
        step.exprs.push_back(column.expr);
    }
    return make(std::move(step), {child});
}

/// Computes each window in a step of its own above `source`, and gives the expression in terms of their columns.
ExprPtr withoutWindows(const ExprPtr& whole, PlanPtr& source, Site site) {
    return expr::rewrite(whole, [&](const ExprPtr& part) -> ExprPtr {
        if (part->form != Form::Window) {
            return nullptr;
        }
        if (part->name != "over") {
            fail(
                "[WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE] Window function \"{}\" requires an OVER clause. SQLSTATE: 42601",
                display(part));
        }
        const auto settled = [&](const ExprPtr& given) { // a random value is read several times, so it becomes a column
            return expr::rewrite(withoutWindows(given, source, site), [&](const ExprPtr& one) -> ExprPtr {
                if (one->deterministic || isOrder(one)) {
                    return one->deterministic ? one : nullptr;
                }
                const ExprPtr column = attributeFor(one, "_w", site.lastId);
                source = make(Operator{.line = site.line,
                                       .output = source->output + Exprs{column},
                                       .exprs = source->output + Exprs{one}},
                              {source});
                return column;
            });
        };
        const auto constant = [&](int index) { return part->args[index]->value.integer(0); };
        expr::Expr function = *part->args[0];
        std::ranges::transform(function.args, function.args.begin(), settled);
        function.deterministic = true;
        Operator step{.op = Op::Window,
                      .line = site.line,
                      .exprs = {expr::finish(function)},
                      .start = constant(2),
                      .end = constant(3),
                      .final = constant(1) != 0};
        std::ranges::for_each(part->args | std::views::drop(4),
                              [&](auto& key) { (isOrder(key) ? step.otherKeys : step.keys).push_back(settled(key)); });
        step.output = source->output + Exprs{attributeFor(part, "_we", site.lastId)};
        return (source = make(std::move(step), {source}))->output.back();
    });
}

ExprPtr nullable(const ExprPtr& attribute) {
    auto copy = std::make_shared<expr::Expr>(*attribute);
    copy->nullable = true;
    return copy;
}

} // namespace

PlanPtr select(const PlanPtr& child, std::vector<Named> columns, Site site) {
    if (std::ranges::any_of(columns, [](auto& column) { return contains(column.expr, Form::Aggregate); })) {
        return aggregate(child, {}, columns, site);
    }
    PlanPtr source = child;
    std::vector<Named> plain;
    for (Named& column : columns) {
        if (contains(column.expr, Form::Window)) {
            column.aliases = column.expr->form == Form::Generator ? column.aliases : std::vector{column.name()};
            column.expr = withoutWindows(column.expr, source, site);
        }
    }
    for (Named& column : columns) {
        if (column.expr->form != Form::Generator) {
            plain.push_back(std::move(column));
            continue;
        }
        const auto& fields = column.expr->type.fields;
        if (!column.aliases.empty() && column.aliases.size() != fields.size()) {
            fail("[UDTF_ALIAS_NUMBER_MISMATCH] Expected {} aliases, but got {}. SQLSTATE: 42802", fields.size(),
                 crossings::join(column.aliases, ","));
        }
        Operator step{.op = Op::Generate,
                      .line = site.line,
                      .output = source->output,
                      .exprs = {column.expr},
                      .keys = source->output};
        for (const auto& [index, field] : fields | std::views::enumerate) {
            step.output.push_back(expr::attribute(++site.lastId,
                                                  column.aliases.empty() ? field.name : column.aliases[index],
                                                  field.type, field.nullable));
            plain.push_back({step.output.back()});
        }
        source = make(std::move(step), {source});
    }
    return project(source, plain, site);
}

PlanPtr aggregate(const PlanPtr& child, const std::vector<Named>& keys, const std::vector<Named>& results, Site site) {
    Operator step{.op = Op::Aggregate, .line = site.line, .final = true};
    std::unordered_multimap<std::size_t, std::pair<ExprPtr, ExprPtr>> made; // by hash: each one, and its column
    const auto attributeOf = [&](Exprs& list, const ExprPtr& expr) {
        const std::size_t hash = expr::hashOf(expr);
        for (auto [known, end] = made.equal_range(hash); known != end; ++known) {
            if (const auto& [earlier, column] = known->second; earlier == expr || same(earlier, expr)) {
                return column;
            }
        }
        list.push_back(expr);
        step.output.push_back(expr->form == Form::Attribute ? expr : attributeFor(expr, display(expr), site.lastId));
        made.emplace(hash, std::pair(expr, step.output.back()));
        return step.output.back();
    };
    std::vector<Named> columns;
    for (const Named& key : keys) {
        requirePlain(key.expr, "GROUP_BY_AGGREGATE", "grouping expression");
        if (key.expr->type.contains(data::Kind::Map)) {
            fail("Crossings does not support grouping by a map, such as \"{}\".", display(key.expr));
        }
        const bool passes = key.expr->form == Form::Attribute && key.aliases.empty();
        columns.push_back({attributeOf(step.keys, key.expr), passes ? key.aliases : std::vector{key.name()}});
    }
    for (const Named& result : results) {
        const ExprPtr rewritten = expr::rewrite(result.expr, [&](const ExprPtr& part) -> ExprPtr {
            if (part->form == Form::Aggregate) {
                std::ranges::for_each(part->args,
                                      [](auto& arg) { requirePlain(arg, "NESTED_AGGREGATE_FUNCTION", "argument"); });
                return attributeOf(step.exprs, part);
            }
            if (std::ranges::any_of(step.keys, [&](auto& key) { return same(key, part); })) {
                return attributeOf(step.keys, part);
            }
            if (part->form == Form::Attribute) {
                keys.empty() ? fail("[MISSING_GROUP_BY] The query does not include a GROUP BY clause, yet \"{}\" is "
                                    "outside any aggregate. SQLSTATE: 42803",
                                    part->name)
                             : fail("[MISSING_AGGREGATION] The non-aggregating expression \"{}\" is based on columns "
                                    "which are not participating in the "
                                    "GROUP BY clause. SQLSTATE: 42803",
                                    part->name);
            }
            return nullptr;
        });
        columns.push_back(
            {rewritten, result.expr->form == Form::Generator ? result.aliases : std::vector{result.name()}});
    }
    return select(make(std::move(step), {child}), std::move(columns), site);
}

PlanPtr deduplicate(const PlanPtr& child, const Exprs& keys, Site site) {
    Operator step{.op = Op::Aggregate, .line = site.line, .output = keys, .keys = keys, .final = true};
    const auto grouped = idsOf(keys);
    for (const ExprPtr& column : child->output) {
        if (column->type.contains(data::Kind::Map) && grouped.contains(column->id)) {
            fail("[UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE] The feature is not supported: Cannot have MAP type "
                 "columns in DataFrame which calls "
                 "set operations (INTERSECT, EXCEPT, etc.), but the type of column `{}` is {}. SQLSTATE: 0A000",
                 column->name, column->type.quoted());
        }
        if (!grouped.contains(column->id)) {
            step.exprs.push_back(expr::call("first", {column}));
            step.output.push_back(column);
        }
    }
    if (keys.empty()) { // or an empty input would give a row
        step.keys = {expr::literal(data::Kind::Int, std::int64_t{1})};
        step.output.insert(step.output.begin(), attributeFor(step.keys[0], "1", site.lastId));
    }
    return keepColumns(make(std::move(step), {child}), child->output, site.line);
}

PlanPtr filter(const PlanPtr& child, const ExprPtr& condition, int line) {
    requirePlain(condition, "INVALID_WHERE_CONDITION", "WHERE condition");
    if (condition->type.kind != data::Kind::Boolean) {
        expr::mismatch(*condition, "FILTER_NOT_BOOLEAN",
                       text("Filter expression \"{}\" of type {} is not a boolean.", display(condition),
                            condition->type.quoted()));
    }
    return make(Operator{.op = Op::Filter, .line = line, .condition = condition}, {child});
}

ExprPtr ascending(const ExprPtr& key) {
    return isOrder(key) ? key : expr::call("asc_nulls_first", {key});
}

PlanPtr sort(const PlanPtr& child, Exprs keys, bool global, Site site) {
    // A sort reads its keys more than once, so a random one becomes a column first.
    Operator widened{.line = site.line, .output = child->output, .exprs = child->output};
    for (ExprPtr& key : keys) {
        if (contains(key, Form::Aggregate) || contains(key, Form::Generator) || contains(key, Form::Window)) {
            fail("Crossings does not support sorting by \"{}\". Give it a name with alias in agg, and sort by that.",
                 display(key));
        }
        if (key = ascending(key); !key->deterministic) {
            widened.exprs.push_back(key->args[0]);
            key = expr::call(
                key->name, {widened.output.emplace_back(attributeFor(key->args[0], "_nondeterministic", site.lastId))});
        }
    }
    const bool plain = widened.output.size() == child->output.size();
    const PlanPtr sorted = make(Operator{.op = Op::Sort, .line = site.line, .keys = std::move(keys), .final = global},
                                {plain ? child : make(std::move(widened), {child})});
    return plain ? sorted : keepColumns(sorted, child->output, site.line);
}

PlanPtr unite(const PlanPtr& first, const PlanPtr& second, Site site) {
    if (first->output.size() != second->output.size()) {
        fail("[NUM_COLUMNS_MISMATCH] UNION can only be performed on inputs with the same number of columns, but the "
             "first input has {} columns and "
             "the second input has {} columns. SQLSTATE: 42826",
             first->output.size(), second->output.size());
    }
    Operator step{.op = Op::Union, .line = site.line};
    std::array<std::vector<Named>, 2> sides;
    std::set<int> seen;
    for (const auto& [one, other] : std::views::zip(first->output, second->output)) {
        const auto type = expr::widerType(one->type, other->type);
        if (!type) {
            fail("[INCOMPATIBLE_COLUMN_TYPE] UNION can only be performed on tables with compatible column types. "
                 "Column {} of the second table is {} "
                 "type which is not compatible with {} at the same column of the first table. SQLSTATE: 42825",
                 step.output.size() + 1, other->type.quoted(), one->type.quoted());
        }
        sides[0].push_back({expr::cast(one, *type)});
        sides[1].push_back({expr::cast(other, *type)});
        ExprPtr column = step.output.emplace_back(std::make_shared<expr::Expr>(*one));
        column->id = seen.insert(one->id).second && sides[0].back().expr == one ? one->id : ++site.lastId;
        column->type = *type;
        column->nullable = sides[0].back().expr->nullable || sides[1].back().expr->nullable;
    }
    const auto converted = [&](const PlanPtr& side, const std::vector<Named>& columns) {
        return std::ranges::equal(side->output, columns, {}, {}, &Named::expr) ? side : project(side, columns, site);
    };
    return make(std::move(step), {converted(first, sides[0]), converted(second, sides[1])});
}

Exprs joinOutput(const Exprs& left, const Exprs& right, JoinType type) {
    const auto side = [&](const Exprs& columns, JoinType outer) {
        return type == outer || type == JoinType::FullOuter
                   ? columns | std::views::transform(nullable) | std::ranges::to<Exprs>()
                   : columns;
    };
    return type >= JoinType::LeftSemi ? left : side(left, JoinType::RightOuter) + side(right, JoinType::LeftOuter);
}

PlanPtr join(const PlanPtr& left, const PlanPtr& right, JoinType type, const ExprPtr& condition, int line) {
    if (condition) {
        requirePlain(condition, "UNSUPPORTED_EXPR_FOR_OPERATOR", "join condition");
        if (condition->type.kind != data::Kind::Boolean) {
            fail("[JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE] The join condition \"{}\" has the invalid type {}, expected "
                 "\"BOOLEAN\". SQLSTATE: 42K0E",
                 display(condition), condition->type.quoted());
        }
        if (!condition->deterministic) {
            fail("[INVALID_NON_DETERMINISTIC_EXPRESSIONS] The operator expects a deterministic expression, but the "
                 "actual expression is \"{}\". SQLSTATE: 42K0E",
                 display(condition));
        }
    }
    Plan plan{{.op = Op::Join,
               .line = line,
               .output = joinOutput(left->output, right->output, type),
               .condition = condition,
               .join = type},
              {left, right}};
    plan.sideHints = {left->hint, right->hint};
    return make(std::move(plan));
}

PlanPtr joinByNames(const PlanPtr& left, const PlanPtr& right, JoinType type, const std::vector<std::string>& names,
                    Site site) {
    Exprs equalities;
    std::vector<std::array<ExprPtr, 2>> pairs;
    for (const std::string& name : names) {
        const auto keyOf = [&](const PlanPtr& side, const char* which) {
            const Exprs found = attributesNamed(side->output, name);
            if (found.empty()) {
                fail("[UNRESOLVED_USING_COLUMN_FOR_JOIN] USING column `{0}` cannot be resolved on the {1} side of the "
                     "join. The {1}-side columns: [{2}]. "
                     "SQLSTATE: 42703",
                     name, which, display(side->output));
            }
            return found[0];
        };
        const auto& [one, other] = pairs.emplace_back(std::array{keyOf(left, "left"), keyOf(right, "right")});
        equalities.push_back(expr::call("=", {one, other}, site.line));
    }
    const PlanPtr joined = join(left, right, type, allOf(equalities), site.line);
    const auto current = [&](const ExprPtr& column) {
        return *std::ranges::find(joined->output, column->id, &expr::Expr::id);
    };
    std::vector<Named> columns;
    std::set<int> keys;
    for (const auto& [one, other] : pairs) {
        keys.insert({one->id, other->id});
        columns.push_back(type == JoinType::FullOuter
                              ? Named{expr::call("coalesce", {current(one), current(other)}), {one->name}}
                              : Named{current(type == JoinType::RightOuter ? other : one)});
    }
    for (const ExprPtr& column :
         joined->output | std::views::filter([&](auto& one) { return !keys.contains(one->id); })) {
        columns.push_back({column});
    }
    Plan projection = *project(joined, columns, site);
    projection.hidesColumns = true;
    return make(std::move(projection));
}

} // namespace crossings::plan
