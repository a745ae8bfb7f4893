#include "data/decimal.h"
#include "expr/intervals.h"

#include <cmath>

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;
using data::Type;

/// As SQL writes a number of the type.
const char* suffixOf(const Type& type) {
    if (type.kind == Kind::Long) {
        return "L";
    }
    return type.kind == Kind::Double ? "D" : "";
}
using data::Wide;

/// Spark's table for ANSI mode.
bool canCast(const Type& from, const Type& to) {
    if (from.kind == Kind::Null || to.kind == Kind::String || from.sameShape(to)) {
        return true;
    }
    if (from.isNested() || to.isNested()) {
        return from.kind == to.kind &&
               std::ranges::equal(from.fields, to.fields, canCast, &data::Field::type, &data::Field::type);
    }
    const auto pair = [&](auto first, auto second) {
        return (first(from) && second(to)) || (first(to) && second(from));
    };
    const auto is = [](Kind kind) { return [kind](const Type& type) { return type.kind == kind; }; };
    const auto numeric = std::mem_fn(&Type::isNumeric);
    return (from.kind == Kind::String && to.kind != Kind::Null) || pair(numeric, numeric) ||
           pair(numeric, is(Kind::Boolean)) || pair(numeric, is(Kind::Timestamp)) ||
           (from.isMoment() && to.isMoment()) || (from.isInterval() && from.kind == to.kind) ||
           pair(std::mem_fn(&Type::isInterval), [](const Type& type) { return type.isNumeric() && !type.isReal(); });
}

/// Cast.forceNullable, which decides what printSchema says even though ANSI mode throws instead.
bool mayBecomeNull(const Type& from, const Type& to) {
    if (from.kind == Kind::Null || from.sameShape(to) || to.isBytes() || to.isNested()) {
        return false;
    }
    if (to.kind == Kind::Decimal) {
        const int digits = from.kind == Kind::Decimal ? from.precision - from.scale + (from.scale > to.scale ? 1 : 0)
                           : from.kind <= Kind::Long  ? std::array{0, 1, 3, 5, 10, 20}.at(std::to_underlying(from.kind))
                                                      : data::maxPrecision + 1;
        return digits > to.precision - to.scale;
    }
    return from.kind == Kind::String || (from.isReal() && to.kind == Kind::Timestamp) ||
           (from.kind == Kind::Timestamp && to.kind >= Kind::Byte && to.kind <= Kind::Int) ||
           (from.isNumeric() && !from.isIntegral() && to.isIntegral());
}

bool fits(Wide value, Kind kind) {
    const int bits = 8 << (std::to_underlying(kind) - std::to_underlying(Kind::Byte));
    return value >= -(Wide{1} << (bits - 1)) && value < (Wide{1} << (bits - 1));
}

Text withoutBlanks(Text words) {
    const auto isBlank = [](unsigned char letter) { return letter <= ' ' || letter == 127; };
    const auto* first = std::ranges::find_if_not(words, isBlank);
    return {first, std::max(first, std::ranges::find_if_not(words | std::views::reverse, isBlank).base())};
}

ErrorKind malformedAs(const Type& type) {
    if (type.isNumeric()) {
        return ErrorKind::NumberFormat;
    }
    return type.isMoment() ? ErrorKind::DateTime : ErrorKind::Runtime;
}

class Caster {
public:
    explicit Caster(const data::Zone& zone) : zone_(zone) {}

    /// False, with nothing added, if the value is malformed or does not fit.
    bool push(const Column& from, std::size_t row, Column& to) const {
        const Kind source = from.type.kind;
        const Kind target = to.type.kind;
        if (from.isNull(row) ||
            (source == target && source != Kind::Decimal && !to.type.isNested() && !to.type.isInterval())) {
            to.append(from, row);
        } else if (to.type.isBytes()) {
            data::appendText(from, row, zone_, false, to.bytes);
            to.close();
        } else if (to.type.isNested()) {
            for (std::size_t part = from.begin(row); part < from.end(row); ++part) {
                for (auto&& [inner, outer] : std::views::zip(from.children, to.children)) {
                    pushOrThrow(inner, part, outer);
                }
            }
            to.close();
        } else if (source == Kind::String) {
            return fromText(withoutBlanks(from.string(row)), to);
        } else if (from.type.isMoment() && to.type.isMoment()) {
            to.push(fromClock(onClock(from.integer(row), source), target));
        } else if (from.type.isInterval()) {
            return fromInterval(from.integer(row), from.type, to);
        } else if (from.type.isReal()) {
            return fromReal(from.real(row), to);
        } else if (source == Kind::Timestamp) {
            return fromExact(to.type.isIntegral()
                                 ? data::Decimal{data::floorDivide(from.integer(row), data::microsPerSecond), 0}
                                 : data::Decimal{from.integer(row), 6},
                             to);
        } else {
            return fromExact({source == Kind::Decimal ? from.decimal(row) : from.integer(row), from.type.scale}, to);
        }
        return true;
    }

