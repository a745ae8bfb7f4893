#include "base/checkpoint.h"

#include "base/memory.h"

#include <utility>

namespace crossings {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local const std::stop_token* obeyed = nullptr;

} // namespace

Stoppable::Stoppable(std::stop_token stop) : stop_(std::move(stop)), before_(std::exchange(obeyed, &stop_)) {}

Stoppable::~Stoppable() {
    obeyed = before_;
}

void checkpoint() {
    if (obeyed != nullptr && obeyed->stop_requested()) {
        throw Stopped();
    }
    memory::check();
}

} // namespace crossings
