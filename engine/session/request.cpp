#include "session/request.h"

#include <boost/json/value_to.hpp>

namespace crossings::session {

int Request::number(std::string_view name) const {
    return fields.at(name).to_number<int>();
}

Count Request::count(std::string_view name) const {
    return fields.at(name).to_number<Count>();
}

bool Request::flag(std::string_view name) const {
    return fields.at(name).as_bool();
}

std::string Request::string(std::string_view name) const {
    return std::string(fields.at(name).as_string());
}

std::vector<int> Request::numbers(std::string_view name) const {
    return boost::json::value_to<std::vector<int>>(fields.at(name));
}

std::vector<std::string> Request::strings(std::string_view name) const {
    return boost::json::value_to<std::vector<std::string>>(fields.at(name));
}

} // namespace crossings::session
