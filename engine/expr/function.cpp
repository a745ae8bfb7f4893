#include "expr/function.h"

namespace crossings::expr {
namespace {

using data::Kind;
using data::Type;

Type asDecimal(const Type& type) {
    return type.kind == Kind::Decimal
               ? type
               : Type::decimal(
                     std::array{3, 5, 10, 20}.at(std::to_underlying(type.kind) - std::to_underlying(Kind::Byte)), 0);
}

Type widerNumber(const Type& narrow, const Type& wide) {
    if (wide.kind != Kind::Decimal) {
        return wide.isReal() ? Type{Kind::Double} : wide;
    }
    const Type other = asDecimal(narrow);
    const int digits = std::max(other.precision - other.scale, wide.precision - wide.scale);
    const int scale = std::min(std::max(other.scale, wide.scale), data::maxPrecision - digits);
    return Type::decimal(digits + scale, scale);
}

bool castsImplicitly(const Type& from, const Type& to) {
    if (from.kind == Kind::Null || from.sameShape(to)) {
        return true;
    }
    if (from.isNested() || to.isNested()) {
        return from.kind == to.kind &&
               std::ranges::equal(from.fields, to.fields, castsImplicitly, &data::Field::type, &data::Field::type);
    }
    return from.kind == Kind::String || to.kind == Kind::String || (from.isNumeric() && to.isNumeric()) ||
           (from.isMoment() && to.isMoment()) || (from.isInterval() && from.kind == to.kind);
}

} // namespace

data::ColumnPtr Call::argOn(std::size_t index, std::span<const data::RowIndex> some) const {
    if (some.size() == rows()) {
        return arg(index);
    }
    Input part(input, some);
    return evaluate(*expr.args[index], part, context);
}

data::Columns Call::args() const {
    return std::views::iota(0UZ, expr.args.size()) | std::views::transform([&](auto index) { return arg(index); }) |
           std::ranges::to<std::vector>();
}

data::Column Call::result() const {
    auto column = data::Column::of(expr.type);
    column.words.reserve(rows());
    return column;
}

const Function& findFunction(const std::string& name) {
    static const auto table = [] {
        std::unordered_map<std::string, Function> all;
        for (const auto& family :
             {arithmeticFunctions, castFunctions, logicFunctions, stringFunctions, dateFunctions, collectionFunctions,
              aggregateFunctions, arrayFunctions, calendarFunctions, csvFunctions, formattingFunctions,
              intervalFunctions, jsonFunctions, lambdaFunctions, patternFunctions, pivotFunctions, sketchFunctions,
              statisticsFunctions, windowFunctions}) {
            for (Function& function : family()) {
                all.emplace(std::string(function.name), std::move(function));
            }
        }
        for (auto& [name, signature] : readSignatures()) {
            if (!signature.sameAs.empty()) {
                std::string& pattern = all.emplace(name, all.at(signature.sameAs)).first->second.pattern;
                const bool showsName = pattern.starts_with(signature.sameAs + "(");
                const std::string arguments = showsName ? pattern.substr(signature.sameAs.size()) : "({*})";
                pattern = name + arguments;
            }
            all.at(name).parameters = std::move(signature);
        }
        return all;
    }();
    const auto found = table.find(name);
    if (found == table.end()) {
        unsupported("the function {}", name);
    }
    return found->second;
}

void mismatch(const Expr& expr, std::string_view condition, const std::string& explanation) {
    reject(text("DATATYPE_MISMATCH.{}", condition), "42K09",
           "Cannot resolve \"{sqlExpr}\" due to data type mismatch: {explanation}", display(finish(expr)), explanation);
}

void wrongType(const Expr& expr, std::size_t index, std::string_view required) {
    mismatch(expr, "UNEXPECTED_INPUT_TYPE",
             text("The {} parameter requires the {} type, however \"{}\" has the type {}.",
                  index < 3 ? std::array{"first", "second", "third"}.at(index) : text("{}th", index + 1), required,
                  display(expr.args[index]), expr.args[index]->type.quoted()));
}

void coerce(Expr& expr, std::size_t index, const Type& to) {
    if (!castsImplicitly(expr.args[index]->type, to)) {
        wrongType(expr, index, to.quoted());
    }
    expr.args[index] = cast(expr.args[index], to, true, expr.line);
    expr.nullable = expr.nullable || expr.args[index]->nullable;
}

std::optional<Type> widerType(const Type& one, const Type& other) {
    const auto& [narrow, wide] = one.kind <= other.kind ? std::tie(one, other) : std::tie(other, one);
    if (narrow.kind == Kind::Null || (narrow.sameShape(wide) && !wide.isNested())) {
        return wide;
    }
    if (narrow.isNumeric() && wide.isNumeric()) {
        return widerNumber(narrow, wide);
    }
    if (narrow.isMoment() && wide.isMoment()) {
        return wide;
    }
    if (narrow.isInterval() && narrow.kind == wide.kind) {
        return Type::interval(std::min(narrow.firstUnit, wide.firstUnit), std::max(narrow.lastUnit, wide.lastUnit));
    }
    if (wide.kind == Kind::String) {
        return narrow.isIntegral() ? Type{Kind::Long} : narrow.isNumeric() ? Type{Kind::Double} : narrow;
    }
    if (narrow.kind == Kind::String && wide.kind == Kind::Binary) {
        return wide;
    }
    if (narrow.kind != wide.kind || narrow.fields.size() != wide.fields.size()) {
        return std::nullopt;
    }
    Type result = one;
    for (auto&& [field, twin] : std::views::zip(result.fields, other.fields)) {
        const auto type = widerType(field.type, twin.type);
        if (!type || lowered(field.name) != lowered(twin.name)) {
            return std::nullopt;
        }
        const auto nullableAs = [&](const data::Field& from) {
            return cast(attribute(0, "", from.type, from.nullable), *type)->nullable;
        };
        field = {field.name, *type, nullableAs(field) || nullableAs(twin)};
    }
    return result;
}

Type unify(Expr& expr, std::vector<std::size_t> indices) {
    if (indices.empty()) {
        indices.append_range(std::views::iota(0UZ, expr.args.size()));
    }
    std::optional<Type> type = Type{};
    std::vector<std::string> names;
    for (const std::size_t index : indices) {
        type = type.and_then([&](const Type& soFar) { return widerType(soFar, expr.args[index]->type); });
        names.push_back(expr.args[index]->type.quoted());
    }
    if (!type) {
        if (findFunction(expr.name).pattern.starts_with("({0} ") && names.size() == 2) {
            mismatch(expr, "BINARY_OP_DIFF_TYPES",
                     text("the left and right operands of the binary operator have incompatible types ({}).",
                          join(names, " and ")));
        }
        mismatch(expr, "DATA_DIFF_TYPES",
                 text("Input to `{}` should all be the same type, but it's [{}].", expr.name, join(names, ", ")));
    }
    for (const std::size_t index : indices) {
        expr.args[index] = cast(expr.args[index], *type, true, expr.line);
        expr.nullable = expr.nullable || expr.args[index]->nullable;
    }
    return *type;
}

Binder signature(std::vector<Kind> parameters, Kind result, bool alwaysNullable) {
    return [parameters = std::move(parameters), result, alwaysNullable](Expr& expr) {
        for (std::size_t index = 0; index < expr.args.size(); ++index) {
            coerce(expr, index, {parameters[std::min(index, parameters.size() - 1)]});
        }
        expr.type = {result};
        expr.nullable = expr.nullable || alwaysNullable;
    };
}

Function standingFor(std::string name, std::function<ExprPtr(Expr&)> meaning) {
    const auto bind = [meaning = std::move(meaning)](Expr& expr) {
        expr.nullable = false;
        ExprPtr meant = meaning(expr);
        expr.type = meant->type;
        expr.nullable = expr.nullable || meant->nullable;
        expr.args.push_back(std::move(meant));
    };
    const auto describe = [](const Expr& expr, bool ids) {
        return text("{}({})", expr.name, display(Exprs(expr.args.begin(), expr.args.end() - 1), ids));
    };
    return {.name = std::move(name),
            .bind = bind,
            .kernel = [](const Call& call) { return call.arg(call.expr.args.size() - 1); },
            .strict = false,
            .describe = describe,
            .standsForLastArgument = true};
}

data::Column constantOf(const Expr& expr, const ExprPtr& given, const data::Type& type, Text name) {
    if (contains(given, Form::Attribute) || contains(given, Form::Subquery)) {
        mismatch(expr, "NON_FOLDABLE_INPUT", text("the {} should be a constant.", name));
    }
    Context context;
    return *evaluate({cast(given, type)}, {.records = 1}, context)[0];
}

void requireOrderable(const Expr& expr, const Type& type) {
    if (type.contains(Kind::Map)) {
        mismatch(expr, "INVALID_ORDERING_TYPE",
                 text("The `{}` does not support ordering on type {}.", expr.name, type.quoted()));
    }
}

} // namespace crossings::expr
