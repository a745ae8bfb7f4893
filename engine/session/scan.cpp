#include "session/scan.h"

#include "bridge/python_process.h"

#include <boost/json.hpp>

namespace crossings::session {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;
using bridge::FrameKind;

/// crossings/scan.py is the other end.
std::vector<trace::Mark> marksOf(bridge::PythonProcess& scanner, const std::string& source, bool inCells,
                                 json::object options) {
    if (inCells) {
        for (const Cell& cell : cellsOf(source)) {
            scanner.queue(FrameKind::Batch, cell.source);
        }
    } else {
        scanner.queue(FrameKind::Batch, source);
    }
    options["cells"] = inCells;
    scanner.queue(FrameKind::Control, json::serialize(options));
    std::vector<trace::Mark> marks;
    for (const json::value answer = json::parse(scanner.receive().batch.bytes);
         const auto& mark : answer.at("marks").as_array()) {
        marks.push_back({mark.at("line").to_number<int>(), std::string(mark.at("kind").as_string()),
                         std::string(mark.at("message").as_string()),
                         mark.at("bounded").is_null() ? std::nullopt : std::optional(mark.at("bounded").as_bool()),
                         std::string(mark.at("subject").as_string())});
    }
    return marks;
}

void gather(const Path& path, bool given, std::vector<Path>& files) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored) && (given || !fs::is_symlink(path, ignored))) {
        for (const Path& entry : std::set<Path>(fs::directory_iterator(path, ignored), {})) {
            if (!entry.filename().string().starts_with('.')) {
                gather(entry, false, files);
            }
        }
    } else if (given || path.extension() == ".py" || path.extension() == ".ipynb") {
        files.push_back(given ? path : path.lexically_normal());
    }
}

} // namespace

std::vector<trace::Mark> scan(const trace::RunRequest& request, const std::stop_token& stop) {
    try {
        bridge::PythonProcess scanner(bridge::checkedInterpreter(request.python), "crossings.scan", {});
        const std::stop_callback killer(stop, [&] { scanner.child().kill(); });
        return marksOf(scanner, request.source.value(), isNotebook(*request.source),
                       {{"folder", fs::absolute(request.script).parent_path().string()},
                        {"sources", json::value_from(request.sources)}});
    } catch (const std::exception& error) {
        return {{1, "interpreter", error.what()}};
    }
}

Scanned scanFiles(const std::vector<Path>& paths) {
    std::vector<Path> files;
    std::ranges::for_each(paths, [&](const Path& path) { gather(path, true, files); });
    Scanned found;
    std::optional<bridge::PythonProcess> scanner;
    for (const Path& file : files) {
        try {
            const std::string source = readScript(file);
            for (trace::Mark& mark : marksOf(
                     scanner ? *scanner : scanner.emplace(Path(), "crossings.scan", bridge::PythonProcess::Streams{}),
                     source, isNotebook(source), {})) {
                if (mark.kind == "syntax") {
                    found.faults.push_back(
                        text("{} cannot be scanned: line {}: {}", file.string(), mark.line, mark.message));
                } else {
                    found.marks.emplace_back(file, std::move(mark));
                }
            }
        } catch (const bridge::Disconnected&) {
            found.faults.push_back(text("{} cannot be scanned: Python's parser gave out on it.", file.string()));
            scanner.reset();
        } catch (const Error& error) {
            found.faults.emplace_back(error.what());
        }
    }
    return found;
}

} // namespace crossings::session
