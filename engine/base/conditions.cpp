#include "base/conditions.h"

namespace crossings {

void failWithValues(Condition condition, std::string_view message, std::vector<std::string> values, int line) {
    Fault fault{.condition = std::move(condition)};
    fault.message = text("[{}] ", fault.condition.name);
    std::size_t next = 0;
    for (std::size_t open = message.find('{'); open != std::string_view::npos; open = message.find('{')) {
        const std::size_t close = message.find('}', open);
        const std::string name(message.substr(open + 1, close - open - 1));
        if (!fault.parameters.contains(name)) {
            fault.parameters[name] = std::move(values.at(next++));
        }
        fault.message += message.substr(0, open);
        fault.message += fault.parameters.at(name);
        message.remove_prefix(close + 1);
    }
    fault.message += message;
    if (!fault.condition.sqlState.empty()) {
        fault.message += " SQLSTATE: " + fault.condition.sqlState;
    }
    throw Error(fault.message, line, fault);
}

void failAsUnsupported(const std::string& what) {
    const std::string message = text("Crossings does not support {}.", what);
    throw Error(message, 0,
                {.condition = {ErrorKind::Unsupported}, .parameters = {{"what", what}}, .message = message});
}

} // namespace crossings
