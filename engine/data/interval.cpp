#include "data/interval.h"

#include "base/text.h"
#include "data/decimal.h"
#include "data/printing.h"

#include <spanstream>

namespace crossings::data {
namespace {

auto unitsOf(const Type& type) {
    return std::views::iota(int(type.firstUnit), int(type.lastUnit) + 1) |
           std::views::transform([](int unit) { return TimeUnit(unit); });
}

char separatorBefore(TimeUnit unit) {
    return std::string_view("?-? ::").at(std::to_underlying(unit));
}

std::optional<Interval> ifItFits(const Type& type, Wide amount) {
    const Wide limit = type.kind == Kind::YearMonth ? INT32_MAX : INT64_MAX;
    return amount <= limit && amount >= -limit - 1 ? std::optional(Interval{type, std::int64_t(amount)}) : std::nullopt;
}

/// Only seconds may have a fraction.
std::optional<Wide> amountIn(std::string_view number, std::int64_t unitLength) {
    constexpr std::size_t mostDigits = 24;
    const auto value = number.size() <= mostDigits && !number.contains('e') ? parseDecimal(number) : std::nullopt;
    if (!value || (value->scale > 0 && unitLength != microsPerSecond)) {
        return std::nullopt;
    }
    return value->digits * unitLength / powerOfTen(value->scale);
}

/// Takes any sign from the front.
int takeSign(std::string_view& words) {
    const int sign = words.starts_with('-') ? -1 : 1;
    if (words.starts_with('-') || words.starts_with('+')) {
        words.remove_prefix(1);
    }
    return sign;
}

std::optional<Wide> parseFields(std::string_view words, const Type& type) {
    const int sign = takeSign(words);
    Wide total = 0;
    for (const TimeUnit unit : unitsOf(type)) {
        const bool isFirst = unit == type.firstUnit;
        if (!isFirst && !words.starts_with(separatorBefore(unit))) {
            return std::nullopt;
        }
        words.remove_prefix(isFirst ? 0 : 1);
        const std::string_view number = words.substr(0, words.find_first_not_of("0123456789."));
        words.remove_prefix(number.size());
        const auto amount = amountIn(number, lengthOf(unit));
        if (!amount || (!isFirst && *amount >= lengthOf(TimeUnit(int(unit) - 1)))) {
            return std::nullopt;
        }
        total += *amount;
    }
    return words.empty() ? std::optional(sign * total) : std::nullopt;
}

} // namespace

std::int64_t lengthOf(TimeUnit unit) {
    constexpr auto lengths = std::to_array<std::int64_t>(
        {12, 1, microsPerDay, 3600 * microsPerSecond, 60 * microsPerSecond, microsPerSecond});
    return lengths.at(std::to_underlying(unit));
}

std::string showInterval(const Interval& interval) {
    const Type& type = interval.type;
    std::string fields = interval.amount < 0 ? "-" : "";
    Wide rest = interval.amount < 0 ? -Wide{interval.amount} : interval.amount;
    for (const TimeUnit unit : unitsOf(type)) {
        if (unit != type.firstUnit) {
            fields += separatorBefore(unit);
        }
        const bool isOfClock = type.kind == Kind::DayTime && unit != TimeUnit::Day;
        fields += text("{:0{}}", std::int64_t(rest / lengthOf(unit)), isOfClock ? 2 : 1);
        rest %= lengthOf(unit);
    }
    if (type.lastUnit == TimeUnit::Second && rest != 0) {
        fields += text(".{:06}", std::int64_t(rest));
        fields.erase(fields.find_last_not_of('0') + 1);
    }
    const std::string name = type.quoted();
    const std::size_t space = name.find(' ');
    return text("INTERVAL '{}'{}", fields, name.substr(space, name.size() - space - 1));
}

std::optional<Interval> parseInterval(std::string_view words, const Type& type) {
    const std::string lower = lowered(trimmed(words));
    const std::vector<std::string> parts = split(lower, '\'');
    std::string_view fields = lower;
    int sign = 1;
    if (parts.size() == 3 && parts[0].starts_with("interval") && "interval" + parts[2] == type.name()) {
        sign = parts[0].contains('-') ? -1 : 1;
        fields = parts[1];
    }
    return parseFields(fields, type).and_then([&](Wide amount) { return ifItFits(type, sign * amount); });
}

std::optional<Interval> parseUnits(std::string_view words) {
    struct Unit {
        TimeUnit field;
        std::int64_t length;
    };
    const auto whole = [](TimeUnit unit) { return Unit{unit, lengthOf(unit)}; };
    static const std::map<std::string, Unit> units{{"year", whole(TimeUnit::Year)},
                                                   {"month", whole(TimeUnit::Month)},
                                                   {"week", {TimeUnit::Day, 7 * microsPerDay}},
                                                   {"day", whole(TimeUnit::Day)},
                                                   {"hour", whole(TimeUnit::Hour)},
                                                   {"minute", whole(TimeUnit::Minute)},
                                                   {"second", whole(TimeUnit::Second)},
                                                   {"millisecond", {TimeUnit::Second, 1000}},
                                                   {"microsecond", {TimeUnit::Second, 1}}};
    std::set<TimeUnit> fields;
    Wide total = 0;
    const std::string lower = lowered(words);
    std::ispanstream stream(lower);
    for (std::string number; stream >> number;) {
        std::string name;
        stream >> name;
        const auto unit = units.find(name.ends_with('s') ? name.substr(0, name.size() - 1) : name);
        const auto amount = unit == units.end() ? std::nullopt : amountIn(number, unit->second.length);
        if (!amount) {
            return std::nullopt;
        }
        total += *amount;
        fields.insert(unit->second.field);
    }
    const bool hasMonths = fields.contains(TimeUnit::Year) || fields.contains(TimeUnit::Month);
    if (fields.empty() || (hasMonths && *fields.rbegin() >= TimeUnit::Day)) {
        return std::nullopt;
    }
    return ifItFits(Type::interval(*fields.begin(), *fields.rbegin()), total);
}

} // namespace crossings::data
