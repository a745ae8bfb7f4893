#pragma once

#include <charconv>
#include <format>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace crossings {

std::string formatArguments(std::string_view format, std::format_args arguments);

/// std::format, with its machinery compiled once rather than in every file.
template <class... Args>
std::string text(std::format_string<const Args&...> format, const Args&... args) {
    return formatArguments(format.get(), std::make_format_args(args...));
}

/// Which exception a failure is to the script. `Job` is Spark's plain SparkException.
enum class ErrorKind : std::uint8_t {
    Job,
    Analysis,
    Parse,
    Unsupported,
    Arithmetic,
    ArrayIndex,
    DateTime,
    IllegalArgument,
    NumberFormat,
    Runtime,
    Python,
    NotSerializable
};

/// One of Spark's error conditions, such as DIVIDE_BY_ZERO.
struct Condition {
    ErrorKind kind = ErrorKind::Job;
    std::string name;
    std::string sqlState;
};

/// What first went wrong, for code to act on. It stays the same as a task's failure becomes its job's.
struct Fault {
    Condition condition;
    std::map<std::string, std::string> parameters;
    std::string message;
};

/// A failure whose message is written for the user.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, int scriptLine = 0, Fault cause = {})
        : runtime_error(message), line(scriptLine), fault(std::move(cause)) {}
    int line; ///< The script's line at fault, or 0.
    Fault fault;
};

template <class... Args>
[[noreturn]] void fail(std::format_string<const Args&...> format, const Args&... args) {
    throw Error(text<Args...>(format, args...));
}

/// The whole of `digits` as a number, or nothing.
template <class Number>
std::optional<Number> parseNumber(std::string_view digits) {
    Number value{};
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    return error == std::errc{} && end == digits.end() ? std::optional(value) : std::nullopt;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view whole, char separator);
std::string lowered(std::string_view word);
std::string_view trimmed(std::string_view word);
/// At most `most` bytes, cut between letters, and then an ellipsis.
std::string shortened(std::string_view words, std::size_t most);
std::size_t editDistance(std::string_view from, std::string_view to);
/// The candidate that `word` is most likely a misspelling of.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates);

template <class... Visitors>
struct Overloaded : Visitors... {
    using Visitors::operator()...;
};

} // namespace crossings
