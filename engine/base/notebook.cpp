#include "base/notebook.h"

#include "base/text.h"

#include <boost/json.hpp>

namespace crossings {
namespace {

namespace json = boost::json;

constexpr Bytes maxNotebookSize = 128 * MiB;

std::string stringAt(const json::value& value, std::string_view pointer) {
    boost::system::error_code missing;
    const json::value* found = value.find_pointer(pointer, missing);
    return found != nullptr && found->is_string() ? std::string(found->get_string()) : "";
}

std::string textOf(const json::value& cell) {
    const json::value& source = cell.at("source");
    return plainLines(source.is_string() ? std::string(source.get_string())
                                         : join(json::value_to<std::vector<std::string>>(source), ""));
}

std::string fromJupyter(const Path& path) {
    if (std::error_code missing; std::filesystem::file_size(path, missing) > maxNotebookSize && !missing) {
        fail("{} is over {}, the limit for a notebook. Clear its outputs, which Crossings does not need, and save it "
             "again.",
             path.string(), showBytes(maxNotebookSize));
    }
    const std::string bytes = readFile(path, maxNotebookSize);
    json::stream_parser parser({}, {.max_depth = 200, .allow_infinity_and_nan = true});
    boost::system::error_code error;
    const std::string_view whole = std::string_view(bytes).substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    const std::size_t read = parser.write(whole, error);
    if (error || (parser.finish(error), error)) {
        fail("{} is not a notebook: its JSON breaks off or goes wrong on line {} ({}).", path.string(),
             std::ranges::count(whole.substr(0, read), '\n') + 1, error.message());
    }
    const json::value notebook = parser.release();
    for (const char* place : {"/metadata/kernelspec/language", "/metadata/language_info/name",
                              "/metadata/application~1vnd.databricks.v1+notebook/language"}) {
        if (const std::string language = stringAt(notebook, place);
            !language.empty() && !lowered(language).contains("py")) {
            fail("{} is a notebook in {}, and Crossings runs Python.", path.string(), shortened(language, 40));
        }
    }
    const json::value* cells = notebook.find_pointer("/cells", error);
    if (cells == nullptr || !cells->is_array()) {
        fail("{} has no list of cells, so it is not a notebook of format 4.", path.string());
    }
    std::string script = std::string(notebookHeader) + "\n";
    for (const auto& [index, cell] : cells->get_array() | std::views::enumerate) {
        try {
            const bool code = cell.at("cell_type") == "code";
            script += code ? "# %%\n" : "# %% [markdown]\n";
            for (const std::string& line : split(textOf(cell), '\n')) {
                script += (code && !startsCell(line) ? "" : "#  ") + line + "\n";
            }
        } catch (const std::exception&) {
            fail("Cell {} of {} is malformed: it needs a cell_type, and text as its source.", index + 1, path.string());
        }
    }
    if (std::ssize(script) > maxScriptSize) {
        fail("The cells of {} are over {}, the limit for a script.", path.string(), showBytes(maxScriptSize));
    }
    return script;
}

} // namespace

std::string readScript(const Path& path) {
    return lowered(path.extension().string()) == ".ipynb" ? fromJupyter(path) : readFile(path, maxScriptSize);
}

std::string plainLines(std::string_view source) {
    std::string plain;
    for (std::size_t at = source.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < source.size(); ++at) {
        if (source.substr(at, 2) != "\r\n") {
            plain += source[at] == '\r' ? '\n' : source[at];
        }
    }
    return plain;
}

bool isNotebook(std::string_view source) {
    const std::string start = plainLines(source.substr(0, 200));
    return trimmed(start).starts_with(notebookHeader) || trimmed(start).starts_with("# Databricks notebook source");
}

bool startsCell(std::string_view line) {
    return line.starts_with("# %%") || line.starts_with("# COMMAND ---");
}

std::vector<Cell> cellsOf(std::string_view source) {
    std::vector<Cell> cells;
    for (const auto& [index, line] : split(plainLines(source), '\n') | std::views::enumerate) {
        if (cells.empty() || startsCell(line)) {
            cells.push_back({int(index) + 1, line});
        } else {
            cells.back().source += "\n" + line;
        }
    }
    return cells;
}

bool hasCode(const Cell& cell) {
    return std::ranges::any_of(split(cell.source, '\n'), [](const std::string& line) {
        return (!trimmed(line).empty() && !trimmed(line).starts_with('#')) ||
               (line.starts_with("# MAGIC %") && !line.starts_with("# MAGIC %md"));
    });
}

} // namespace crossings
