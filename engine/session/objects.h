#pragma once

#include "session/context.h"

namespace crossings::session {

/// The engine's half of crossings.jvm: the driver's heap, and the requests that make and run RDDs of objects.
class Objects {
public:
    explicit Objects(Context& context);

    Answer answer(const ask::OfObjects& asked, Request request);
    void release(int held) { held_.erase(held); }

private:
    Answer serve(const ask::DefineClasses& asked, const Request& request);
    Answer serve(const ask::DefineObjects& asked, Request request);
    Answer serve(const ask::PersistObjects& asked, const Request& request);
    Answer serve(const ask::CollectObjects& asked, const Request& request);
    Answer serve(const ask::BroadcastObject& asked, const Request& request);
    Answer serve(const ask::Serialize& asked, const Request& request);
    Answer serve(const ask::Deserialize& asked, const Request& request);
    Answer serve(const ask::MeasureObject& asked, const Request& request);
    Answer serve(const ask::FetchObject& asked, const Request& request);
    Answer serve(const ask::CompareFormats& asked, const Request& request);
    exec::OnObjects operationFor(const ask::ObjectStep& asked, const heap::Encoding& encoding, const Request& request);
    Answer hold(std::shared_ptr<const heap::Roots> value);

    /// The value that a request's batch describes.
    heap::Ref given(heap::Mutator& objects, const Request& request, std::size_t batch = 0) const;
    heap::Function ship(const boost::json::object& function, const Request& request);

    Context& context_;
    heap::Heap heap_;
    std::map<int, std::shared_ptr<const heap::Roots>> held_; ///< What the script refers to, and has not fetched.
    std::map<int, std::weak_ptr<const heap::Roots>> broadcasts_;
    int lastHeld_ = 0;
};

} // namespace crossings::session
