#include "data/type.h"

#include "base/conditions.h"
#include "base/text.h"

#include <boost/json.hpp>

namespace crossings::data {
namespace {

namespace json = boost::json;

struct Names {
    const char* sql;
    const char* json;
    int size;
};

constexpr auto names = std::to_array<Names>({{"void", "void", 1},
                                             {"boolean", "boolean", 1},
                                             {"tinyint", "byte", 1},
                                             {"smallint", "short", 2},
                                             {"int", "integer", 4},
                                             {"bigint", "long", 8},
                                             {"decimal", "decimal", 8},
                                             {"float", "float", 4},
                                             {"double", "double", 8},
                                             {"date", "date", 4},
                                             {"timestamp_ntz", "timestamp_ntz", 8},
                                             {"timestamp", "timestamp", 8},
                                             {"interval", "interval", 4},
                                             {"interval", "interval", 8},
                                             {"string", "string", 20},
                                             {"binary", "binary", 100},
                                             {"array", "array", 0},
                                             {"map", "map", 0},
                                             {"struct", "struct", 0}});

constexpr auto unitNames = std::to_array<std::string_view>({"year", "month", "day", "hour", "minute", "second"});

json::value toJson(const Type& type) {
    if (type.kind == Kind::Array) {
        return json::object{
            {"type", "array"}, {"elementType", toJson(type.child())}, {"containsNull", type.fields[0].nullable}};
    }
    if (type.kind == Kind::Map) {
        return json::object{{"type", "map"},
                            {"keyType", toJson(type.child())},
                            {"valueType", toJson(type.child(1))},
                            {"valueContainsNull", type.fields[1].nullable}};
    }
    if (type.kind != Kind::Struct) {
        return json::string(type.kind == Kind::Decimal || type.isInterval()
                                ? type.name()
                                : names.at(std::to_underlying(type.kind)).json);
    }
    json::array fields;
    for (const Field& field : type.fields) {
        fields.push_back(json::object{{"name", field.name},
                                      {"type", toJson(field.type)},
                                      {"nullable", field.nullable},
                                      {"metadata", json::object()}});
    }
    return json::object{{"type", "struct"}, {"fields", std::move(fields)}};
}

Type fromJson(const json::value& value) {
    const std::string name((value.is_string() ? value : value.at("type")).as_string());
    if (name == "array") {
        return Type::arrayOf(fromJson(value.at("elementType")), value.at("containsNull").as_bool());
    }
    if (name == "map") {
        return Type::mapOf(fromJson(value.at("keyType")), fromJson(value.at("valueType")),
                           value.at("valueContainsNull").as_bool());
    }
    if (name == "struct") {
        std::vector<Field> fields;
        for (const auto& field : value.at("fields").as_array()) {
            fields.push_back({std::string(field.at("name").as_string()), fromJson(field.at("type")),
                              field.at("nullable").as_bool()});
        }
        return Type::structOf(std::move(fields));
    }
    if (name.starts_with("decimal(")) {
        const auto numbers = split(name.substr(8, name.size() - 9), ',');
        const int precision = parseNumber<int>(numbers.at(0)).value_or(0);
        const int scale = parseNumber<int>(numbers.at(1)).value_or(-1);
        if (precision < 1 || precision > maxPrecision || scale < 0 || scale > precision) {
            fail("{} needs a precision from 1 to 38, and a scale from 0 to its precision.", name);
        }
        return Type::decimal(precision, scale);
    }
    if (name.starts_with("interval ")) {
        const auto words = split(name, ' ');
        return Type::interval(unitNamed(words.at(1)).value(), unitNamed(words.back()).value());
    }
    const auto* found = std::ranges::find(names, name, &Names::json);
    if (found == names.end()) {
        unsupported("the type {}", name);
    }
    return {static_cast<Kind>(found - names.begin())};
}

} // namespace

std::optional<TimeUnit> unitNamed(std::string_view name) {
    const auto* found = std::ranges::find(unitNames, name);
    return found == unitNames.end() ? std::nullopt : std::optional(TimeUnit(found - unitNames.begin()));
}

Type Type::interval(TimeUnit first, TimeUnit last) {
    const bool ofMonths = first == TimeUnit::Year || first == TimeUnit::Month;
    return {.kind = ofMonths ? Kind::YearMonth : Kind::DayTime, .firstUnit = first, .lastUnit = last};
}

Type Type::decimal(int precision, int scale) {
    return {Kind::Decimal, std::min(precision, maxPrecision), std::min(scale, maxPrecision)};
}

Type Type::arrayOf(Type element, bool containsNull) {
    return {Kind::Array, 0, 0, {{"element", std::move(element), containsNull}}};
}

Type Type::mapOf(Type key, Type value, bool containsNull) {
    return {Kind::Map, 0, 0, {{"key", std::move(key), false}, {"value", std::move(value), containsNull}}};
}

Type Type::structOf(std::vector<Field> fields) {
    return {Kind::Struct, 0, 0, std::move(fields)};
}

bool Type::contains(Kind wanted) const {
    return kind == wanted ||
           std::ranges::any_of(fields, [&](const Field& field) { return field.type.contains(wanted); });
}

const Type& Type::child(std::size_t index) const {
    return fields.at(index).type;
}

int Type::defaultSize() const {
    int size = names.at(std::to_underlying(kind)).size * (precision > 18 ? 2 : 1);
    for (const Field& field : fields) {
        size += field.type.defaultSize();
    }
    return size;
}

std::string Type::name() const {
    if (kind == Kind::Decimal) {
        return text("decimal({},{})", precision, scale);
    }
    if (isInterval()) {
        const std::string first = text("interval {}", unitNames.at(std::to_underlying(firstUnit)));
        return firstUnit == lastUnit ? first : text("{} to {}", first, unitNames.at(std::to_underlying(lastUnit)));
    }
    std::vector<std::string> parts;
    parts.reserve(fields.size());
    for (const Field& field : fields) {
        parts.push_back((kind == Kind::Struct ? field.name + ":" : "") + field.type.name());
    }
    const std::string base = names.at(std::to_underlying(kind)).sql;
    return isNested() ? text("{}<{}>", base, join(parts, ",")) : base;
}

std::string Type::quoted() const {
    std::string words = isNested() ? join(split(name(), ','), ", ") : name();
    std::ranges::transform(words, words.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return '"' + words + '"';
}

std::string Type::json() const {
    return json::serialize(toJson(*this));
}

bool Type::sameShape(const Type& other) const {
    return kind == other.kind && precision == other.precision && scale == other.scale && firstUnit == other.firstUnit &&
           lastUnit == other.lastUnit &&
           std::ranges::equal(fields, other.fields, [](auto& a, auto& b) { return a.type.sameShape(b.type); });
}

Type Type::allNullable() const {
    Type loose = *this;
    for (Field& field : loose.fields) {
        field = {field.name, field.type.allNullable(), kind != Kind::Map || &field != loose.fields.data()};
    }
    return loose;
}

Type parseType(std::string_view source) {
    boost::system::error_code error;
    const json::value value = json::parse(source, error, {}, {.max_depth = 3UZ * maxTypeDepth});
    if (error) {
        fail("A type is nested more than {} deep.", maxTypeDepth);
    }
    return fromJson(value);
}

} // namespace crossings::data
