#include "session/console.h"

#include "base/text.h"

namespace crossings::session {

using namespace std::chrono_literals;

Console::Console(const trace::RunRequest& request, trace::Inbox& inbox) : request_(request), inbox_(inbox) {
    for (const auto& pipe : pipes_) {
        pipe.reader.stopBlocking();
    }
    thread_ = std::jthread([this](const std::stop_token& stop) {
        for (auto nextSample = Clock::now() + 50ms; !stop.stop_requested();) {
            platform::waitForPipes({&pipes_[0].reader, &pipes_[1].reader, &pipes_[2].reader, &closing_.reader}, nullptr,
                                   50ms);
            drain();
            const std::scoped_lock lock(mutex_);
            if (driver_ != nullptr && Clock::now() >= nextSample) {
                nextSample = Clock::now() + 100ms;
                if (const auto bytes = driver_->residentBytes()) {
                    inbox_.post(trace::Gauged{{}, trace::Gauge::ProcessMemory, {trace::Site::DriverPython}, *bytes});
                }
            }
        }
    });
}

Console::~Console() {
    thread_.request_stop();
    closing_.writer.write("!");
    thread_.join();
    catchUp();
}

void Console::catchUp() {
    // Bounded, since a process that escaped its group could go on printing.
    for (int round = 0; round < 16 && drain(); ++round) {
    }
}

void Console::say(const std::string& line) {
    pass(trace::Stream::Engine, line + "\n");
}

void Console::watch(const platform::Child* driver) {
    const std::scoped_lock lock(mutex_);
    driver_ = driver;
}

bool Console::drain() {
    const std::scoped_lock lock(draining_);
    bool any = false;
    std::array<char, 64 * KiB> buffer;
    for (std::size_t stream = 0; stream < pipes_.size(); ++stream) {
        if (const std::size_t size = pipes_.at(stream).reader.read(buffer).value_or(0); size > 0) {
            pass(static_cast<trace::Stream>(stream), {buffer.data(), size});
            any = true;
        }
    }
    return any;
}

void Console::pass(trace::Stream stream, std::string_view words) {
    if (request_.terminal) {
        request_.terminal(stream, words);
    }
    const std::scoped_lock lock(mutex_);
    if (recorded_ < maxRecorded) {
        recorded_ += std::ssize(words);
        inbox_.post(trace::Printed{{}, stream, std::string(words)});
        if (recorded_ >= maxRecorded) {
            inbox_.post(trace::Printed{
                {}, trace::Stream::Engine, text("\nOutput after the first {} is not kept.\n", showBytes(maxRecorded))});
        }
    }
}

} // namespace crossings::session
