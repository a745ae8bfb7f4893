#include "expr/function.h"

/// Functions that take a function. Its body runs on all the elements of a batch at once, as if they were rows.
namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;
using data::RowIndex;
using data::Type;

/// A lambda's arguments are its body, and then its variables.
data::ColumnPtr applied(const Call& call, std::size_t index, std::span<const RowIndex> owners,
                        const data::Columns& values) {
    const Exprs& parts = call.expr.args[index]->args;
    Input elements(call.input, owners);
    for (const auto& [variable, value] : std::views::zip(parts | std::views::drop(1), values)) {
        elements.variables[variable->id] = value;
    }
    return evaluate(*parts[0], elements, call.context);
}

void bindOverElements(Expr& expr) {
    if (expr.args[0]->type.kind != Kind::Array || expr.args.back()->name != "lambdafunction") {
        wrongType(expr, 0, "\"ARRAY\"");
    }
    const Expr& function = *expr.args[1];
    const bool tests = expr.name == "exists" || expr.name == "forall";
    if (expr.name != "transform" && function.type.kind != Kind::Boolean) {
        wrongType(expr, 1, "\"BOOLEAN\"");
    }
    expr.type = tests                   ? function.type
                : expr.name == "filter" ? expr.args[0]->type
                                        : Type::arrayOf(function.type, function.nullable);
    expr.nullable = expr.args[0]->nullable || (tests && function.nullable);
}

data::ColumnPtr overElements(const Call& call) {
    const auto array = call.arg(0);
    std::vector<RowIndex> owners;
    Column positions{{Kind::Int}};
    for (std::size_t row = 0; row < call.rows(); ++row) {
        for (Integer position = 0; owners.size() < array->end(row); ++position) {
            owners.push_back(RowIndex(row));
            positions.push(position);
        }
    }
    const auto results = applied(call, 1, owners, {{array, array->children.data()}, data::share(std::move(positions))});
    if (call.expr.name == "transform") {
        return data::share({call.expr.type, array->size, array->nulls, array->words, {}, {*results}});
    }
    const bool decisive = call.expr.name != "forall";
    return eachRow(call, {array}, [&](Column& out, std::size_t row) {
        bool found = false;
        bool anyNull = false;
        for (std::size_t part = array->begin(row); part < array->end(row); ++part) {
            const bool hit = !results->isNull(part) && (results->integer(part) != 0) == decisive;
            found = found || hit;
            anyNull = anyNull || results->isNull(part);
            if (hit && !out.children.empty()) {
                out.children[0].append(array->children[0], part);
            }
        }
        !out.children.empty() ? out.close() : !found && anyNull ? out.pushNull() : out.push(found == decisive);
    });
}

void bindFold(Expr& expr) {
    if (expr.args[2]->name != "lambdafunction" || !expr.args[2]->type.sameShape(expr.args[1]->type)) {
        wrongType(expr, 2, expr.args[1]->type.quoted());
    }
    std::tie(expr.type, expr.nullable) = std::pair(expr.args.back()->type, true);
}

/// Takes one element of every array in each round.
data::ColumnPtr fold(const Call& call) {
    const auto array = call.arg(0);
    Column sums = *call.arg(1);
    std::vector<RowIndex> rows(std::from_range, std::views::iota(RowIndex(), RowIndex(call.rows())));
    std::vector<RowIndex> latest = rows;
    std::erase_if(rows, [&](RowIndex row) { return array->isNull(row); });
    std::vector<RowIndex> active = rows;
    const auto sumsOf = [&](const auto& some) {
        return data::share(
            data::take(sums, std::vector(std::from_range,
                                         some | std::views::transform([&](RowIndex row) { return latest[row]; }))));
    };
    for (std::size_t step = 0;
         (std::erase_if(active, [&](RowIndex row) { return array->begin(row) + step >= array->end(row); }),
          !active.empty());
         ++step) {
        const std::vector parts(std::from_range, active | std::views::transform([&](RowIndex row) {
                                                     return RowIndex(array->begin(row) + step);
                                                 }));
        const auto next =
            applied(call, 2, active, {sumsOf(active), data::share(data::take(array->children[0], parts))});
        for (const auto [index, row] : active | std::views::enumerate) {
            latest[row] = RowIndex(sums.size);
            sums.append(*next, index);
        }
    }
    const auto results = call.expr.args.size() > 3 ? applied(call, 3, rows, {sumsOf(rows)}) : sumsOf(rows);
    std::size_t next = 0;
    return eachRow(call, {array}, [&](Column& out, std::size_t) { out.append(*results, next++); });
}

} // namespace

std::vector<data::Field> lambdaParameters(const std::string& function, const Exprs& before) {
    static const std::set<std::string> overElements{"transform", "filter", "exists", "forall"};
    const bool folds = (function == "aggregate" || function == "reduce") && before.size() >= 2;
    if (!folds && (!overElements.contains(function) || before.size() != 1)) {
        unsupported("a lambda at this place in {}", function);
    }
    const Type& array = before[0]->type;
    if (array.kind != Kind::Array) {
        reject("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "42K09",
               "The first parameter requires the \"ARRAY\" type, however \"{inputSql}\" has the type {inputType}.",
               display(before[0]), array.quoted());
    }
    if (!folds) {
        return {array.fields[0], {"position", {Kind::Int}, false}};
    }
    const data::Field sum{"sum", before[1]->type.allNullable(), true};
    return before.size() == 2 ? std::vector{sum, array.fields[0]} : std::vector{sum};
}

ExprPtr lambdaVariable(int id, const data::Field& field) {
    // Not deterministic, so that nothing works it out ahead.
    return finish({.name = "namedlambdavariable",
                   .type = field.type,
                   .nullable = field.nullable,
                   .id = id,
                   .deterministic = false});
}

Functions lambdaFunctions() {
    Functions all{
        {"namedlambdavariable", {}, [](const Call& call) { return call.input.variable(call.expr.id); }},
        {"lambdafunction",
         [](Expr& expr) { std::tie(expr.type, expr.nullable) = std::tie(expr.args[0]->type, expr.args[0]->nullable); },
         [](const Call&) -> data::ColumnPtr {
             reject("INVALID_LAMBDA_FUNCTION_CALL", "", "A lambda should only be used in a higher order function.");
         },
         {},
         false},
        {"aggregate", bindFold, fold, {}, false},
    };
    for (const char* name : {"transform", "filter", "exists", "forall"}) {
        all.push_back({name, bindOverElements, overElements});
    }
    return all;
}

} // namespace crossings::expr
