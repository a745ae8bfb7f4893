#include "bridge/python_process.h"
#include "session/session.h"

#include <boost/json.hpp>

namespace crossings::session {

namespace json = boost::json;
using bridge::FrameKind;

bool scanFiles(const std::vector<Path>& paths, bool asJson) {
    bridge::PythonProcess scanner("crossings.scan", {.output = 1, .error = 2});
    std::ranges::for_each(paths, [&](const Path& path) { scanner.queue(FrameKind::Batch, path.string()); });
    scanner.queue(FrameKind::Control, json::serialize(json::object{{"print", asJson ? "json" : "text"}}));
    scanner.flush();
    return scanner.child().wait() == 0;
}

namespace {

std::vector<trace::Mark> scan(const std::string& source, const std::stop_token& stop) {
    try {
        bridge::PythonProcess scanner("crossings.scan", {});
        const std::stop_callback killer(stop, [&] { scanner.child().kill(); });
        scanner.queue(FrameKind::Batch, source);
        scanner.queue(FrameKind::Control, "{}");
        std::vector<trace::Mark> marks;
        for (const json::value answer = json::parse(scanner.receive().batch.bytes);
             const auto& mark : answer.at("marks").as_array()) {
            marks.push_back({mark.at("line").to_number<int>(), std::string(mark.at("kind").as_string()),
                             std::string(mark.at("message").as_string())});
        }
        return marks;
    } catch (const std::exception& error) {
        return {{1, "syntax", text("The scanner failed: {}", error.what())}};
    }
}

} // namespace

trace::Engine engine() {
    return {run, scan};
}

} // namespace crossings::session
