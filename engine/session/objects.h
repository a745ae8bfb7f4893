#pragma once

#include "session/context.h"

namespace crossings::session {

/// The engine's half of crossings.jvm: the driver's heap, and the requests that make and run RDDs of objects.
class Objects {
public:
    explicit Objects(Context& context);

    boost::json::object answer(Request request);
    void release(int held) { held_.erase(held); }

private:
    boost::json::object defineClasses(const Request& request);
    boost::json::object defineNode(Request request);
    exec::OnObjects operationFor(const Request& request);
    boost::json::object collect(const Request& request);
    boost::json::object broadcast(const Request& request);
    boost::json::object serialize(const Request& request);
    boost::json::object hold(std::shared_ptr<const heap::Roots> value);

    /// The value that a request's batch describes.
    heap::Ref given(heap::Mutator& objects, const Request& request, std::size_t batch = 0) const;
    heap::Function ship(const Request& request);

    Context& context_;
    heap::Heap heap_;
    std::map<int, std::shared_ptr<const heap::Roots>> held_; ///< What the script refers to, and has not fetched.
    std::map<int, std::weak_ptr<const heap::Roots>> broadcasts_;
    int lastHeld_ = 0;
};

} // namespace crossings::session
