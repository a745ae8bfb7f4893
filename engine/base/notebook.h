#pragma once

#include "base/files.h"

#include <vector>

/// Scripts made of cells. An .ipynb file is read as such a script, so that all else needs only text and line numbers.
namespace crossings {

inline constexpr Bytes maxScriptSize = 16 * MiB;
inline constexpr std::string_view notebookHeader = "# Crossings notebook";

/// Throws an Error that names the file and the cause.
std::string readScript(const Path& path);
/// By its first line: ours, or that of a Databricks export. It then runs cell by cell, with the prelude.
bool isNotebook(std::string_view source);

struct Cell {
    int line = 1;
    std::string source; ///< Whole lines, without the last line feed.
};

bool startsCell(std::string_view line);
/// Each begins with its separator. Together they have all the lines.
std::vector<Cell> cellsOf(std::string_view source);
/// Whether it holds anything but comments and prose.
bool hasCode(const Cell& cell);
/// Without a byte-order mark, and with plain line feeds.
std::string plainLines(std::string_view source);

} // namespace crossings
