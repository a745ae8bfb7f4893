#include "ui/panel/table_picture.h"

#include "base/text.h"

namespace crossings::ui {
namespace {

constexpr double lineHeight = 1.75;
constexpr double smallestScale = 0.62;

bool headerFits(const Canvas& canvas, const analysis::Table& table, const QRectF& area) {
    double width = 0;
    for (const analysis::Column& column : table.columns) {
        width += (canvas.width(column.name, {.bold = true}) * 1.04) + (1.2 * canvas.em);
    }
    return width * std::max(smallestScale, canvas.smallestType / canvas.em) <= area.width();
}

class TablePicture final : public Picture {
public:
    explicit TablePicture(TableSource source) : source_(std::move(source)) {}

    void paint(Canvas& canvas, const QRectF& area) override {
        analysis::Table table = source_(canvas.scene);
        if (table.size == 0) {
            canvas.hint(area, table.hint);
            return;
        }
        const bool wouldBeAStrip = canvas.scene.fillsFrame && table.columns.size() > (2 * table.size) + 4;
        if (wouldBeAStrip || (table.size < table.columns.size() && !headerFits(canvas, table, area))) {
            table = analysis::transposed(table);
        }
        const double em = canvas.em;
        const double smallest = std::max(smallestScale, canvas.smallestType / em);
        const auto rows =
            std::min(table.size, std::size_t(std::max(area.height() / (lineHeight * smallest * em) - 2, 1.0)));
        std::vector<std::vector<analysis::Cell>> lines(1);
        for (const auto& column : table.columns) {
            lines[0].emplace_back(column.name);
        }
        for (std::size_t row = 0; row < rows; ++row) {
            lines.push_back(table.row(row).cells);
        }
        std::vector<double> widths;
        double total = 0;
        for (std::size_t column = 0; column < table.columns.size(); ++column) {
            double widest = 0;
            for (const auto& line : lines) {
                widest = std::max(widest, canvas.width(line[column].show(), {.bold = &line == lines.data()}) * 1.04 +
                                              (1.2 * em));
            }
            if ((total + widest) * smallest > area.width() && column > 0) {
                break;
            }
            total += widths.emplace_back(widest);
        }
        const double scale = std::min({canvas.scene.fillsFrame ? 1.45 : 1.15, area.width() / total,
                                       area.height() / (double(rows + 2) * lineHeight * em)});
        canvas.em *= scale;
        const double height = canvas.scene.fillsFrame ? area.height() / (double(rows) + 2) : lineHeight * canvas.em;
        double y = area.top();
        for (double x = area.left(); const auto& [width, column] : std::views::zip(widths, table.columns)) {
            const double wide = width * area.width() / total;
            if (canvas.lights(column.name)) {
                canvas.box({x, y, wide, height * double(lines.size())}, canvas.theme.highlight, Qt::transparent, 0.3);
            }
            x += wide;
        }
        for (const auto& line : lines) {
            const bool header = &line == lines.data();
            if (!header && canvas.lights(line.front().show())) {
                canvas.box({area.left(), y, area.width(), height}, canvas.theme.highlight, Qt::transparent, 0.3);
            }
            double x = area.left();
            for (const auto& [width, cell, sample] : std::views::zip(widths, line, lines[1])) {
                const double wide = width * area.width() / total;
                canvas.text({x + (0.4 * canvas.em), y, wide - (0.8 * canvas.em), height}, cell.show(),
                            {.bold = header,
                             .muted = header,
                             .align = sample.unit == analysis::Unit::Text ? Qt::AlignLeft : Qt::AlignRight});
                x += wide;
            }
            y += height;
            canvas.line({area.left(), y}, {area.right(), y}, faded(canvas.theme.border, header ? 1 : 0.5));
        }
        if (rows < table.size || widths.size() < table.columns.size()) {
            canvas.text({area.left(), y, area.width(), height},
                        text("{} of {} rows and {} of {} columns; the CSV has them all.", rows,
                             showCount(Count(table.size)), widths.size(), table.columns.size()),
                        {.muted = true});
        }
        canvas.em = em;
    }

private:
    TableSource source_;
};

} // namespace

std::unique_ptr<Picture> makeTablePicture(TableSource source) {
    return std::make_unique<TablePicture>(std::move(source));
}

} // namespace crossings::ui
