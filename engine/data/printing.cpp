#include "data/printing.h"

#include "base/text.h"
#include "data/decimal.h"
#include "data/interval.h"

#include <cmath>

namespace crossings::data {
namespace {

using namespace std::chrono;

/// Takes `least` to `most` digits from the front.
std::optional<int> takeDigits(std::string_view& rest, std::size_t least, std::size_t most) {
    const std::size_t count = std::min(rest.find_first_not_of("0123456789"), rest.size());
    return count >= least && count <= most ? parseNumber<int>(std::exchange(rest, rest.substr(count)).substr(0, count))
                                           : std::nullopt;
}

bool takeLetter(std::string_view& rest, std::string_view choices) {
    const bool found = !rest.empty() && choices.contains(rest.front());
    rest.remove_prefix(found ? 1 : 0);
    return found;
}

/// yyyy, yyyy-m or yyyy-m-d. Only the last form may be followed by more.
std::optional<std::int64_t> takeDate(std::string_view& rest) {
    const int sign = rest.starts_with('-') ? -1 : 1;
    takeLetter(rest, "+-");
    const auto years = takeDigits(rest, 4, 5);
    const auto months = takeLetter(rest, "-") ? takeDigits(rest, 1, 2) : rest.empty() ? std::optional(1) : std::nullopt;
    const auto dayOfMonth = takeLetter(rest, "-") ? takeDigits(rest, 1, 2)
                            : rest.empty()        ? std::optional(1)
                                                  : std::nullopt;
    if (!years || years > 32'000 || !months || !dayOfMonth) {
        return std::nullopt;
    }
    const year_month_day date{year(sign * *years), month(*months), day(*dayOfMonth)};
    return date.ok() && (rest.empty() || takeLetter(rest, " T"))
               ? std::optional(sys_days(date).time_since_epoch().count())
               : std::nullopt;
}

void appendDate(std::int64_t dayCount, std::string& out) {
    const year_month_day date{sys_days(days(dayCount))};
    const int years(date.year());
    out += text("{}{:04}-{:02}-{:02}",
                years > 9999 ? "+"
                : years < 0  ? "-"
                             : "",
                std::abs(years), unsigned(date.month()), unsigned(date.day()));
}

void appendTimestamp(std::int64_t local, std::string& out) {
    const std::int64_t dayCount = floorDivide(local, microsPerDay);
    const hh_mm_ss clock(microseconds(local - (dayCount * microsPerDay)));
    appendDate(dayCount, out);
    out += text(" {:02}:{:02}:{:02}", clock.hours().count(), clock.minutes().count(), clock.seconds().count());
    if (clock.subseconds().count() != 0) {
        out += text(".{:06}", clock.subseconds().count());
        out.erase(out.find_last_not_of('0') + 1);
    }
}

/// The library expands a zone's rules as they are asked for, and ThreadSanitizer sees that race. So threads take turns,
/// and each keeps the stretch between two changes of the clocks that it last met.
std::int64_t offsetAt(const time_zone& zone, std::int64_t micros, bool local) {
    static std::mutex turns;
    thread_local std::pair<const time_zone*, sys_info> last;
    auto& [known, stretch] = last;
    const seconds moment(floorDivide(micros, microsPerSecond));
    if (known != &zone || sys_seconds(moment - days(2)) < stretch.begin ||
        sys_seconds(moment + days(2)) > stretch.end) {
        const std::scoped_lock turn(turns);
        last = {&zone, local ? zone.get_info(local_seconds(moment)).first : zone.get_info(sys_seconds(moment))};
    }
    return stretch.offset.count() * microsPerSecond;
}

} // namespace

std::optional<Zone> Zone::named(std::string_view name) {
    static const std::map<std::string_view, std::string_view> javasShortNames{
        {"PST", "America/Los_Angeles"}, {"CST", "America/Chicago"},  {"IST", "Asia/Kolkata"},
        {"JST", "Asia/Tokyo"},          {"CTT", "Asia/Shanghai"},    {"ECT", "Europe/Paris"},
        {"AET", "Australia/Sydney"},    {"BET", "America/Sao_Paulo"}};
    name = javasShortNames.contains(name) ? javasShortNames.at(name) : name;
    Zone zone;
    std::string_view rest = name.substr(name.starts_with("UTC") || name.starts_with("GMT") ? 3 : name == "Z" ? 1 : 0);
    if (const int sign = rest.starts_with('-') ? -1 : 1; takeLetter(rest, "+-")) {
        const bool packed = rest.size() == 4 && !rest.contains(':');
        const auto first = takeDigits(rest, 1, packed ? 4 : 2);
        const auto second = takeLetter(rest, ":") ? takeDigits(rest, 1, 2) : 0;
        if (!first || !second || !rest.empty()) {
            return std::nullopt;
        }
        zone.offset_ =
            sign * microsPerSecond * 60 * (packed ? (*first / 100 * 60) + (*first % 100) : (*first * 60) + *second);
    } else if (!rest.empty() || name.empty()) {
        try {
            zone.zone_ = name.empty() ? current_zone() : locate_zone(name);
        } catch (const std::runtime_error&) {
            return name.empty() ? std::optional(zone) : std::nullopt;
        }
    }
    return zone;
}

std::int64_t Zone::toLocal(std::int64_t micros) const {
    return micros + (zone_ == nullptr ? offset_ : offsetAt(*zone_, micros, false));
}

std::int64_t Zone::fromLocal(std::int64_t micros) const {
    return micros - (zone_ == nullptr ? offset_ : offsetAt(*zone_, micros, true));
}

std::string showReal(double value, bool isFloat) {
    if (!std::isfinite(value)) {
        return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    }
    const bool plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
    const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
    std::array<char, 40> buffer{};
    const auto end = isFloat ? std::to_chars(buffer.begin(), buffer.end(), float(value), format)
                             : std::to_chars(buffer.begin(), buffer.end(), value, format);
    const std::string_view shortest(buffer.data(), end.ptr);
    const std::string_view digits = shortest.substr(0, shortest.find('e'));
    return text("{}{}{}", digits, digits.contains('.') ? "" : ".0",
                plain ? "" : text("E{}", std::stoi(std::string(shortest.substr(digits.size() + 1)))));
}

void appendText(const Column& column, std::size_t row, const Zone& zone, bool pretty, std::string& out) {
    const Kind kind = column.type.kind;
    if (column.isNull(row)) {
        out += pretty ? "NULL" : "null";
    } else if (column.type.isIntegral()) {
        std::array<char, 24> digits{};
        out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), column.integer(row)).ptr);
    } else if (kind == Kind::Binary && pretty) {
        const auto pairs =
            column.string(row) | std::views::transform([](unsigned char byte) { return text("{:02X}", byte); });
        out += "[" + join(pairs | std::ranges::to<std::vector>(), " ") + "]";
    } else if (column.type.isBytes()) {
        out += column.string(row);
    } else if (column.type.isReal()) {
        out += showReal(column.real(row), kind == Kind::Float);
    } else if (kind == Kind::Boolean) {
        out += column.integer(row) != 0 ? "true" : "false";
    } else if (kind == Kind::Decimal) {
        out += showDecimal({column.decimal(row), column.type.scale});
    } else if (kind == Kind::Date) {
        appendDate(column.integer(row), out);
    } else if (kind == Kind::Timestamp) {
        appendTimestamp(zone.toLocal(column.integer(row)), out);
    } else if (kind == Kind::TimestampNtz) {
        appendTimestamp(column.integer(row), out);
    } else if (column.type.isInterval()) {
        out += showInterval({column.type, column.integer(row)});
    } else {
        const char* separator = "";
        out += kind == Kind::Array ? '[' : '{';
        for (std::size_t part = column.begin(row); part < column.end(row); ++part) {
            for (const Column& child : column.children) {
                out += kind == Kind::Map && &child == &column.children.back() ? " -> " : std::exchange(separator, ", ");
                appendText(child, part, zone, pretty, out);
            }
        }
        out += kind == Kind::Array ? ']' : '}';
    }
}

