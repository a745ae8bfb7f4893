#include "expr/time_pattern.h"

#include "base/conditions.h"
#include "base/text.h"

#include <cmath>

namespace crossings::expr {
namespace {

using namespace std::chrono;
using data::microsPerDay;
using data::microsPerSecond;

std::string nameOf(char letter, int value, int width) {
    if (letter == 'a') {
        return value == 0 ? "AM" : "PM";
    }
    static const auto names =
        split("Sunday Monday Tuesday Wednesday Thursday Friday Saturday January February March April May June July "
              "August September October November December",
              ' ');
    const std::string& whole = names.at(value + (letter == 'E' ? 0 : 6));
    return width < 4 ? whole.substr(0, 3) : whole;
}

std::string offsetText(char letter, int width, std::int64_t minutes) {
    if (letter == 'X' && minutes == 0) {
        return "Z";
    }
    const bool bare = letter != 'Z' && width == 1 && minutes % 60 == 0;
    return text("{}{:02}{}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                bare ? "" : text("{}{:02}", letter != 'Z' && width == 3 ? ":" : "", std::abs(minutes) % 60));
}

} // namespace

TimePattern::TimePattern(std::string_view pattern) {
    static const std::map<char, int> widest{{'y', 6}, {'M', 4}, {'L', 4}, {'d', 2}, {'D', 3}, {'E', 4},
                                            {'H', 2}, {'h', 2}, {'m', 2}, {'s', 2}, {'S', 9}, {'a', 1},
                                            {'Q', 3}, {'q', 2}, {'X', 3}, {'x', 3}, {'Z', 3}};
    bool quoted = false;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const char letter = pattern[at];
        if (letter == '\'' && !pattern.substr(at).starts_with("''")) {
            quoted = !quoted;
        } else if (!quoted && (letter == '[' || letter == ']')) {
            parts_.push_back({letter});
        } else if (quoted || std::isalpha(static_cast<unsigned char>(letter)) == 0) {
            parts_.push_back({0, 0, {pattern[at += letter == '\'' ? 1 : 0]}});
        } else {
            const int width = int(std::min(pattern.find_first_not_of(letter, at), pattern.size()) - at);
            if (!widest.contains(letter) || width > widest.at(letter)) {
                unsupported("{} in the date pattern '{}'", pattern.substr(at, width), pattern);
            }
            parts_.push_back({letter == 'L' ? 'M' : letter, width});
            at += width - 1;
        }
    }
}

void TimePattern::print(std::int64_t micros, const data::Zone& zone, std::string& out) const {
    const std::int64_t local = zone.toLocal(micros);
    const sys_days today{days(data::floorDivide(local, microsPerDay))};
    const year_month_day date(today);
    const hh_mm_ss clock(microseconds(local) - today.time_since_epoch());
    for (const auto& [letter, width, plain] : parts_) {
        const auto number = [&](std::int64_t value) {
            const std::string digits = std::to_string(value);
            out.append(std::max<Count>(width - std::ssize(digits), 0), '0').append(digits);
        };
        const int monthNumber = int(unsigned(date.month()));
        switch (letter) {
        case 'y':
            number(width == 2 ? int(date.year()) % 100 : int(date.year()));
            break;
        case 'M':
            width < 3 ? number(monthNumber) : void(out += nameOf(letter, monthNumber, width));
            break;
        case 'd':
            number(unsigned(date.day()));
            break;
        case 'D':
            number((today - sys_days(date.year() / 1 / 0)).count());
            break;
        case 'E':
            out += nameOf(letter, int(weekday(today).c_encoding()), width);
            break;
        case 'H':
            number(clock.hours().count());
            break;
        case 'h':
            number(make12(clock.hours()).count());
            break;
        case 'm':
            number(clock.minutes().count());
            break;
        case 's':
            number(clock.seconds().count());
            break;
        case 'S':
            out += text("{:06}000", clock.subseconds().count()).substr(0, width);
            break;
        case 'a':
            out += nameOf(letter, int(is_pm(clock.hours())), 0);
            break;
        case 'Q':
        case 'q':
            width < 3 ? number((monthNumber + 2) / 3) : void(out += text("Q{}", (monthNumber + 2) / 3));
            break;
        case 'X':
        case 'x':
        case 'Z':
            out += offsetText(letter, width, (local - micros) / microsPerSecond / 60);
            break;
        default:
            out += plain;
        }
    }
}

struct TimePattern::Parser {
    std::string_view rest;
    std::array<std::optional<std::int64_t>, 128> fields{};

