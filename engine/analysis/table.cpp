#include "analysis/table.h"

#include "base/text.h"

#include <cmath>

namespace crossings::analysis {
namespace {

std::string_view csvUnit(Unit unit) {
    return unit == Unit::Bytes ? "bytes" : unit == Unit::Time ? "ms" : unit == Unit::Percent ? "%" : "";
}

std::string csvText(std::string words) {
    if (!words.empty() && std::string_view("=+-@\t\r").contains(words.front())) {
        words.insert(0, "'");
    }
    return words.find_first_of(",\"\r\n") == std::string::npos ? words : '"' + join(split(words, '"'), "\"\"") + '"';
}

std::string csvField(const Cell& cell) {
    if (cell.unit == Unit::Text) {
        return csvText(cell.words);
    }
    return cell.number ? text("{:.15g}", cell.unit == Unit::Time ? *cell.number / 1e6 : *cell.number) : "";
}

std::size_t letters(std::string_view utf8) {
    return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

} // namespace

bool Focus::covers(const Focus& item) const {
    if (item.task != trace::none) {
        return item.task == task;
    }
    if (item.stage != trace::none) {
        return item.stage == stage;
    }
    return item.line > 0 ? item.line == line : (item.boundaries & boundaries).any();
}

Focus completed(const trace::Recording& recording, Focus focus) {
    if (const auto sample = recording.samples.find(focus.sample); sample != recording.samples.end()) {
        return {.stage = sample->second.stage,
                .line = sample->second.line,
                .boundaries = Focus::on(sample->second.boundary).boundaries,
                .sample = focus.sample,
                .record = focus.record};
    }
    if (focus.crossing != trace::none) {
        const trace::Crossing& crossing = recording.crossings.at(focus.crossing);
        return {focus.crossing, crossing.task, crossing.stage, crossing.line, Focus::on(crossing.boundary).boundaries};
    }
    if (const auto* task = recording.findTask(focus.task)) {
        focus.stage = task->stage;
    }
    if (const auto* stage = recording.findStage(focus.stage)) {
        focus.line = focus.line > 0 ? focus.line : stage->line;
        return focus;
    }
    focus.fromLine = focus.line > 0;
    for (const auto& [id, stage] : recording.stages) {
        if (focus.line > 0 && focus.stage == trace::none && stage.started != trace::never &&
            std::ranges::contains(stage.operations, focus.line, &trace::Operation::line)) {
            focus.stage = id;
        }
    }
    if (const auto line = recording.lines.find(focus.line); line != recording.lines.end() && focus.boundaries.none()) {
        for (std::size_t boundary = 0; boundary < trace::boundaryCount; ++boundary) {
            focus.boundaries[boundary] = line->second.at(boundary).last() > 0;
        }
    }
    return focus;
}

Cell::Cell(std::optional<Duration> time)
    : unit(Unit::Time), number(time.transform([](Duration known) { return double(known.count()); })) {}

std::string Cell::show() const {
    if (unit == Unit::Text || !number) {
        return unit == Unit::Text ? words : "–";
    }
    const Count whole = std::llround(*number);
    switch (unit) {
    case Unit::Bytes:
        return showBytes(whole);
    case Unit::Time:
        return showDuration(Duration(whole));
    case Unit::Count:
        return showCount(whole);
    default:
        return text("{}{}", whole, unit == Unit::Percent ? "%" : "");
    }
}

void Table::setRows(std::vector<Row> rows) {
    size = rows.size();
    row = [rows = std::move(rows)](std::size_t index) { return rows[index]; };
}

Table transposed(const Table& table) {
    Table turned{.title = table.title, .hint = table.hint, .columns = {table.columns.front()}};
    std::vector<Row> rows;
    for (const Column& column : table.columns | std::views::drop(1)) {
        rows.push_back({.cells = {column.name}});
    }
    for (std::size_t index = 0; index < table.size; ++index) {
        const std::vector<Cell> cells = table.row(index).cells;
        turned.columns.push_back({cells.front().show()});
        for (auto [row, cell] : std::views::zip(rows, cells | std::views::drop(1))) {
            row.cells.push_back(cell);
        }
    }
    turned.setRows(std::move(rows));
    return turned;
}

std::string toCsv(const Table& table) {
    std::vector<std::set<std::string_view>> units(table.columns.size());
    std::vector<std::pair<std::string, std::string_view>> lines;
    for (std::size_t index = 0; index < table.size; ++index) {
        std::vector<std::string> fields;
        std::string_view rowUnit;
        for (const Cell& cell : table.row(index).cells) {
            if (cell.unit != Unit::Text) {
                units[fields.size()].insert(rowUnit = csvUnit(cell.unit));
            }
            fields.push_back(csvField(cell));
        }
        lines.emplace_back(join(fields, ","), rowUnit);
    }
    // Where rows differ in unit, as quantiles do, the unit gets a column of its own.
    const bool mixed = std::ranges::any_of(units, [](const auto& seen) { return seen.size() > 1; });
    std::vector<std::string> header;
    for (const auto& [column, seen] : std::views::zip(table.columns, units)) {
        const bool named = !mixed && seen.size() == 1 && !seen.begin()->empty();
        header.push_back(csvText(named ? text("{} ({})", column.name, *seen.begin()) : column.name));
    }
    std::string csv = join(header, ",") + (mixed ? ",Unit\n" : "\n");
    for (const auto& [fields, unit] : lines) {
        csv.append(fields).append(mixed ? "," : "").append(mixed ? unit : "").append("\n");
    }
    return csv;
}

std::string toText(const Table& table) {
    std::vector<std::vector<std::string>> lines(1);
    std::vector<bool> numeric(table.columns.size());
    for (const Column& column : table.columns) {
        lines[0].push_back(column.name);
    }
    for (std::size_t index = 0; index < table.size; ++index) {
        auto& line = lines.emplace_back();
        for (const Cell& cell : table.row(index).cells) {
            numeric[line.size()] = numeric[line.size()] || cell.unit != Unit::Text;
            line.push_back(cell.show());
        }
    }
    std::vector<std::size_t> widths(table.columns.size());
    for (const auto& line : lines) {
        std::ranges::transform(widths, line, widths.begin(),
                               [](auto most, auto& f) { return std::max(most, letters(f)); });
    }
    std::string out;
    for (const auto& line : lines) {
        for (std::size_t column = 0; column < line.size(); ++column) {
            const std::string padding(widths[column] - letters(line[column]), ' ');
            out += "  " + (numeric[column] ? padding + line[column] : line[column] + padding);
        }
        out.erase(out.find_last_not_of(' ') + 1).append("\n");
    }
    return out;
}

} // namespace crossings::analysis