std::optional<double> parseReal(std::string_view number, bool isFloat) {
    std::string digits = lowered(number.substr(number.starts_with('+') && !number.starts_with("+-") ? 1 : 0));
    if (std::ranges::contains(std::array<std::string_view, 5>{"nan", "inf", "-inf", "infinity", "-infinity"}, digits)) {
        return std::strtod(digits.c_str(), nullptr);
    }
    if (digits.ends_with('d') || digits.ends_with('f')) { // as Java allows
        digits.pop_back();
    }
    if (!parseDecimal(digits)) {
        return std::nullopt;
    }
    const auto value = isFloat ? parseNumber<float>(digits).transform([](float narrow) { return double{narrow}; })
                               : parseNumber<double>(digits);
    const double outOfRange = digits.contains("e-") ? 0 : std::numeric_limits<double>::infinity();
    return value.value_or(digits.starts_with('-') ? -outOfRange : outOfRange);
}

std::optional<std::int64_t> parseDate(std::string_view date) {
    return takeDate(date);
}

namespace {

/// A time on the clock, and the zone whose clock it is.
struct ClockTime {
    std::int64_t local;
    Zone zone;
};

std::optional<ClockTime> parseClockTime(std::string_view moment, const Zone& zone) {
    const auto today = [&] {
        const auto now = floor<std::chrono::microseconds>(std::chrono::system_clock::now());
        return floorDivide(zone.toLocal(now.time_since_epoch().count()), microsPerDay);
    };
    const bool timeAlone = (moment.size() > 1 && takeLetter(moment, "T")) || moment.substr(0, 3).contains(':');
    const auto dayCount = timeAlone ? today() : takeDate(moment);
    if (!dayCount) {
        return std::nullopt;
    }
    std::int64_t local = *dayCount * microsPerDay;
    int parts = 0;
    for (const auto& [limit, unit] : {std::pair(24, 3600), std::pair(60, 60), std::pair(60, 1)}) {
        if (parts == 0 ? moment.empty() : !takeLetter(moment, ":")) {
            break;
        }
        const auto value = takeDigits(moment, 1, 2);
        if (!value || value >= limit) {
            return std::nullopt;
        }
        local += Count{*value} * unit * microsPerSecond;
        ++parts;
    }
    if (parts == 3 && takeLetter(moment, ".")) {
        for (Count unit = microsPerSecond / 10;
             !moment.empty() && std::isdigit(static_cast<unsigned char>(moment[0])) != 0; unit /= 10) {
            local += (std::exchange(moment, moment.substr(1))[0] - '0') * unit;
        }
    }
    if (moment.empty()) {
        return ClockTime{local, zone};
    }
    const auto given = parts == 3 ? Zone::named(trimmed(moment)) : std::nullopt;
    return given.transform([&](const Zone& known) { return ClockTime{local, known}; });
}

} // namespace

std::optional<std::int64_t> parseTimestamp(std::string_view moment, const Zone& zone) {
    return parseClockTime(moment, zone).transform([](const ClockTime& time) {
        return time.zone.fromLocal(time.local);
    });
}

std::optional<std::int64_t> parseTimestampNtz(std::string_view moment) {
    return parseClockTime(moment, {}).transform([](const ClockTime& time) { return time.local; });
}

} // namespace crossings::data
