#pragma once

#include "base/platform.h"
#include "base/text.h"
#include "data/batch.h"
#include "trace/meter.h"

namespace crossings::bridge {

/// crossings/wire.py is the other end.
enum class FrameKind : char {
    Control = 'C',
    Batch = 'B',
    Events = 'V',
    Accumulators = 'A',
    Spilled = 'S',
    Combined = 'M',
    Grouped = 'G',
    End = 'E'
};

struct Frame {
    FrameKind kind;
    data::Batch batch;
};

/// The process has closed its end of the pipes, by ending or by being killed.
class Disconnected : public Error {
public:
    Disconnected() : Error("A Python process has ended.") {}
};

/// A Python process that runs one of our modules, and the pair of pipes to it. They are apart from its stdin and
/// stdout, so nothing that it prints can corrupt them.
class PythonProcess {
public:
    struct Streams {
        int input = -1;
        int output = -1;
        int error = -1;
    };
    /// With no `interpreter`, on our own.
    PythonProcess(const Path& interpreter, const std::string& module, Streams streams, const Path& workingFolder = {});

    /// Adds to what `pump` will send.
    void queue(FrameKind kind, std::string_view bytes, Count records = 0);
    Bytes unsent() const { return std::ssize(outgoing_) - sent_; }
    /// Sends what the pipe takes without blocking, and says how much that was.
    Bytes pump();
    /// A whole frame if one has arrived; never blocks.
    std::optional<Frame> poll();
    /// Until there is something to read, or room for what is unsent.
    void wait();

    /// Sends and reads at once, since either pipe may fill while the other waits.
    Frame receive();
    void flush();

    platform::Child& child() { return *child_; }

    /// What this side has spent on the pipes, for whoever uses them to take and reset.
    Duration pipeCpu{};
    Duration waited{};

private:
    platform::PipeEnd toChild_;
    platform::PipeEnd fromChild_;
    std::optional<platform::Child> child_;
    std::string outgoing_;
    Bytes sent_ = 0;
    std::string incoming_;
    std::size_t taken_ = 0;
};

/// The user's interpreter, looked up on PATH if it is a bare name. Throws an Error if it cannot run our package.
Path checkedInterpreter(const Path& chosen);

/// How an exit status reads in a message.
std::string describeExit(int status);

} // namespace crossings::bridge
