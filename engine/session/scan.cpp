#include "bridge/python_process.h"
#include "session/session.h"

namespace crossings::session {

bool scan(const std::vector<Path>& paths, bool json) {
    bridge::PythonProcess scanner("crossings.scan", {.output = 1, .error = 2});
    std::ranges::for_each(paths, [&](const Path& path) { scanner.queue(bridge::FrameKind::Batch, path.string()); });
    scanner.queue(bridge::FrameKind::Control, json ? R"({"json":true})" : R"({"json":false})");
    scanner.flush();
    return scanner.child().wait() == 0;
}

} // namespace crossings::session
