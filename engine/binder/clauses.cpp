#include "binder/binding.h"

namespace crossings::binder {
namespace {

/// With any hidden keys that the columns name.
PlanPtr selectFrom(const PlanPtr& input, NamedList columns, Site site) {
    const PlanPtr source = exposing(input, exprsOf(columns));
    return select(source, std::move(columns), site);
}

PlanPtr hidingAgain(const PlanPtr& plan, const PlanPtr& input) {
    return plan->output.size() == input->output.size() ? plan : keepColumns(plan, input->output, plan->line);
}

} // namespace

PlanPtr Binding::bind(const syntax::Select& step, int line) {
    const PlanPtr input = relation(*step.input);
    return selectFrom(input, selectList(step.columns, Scope::over(input)), at(line));
}

PlanPtr Binding::bind(const syntax::WithColumns& step, int line) {
    const PlanPtr input = relation(*step.input);
    NamedList all = unnamed(input->output);
    for (const Named& added : selectList(step.columns, Scope::over(input))) {
        const Exprs replaced = columnsNamed(input->output, added.name());
        for (std::size_t index = 0; !replaced.empty() && index < input->output.size(); ++index) {
            if (std::ranges::contains(replaced, input->output[index])) {
                all[index] = added;
            }
        }
        if (replaced.empty()) {
            all.push_back(added);
        }
    }
    return selectFrom(input, std::move(all), at(line));
}

/// To drop what is not there is no fault.
PlanPtr Binding::bind(const syntax::Drop& step, int line) {
    const PlanPtr input = relation(*step.input);
    std::set<int> dropped;
    for (const std::string& name : step.names) {
        dropped.merge(idsOf(columnsNamed(input->output, name)));
    }
    for (const syntax::ExpressionPtr& column : step.columns) {
        if (const auto* ofFrame = std::get_if<syntax::FrameColumn>(&column->node)) {
            dropped.insert(ofFrame->id);
        } else if (const auto* name = std::get_if<syntax::Name>(&column->node)) {
            const auto found = Scope::over(input).find(name->parts, line);
            if (found && found->expr->form == Form::Attribute) {
                dropped.insert(found->expr->id);
            }
        }
    }
    return keepColumns(
        input, those(input->output, [&](const ExprPtr& column) { return !dropped.contains(column->id); }), line);
}

PlanPtr Binding::bind(const syntax::Rename& step, int line) {
    const PlanPtr input = relation(*step.input);
    if (step.names.size() != input->output.size()) {
        reject(
            "ASSIGNMENT_ARITY_MISMATCH", "42802",
            "The number of columns doesn't match: there are {numTarget}, which are {columns}, and {numExpr} new names.",
            input->output.size(), quoted(input->output), step.names.size());
    }
    NamedList all = unnamed(input->output);
    for (auto&& [column, name] : std::views::zip(all, step.names)) {
        if (name) {
            column.aliases = {*name};
        }
    }
    return make(projectionOf(input, all, ids_), {input}, line);
}

PlanPtr Binding::bind(const syntax::LateralView& step, int line) {
    const PlanPtr input = relation(*step.input);
    const NamedList made = columns(*step.generator, Scope::over(input));
    NamedList all = unnamed(input->output);
    all.append_range(made);
    const PlanPtr rows = made.size() == 1 ? generate(input, made[0], at(line)) : select(input, all, at(line));
    Exprs output = rows->output;
    for (ExprPtr& column : output | std::views::drop(input->output.size())) {
        column = std::make_shared<expr::Expr>(*column);
        column->qualifier = step.name;
    }
    return keepColumns(rows, output, line);
}

Reached Binding::reaching(const PlanPtr& input, const syntax::Expressions& expressions) {
    Scope scope = Scope::over(input, Reach::Dropped);
    if (const PlanPtr aggregate = aggregateBeneath(input)) {
        scope.insideAggregates = std::make_shared<const Scope>(Scope::over(aggregate->child()));
    }
    return reachDown(input, values(expressions, scope), ids_);
}

PlanPtr Binding::bind(const syntax::Filter& step, int line) {
    const PlanPtr input = relation(*step.input);
    const auto [source, conditions] = reaching(input, {step.condition});
    return hidingAgain(filter(source, conditions.at(0), line), input);
}

PlanPtr Binding::bind(const syntax::Distinct& step, int line) {
    const PlanPtr input = relation(*step.input);
    requireComparable(input->output);
    return make(Distinct{}, {input}, line);
}

PlanPtr Binding::bind(const syntax::DropDuplicates& step, int line) {
    const PlanPtr input = relation(*step.input);
    Exprs keys = step.names ? Exprs() : input->output;
    for (const std::string& name : step.names.value_or(syntax::Names())) {
        const Exprs found = columnsNamed(input->output, name);
        if (found.empty()) {
            rejectUnresolved({name}, input->output);
        }
        keys.append_range(found);
    }
    requireComparable(keys);
    return make(Deduplicate{keys}, {input}, line);
}

PlanPtr Binding::bind(const syntax::Sort& step, int line) {
    const PlanPtr input = relation(*step.input);
    const auto [source, keys] = reaching(input, step.keys);
    return hidingAgain(sort(source, keys, step.everywhere, at(line)), input);
}

Count Binding::rowCount(const syntax::Expression& expression, std::string_view clause) {
    const Count count = wholeNumber(expression);
    if (count < 0) {
        reject("INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", "42K0E",
               "The {name} expression must be equal to or greater than 0, but got {v}.", clause, count);
    }
    return count;
}

PlanPtr Binding::bind(const syntax::Limit& step, int line) {
    return make(Limit{rowCount(*step.count, "limit")}, {relation(*step.input)}, line);
}

PlanPtr Binding::bind(const syntax::Offset& step, int line) {
    return make(Offset{rowCount(*step.count, "offset")}, {relation(*step.input)}, line);
}

PlanPtr Binding::bind(const syntax::Repartition& step, int line) {
    const PlanPtr input = relation(*step.input);
    auto [source, keys] = reaching(input, step.keys);
    Spread spread = Spread::RoundRobin;
    if (step.byRange) {
        spread = Spread::Range;
        keys = mapped(keys, ascending);
    } else if (!keys.empty()) {
        spread = Spread::Hash;
        requirePlain(expr::call("hash", keys), "UNSUPPORTED_EXPR_FOR_OPERATOR", "42K0E", "partitioning");
    }
    return hidingAgain(make(Repartition{.spread = spread, .keys = keys, .partitions = step.partitions}, {source}, line),
                       input);
}

PlanPtr Binding::bind(const syntax::Coalesce& step, int line) {
    return make(Coalesce{step.partitions}, {relation(*step.input)}, line);
}

PlanPtr Binding::bind(const syntax::Hint& step, int line) {
    return make(Hint{step.hint}, {relation(*step.input)}, line);
}

PlanPtr Binding::bind(const syntax::SetOperation& step, int line) {
    const PlanPtr left = relation(*step.left);
    return combine(left, relation(*step.right), step.operation, step.keepsRepeats, at(line));
}

PlanPtr Binding::bind(const syntax::MapInPython& step, int line) {
    const PlanPtr input = relation(*step.input);
    const Scope scope = Scope::over(input);
    const ExprPtr function = value(*step.function, scope);
    return make(
        MapInPython{.keys = values(step.keys, scope), .function = function, .output = ids_.columnsOf(function->type)},
        {input}, line);
}

} // namespace crossings::binder
