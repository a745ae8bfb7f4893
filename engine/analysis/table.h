#pragma once

#include "trace/recording.h"

#include <bitset>
#include <functional>

namespace crossings::analysis {

/// What a row, a bar or a parcel stands for, and so what the shared selection holds.
struct Focus {
    int crossing = trace::none; ///< Position in Recording::crossings.
    int task = trace::none;
    int stage = trace::none;
    int line = 0;
    std::bitset<trace::boundaryCount> boundaries;
    bool fromLine = false; ///< The line was chosen, and the stage only follows from it.
    std::string format;    ///< In the workbench.
    int run = trace::none; ///< In a sweep.
    int sample = trace::none;
    int record = 0; ///< Of the sample.

    static Focus on(trace::Boundary boundary) { return {.boundaries = 1U << std::to_underlying(boundary)}; }
    bool has(trace::Boundary boundary) const { return boundaries[std::to_underlying(boundary)]; }
    /// Whether an item is part of this selection, judged by the most particular thing that the item names.
    bool covers(const Focus& item) const;
    bool operator==(const Focus&) const = default;
};

/// Adds what a selection implies: a parcel's task, a task's stage, a stage's line, and a line's boundaries.
Focus completed(const trace::Recording& recording, Focus focus);

enum class Unit : std::uint8_t { Text, Id, Count, Bytes, Time, Percent };

struct Cell {
    Unit unit = Unit::Text;
    std::optional<double> number; ///< Nothing if unknown. Times are in nanoseconds.
    std::string words;

    Cell(std::string text = {}) : words(std::move(text)) {}
    Cell(const char* text) : words(text) {}
    Cell(Unit kind, std::optional<double> value) : unit(kind), number(value) {}
    Cell(std::optional<Duration> time);
    Cell(Duration time) : Cell(std::optional(time)) {}

    /// Unknown shows as a dash.
    std::string show() const;
};

struct Column {
    std::string name;
    std::string help;
};

struct Row {
    std::vector<Cell> cells;
    Focus focus;
    std::string help;
    bool alarming = false;
};

/// Rows are made on demand, so a table may be long. It refers to its recording, and must not outlive it.
struct Table {
    std::string title;
    std::string hint; ///< What to show while there are no rows.
    std::vector<Column> columns;
    std::size_t size = 0;
    std::function<Row(std::size_t)> row;

    void setRows(std::vector<Row> rows);
};

/// Its rows become columns, headed by their first cells.
Table transposed(const Table& table);
/// Plain numbers, with units in the header. Text that a spreadsheet would run as a formula is guarded.
std::string toCsv(const Table& table);
/// Aligned columns for a terminal.
std::string toText(const Table& table);

} // namespace crossings::analysis