    void pushOrThrow(const Column& from, std::size_t row, Column& to) const {
        if (push(from, row, to)) {
            return;
        }
        std::string value;
        data::appendText(from, row, zone_, false, value);
        if (to.type.kind == Kind::Decimal && data::parseDecimal(withoutBlanks(value))) {
            failWith({ErrorKind::Arithmetic, "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "22003"},
                     "{value} cannot be represented as Decimal({precision}, {scale}).", value, to.type.precision,
                     to.type.scale);
        }
        if (from.type.kind == Kind::String) {
            failWith({malformedAs(to.type), "CAST_INVALID_INPUT", "22018"},
                     "The value '{expression}' of the type \"STRING\" cannot be cast to {targetType} because it is "
                     "malformed. Correct the value as per the syntax, or change its target type. Use `try_cast` to "
                     "tolerate malformed input and return NULL instead.",
                     value, to.type.quoted());
        }
        failWith({ErrorKind::Arithmetic, "CAST_OVERFLOW", "22003"},
                 "The value {value}{suffix} of the type {sourceType} cannot be cast to {targetType} due to an "
                 "overflow. Use `try_cast` to tolerate overflow and return NULL instead.",
                 value, suffixOf(from.type), from.type.quoted(), to.type.quoted());
    }

private:
    template <class Value>
    static bool pushIf(const std::optional<Value>& value, Column& to) {
        if (value) {
            to.push(*value);
        }
        return value.has_value();
    }

    Integer onClock(Integer moment, Kind kind) const {
        if (kind == Kind::Date) {
            return moment * data::microsPerDay;
        }
        return kind == Kind::Timestamp ? zone_.toLocal(moment) : moment;
    }

    Integer fromClock(Integer local, Kind kind) const {
        if (kind == Kind::Date) {
            return data::floorDivide(local, data::microsPerDay);
        }
        return kind == Kind::Timestamp ? zone_.fromLocal(local) : local;
    }

    /// As a number, an interval is a count of its last unit.
    static bool fromInterval(Integer amount, const Type& type, Column& to) {
        if (to.type.isInterval()) {
            to.push(to.type.lastUnit == data::TimeUnit::Second ? amount
                                                               : amount - (amount % lengthOf(to.type.lastUnit)));
            return true;
        }
        return fromExact(type.lastUnit == data::TimeUnit::Second ? data::Decimal{amount, 6}
                                                                 : data::Decimal{amount / lengthOf(type.lastUnit), 0},
                         to);
    }

    static bool toInterval(data::Decimal count, Column& to) {
        Wide scaled = 0;
        if (__builtin_mul_overflow(count.digits, 2 * lengthOf(to.type.lastUnit), &scaled)) {
            return false;
        }
        const Wide amount = roundedQuotient(scaled / 2, data::powerOfTen(count.scale));
        return pushIf(fits(amount, to.type.kind == Kind::YearMonth ? Kind::Int : Kind::Long)
                          ? std::optional(Integer(amount))
                          : std::nullopt,
                      to);
    }

    bool fromText(Text words, Column& to) const {
        switch (to.type.kind) {
        case Kind::Boolean: {
            constexpr std::array<Text, 10> spellings{"t", "true", "y", "yes", "1", "f", "false", "n", "no", "0"};
            const auto index = std::ranges::find(spellings, lowered(words)) - spellings.begin();
            return pushIf(index < 10 ? std::optional(index < 5) : std::nullopt, to);
        }
        case Kind::Date:
            return pushIf(data::parseDate(words), to);
        case Kind::Timestamp:
            return pushIf(data::parseTimestamp(words, zone_), to);
        case Kind::TimestampNtz:
            return pushIf(data::parseTimestampNtz(words), to);
        case Kind::YearMonth:
        case Kind::DayTime:
            return pushIf(
                data::parseInterval(words, to.type).transform([](const auto& interval) { return interval.amount; }),
                to);
        case Kind::Decimal:
            return pushIf(data::parseDecimal(words).and_then([&](auto value) { return data::rescale(value, to.type); }),
                          to);
        case Kind::Float:
        case Kind::Double:
            return pushIf(data::parseReal(words, to.type.kind == Kind::Float), to);
        default:
            const auto whole =
                parseNumber<Integer>(words.substr(words.starts_with('+') && !words.starts_with("+-") ? 1 : 0));
            return whole && fromExact({*whole, 0}, to);
        }
    }

    static bool fromExact(data::Decimal value, Column& to) {
        const Kind target = to.type.kind;
        if (target == Kind::Decimal) {
            return pushIf(data::rescale(value, to.type), to);
        }
        if (to.type.isInterval()) {
            return toInterval(value, to);
        }
        if (target == Kind::Boolean) {
            to.push(value.digits != 0);
        } else if (to.type.isReal()) {
            to.push(value.scale != 0        ? data::toDouble(value)
                    : target == Kind::Float ? double(float(value.digits))
                                            : double(value.digits));
        } else if (target == Kind::Timestamp) {
            const Wide micros = value.scale <= 6
                                    ? std::clamp<Wide>(value.digits, -data::powerOfTen(26), data::powerOfTen(26)) *
                                          data::powerOfTen(6 - value.scale)
                                    : value.digits / data::powerOfTen(value.scale - 6);
            to.push(Integer(std::clamp<Wide>(micros, INT64_MIN, INT64_MAX)));
        } else {
            const Wide whole = value.scale == 0 ? value.digits : value.digits / data::powerOfTen(value.scale);
            return pushIf(fits(whole, target) ? std::optional(Integer(whole)) : std::nullopt, to);
        }
        return true;
    }

    static bool fromReal(double value, Column& to) {
        const Kind target = to.type.kind;
        if (target == Kind::Boolean) {
            to.push(value != 0);
        } else if (to.type.isReal()) {
            to.push(value);
        } else if (target == Kind::Decimal && !std::isfinite(value)) {
            to.pushNull();
        } else if (target == Kind::Decimal) {
            return fromExact(data::parseDecimal(data::showReal(value, false)).value(), to);
        } else {
            const double whole = std::trunc(value * (target == Kind::Timestamp ? 1e6 : 1));
            const auto narrow = Integer(std::abs(whole) < 0x1p63 ? whole : 0) + (whole == 0x1p63    ? INT64_MAX
                                                                                 : whole == -0x1p63 ? INT64_MIN
                                                                                                    : 0);
            return pushIf(std::abs(whole) <= 0x1p63 && (target == Kind::Timestamp || fits(narrow, target))
                              ? std::optional(narrow)
                              : std::nullopt,
                          to);
        }
        return true;
    }

    const data::Zone& zone_;
};

data::ColumnPtr castColumn(const Call& call) {
    const auto from = call.arg(0);
    const Caster caster(call.context.zone);
    const bool tolerant = call.expr.name == "try_cast";
    return eachRow(call, {from}, [&](Column& out, std::size_t row) {
        if (!tolerant) {
            caster.pushOrThrow(*from, row, out);
        } else if (!caster.push(*from, row, out)) {
            out.pushNull();
        }
    });
}

/// The target is the type of a second argument, which is then dropped.
/// Spark makes an approximate percentile of decimals from a double, so that its text has that double's digits.
ExprPtr digitsOfEstimate(Expr& expr) {
    const auto words = [](Text given) { return literal(Kind::String, given); };
    const ExprPtr real = cast(expr.args[0], {Kind::Double});
    const ExprPtr ofDouble = cast(real, {Kind::String});
    const ExprPtr plain = cast(cast(ofDouble, expr.args[0]->type), {Kind::String});
    return call("when", {call("contains", {ofDouble, words("E")}),
                         call("regexp_replace", {plain, words(R"((\.\d*[1-9])0+$|\.0+$)"), words("$1")}), ofDouble});
}

void bindCast(Expr& expr) {
    const Type from = expr.args[0]->type;
    expr.type = expr.args[1]->type;
    expr.args.pop_back();
    if (!canCast(from, expr.type)) {
        mismatch(expr, "CAST_WITHOUT_SUGGESTION", text("cannot cast {} to {}.", from.quoted(), expr.type.quoted()));
    }
    const bool isEstimate = expr.args[0]->name == "percentile_approx" || expr.args[0]->name == "approx_percentile";
    if (isEstimate && expr.args[0]->form == Form::Aggregate && from.kind == Kind::Decimal &&
        expr.type.kind == Kind::String) {
        Expr shorter = *call("digits_of_estimate", {expr.args[0]});
        shorter.implicit = true;
        expr.args[0] = finish(std::move(shorter));
    }
    if (expr.name == "try_cast" && expr.type.isNested()) {
        unsupported("try_cast to {}", expr.type.name());
    }
    expr.nullable = expr.args[0]->nullable || mayBecomeNull(from, expr.type) || expr.name == "try_cast";
}

std::string describeCast(const Expr& expr, bool ids) {
    if (ids) {
        return text("{}({} as {})", expr.name, display(expr.args[0], true), expr.type.name());
    }
    if (expr.type.isNested()) {
        return display(expr.args[0]);
    }
    const std::string type = expr.type.quoted();
    return text("{}({} AS {})", expr.name == "cast" ? "CAST" : "TRY_CAST", display(expr.args[0]),
                type.substr(1, type.size() - 2));
}

data::ColumnPtr prettyText(const Call& call) {
    const auto value = call.arg(0);
    return eachRow(call, {}, [&](Column& out, std::size_t row) {
        data::appendText(*value, row, call.context.zone, true, out.bytes);
        out.close();
    });
}

} // namespace

ExprPtr cast(ExprPtr value, const Type& to, bool implicit, int line) {
    if (implicit && value->type.sameShape(to)) {
        return value;
    }
    ExprPtr result = call("cast", {std::move(value), nullOf(to)}, line);
    result->implicit = implicit;
    return result;
}

Functions castFunctions() {
    return {
        standingFor("digits_of_estimate", digitsOfEstimate),
        {"cast", bindCast, castColumn, {}, true, describeCast},
        {"try_cast", bindCast, castColumn, {}, true, describeCast},
        {"toprettystring",
         [](Expr& expr) { std::tie(expr.type, expr.nullable) = std::pair(Type{Kind::String}, false); },
         prettyText,
         {},
         false},
    };
}

} // namespace crossings::expr
