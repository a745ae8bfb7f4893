#include "binder/shapes.h"
#include "expr/function.h"

namespace crossings::binder {
namespace {

/// Computes the windows of a select list above its input: one step for each way to partition and order.
class WindowSteps {
public:
    WindowSteps(PlanPtr input, Site site) : source_(std::move(input)), site_(site) {}

    /// In terms of columns that `plan` will have.
    Named without(const Named& given) {
        if (given.expr->form == Form::Window) {
            return {columnForWindow(given.expr, given.name())};
        }
        const ExprPtr plain = expr::rewrite(given.expr, [this](const ExprPtr& part) {
            return part->form == Form::Window ? columnForWindow(part, text("_we{}", count_++)) : nullptr;
        });
        return {.expr = plain, .aliases = plain->form == Form::Generator ? given.aliases : std::vector{given.name()}};
    }

    PlanPtr plan() const {
        PlanPtr plan = addColumns(source_, arguments_, site_.line);
        for (const Window& window : windows_) {
            plan = make(window, {plan}, site_.line);
        }
        return plan;
    }

private:
    /// What is computed is computed before the shuffle, so only its value crosses.
    ExprPtr columnForArgument(const ExprPtr& given) {
        if (isOrder(given)) {
            return withArgs(given, {columnForArgument(given->args[0])});
        }
        if (contains(given, Form::Window)) {
            unsupported("a window function inside another, as in \"{}\"", display(given));
        }
        const bool isConstant = given->deterministic && !contains(given, Form::Attribute);
        if (given->form == Form::Attribute || isConstant) {
            return given;
        }
        const auto known =
            std::ranges::find_if(arguments_, [&](const Computed& one) { return same(one.value, given); });
        if (known != arguments_.end()) {
            return known->column;
        }
        return arguments_.emplace_back(site_.ids.computed(given, text("_w{}", arguments_.size()))).column;
    }

    ExprPtr columnForWindow(const ExprPtr& over, std::string name) {
        if (over->name != "over") {
            reject("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "42601",
                   "Window function \"{funcName}\" requires an OVER clause.", display(over));
        }
        const Change asColumn = [this](const ExprPtr& given) { return columnForArgument(given); };
        const expr::OverParts parts = expr::partsOfOver(*over);
        expr::Expr function = *parts.function;
        function.args = mapped(function.args, asColumn);
        function.deterministic = true;
        const Window wanted{.partitionBy = mapped(parts.partitionBy, asColumn),
                            .orderBy = mapped(parts.orderBy, asColumn)};
        auto window = std::ranges::find_if(windows_, [&](const Window& one) {
            return areSame(one.partitionBy, wanted.partitionBy) && areSame(one.orderBy, wanted.orderBy);
        });
        if (window == windows_.end()) {
            window = windows_.insert(window, wanted);
        }
        const Computed result = site_.ids.computed(expr::finish(std::move(function)), std::move(name));
        window->functions.push_back(
            {.result = result, .frame = {.ofRows = parts.ofRows, .start = parts.start, .end = parts.end}});
        return result.column;
    }

