#include "codec/spark_hash.h"
#include "data/decimal.h"
#include "expr/intervals.h"
#include "expr/strict_math.h"

#include <cmath>
#include <random>

namespace crossings::expr {
namespace {

using data::Kind;
using data::Type;
using data::Wide;

[[noreturn]] void overflow(Kind kind) {
    failWith(
        {ErrorKind::Arithmetic, kind < Kind::Int ? "BINARY_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW", "22003"},
        "{type} overflow.",
        std::array{"byte", "short", "integer", "long"}.at(std::to_underlying(kind) - std::to_underlying(Kind::Byte)));
}

/// An interval is held as a whole number of months or microseconds.
Kind wholeKindOf(const Type& type) {
    if (!type.isInterval()) {
        return type.kind;
    }
    return type.kind == Kind::YearMonth ? Kind::Int : Kind::Long;
}

Integer narrowed(Wide value, Kind kind) {
    const Wide limit = Wide{1} << ((8 << (std::to_underlying(kind) - std::to_underlying(Kind::Byte))) - 1);
    if (value < -limit || value >= limit) {
        overflow(kind);
    }
    return static_cast<Integer>(value);
}

template <class Number>
Number divisor(Number value, char operation) {
    if (value == 0) {
        failWith({ErrorKind::Arithmetic, operation == '/' ? "DIVIDE_BY_ZERO" : "REMAINDER_BY_ZERO", "22012"},
                 "{operation} by zero. Use `when` to return NULL instead.",
                 operation == '/' ? "Division" : "Remainder");
    }
    return value;
}

Wide decimalOrThrow(std::optional<Wide> digits, const Type& type) {
    if (!digits) {
        failWith({ErrorKind::Arithmetic, "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "22003"},
                 "The result cannot be represented as Decimal({precision}, {scale}).", type.precision, type.scale);
    }
    return *digits;
}

/// A whole number meets a decimal with the digits of its type, or if it is a literal, with just its own.
Type decimalFor(const ExprPtr& operand) {
    if (operand->form == Form::Literal && operand->type.isIntegral() && !operand->nullable) {
        const std::string digits = std::to_string(operand->value.integer(0));
        return Type::decimal(int(digits.size()) - (digits.starts_with('-') ? 1 : 0), 0);
    }
    return operand->type.kind == Kind::Decimal ? operand->type : widerType(operand->type, Type::decimal(1, 0)).value();
}

Type decimalResult(char operation, const Type& a, const Type& b) {
    const int wholeA = a.precision - a.scale;
    const int wholeB = b.precision - b.scale;
    const int scale = operation == '*'   ? a.scale + b.scale
                      : operation == '/' ? std::max(6, a.scale + b.precision + 1)
                                         : std::max(a.scale, b.scale);
    const int whole = operation == '*'   ? wholeA + wholeB + 1
                      : operation == '/' ? wholeA + b.scale
                      : operation == '%' ? std::min(wholeA, wholeB)
                                         : std::max(wholeA, wholeB) + 1;
    // Past 38 digits, Spark gives up digits after the point, but keeps six.
    return Type::decimal(whole + scale, whole + scale <= data::maxPrecision
                                            ? scale
                                            : std::max(data::maxPrecision - whole, std::min(scale, 6)));
}

Binder binary(char operation) {
    return [operation](Expr& expr) {
        const auto either = [&](auto test) { return std::ranges::any_of(expr.args, test, &Expr::type); };
        const auto isExact = [](const Type& type) { return type.isNumeric() && !type.isReal(); };
        if (const ExprPtr ofTime = arithmeticOfTime(operation, expr)) {
            expr = *ofTime;
            return;
        }
        if (either([](const Type& type) { return type.kind == Kind::Decimal; }) &&
            std::ranges::all_of(expr.args, isExact, &Expr::type)) {
            std::ranges::for_each(expr.args, [&](ExprPtr& arg) { arg = cast(arg, decimalFor(arg), true, expr.line); });
            expr.type = decimalResult(operation, expr.args[0]->type, expr.args[1]->type);
            expr.nullable = operation == '/' || operation == '%' || std::ranges::any_of(expr.args, &Expr::nullable);
            return;
        }
        expr.type = unify(expr);
        const bool addsIntervals = expr.type.isInterval() && (operation == '+' || operation == '-');
        if (!expr.type.isNumeric() && expr.type.kind != Kind::Null && !addsIntervals) {
            mismatch(expr, "BINARY_OP_WRONG_TYPE",
                     text("the binary operator requires the input type \"NUMERIC\", not {}.", expr.type.quoted()));
        }
        if (expr.type.kind == Kind::Null || (operation == '/' && expr.type.kind != Kind::Decimal)) {
            signature({Kind::Double}, Kind::Double)(expr);
        }
        expr.nullable = expr.nullable || operation == '/' || operation == '%';
    };
}

template <char Operation, bool Positive = false>
data::ColumnPtr calculate(const Call& call) {
    const Type& type = call.expr.type;
    if (type.kind == Kind::Decimal) {
        return mapRows<Wide, Wide>(call, [&](Wide a, Wide b) {
            const data::Decimal right{Operation == '/' || Operation == '%' ? divisor(b, Operation) : b,
                                      call.expr.args[1]->type.scale};
            const auto result = data::calculate(Operation, {a, call.expr.args[0]->type.scale}, right, type);
            return decimalOrThrow(
                Positive && result < 0 && b > 0 ? data::calculate('+', {*result, type.scale}, right, type) : result,
                type);
        });
    }
    if (type.isReal()) {
        return mapRows<double, double>(call, [](double a, double b) {
            if constexpr (Operation == '%') {
                const double rest = std::fmod(a, divisor(b, Operation));
                return Positive && rest < 0 ? std::fmod(rest + b, b) : rest;
            }
            return Operation == '+'   ? a + b
                   : Operation == '-' ? a - b
                   : Operation == '*' ? a * b
                                      : a / divisor(b, Operation);
        });
    }
    return mapRows<Integer, Integer>(call, [kind = wholeKindOf(type)](Integer a, Integer b) {
        if constexpr (Operation == '%') {
            const Integer rest = divisor(b, Operation) == -1 ? 0 : a % b;
            return Positive && rest < 0 && b > 0 ? rest + b : rest;
        }
        return narrowed(Operation == '+' ? Wide{a} + b : Operation == '-' ? Wide{a} - b : Wide{a} * b, kind);
    });
}

void bindNumber(Expr& expr) {
    if (!expr.args[0]->type.isNumeric()) {
        coerce(expr, 0, {Kind::Double});
    }
    expr.type = expr.args[0]->type;
}

void bindSigned(Expr& expr) {
    if (expr.args[0]->type.isInterval()) {
        expr.type = expr.args[0]->type;
    } else {
        bindNumber(expr);
    }
}

template <bool Absolute>
data::ColumnPtr negate(const Call& call) {
    if (call.expr.type.isReal()) {
        return mapRows<double>(call, [](double value) { return Absolute ? std::abs(value) : -value; });
    }
    const auto flipped = [](Wide value) { return Absolute && value > 0 ? value : -value; };
    return call.expr.type.kind == Kind::Decimal ? mapRows<Wide>(call, flipped)
                                                : mapRows<Integer>(call, [&](Integer value) {
                                                      return narrowed(flipped(value), wholeKindOf(call.expr.type));
                                                  });
}

void bindWhole(Expr& expr) {
    bindNumber(expr);
    const Type from = expr.type;
    coerce(expr, 0, from.isReal() ? Type{Kind::Double} : from.isIntegral() ? Type{Kind::Long} : from);
    expr.type = from.kind != Kind::Decimal ? Type{Kind::Long}
                : from.scale == 0          ? from
                                           : Type::decimal(from.precision - from.scale + 1, 0);
    expr.nullable = true;
}

template <int Direction>
data::ColumnPtr toWhole(const Call& call) {
    const Type& from = call.expr.args[0]->type;
    if (from.kind == Kind::Decimal) {
        return mapRows<Wide>(call, [unit = data::powerOfTen(from.scale)](Wide value) {
            return (value / unit) + ((value % unit) * Direction > 0 ? Direction : 0);
        });
    }
    return from.isIntegral() ? call.arg(0) : mapRows<double>(call, [](double value) {
        const double whole = Direction > 0 ? std::ceil(value) : std::floor(value);
        return std::isnan(whole) ? 0 : whole >= 0x1p63 ? INT64_MAX : whole <= -0x1p63 ? INT64_MIN : Integer(whole);
    });
}

void bindRound(Expr& expr) {
    if (expr.args[1]->form != Form::Literal || expr.args[1]->type.kind != Kind::Int || expr.args[1]->nullable ||
        std::abs(expr.args[1]->value.integer(0)) > 30) {
        unsupported("round with a scale other than a whole number from -30 to 30");
    }
    bindNumber(expr);
    if (const int digits = int(expr.args[1]->value.integer(0)); expr.type.kind == Kind::Decimal) {
        const int whole = expr.type.precision - expr.type.scale + 1;
        const int scale = std::clamp(digits, 0, expr.type.scale);
        expr.type = Type::decimal(digits < 0 ? std::max(whole, 1 - digits) : whole + scale, scale);
    }
    expr.nullable = true;
}

/// Half up, on the digits that the number prints with, as Spark does by way of BigDecimal.
data::ColumnPtr round(const Call& call) {
    const int digits = int(call.expr.args[1]->value.integer(0));
    const Type& type = call.expr.type;
    const auto rounded = [digits](data::Decimal value) {
        return value.scale <= digits
                   ? value
                   : data::Decimal{data::rescale({value.digits, value.scale - digits}, Type::decimal(38, 0)).value(),
                                   digits};
    };
    if (type.isReal()) {
        return mapRows<double>(call, [&](double value) {
            if (!std::isfinite(value)) {
                return value;
            }
            const auto result = rounded(data::parseDecimal(data::showReal(value, false)).value());
            return data::parseReal(text("{}e{}", data::showDecimal({result.digits, 0}), -result.scale),
                                   type.kind == Kind::Float)
                .value();
        });
    }
    if (type.kind == Kind::Decimal) {
        return mapRows<Wide>(call, [&](Wide value) {
            return decimalOrThrow(data::rescale(rounded({value, call.expr.args[0]->type.scale}), type), type);
        });
    }
    return mapRows<Integer>(call, [&](Integer value) {
        return narrowed(data::rescale(rounded({value, 0}), Type::decimal(38, 0)).value(), type.kind);
    });
}

/// For values that follow from the task, not from the row.
Binder ofTask(Kind result) {
    return [result](Expr& expr) {
        std::tie(expr.type, expr.nullable, expr.deterministic) = std::tuple(Type{result}, false, false);
    };
}

void bindRandom(Expr& expr) {
    if (expr.args.empty()) {
        expr.args.push_back(literal(Kind::Long, Integer{std::random_device()()}));
    }
    if (expr.args[0]->form != Form::Literal || !expr.args[0]->type.isIntegral()) {
        wrongType(expr, 0, "constant \"BIGINT\"");
    }
    ofTask(Kind::Double)(expr);
}

void bindHash(Expr& expr) {
    if (std::ranges::any_of(expr.args, [](auto& arg) { return arg->type.contains(Kind::Map); })) {
        mismatch(expr, "HASH_MAP_TYPE", "Input to the function `hash` cannot contain elements of the \"MAP\" type.");
    }
    std::tie(expr.type, expr.nullable) = std::pair(Type{Kind::Int}, false);
}

Function logarithm(const char* name, const char* pattern, double (*function)(double)) {
    return {name, signature({Kind::Double}, Kind::Double, true), rowwise<double>([function](double value) {
                return value <= 0 ? std::nullopt : std::optional(function(value));
            }),
            pattern};
}

void bindBits(Expr& expr) {
    expr.type = unify(expr);
    if (!expr.type.isIntegral()) {
        wrongType(expr, 0, "\"INTEGRAL\"");
    }
}

Function bitwise(const char* name, auto operation) {
    return {name, bindBits,
            rowwise<Integer, Integer>([=](Integer left, Integer right) { return Integer{operation(left, right)}; }),
            text("({{0}} {} {{1}})", name)};
}

} // namespace

Functions arithmeticFunctions() {
    const Binder ofDoubles = signature({Kind::Double}, Kind::Double, true);
    return {
        {"+", binary('+'), calculate<'+'>, "({0} + {1})"},
        {"-", binary('-'), calculate<'-'>, "({0} - {1})"},
        {"*", binary('*'), calculate<'*'>, "({0} * {1})"},
        {"/", binary('/'), calculate<'/'>, "({0} / {1})"},
        {"%", binary('%'), calculate<'%'>, "({0} % {1})"},
        {"pmod", binary('%'), calculate<'%', true>},
        {"negative", bindSigned, negate<false>},
        {"minus_sign", bindSigned, negate<false>, "(- {0})"},
        {"plus_sign", bindSigned, [](const Call& call) { return call.arg(0); }, "(+ {0})"},
        {"abs", bindSigned, negate<true>},
        {"floor", bindWhole, toWhole<-1>, "FLOOR({0})"},
        {"ceil", bindWhole, toWhole<1>, "CEIL({0})"},
        {"round", bindRound, round},
        {"sqrt", ofDoubles, rowwise<double>([](double value) { return std::sqrt(value); }), "SQRT({0})"},
        {"power", signature({Kind::Double}, Kind::Double), rowwise<double, double>([](double base, double power) {
             return std::isnan(power) || (std::abs(base) == 1 && std::isinf(power))
                        ? NAN
                        : std::pow(base, power); // Java's two exceptions
         }),
         "POWER({0}, {1})"},
        {"exp", ofDoubles, rowwise<double>([](double value) { return strictExp(value); }), "EXP({0})"},
        logarithm("ln", "ln({0})", strictLog),
        logarithm("log10", "LOG10({0})", strictLog10),
        logarithm("log2", "LOG2({0})", [](double value) { return strictLog(value) / std::numbers::ln2; }),
        {"log",
         [=](Expr& expr) {
             (expr.args.insert(expr.args.begin(), 2 - expr.args.size(), literal(Kind::Double, std::numbers::e)),
              ofDoubles(expr));
         },
         rowwise<double, double>([](double base, double value) {
             return base <= 0 || value <= 0 ? std::nullopt : std::optional(strictLog(value) / strictLog(base));
         }),
         "LOG({*})"},
        bitwise("&", std::bit_and()),
        bitwise("|", std::bit_or()),
        bitwise("^", std::bit_xor()),
        {"~", bindBits, rowwise<Integer>([](Integer value) { return ~value; }), "~{0}"},
        {"div",
         [](Expr& expr) {
             bindBits(expr);
             signature({Kind::Long}, Kind::Long, true)(expr);
         },
         rowwise<Integer, Integer>(
             [](Integer left, Integer right) { return narrowed(Wide{left} / divisor(right, '/'), Kind::Long); }),
         "({0} div {1})"},
        standingFor("try_divide",
                    [](Expr& expr) {
                        return call("/",
                                    {expr.args[0], call("nullif", {expr.args[1], literal(Kind::Int, Integer{0})})});
                    }),
        {"if", [](Expr& expr) { findFunction("when").bind(expr); },
         [](const Call& call) { return findFunction("when").kernel(call); }, "(IF({*}))", false},
        standingFor("typeof", [](Expr& expr) { return literal(Kind::String, Text(expr.args[0]->type.name())); }),
        standingFor(
            "nullif",
            [](Expr& expr) { return call("when", {call("=", expr.args), nullOf(expr.args[0]->type), expr.args[0]}); }),
        {"hash",
         bindHash,
         [](const Call& call) {
             const auto hashes = codec::hashRows(call.args(), call.rows());
             return eachRow(call, {}, [&](data::Column& out, std::size_t row) { out.push(Integer{hashes[row]}); });
         },
         {},
         false},
        {"spark_partition_id", ofTask(Kind::Int),
         [](const Call& call) { return mapRows<>(call, [&] { return Integer{call.context.partition}; }); },
         "SPARK_PARTITION_ID()"},
        {"monotonically_increasing_id", ofTask(Kind::Long),
         [](const Call& call) {
             auto& next = call.context.stateOf<Integer>(call.expr, Integer{call.context.partition} << 33);
             return mapRows<>(call, [&] { return next++; });
         }},
        {"rand", bindRandom,
         [](const Call& call) {
             auto& random = call.context.stateOf<codec::XorShiftRandom>(call.expr, call.expr.args[0]->value.integer(0) +
                                                                                       call.context.partition);
             return mapRows<>(call, [&] { return random.nextDouble(); });
         }},
    };
}

} // namespace crossings::expr
