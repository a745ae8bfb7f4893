#pragma once

#include "base/text.h"

/// Failures that a script can tell apart, as it can Spark's.
namespace crossings {

[[noreturn]] void failWithValues(Condition condition, std::string_view message, std::vector<std::string> values,
                                 int line = 0);

/// Each {name} in the message is a parameter, and takes the next of the values.
template <class... Values>
[[noreturn]] void failWith(Condition condition, std::string_view message, const Values&... values) {
    failWithValues(std::move(condition), message, {text("{}", values)...});
}

/// For a query that makes no sense.
template <class... Values>
[[noreturn]] void reject(std::string name, std::string sqlState, std::string_view message, const Values&... values) {
    failWith({ErrorKind::Analysis, std::move(name), std::move(sqlState)}, message, values...);
}

[[noreturn]] void failAsUnsupported(const std::string& what);

/// For what Spark would run and Crossings cannot, which is no mistake of the user's.
template <class... Args>
[[noreturn]] void unsupported(std::format_string<const Args&...> what, const Args&... args) {
    failAsUnsupported(text<Args...>(what, args...));
}

} // namespace crossings
