#include "expr/intervals.h"

#include "data/decimal.h"

#include <cmath>

namespace crossings::expr {
namespace {

using data::Kind;
using data::microsPerDay;
using data::TimeUnit;
using data::Type;
using data::Wide;

Type widestLike(Kind kind) {
    return kind == Kind::YearMonth ? Type::interval(TimeUnit::Year, TimeUnit::Month)
                                   : Type::interval(TimeUnit::Day, TimeUnit::Second);
}

Integer checkedAmount(Wide amount, Kind kind) {
    const Wide limit = kind == Kind::YearMonth ? INT32_MAX : INT64_MAX;
    if (amount > limit || amount < -limit - 1) {
        failWith({ErrorKind::Arithmetic, "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", "22015"},
                 "Integer overflow while operating with intervals.");
    }
    return Integer(amount);
}

ExprPtr moved(const ExprPtr& moment, const ExprPtr& interval, bool forwards, int line) {
    const Type& by = interval->type;
    if (moment->type.kind == Kind::Date && by.kind == Kind::DayTime && by.lastUnit == TimeUnit::Day) {
        const ExprPtr days = call("extractansiintervaldays", {interval}, line);
        return call("date_add", {moment, forwards ? days : call("minus_sign", {days}, line)}, line);
    }
    const ExprPtr result = call(forwards ? "add_interval" : "subtract_interval", {moment, interval}, line);
    return moment->type.kind == Kind::String ? cast(result, moment->type) : result;
}

bool isMomentOrText(const ExprPtr& value) {
    return value->type.isMoment() || value->type.kind == Kind::String;
}

ExprPtr sumOfTimes(const ExprPtr& one, const ExprPtr& other, int line) {
    if (other->type.isInterval() && isMomentOrText(one)) {
        return moved(one, other, true, line);
    }
    if (one->type.isMoment() && other->type.kind == Kind::Null) {
        return call("add_interval", {one, cast(other, widestLike(Kind::DayTime))}, line);
    }
    return one->type.kind == Kind::Date ? call("date_add", {one, other}, line) : nullptr;
}

ExprPtr differenceOfTimes(const ExprPtr& one, const ExprPtr& other, int line) {
    if (other->type.isInterval() && isMomentOrText(one)) {
        return moved(one, other, false, line);
    }
    const bool areBothMoments = (one->type.isMoment() && (isMomentOrText(other) || other->type.kind == Kind::Null)) ||
                                (other->type.isMoment() && isMomentOrText(one));
    if (areBothMoments) {
        return call("subtract_moments", {one, other}, line);
    }
    return one->type.kind == Kind::Date ? call("date_sub", {one, other}, line) : nullptr;
}

void bindMove(Expr& expr) {
    const Kind kind = expr.args[0]->type.kind;
    const bool staysDate = kind == Kind::Date && expr.args[1]->type.kind == Kind::YearMonth;
    expr.type = {staysDate || kind == Kind::TimestampNtz ? kind : Kind::Timestamp};
    coerce(expr, 0, expr.type);
}

template <int Direction>
data::ColumnPtr moveMoments(const Call& call) {
    const Kind by = call.expr.args[1]->type.kind;
    return mapRows<Integer, Integer>(call, [&](Integer moment, Integer amount) {
        return movedBy(moment, call.expr.type.kind, by, Direction * amount, call.context.zone);
    });
}

void bindDifference(Expr& expr) {
    expr.type =
        unify(expr).kind == Kind::Date ? Type::interval(TimeUnit::Day, TimeUnit::Day) : widestLike(Kind::DayTime);
}

/// Of the times on the clock, so that a day is a day even when the clocks change.
data::ColumnPtr subtractMoments(const Call& call) {
    const Kind kind = call.expr.args[0]->type.kind;
    const auto onClock = [&](Integer moment) -> Wide {
        if (kind == Kind::Date) {
            return Wide{moment} * microsPerDay;
        }
        return kind == Kind::Timestamp ? call.context.zone.toLocal(moment) : moment;
    };
    return mapRows<Integer, Integer>(
        call, [&](Integer end, Integer start) { return checkedAmount(onClock(end) - onClock(start), Kind::DayTime); });
}

void bindScaling(Expr& expr) {
    if (!expr.args[1]->type.isIntegral()) {
        coerce(expr, 1, {Kind::Double});
    }
    expr.type = widestLike(expr.args[0]->type.kind);
}

template <class Number>
Number nonZero(Number divisor) {
    if (divisor == 0) {
        failWith({ErrorKind::Arithmetic, "INTERVAL_DIVIDED_BY_ZERO", "22012"},
                 "Division by zero. Use `try_divide` to tolerate divisor being 0 and return NULL instead.");
    }
    return divisor;
}

template <bool Divides>
data::ColumnPtr scale(const Call& call) {
    const Kind kind = call.expr.type.kind;
    if (call.expr.args[1]->type.isIntegral()) {
        return mapRows<Integer, Integer>(call, [kind](Integer amount, Integer by) {
            return checkedAmount(Divides ? roundedQuotient(amount, nonZero(by)) : Wide{amount} * by, kind);
        });
    }
    return mapRows<Integer, double>(call, [kind](Integer amount, double by) {
        const double exact = std::round(Divides ? double(amount) / nonZero(by) : double(amount) * by);
        return checkedAmount(std::abs(exact) < 0x1p64 ? Wide(exact) : Wide{1} << 64, kind);
    });
}

const Type secondsType = Type::decimal(8, 6);

TimeUnit unitOfPart(const Expr& part) {
    return TimeUnit(part.args[1]->value.integer(0));
}

void bindPart(Expr& expr) {
    const TimeUnit unit = unitOfPart(expr);
    const bool isLargest = unit == TimeUnit::Year || unit == TimeUnit::Day;
    const Type whole{isLargest ? Kind::Int : Kind::Byte};
    expr.type = unit == TimeUnit::Second ? secondsType : whole;
}

data::ColumnPtr partOfInterval(const Call& call) {
    const TimeUnit unit = unitOfPart(call.expr);
    if (unit == TimeUnit::Second) {
        return mapRows<Integer, Integer>(
            call, [](Integer amount, Integer) { return Wide{amount % lengthOf(TimeUnit::Minute)}; });
    }
    return mapRows<Integer, Integer>(call, [unit](Integer amount, Integer) {
        const bool isLargest = unit == TimeUnit::Year || unit == TimeUnit::Day;
        return (isLargest ? amount : amount % lengthOf(TimeUnit(int(unit) - 1))) / lengthOf(unit);
    });
}

std::string usualNameOf(const std::string& field) {
    static const auto spellings = std::to_array<std::string_view>(
        {"year y years yr yrs", "month mon mons months", "day d days", "hour h hours hr hrs",
         "minute m min mins minutes", "second s sec seconds secs", "quarter qtr", "weekofyear week w weeks",
         "dayofweek dow", "dayofweek_iso dow_iso", "dayofyear doy", "yearofweek"});
    for (const std::string_view names : spellings) {
        if (const auto words = split(names, ' '); std::ranges::contains(words, lowered(field))) {
            return words[0];
        }
    }
    return {};
}

ExprPtr fieldOfMoment(const std::string& field, const ExprPtr& moment) {
    const auto number = [](Integer value) { return literal(Kind::Int, value); };
    if (field == "dayofweek_iso") {
        return call("+", {call("weekday", {moment}), number(1)});
    }
    if (field == "yearofweek") { // that of its week's Thursday
        return call("year", {call("date_add", {moment, call("-", {number(3), call("weekday", {moment})})})});
    }
    return call(field == "second" ? "seconds_with_fraction" : field, {moment});
}

ExprPtr extractedField(Expr& expr) {
    const std::string given(constantOf(expr, expr.args[0], {Kind::String}, "field").string(0));
    const std::string field = usualNameOf(given);
    const ExprPtr& source = expr.args[1];
    if (!field.empty() && !source->type.isInterval()) {
        return fieldOfMoment(field, source);
    }
    const auto unit = data::unitNamed(field);
    if (!unit || *unit < source->type.firstUnit || *unit > source->type.lastUnit) {
        reject("INVALID_EXTRACT_FIELD", "42601", "Cannot extract `{field}` from \"{expr}\".", given, display(source));
    }
    return call("interval_part", {source, literal(Kind::Int, Integer{std::to_underlying(*unit)})});
}

void bindDaysAndTime(Expr& expr) {
    const Type seconds = Type::decimal(18, 6);
    if (expr.args.size() == 3) {
        data::Column none{seconds};
        none.push(Wide{0});
        expr.args.push_back(literal(std::move(none)));
    }
    for (std::size_t index = 0; index < expr.args.size(); ++index) {
        coerce(expr, index, index == 3 ? seconds : Type{Kind::Int});
    }
    expr.type = widestLike(Kind::DayTime);
}

Integer daysAndTime(Integer days, Integer hours, Integer minutes, Wide microseconds) {
    const Wide whole = (Wide{days} * microsPerDay) + (Wide{hours} * lengthOf(TimeUnit::Hour)) +
                       (Wide{minutes} * lengthOf(TimeUnit::Minute));
    return checkedAmount(whole + microseconds, Kind::DayTime);
}

Binder giving(Type result, Binder bind) {
    return [result = std::move(result), bind = std::move(bind)](Expr& expr) {
        bind(expr);
        expr.type = result;
    };
}

} // namespace

Wide roundedQuotient(Wide dividend, Wide divisor) {
    const Wide half = (dividend < 0) == (divisor < 0) ? divisor : -divisor;
    return ((2 * dividend) + half) / (2 * divisor);
}

Integer addMonths(Integer date, Integer count) {
    using namespace std::chrono;
    const year_month_day moved = year_month_day(sys_days(days(date))) + months(count);
    return (moved.ok() ? sys_days(moved) : sys_days(moved.year() / moved.month() / last)).time_since_epoch().count();
}

Integer movedBy(Integer moment, Kind kind, Kind intervalKind, Integer amount, const data::Zone& zone) {
    const bool ofMonths = intervalKind == Kind::YearMonth;
    if (kind == Kind::Date) {
        return ofMonths ? addMonths(moment, amount) : moment + (amount / microsPerDay);
    }
    const data::Zone clock = kind == Kind::Timestamp ? zone : data::Zone();
    const Integer local = clock.toLocal(moment);
    const Integer date = data::floorDivide(local, microsPerDay);
    const Integer days = ofMonths ? addMonths(date, amount) - date : amount / microsPerDay;
    const Integer onDay =
        days == 0 ? moment : clock.fromLocal(checkedAmount(local + (Wide{days} * microsPerDay), Kind::DayTime));
    return ofMonths ? onDay : checkedAmount(Wide{onDay} + (amount % microsPerDay), Kind::DayTime);
}

ExprPtr arithmeticOfTime(char operation, const Expr& call) {
    const ExprPtr& left = call.args[0];
    const ExprPtr& right = call.args[1];
    switch (operation) {
    case '+': {
        const ExprPtr sum = sumOfTimes(left, right, call.line);
        return sum ? sum : sumOfTimes(right, left, call.line);
    }
    case '-':
        return differenceOfTimes(left, right, call.line);
    case '*':
        if (right->type.isInterval()) {
            return expr::call("multiply_interval", {right, left}, call.line);
        }
        return left->type.isInterval() ? expr::call("multiply_interval", call.args, call.line) : nullptr;
    case '/':
        return left->type.isInterval() ? expr::call("divide_interval", call.args, call.line) : nullptr;
    default:
        return nullptr;
    }
}

Functions intervalFunctions() {
    Function extract = standingFor("extract", extractedField);
    extract.describe = [](const Expr& expr, bool ids) {
        return text("extract({} FROM {})", display(expr.args[0]), display(expr.args[1], ids));
    };
    return {
        {"add_interval", bindMove, moveMoments<1>, "{0} + {1}"},
        {"subtract_interval", bindMove, moveMoments<-1>, "{0} - {1}"},
        {"subtract_moments", bindDifference, subtractMoments, "({0} - {1})"},
        {"multiply_interval", bindScaling, scale<false>, "({0} * {1})"},
        {"divide_interval", bindScaling, scale<true>, "({0} / {1})"},
        {"extractansiintervaldays", [](Expr& expr) { expr.type = {Kind::Int}; },
         rowwise<Integer>([](Integer amount) { return amount / microsPerDay; })},
        {"interval_part", bindPart, partOfInterval},
        {"seconds_with_fraction", giving(secondsType, signature({Kind::TimestampNtz}, Kind::Decimal)),
         rowwise<Integer>([](Integer moment) {
             const Integer minute = lengthOf(TimeUnit::Minute);
             return Wide{moment - (data::floorDivide(moment, minute) * minute)};
         })},
        std::move(extract),
        standingFor("date_part", extractedField),
        {"make_dt_interval", bindDaysAndTime, rowwise<Integer, Integer, Integer, Wide>(daysAndTime)},
        {"make_ym_interval", giving(widestLike(Kind::YearMonth), signature({Kind::Int}, Kind::YearMonth)),
         rowwise<Integer, Integer>([](Integer years, Integer months) {
             return checkedAmount((Wide{years} * 12) + months, Kind::YearMonth);
         })},
    };
}

} // namespace crossings::expr
