#include "expr/function.h"

namespace crossings::expr {
namespace {

using data::Kind;
using namespace std::chrono;

Function datePart(const char* name, Integer (*part)(year_month_day)) {
    return {name, signature({Kind::Date}, Kind::Int),
            rowwise<Integer>([part](Integer date) { return part(sys_days(days(date))); })};
}

Function timePart(const char* name, Integer unit, Integer limit) {
    return {name, signature({Kind::TimestampNtz}, Kind::Int), rowwise<Integer>([=](Integer onClock) {
                const Integer count = data::floorDivide(onClock, unit * data::microsPerSecond);
                return count - (data::floorDivide(count, limit) * limit);
            })};
}

void bindDayShift(Expr& expr) {
    if (const data::Type& type = expr.args[1]->type; type.isMoment() || (type.isNumeric() && type.kind > Kind::Int)) {
        wrongType(expr, 1, "(\"INT\" or \"SMALLINT\" or \"TINYINT\")");
    }
    signature({Kind::Date, Kind::Int}, Kind::Date)(expr);
}

} // namespace

Functions dateFunctions() {
    return {
        datePart("year", [](year_month_day date) { return Integer{int(date.year())}; }),
        datePart("month", [](year_month_day date) { return Integer{unsigned(date.month())}; }),
        datePart("dayofmonth", [](year_month_day date) { return Integer{unsigned(date.day())}; }),
        timePart("hour", 3600, 24),
        timePart("minute", 60, 60),
        timePart("second", 1, 60),
        {"date_add", bindDayShift, rowwise<Integer, Integer>([](Integer date, Integer count) { return date + count; })},
        {"date_sub", bindDayShift, rowwise<Integer, Integer>([](Integer date, Integer count) { return date - count; })},
        {"datediff", signature({Kind::Date}, Kind::Int),
         rowwise<Integer, Integer>([](Integer end, Integer start) { return end - start; })},
    };
}

} // namespace crossings::expr
