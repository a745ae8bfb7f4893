#pragma once

#include "base/text.h"
#include "base/units.h"

#include <simdjson.h>

/// Spark's versions differ in which fields they write, so any field may be absent.
namespace crossings::eventlog {

using Json = simdjson::simdjson_result<simdjson::dom::element>;

/// Accumulators' values are numbers in quotes.
inline std::int64_t number(const Json& value, std::int64_t absent = -1) {
    std::int64_t whole = 0;
    if (value.get(whole) == simdjson::SUCCESS) {
        return whole;
    }
    std::string_view digits;
    return value.get(digits) == simdjson::SUCCESS ? parseNumber<std::int64_t>(digits).value_or(absent) : absent;
}

/// Small enough that millions of them add up without overflow. Negative if unknown.
inline std::int64_t amount(const Json& value) {
    const std::int64_t whole = number(value);
    return whole < (std::int64_t{1} << 50) ? whole : -1;
}

inline int id(const Json& value) {
    const std::int64_t whole = number(value);
    if (whole < 0 || !std::in_range<int>(whole)) {
        fail("an id is missing or out of range");
    }
    return int(whole);
}

inline std::string_view words(const Json& value) {
    std::string_view letters;
    return value.get(letters) == simdjson::SUCCESS ? letters : "";
}

inline bool flag(const Json& value) {
    bool set = false;
    return value.get(set) == simdjson::SUCCESS && set;
}

inline bool exists(const Json& value) {
    return value.error() == simdjson::SUCCESS;
}

void forEach(const Json& list, auto visit) {
    if (simdjson::dom::array items; list.get(items) == simdjson::SUCCESS) {
        for (const simdjson::dom::element item : items) {
            visit(Json(simdjson::dom::element(item)));
        }
    }
}

} // namespace crossings::eventlog
