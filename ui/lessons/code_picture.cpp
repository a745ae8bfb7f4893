#include "ui/lessons/code_picture.h"

#include "base/text.h"
#include "ui/editor/highlighter.h"

#include <QTextBlock>
#include <QTextDocument>

namespace crossings::ui {
namespace {

using lesson::CodeLine;

// In ems.
constexpr double letterWidth = 0.6;
constexpr double codeRowHeight = 1.48;
constexpr double signWidth = 1.6;

/// A line, or what fits of a long one.
struct CodeRow {
    std::size_t line;
    qsizetype start;
    qsizetype length;
    qsizetype indent; ///< Of a row that goes on from the one above.
};

class CodePicture final : public Picture {
public:
    CodePicture(std::vector<CodeLine> lines, bool isPython) : lines_(std::move(lines)), isPython_(isPython) {
        for (const CodeLine& line : lines_) {
            texts_ << qt(line.text).replace('\t', "  ");
        }
    }

    void paint(Canvas& canvas, const QRectF& area) override {
        const double usual = canvas.em;
        const double least = std::max(canvas.smallestType, 0.8 * usual);
        qsizetype widest = 1;
        for (const QString& line : texts_) {
            widest = std::max(widest, line.size());
        }
        const double fitting = std::min(area.width() / ((double(widest + 1) * letterWidth) + signWidth),
                                        area.height() / (double(lines_.size() + 1) * codeRowHeight));
        canvas.em = std::floor(std::clamp(fitting, least, std::max(least, 1.15 * usual)));
        auto rows = rowsFor(qsizetype(((area.width() / canvas.em) - signWidth) / letterWidth));
        const double height = codeRowHeight * canvas.em;
        const auto room = std::size_t(std::max(area.height() / height, 2.0));
        QRectF place(area.topLeft(), QSizeF(area.width(), height));
        if (rows.size() > room) {
            canvas.text(place.translated(0, double(room - 1) * height),
                        text("{} more lines do not fit", rows.size() - room + 1), {.muted = true});
            rows.resize(room - 1);
        }
        const auto colors = colorsOf(canvas.theme);
        for (const CodeRow& row : rows) {
            paintRow(canvas, place, row, colors[row.line]);
            place.translate(0, height);
        }
        canvas.em = usual;
    }

private:
    std::vector<CodeRow> rowsFor(qsizetype columns) const {
        constexpr qsizetype hang = 4;
        columns = std::max(columns, 3 * hang);
        std::vector<CodeRow> rows;
        for (const auto& [index, line] : texts_ | std::views::enumerate) {
            for (qsizetype start = 0; start < line.size();) {
                const qsizetype indent = start > 0 ? hang : 0;
                qsizetype length = std::min(line.size() - start, columns - indent);
                const qsizetype space = line.lastIndexOf(' ', start + length - 1) - start;
                if (start + length < line.size() && space > length / 2) {
                    length = space + 1;
                }
                rows.push_back({std::size_t(index), start, length, indent});
                start += length;
            }
        }
        return rows;
    }

    /// Of each letter of each line.
    std::vector<std::vector<QColor>> colorsOf(const Theme& theme) const {
        QTextDocument document(texts_.join('\n'));
        PythonHighlighter highlighter(&document);
        if (isPython_) {
            highlighter.setDark(theme.dark);
            highlighter.rehighlight();
        }
        std::vector<std::vector<QColor>> colors;
        for (const auto& [index, line] : texts_ | std::views::enumerate) {
            std::vector<QColor>& letters = colors.emplace_back(line.size(), theme.text);
            const QTextBlock block = document.findBlockByNumber(int(index));
            if (!isPython_ || line.startsWith("--conf") || block.text() != line) {
                continue;
            }
            for (const auto& range : block.layout()->formats()) {
                std::fill_n(letters.begin() + range.start, range.length, range.format.foreground().color());
            }
        }
        return colors;
    }

    void paintRow(const Canvas& canvas, const QRectF& place, const CodeRow& row,
                  const std::vector<QColor>& colors) const {
        const CodeLine& line = lines_[row.line];
        if (line.change != CodeLine::Change::Same) {
            const bool added = line.change == CodeLine::Change::Added;
            const QColor color = added ? QColor(0x009e73) : canvas.theme.danger;
            canvas.box(place, faded(color, 0.17), Qt::transparent, 0);
            if (row.start == 0) {
                canvas.text(place.adjusted(0.4 * canvas.em, 0, 0, 0), added ? "+" : "-",
                            {.bold = true, .color = color, .mono = true});
            }
        } else if (line.lit) {
            canvas.box(place, canvas.theme.highlight, Qt::transparent, 0);
        }
        const QString& letters = texts_[qsizetype(row.line)];
        double left = place.left() + ((signWidth + (double(row.indent) * letterWidth)) * canvas.em);
        for (qsizetype start = row.start, end = start; start < row.start + row.length; start = end) {
            if (letters[start] == ' ') {
                left += canvas.width(" ", {.mono = true});
                ++end;
                continue;
            }
            while (end < row.start + row.length && colors[end] == colors[start]) {
                ++end;
            }
            const std::string piece = letters.mid(start, end - start).toStdString();
            const double width = canvas.width(piece, {.mono = true});
            canvas.text({left, place.top(), width + 1, place.height()}, piece, {.color = colors[start], .mono = true});
            left += width;
        }
    }

    std::vector<CodeLine> lines_;
    QStringList texts_;
    bool isPython_;
};

} // namespace

std::unique_ptr<Picture> makeCodePicture(std::vector<CodeLine> lines) {
    return std::make_unique<CodePicture>(std::move(lines), true);
}

std::unique_ptr<Picture> makeOutputPicture(std::vector<CodeLine> lines) {
    return std::make_unique<CodePicture>(std::move(lines), false);
}

} // namespace crossings::ui
