#pragma once

#include <exception>
#include <stop_token>

/// How long work is cut short, without a token being passed to every function that it calls.
namespace crossings {

/// Thrown through work that was stopped. It is no Error, so that nothing takes it for a fault in the data.
class Stopped : public std::exception {
public:
    const char* what() const noexcept override { return "TaskKilled (Stage cancelled)"; }
};

/// Makes this thread's checkpoints obey `stop` while it lives.
class Stoppable {
public:
    explicit Stoppable(std::stop_token stop);
    Stoppable(const Stoppable&) = delete;
    Stoppable& operator=(const Stoppable&) = delete;
    ~Stoppable();

private:
    std::stop_token stop_;
    const std::stop_token* before_;
};

/// Throws if this thread's work was stopped, or has run out of memory. Never call it from a destructor.
void checkpoint();

/// A checkpoint for a tight loop, which acts on one call in many.
class Pulse {
public:
    void beat() {
        if (++beats_ % 4096 == 0) {
            checkpoint();
        }
    }

private:
    unsigned beats_ = 0;
};

} // namespace crossings
