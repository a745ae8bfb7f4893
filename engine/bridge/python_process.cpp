#include "bridge/python_process.h"

#include "base/installation.h"

#include <cstring>

namespace crossings::bridge {
namespace {

struct FrameHeader {
    std::int32_t kind;
    std::int32_t key;
    std::int64_t records;
    std::int64_t size;
};

constexpr Bytes largestFrame = 2 * GiB; // as on Spark, whose lengths are 32-bit
constexpr std::size_t readSize = 256 * KiB;

/// The user's own Python settings would only bring in another PySpark, or break our interpreter.
std::map<std::string, std::string> pythonEnvironment() {
    auto variables = platform::environment();
    std::erase_if(variables, [](const auto& variable) { return variable.first.starts_with("PYTHON"); });
    variables["PYTHONPATH"] = installation::pythonPackages().string();
    variables["PYTHONHASHSEED"] = "0";
    variables["PYTHONUTF8"] = "1";
    variables["CROSSINGS_LIBRARIES"] = installation::pythonLibraries().string();
    return variables;
}

} // namespace

PythonProcess::PythonProcess(const Path& interpreter, const std::string& module, Streams streams,
                             const Path& workingFolder) {
    platform::Pipe down;
    platform::Pipe up;
    child_.emplace(
        std::vector<std::string>{(interpreter.empty() ? installation::program("python") : interpreter).string(),
                                 interpreter.empty() ? "-sP" : "-P", "-c", text("from {} import main; main()", module)},
        pythonEnvironment(),
        std::vector{streams.input, streams.output, streams.error, down.reader.descriptor(), up.writer.descriptor()},
        workingFolder);
    toChild_ = std::move(down.writer);
    fromChild_ = std::move(up.reader);
    toChild_.stopBlocking();
    fromChild_.stopBlocking();
}

void PythonProcess::queue(FrameKind kind, std::string_view bytes, Count records) {
    if (sent_ >= unsent()) {
        outgoing_.erase(0, std::exchange(sent_, 0));
    }
    const FrameHeader header{std::to_underlying(kind), 0, records, std::ssize(bytes)};
    outgoing_.append(reinterpret_cast<const char*>(&header), sizeof header).append(bytes);
}

Bytes PythonProcess::pump() {
    if (unsent() == 0) {
        return 0;
    }
    const trace::Stopwatch watch;
    // A process that stopped reading may still have said why, so it is for `poll` to report that it has gone.
    const auto written =
        static_cast<Bytes>(toChild_.write(std::string_view(outgoing_).substr(sent_)).value_or(unsent()));
    sent_ += written;
    pipeCpu += watch.cpu();
    return written;
}

std::optional<Frame> PythonProcess::poll() {
    while (true) {
        if (const std::string_view held = std::string_view(incoming_).substr(taken_);
            held.size() >= sizeof(FrameHeader)) {
            FrameHeader header{};
            std::memcpy(&header, held.data(), sizeof header);
            if (header.size < 0 || header.size > largestFrame) {
                fail("can not serialize object larger than 2G");
            }
            if (const auto body = held.substr(sizeof header, header.size); std::ssize(body) == header.size) {
                taken_ += sizeof header + body.size();
                return Frame{static_cast<FrameKind>(header.kind), {std::string(body), header.records, header.key}};
            }
        }
        const trace::Stopwatch watch;
        incoming_.erase(0, std::exchange(taken_, 0));
        const std::size_t held = incoming_.size();
        std::optional<std::size_t> got;
        incoming_.resize_and_overwrite(held + readSize, [&](char* buffer, std::size_t) {
            got = fromChild_.read({buffer + held, readSize});
            return held + got.value_or(0);
        });
        pipeCpu += watch.cpu();
        if (!got) {
            throw Disconnected();
        }
        if (got == 0) {
            return std::nullopt;
        }
    }
}

void PythonProcess::wait() {
    const auto since = Clock::now();
    platform::waitForPipes({&fromChild_}, unsent() > 0 ? &toChild_ : nullptr, std::chrono::milliseconds(200));
    waited += Clock::now() - since;
    if (child_->status()) {
        child_->kill(); // a process that it forked may still hold the pipe open
    }
}

Frame PythonProcess::receive() {
    while (true) {
        pump();
        if (auto frame = poll()) {
            return std::move(*frame);
        }
        wait();
    }
}

void PythonProcess::flush() {
    for (pump(); unsent() > 0; pump()) {
        wait();
    }
}

Path checkedInterpreter(const Path& chosen) {
    if (chosen.empty()) {
        return chosen;
    }
    const Path interpreter = platform::findProgram(chosen).value_or(chosen);
    platform::Pipe answer;
    platform::Child asked(
        {interpreter.string(), "-c", "import sys; sys.stdout.write('Python %d.%d' % sys.version_info[:2])"},
        pythonEnvironment(), {-1, answer.writer.descriptor(), -1});
    answer.writer = platform::PipeEnd();
    answer.reader.stopBlocking();
    platform::waitForPipes({&answer.reader}, nullptr, std::chrono::seconds(10));
    std::string version(16, 0);
    version.resize(answer.reader.read(version).value_or(0));
    if (!version.starts_with("Python ")) {
        fail("{} does not answer as a Python interpreter would.", interpreter.string());
    }
    if (!version.starts_with("Python 3.") || parseNumber<int>(version.substr(9)) < 12) {
        fail("{} is {}, and Crossings needs 3.12 or later.", interpreter.string(), version);
    }
    return interpreter;
}

std::string describeExit(int status) {
    return status < 0 ? platform::signalName(-status) : text("exit status {}", status);
}

} // namespace crossings::bridge
