#pragma once

#include <optional>
#include <string>
#include <vector>

namespace crossings::expr {

/// JSON as Spark reads it, which a strict library cannot: with single quotes and NaN, and each value's text as written.
struct JsonValue {
    enum class Is : std::uint8_t { Null, Boolean, Number, String, Array, Object };

    /// Takes one value from the front. Nothing if it is malformed, or nested over 100 deep.
    static std::optional<JsonValue> take(std::string_view& rest, int depth = 0);
    /// Without spaces.
    void print(std::string& out) const;

    Is is = Is::Null;
    std::string_view written;
    std::string words; ///< Of a string.
    std::string key;   ///< Within an object.
    std::vector<JsonValue> parts;
};

void printJsonString(std::string_view words, std::string& out);

} // namespace crossings::expr