    PlanPtr source_;
    Site site_;
    std::vector<Computed> arguments_;
    std::vector<Window> windows_;
    int count_ = 0;
};

bool isPlain(const ExprPtr& expr) {
    return !contains(expr, Form::Aggregate) && !contains(expr, Form::Generator) && !contains(expr, Form::Window);
}

/// A random value that a later column names by its alias is drawn once, beforehand, so that both see the same.
PlanPtr withRandomAliasesDrawn(PlanPtr input, NamedList& columns, Site site) {
    for (Named& column : columns) {
        if (column.expr->deterministic || column.aliases.empty() || column.expr->form == Form::Generator) {
            continue;
        }
        const Computed drawn = site.ids.computed(column.expr, column.name());
        bool isNamedAgain = false;
        for (Named& other : columns) {
            other.expr = expr::rewrite(other.expr, [&](const ExprPtr& part) -> ExprPtr {
                if (!part->isCall("lateralAliasReference") || display(part->args[0]) != drawn.column->name) {
                    return nullptr;
                }
                isNamedAgain = true;
                return withArgs(part, {part->args[0], drawn.column});
            });
        }
        if (isNamedAgain) {
            input = addColumns(input, {drawn}, site.line);
            column.expr = drawn.column;
        }
    }
    return input;
}

} // namespace

void requirePlain(const ExprPtr& expr, const std::string& condition, const std::string& sqlState,
                  std::string_view place) {
    if (!isPlain(expr)) {
        reject(
            condition, sqlState,
            "The {place} \"{sqlExpr}\" contains an aggregate, a window or a generator. Compute it as a column first.",
            place, display(expr));
    }
}

Project projectionOf(const PlanPtr& input, const NamedList& columns, Ids& ids) {
    const expr::Positions given(input->output);
    Project project;
    for (const Named& column : columns) {
        if (isOrder(column.expr)) {
            reject("UNSUPPORTED_EXPR_FOR_OPERATOR", "42K0E", "\"{sqlExpr}\" is an order, which only a sort can take.",
                   display(column.expr));
        }
        const bool passes = column.expr->form == Form::Attribute && column.aliases.empty() && given.of(column.expr->id);
        project.columns.push_back(passes ? Computed{column.expr, column.expr}
                                         : ids.computed(column.expr, column.name()));
    }
    return project;
}

PlanPtr generate(const PlanPtr& input, const Named& generator, Site site) {
    if (generator.expr->form != Form::Generator) {
        reject("UNSUPPORTED_GENERATOR.NOT_GENERATOR", "42K0E", "\"{functionName}\" is expected to be a generator.",
               display(generator.expr));
    }
    data::Type row = generator.expr->type;
    if (!generator.aliases.empty() && generator.aliases.size() != row.fields.size()) {
        reject("UDTF_ALIAS_NUMBER_MISMATCH", "42802", "Expected {aliasesSize} aliases, but got {aliasesNames}.",
               row.fields.size(), join(generator.aliases, ","));
    }
    for (auto&& [field, alias] : std::views::zip(row.fields, generator.aliases)) {
        field.name = alias;
    }
    return make(Generate{.kept = input->output, .generator = generator.expr, .made = site.ids.columnsOf(row)}, {input},
                site.line);
}

PlanPtr select(const PlanPtr& input, NamedList columns, Site site) {
    if (anyContains(exprsOf(columns), Form::Aggregate)) {
        Grouping all(input, {}, std::nullopt, site);
        NamedList results = all.over(columns);
        return select(all.plan(), std::move(results), site);
    }
    WindowSteps windows(input, site);
    for (Named& column : columns) {
        if (contains(column.expr, Form::Window)) {
            column = windows.without(column);
        }
    }
    PlanPtr source = withRandomAliasesDrawn(windows.plan(), columns, site);
    NamedList plain;
    for (Named& column : columns) {
        if (column.expr->form == Form::Generator) {
            source = generate(source, column, site);
            plain.append_range(unnamed(source->as<Generate>()->made.list));
        } else {
            plain.push_back(std::move(column));
        }
    }
    return make(projectionOf(source, plain, site.ids), {source}, site.line);
}

PlanPtr filter(const PlanPtr& input, const ExprPtr& condition, int line) {
    requirePlain(condition, "INVALID_WHERE_CONDITION", "42903", "WHERE condition");
    if (condition->type.kind != data::Kind::Boolean) {
        expr::mismatch(*condition, "FILTER_NOT_BOOLEAN",
                       text("Filter expression \"{}\" of type {} is not a boolean.", display(condition),
                            condition->type.quoted()));
    }
    return make(Filter{condition}, {input}, line);
}

PlanPtr sort(const PlanPtr& input, Exprs order, bool global, Site site) {
    // A sort reads its keys more than once, so a random one becomes a column first.
    std::vector<Computed> drawn;
    for (ExprPtr& key : order) {
        requirePlain(key, "UNSUPPORTED_EXPR_FOR_OPERATOR", "42K0E", "sort key");
        key = ascending(key);
        if (!key->deterministic) {
            drawn.push_back(site.ids.computed(key->args[0], "_nondeterministic"));
            key = expr::call(key->name, {drawn.back().column});
        }
    }
    const PlanPtr sorted =
        make(Sort{.order = std::move(order), .global = global}, {addColumns(input, drawn, site.line)}, site.line);
    return drawn.empty() ? sorted : keepColumns(sorted, input->output, site.line);
}

} // namespace crossings::binder
