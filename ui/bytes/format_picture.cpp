#include "ui/bytes/format_picture.h"

#include "base/text.h"
#include "ui/scenes/close_up.h"

namespace crossings::ui {
namespace {

using trace::FormatTried;

/// Returns where it ends.
double paintFigures(Canvas& canvas, const QRectF& area, const FormatTried& chosen) {
    const double em = canvas.em;
    const auto& formats = canvas.scene.recording().formats;
    const analysis::Table table = analysis::formatTable(canvas.scene.moment());
    const auto sizeOf = [](const FormatTried& format) {
        return format.trials.empty() ? 0.0 : double(format.trials[0].bytes);
    };
    const double largest = std::max(std::ranges::max(formats | std::views::transform(sizeOf)), 1.0);
    const double cell = std::min(7.5 * em, area.width() / 11);
    QRectF line(area.topLeft(), QSizeF(area.width(), 1.42 * em));
    const auto cellAt = [&](std::size_t column) {
        return QRectF(line.right() - (double(7 - column) * cell) - (0.3 * em), line.top(), cell, line.height());
    };
    for (std::size_t column = 1; column < 7; ++column) {
        canvas.text(cellAt(column), table.columns[column].name,
                    {.size = 0.85, .bold = true, .muted = true, .align = Qt::AlignRight});
    }
    for (const auto& [index, format] : formats | std::views::enumerate) {
        line.translate(0, line.height());
        const analysis::Row row = table.row(index);
        canvas.box(line, &format == &chosen ? canvas.theme.highlight : Qt::transparent, Qt::transparent, 0.3);
        canvas.text(line.adjusted(0.3 * em, 0, 0, 0), format.name, {.bold = &format == &chosen});
        canvas.spots.push_back(
            {line, row.focus,
             [] { return "Click to see its bytes. Times are medians, from live objects to bytes and back."; }});
        const QRectF strip(QPointF(line.left() + (8.6 * em), line.top() + (0.25 * em)),
                           QPointF(cellAt(1).left() + em, line.bottom() - (0.25 * em)));
        if (!format.failure.empty()) {
            canvas.text({strip.topLeft(), QPointF(line.right(), strip.bottom())}, format.failure,
                        {.size = 0.9, .muted = true});
            continue;
        }
        const QRectF bar(strip.topLeft(), QSizeF(strip.width() * sizeOf(format) / largest, strip.height()));
        paintShares(canvas, bar, analysis::sharesByRole(format.notes));
        for (std::size_t column = 1; column < 7; ++column) {
            const bool inPlace = column % 3 == 0 && !row.cells.back().words.empty();
            canvas.text(cellAt(column), inPlace ? "in place" : row.cells[column].show(),
                        {.size = 0.95, .bold = column % 3 == 1, .align = Qt::AlignRight});
        }
    }
    return line.bottom();
}

class FormatPicture final : public Picture {
public:
    void paint(Canvas& canvas, const QRectF& area) override {
        const auto& formats = canvas.scene.recording().formats;
        if (formats.size() < 2) {
            return canvas.hint(area, canvas.scene.replay->isEmpty() || canvas.scene.recording().end
                                         ? analysis::formatTable(canvas.scene.moment()).hint
                                         : "Measuring…");
        }
        const auto named =
            std::ranges::find(formats.begin(), formats.end(), canvas.scene.selection.format, &FormatTried::name);
        const FormatTried& chosen = named != formats.end() ? *named : formats[1];
        const double em = canvas.em = std::min({canvas.em, area.height() / 38, area.width() / 76});
        double y = paintFigures(canvas, area, chosen) + (0.3 * em);
        std::vector<std::pair<std::string, QColor>> roles;
        roles.reserve(roleCount);
        for (const char* name : analysis::roleNames) {
            roles.emplace_back(name, colorOf({analysis::Tint::Palette::Role, int(roles.size())}));
        }
        y += canvas.legend({area.left() + (8.6 * em), y, area.width(), em}, roles) + (0.4 * em);
        canvas.line({area.left(), y}, {area.right(), y}, canvas.theme.border);
        const QRectF below(QPointF(area.left(), y + (0.5 * em)), area.bottomRight());
        if (chosen.failure.empty()) {
            Easel easel(canvas, em);
            paintCloseUp(easel, below,
                         {.notes = chosen.notes,
                          .from = "On the heap",
                          .to = "A copy, rebuilt",
                          .between = chosen.name,
                          .color = colorOf({analysis::Tint::Palette::Role, int(Role::Value)})});
            easel.finish();
        } else {
            canvas.hint(below, chosen.failure);
        }
        canvas.em = canvas.scene.em;
    }

    bool followsPointer() const override { return true; }
};

} // namespace

std::unique_ptr<Picture> makeFormatPicture() {
    return std::make_unique<FormatPicture>();
}

} // namespace crossings::ui
