#include "expr/intervals.h"
#include "expr/time_pattern.h"

#include <cmath>

namespace crossings::expr {
namespace {

using data::floorDivide;
using data::Kind;
using data::microsPerDay;
using data::microsPerSecond;
using namespace std::chrono;

year_month_day dateOf(Integer count) {
    return sys_days(days(count));
}

Integer countOf(sys_days date) {
    return date.time_since_epoch().count();
}

std::optional<Integer> truncatedDate(Integer count, Text unit) {
    const year_month_day date = dateOf(count);
    const std::string name = lowered(unit);
    if (name == "week") {
        return count - (weekday(sys_days(date)) - Monday).count();
    }
    const unsigned span = name == "year" || name == "yyyy" || name == "yy"   ? 12
                          : name == "quarter"                                ? 3
                          : name == "month" || name == "mon" || name == "mm" ? 1
                                                                             : 0;
    return span == 0
               ? std::nullopt
               : std::optional(countOf(date.year() / month(((unsigned(date.month()) - 1) / span * span) + 1) / 1));
}

data::ColumnPtr truncatedTime(const Call& call) {
    static const std::map<std::string, Integer> units{{"day", microsPerDay},
                                                      {"dd", microsPerDay},
                                                      {"hour", 3600 * microsPerSecond},
                                                      {"minute", 60 * microsPerSecond},
                                                      {"second", microsPerSecond},
                                                      {"millisecond", 1000},
                                                      {"microsecond", 1}};
    const data::Zone& zone = call.context.zone;
    return mapRows<Text, Integer>(call, [&](Text unit, Integer moment) -> std::optional<Integer> {
        const Integer local = zone.toLocal(moment);
        if (const auto found = units.find(lowered(unit)); found != units.end()) {
            const Integer start = floorDivide(local, found->second) * found->second;
            return found->second < microsPerDay ? moment - (local - start) : zone.fromLocal(start);
        }
        return truncatedDate(floorDivide(local, microsPerDay), unit).transform([&](Integer date) {
            return zone.fromLocal(date * microsPerDay);
        });
    });
}

Integer nextDay(Integer date, Text name) {
    for (Integer next = date + 1; next <= date + 7; ++next) {
        if (const std::string whole = lowered(text("{:%A}", weekday(sys_days(days(next)))));
            whole.starts_with(lowered(name)) && (name.size() == 2 || name.size() == 3 || name.size() == whole.size())) {
            return next;
        }
    }
    failWith({ErrorKind::IllegalArgument, "ILLEGAL_DAY_OF_WEEK", "22009"}, "Illegal input for day of week: {string}.",
             name);
}

data::ColumnPtr monthsBetween(const Call& call) {
    return mapRows<Integer, Integer, Integer>(call, [&](Integer end, Integer start, Integer rounds) {
        const auto parts = [&](Integer moment) {
            const Integer count = floorDivide(call.context.zone.toLocal(moment), microsPerDay);
            const year_month_day date = dateOf(count);
            return std::tuple(date.year() / date.month(), Integer{unsigned(date.day())},
                              dateOf(count + 1).day() == day(1),
                              (moment - call.context.zone.fromLocal(count * microsPerDay)) / microsPerSecond);
        };
        const auto [endMonth, endDay, endIsLast, endSeconds] = parts(end);
        const auto [startMonth, startDay, startIsLast, startSeconds] = parts(start);
        const bool whole = endDay == startDay || (endIsLast && startIsLast);
        const double between =
            double((endMonth - startMonth).count()) +
            (whole ? 0 : double(((endDay - startDay) * 86'400) + endSeconds - startSeconds) / (31 * 86'400));
        return rounds != 0 ? std::floor((between * 1e8) + 0.5) / 1e8 : between;
    });
}

data::ColumnPtr formatted(const Call& call) {
    const Integer scale = call.expr.name == "from_unixtime" ? microsPerSecond : 1;
    return mapRows<Integer, Text>(call, [&](Out out, Integer moment, Text pattern) {
        call.compiled<TimePattern>(pattern).print(moment * scale, call.context.zone, out);
    });
}

data::ColumnPtr parsed(const Call& call) {
    return mapRows<Text, Text>(call, [&](Text words, Text pattern) {
        const data::Zone zone = call.expr.type.kind == Kind::Timestamp ? call.context.zone : data::Zone();
        const auto moment = call.compiled<TimePattern>(pattern).parse(words, zone);
        if (!moment && call.expr.name != "try_parse_timestamp") {
            failWith({ErrorKind::DateTime, "CANNOT_PARSE_TIMESTAMP", "22007"},
                     "Text '{text}' could not be parsed as {pattern}. Use `try_to_timestamp` to tolerate invalid input "
                     "string and return NULL instead.",
                     words, pattern);
        }
        return moment;
    });
}

Function conversion(const std::string& name, Kind to) {
    const bool tolerant = name.starts_with("try");
    return standingFor(name, [=](Expr& expr) {
        expr.nullable = true;
        if (expr.args.size() == 2 && expr.args[0]->type.kind == Kind::String) {
            const std::string parser = to == Kind::TimestampNtz ? "parse_timestamp_ntz" : "parse_timestamp";
            return cast(call(tolerant ? "try_" + parser : parser, expr.args), {to});
        }
        return call(tolerant ? "try_cast" : "cast", {expr.args[0], nullOf({to})});
    });
}

Function zoneShift(const char* name, Integer (data::Zone::*shift)(Integer) const) {
    struct Named {
        explicit Named(Text name) : zone(name.empty() ? std::nullopt : data::Zone::named(name)) {}
        std::optional<data::Zone> zone;
    };
    return {name, signature({Kind::Timestamp, Kind::String}, Kind::Timestamp), [shift](const Call& call) {
                return mapRows<Integer, Text>(call, [&](Integer moment, Text given) {
                    const auto& zone = call.compiled<Named>(given).zone;
                    if (!zone) {
                        failWith({ErrorKind::DateTime, "INVALID_TIMEZONE", "22009"},
                                 "The timezone: {timeZone} is invalid.", given);
                    }
                    return (*zone.*shift)(moment);
                });
            }};
}

/// The optimizer works it out once for each query.
data::ColumnPtr currentTimestamp(const Call& call) {
    return eachRow(call, {}, [&](data::Column& out, std::size_t) {
        out.push(Integer{floor<microseconds>(call.context.now).time_since_epoch().count()});
    });
}

Function current(const char* name, Kind kind) {
    return standingFor(name, [kind](Expr&) { return cast(call("current_timestamp", {}), {kind}); });
}

} // namespace

Functions calendarFunctions() {
    const ExprPtr usual = literal(Kind::String, Text("yyyy-MM-dd HH:mm:ss"));
    const auto ofDate = [](const char* name, Kind result, Integer (*part)(Integer)) {
        return Function{name, signature({Kind::Date}, result), rowwise<Integer>(part)};
    };
    return {
        ofDate("quarter", Kind::Int, [](Integer date) { return Integer{(unsigned(dateOf(date).month()) + 2) / 3}; }),
        ofDate("dayofweek", Kind::Int,
               [](Integer date) { return Integer{weekday(sys_days(days(date))).c_encoding()} + 1; }),
        ofDate("weekday", Kind::Int,
               [](Integer date) { return Integer{weekday(sys_days(days(date))).iso_encoding()} - 1; }),
        ofDate("dayofyear", Kind::Int, [](Integer date) { return date - *truncatedDate(date, "year") + 1; }),
        ofDate("weekofyear", Kind::Int,
               [](Integer date) {
                   const Integer thursday = *truncatedDate(date, "week") + 3;
                   return ((thursday - *truncatedDate(thursday, "year")) / 7) + 1;
               }),
        ofDate("last_day", Kind::Date, [](Integer date) { return addMonths(*truncatedDate(date, "month"), 1) - 1; }),

        {"add_months", signature({Kind::Date, Kind::Int}, Kind::Date), rowwise<Integer, Integer>(addMonths)},
        {"next_day", signature({Kind::Date, Kind::String}, Kind::Date, true), rowwise<Integer, Text>(nextDay)},
        {"trunc", signature({Kind::Date, Kind::String}, Kind::Date, true), rowwise<Integer, Text>(truncatedDate)},
        {"date_trunc", signature({Kind::String, Kind::Timestamp}, Kind::Timestamp, true), truncatedTime},
        {"months_between", signature({Kind::Timestamp, Kind::Timestamp, Kind::Boolean}, Kind::Double), monthsBetween},
        {"date_format", signature({Kind::Timestamp, Kind::String}, Kind::String), formatted},
        {"from_unixtime", signature({Kind::Long, Kind::String}, Kind::String, true), formatted},
        {"parse_timestamp", signature({Kind::String}, Kind::Timestamp, true), parsed},
        {"try_parse_timestamp", signature({Kind::String}, Kind::Timestamp, true), parsed},
        {"parse_timestamp_ntz", signature({Kind::String}, Kind::TimestampNtz, true), parsed},
        conversion("to_timestamp_ntz", Kind::TimestampNtz),
        conversion("to_date", Kind::Date),
        conversion("to_timestamp", Kind::Timestamp),
        conversion("try_to_date", Kind::Date),
        conversion("try_to_timestamp", Kind::Timestamp),
        zoneShift("from_utc_timestamp", &data::Zone::toLocal),
        zoneShift("to_utc_timestamp", &data::Zone::fromLocal),
        current("current_date", Kind::Date),
        {"current_timestamp", [](Expr& expr) { expr.type = {Kind::Timestamp}; }, currentTimestamp},
        current("localtimestamp", Kind::TimestampNtz),
        current("now", Kind::Timestamp),
        standingFor("unix_timestamp",
                    [usual](Expr& expr) {
                        const Exprs absent{call("current_timestamp", {}), usual};
                        expr.args.append_range(absent | std::views::drop(expr.args.size()));
                        return cast(call("to_timestamp", expr.args), {Kind::Long});
                    }),
    };
}

} // namespace crossings::expr
