#include "exec/old_calendar.h"

#include "base/conditions.h"
#include "base/text.h"

#include <cmath>

namespace crossings::exec {
namespace {

using namespace std::chrono;

constexpr std::int64_t firstGregorianDay = sys_days(1582y / October / 15).time_since_epoch().count();
/// Before it, the old calendar's time zones differ from the new one's too.
constexpr std::int64_t firstSafeMicrosecond = microseconds(sys_days(1900y / January / 1).time_since_epoch()).count();

/// The day that has the same year, month and day in the Gregorian calendar as this one has in the Julian.
std::int64_t namesakeOf(std::int64_t day) {
    constexpr std::int64_t daysInFourYears = 1461;
    constexpr std::int64_t julianMarchOfYearZero = -719'470;
    const std::int64_t sinceStart = day - julianMarchOfYearZero;
    const auto years = std::int64_t(std::floor(double((4 * sinceStart) + 3) / daysInFourYears));
    const std::int64_t sinceMarch = sinceStart - std::int64_t(std::floor(double(years * daysInFourYears) / 4));
    // From March on, both calendars have the same months, and any leap day comes last.
    return sys_days(year(int(years)) / March / 1).time_since_epoch().count() + sinceMarch;
}

} // namespace

void bringToNewCalendar(data::Column& column, OldCalendar old) {
    for (data::Column& child : column.children) {
        bringToNewCalendar(child, old);
    }
    if (old.dates && column.type.kind == data::Kind::Date) {
        for (std::int64_t& day : column.words) {
            day = day < firstGregorianDay ? namesakeOf(day) : day;
        }
    }
    if (old.timestamps && column.type.kind == data::Kind::Timestamp &&
        std::ranges::any_of(column.words, [](std::int64_t moment) { return moment < firstSafeMicrosecond; })) {
        unsupported("timestamps before 1900 in the calendar of Spark 2");
    }
}

} // namespace crossings::exec