    bool skip(std::string_view word) {
        const bool found = lowered(rest.substr(0, word.size())) == lowered(word);
        rest.remove_prefix(found ? word.size() : 0);
        return found;
    }

    std::optional<std::int64_t> digits(std::size_t least, std::size_t most) {
        const std::size_t count = std::min({rest.find_first_not_of("0123456789"), rest.size(), most});
        return count < least ? std::nullopt
                             : parseNumber<std::int64_t>(std::exchange(rest, rest.substr(count)).substr(0, count));
    }

    std::optional<std::int64_t> offset(const Part& part) {
        if (part.letter == 'X' && skip("Z")) {
            return 0;
        }
        const int sign = skip("+") ? 1 : skip("-") ? -1 : 0;
        const auto whole = digits(2, 2);
        const auto more = part.letter != 'Z' && part.width == 3 && !skip(":") ? std::nullopt : digits(2, 2);
        const bool known = sign != 0 && whole && (more || (part.letter != 'Z' && part.width == 1));
        return known ? std::optional(sign * ((*whole * 60) + more.value_or(0))) : std::nullopt;
    }

    bool take(const Part& part) {
        const auto& [letter, width, plain] = part;
        auto& field = fields.at(std::string_view("XxZ").contains(letter) ? 'X' : letter);
        if (letter == 0) {
            return skip(plain);
        }
        if (std::string_view("EQq").contains(letter)) {
            failWith({ErrorKind::IllegalArgument, "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER", "22007"},
                     "Illegal pattern character found in datetime pattern: {c}.", letter);
        }
        if (letter == 'a' || (letter == 'M' && width > 2)) {
            for (int value = letter == 'a' ? 0 : 1; value <= (letter == 'a' ? 1 : 12) && !field; ++value) {
                field = skip(nameOf(letter, value, width)) ? std::optional(value) : std::nullopt;
            }
        } else if (&field == &fields['X']) {
            field = offset(part);
        } else if (const std::size_t before = rest.size(); letter == 'S') {
            field = digits(1, width).transform(
                [&](auto value) { return value * Count(std::pow(10, 9 - (before - rest.size()))) / 1000; });
        } else {
            field = digits(width, width > 1 && letter != 'D' ? std::max(width, letter == 'y' && width == 3 ? 4 : 0)
                                  : letter == 'y'            ? 4
                                  : letter == 'D'            ? 3
                                                             : 2)
                        .transform([&](auto value) { return value + (letter == 'y' && width == 2 ? 2000 : 0); });
        }
        return field.has_value();
    }

    /// Up to the end of an optional section, or of the pattern.
    bool takeAll(std::span<const Part> parts, std::size_t& at) {
        bool matched = true;
        while (at < parts.size()) {
            const Part& part = parts[at++];
            if (part.letter == ']') {
                break;
            }
            if (part.letter != '[') {
                matched = matched && take(part);
            } else if (Parser trial = *this; trial.takeAll(parts, at)) {
                *this = trial;
            }
        }
        return matched;
    }
};

std::optional<std::int64_t> TimePattern::parse(std::string_view words, const data::Zone& zone) const {
    Parser parser{words};
    if (std::size_t at = 0; !parser.takeAll(parts_, at) || !parser.rest.empty()) {
        return std::nullopt;
    }
    const auto of = [&](char letter, std::int64_t absent = 0) { return parser.fields.at(letter).value_or(absent); };
    const year_month_day date(year(int(of('y', 1970))), month(of('M', 1)), day(of('d', 1)));
    const sys_days today = sys_days(date) + days(of('D', 1) - 1);
    const std::int64_t hour = of('H', (of('h') % 12) + (12 * of('a')));
    const auto given = [&](char letter) { return parser.fields.at(letter).has_value(); };
    if ((given('D') && (given('M') || given('d'))) || (given('H') && given('a') && of('H') / 12 != of('a'))) {
        return std::nullopt;
    }
    if (!date.ok() || of('y') > 32'000 || year_month_day(today).year() != date.year() || hour > 23 || of('h', 1) < 1 ||
        of('h') > 12 || of('m') > 59 || of('s') > 59) {
        return std::nullopt;
    }
    const std::int64_t local = (today.time_since_epoch().count() * microsPerDay) +
                               (((((hour * 60) + of('m') - of('X')) * 60) + of('s')) * microsPerSecond) + of('S');
    return parser.fields['X'] ? local : zone.fromLocal(local);
}

} // namespace crossings::expr
