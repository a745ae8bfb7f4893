#pragma once

#include "heap/function.h"
#include "session/request.h"

namespace crossings::session {

/// Serializes what a traced lambda captured, and reports it to the closure inspector. Throws "Task not serializable".
heap::Function shipClosure(const heap::Mutator& objects, heap::Ref captured, const boost::json::object& traced,
                           trace::Inbox& inbox);

} // namespace crossings::session
