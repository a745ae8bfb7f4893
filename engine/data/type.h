#pragma once

#include "base/units.h"

#include <optional>
#include <vector>

namespace crossings::data {

/// The numeric kinds are in order of width.
enum class Kind : std::uint8_t {
    Null,
    Boolean,
    Byte,
    Short,
    Int,
    Long,
    Decimal,
    Float,
    Double,
    Date,
    TimestampNtz,
    Timestamp,
    YearMonth,
    DayTime,
    String,
    Binary,
    Array,
    Map,
    Struct
};

enum class TimeUnit : std::uint8_t { Year, Month, Day, Hour, Minute, Second };
std::optional<TimeUnit> unitNamed(std::string_view name);

struct Field;

struct Type {
    Kind kind = Kind::Null;
    int precision = 0;
    int scale = 0;
    std::vector<Field> fields;           ///< An array's element, a map's key and value, or a struct's fields.
    TimeUnit firstUnit = TimeUnit::Year; ///< Of an interval.
    TimeUnit lastUnit = TimeUnit::Year;

    static Type interval(TimeUnit first, TimeUnit last);
    static Type decimal(int precision, int scale);
    static Type arrayOf(Type element, bool containsNull);
    static Type mapOf(Type key, Type value, bool containsNull);
    static Type structOf(std::vector<Field> fields);

    bool isIntegral() const { return kind >= Kind::Byte && kind <= Kind::Long; }
    bool isReal() const { return kind == Kind::Float || kind == Kind::Double; }
    bool isNumeric() const { return kind >= Kind::Byte && kind <= Kind::Double; }
    bool isMoment() const { return kind == Kind::Date || kind == Kind::TimestampNtz || kind == Kind::Timestamp; }
    bool isInterval() const { return kind == Kind::YearMonth || kind == Kind::DayTime; }
    bool isFixedWidth() const { return !isBytes() && !isNested(); }
    bool isBytes() const { return kind == Kind::String || kind == Kind::Binary; }
    bool isNested() const { return kind >= Kind::Array; }
    bool contains(Kind wanted) const;
    const Type& child(std::size_t index = 0) const;
    /// The bytes of a value on the JVM, where that is fixed; otherwise Spark's guess, which it plans joins by.
    int defaultSize() const;
    /// "array<bigint>".
    std::string name() const;
    /// In capitals and quotation marks, as in Spark's errors.
    std::string quoted() const;
    /// As PySpark's DataType.json() gives it.
    std::string json() const;
    /// Whatever the nullability and the names of fields.
    bool sameShape(const Type& other) const;
    Type allNullable() const;
};

struct Field {
    std::string name;
    Type type;
    bool nullable = true;
};

inline constexpr int maxPrecision = 38;
inline constexpr int maxTypeDepth = 100;

Type parseType(std::string_view json);

} // namespace crossings::data
