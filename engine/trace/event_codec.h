#pragma once

#include "trace/events.h"

#include <span>

namespace crossings::trace {

/// A packed Cap'n Proto message. The decoders throw an Error on damaged input.
std::string encodeEvents(std::span<const Event> events);
std::vector<Event> decodeEvents(std::string_view message);
/// The same message as JSON, which is how Python processes report.
std::vector<Event> eventsFromJson(std::string_view json);

} // namespace crossings::trace
