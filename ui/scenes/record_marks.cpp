#include "ui/scenes/record_marks.h"

#include "base/text.h"

namespace crossings::ui {
namespace {

constexpr Canvas::Type pillType{.bold = true};

/// Longer words are cut short.
double pillWidth(const Easel& easel, const std::string& words) {
    return std::clamp(easel.width(shortened(words, 40), pillType) + (0.9 * easel.em), 2 * easel.em, 7 * easel.em);
}

} // namespace

std::vector<Easel::Shape> pillsFor(const Easel& easel, const analysis::RecordSample& sample, const QRectF& room,
                                   Grid::From from) {
    if (!sample.complete) {
        return {};
    }
    double widest = 0;
    for (const auto& record : sample.records) {
        widest = std::max(widest, pillWidth(easel, record.words));
    }
    for (const double height : {1.7, 1.5, 1.25}) {
        const Grid grid(room, QSizeF(widest, height * easel.em), from);
        if (widest <= room.width() && grid.capacity() >= std::ssize(sample.records)) {
            std::vector<Easel::Shape> pills;
            while (pills.size() < sample.records.size()) {
                pills.push_back(Easel::object(grid.at(pills.size())));
            }
            return pills;
        }
    }
    return {};
}

void nameRecord(Easel& easel, const QRectF& mark, const analysis::RecordSample::Record& record, bool present) {
    if (mark.width() > 1.2 * mark.height()) {
        easel.inscribe(mark, easel.fitted(record.words, mark.width() - (0.4 * easel.em), pillType),
                       {.bold = present, .color = present ? QColor(Qt::white) : easel.theme.text});
    }
    easel.spot(mark, {.sample = record.sample, .record = record.index}, analysis::Topic::Record,
               record.words + "\nClick to see its bytes.");
}

void paintSampleRow(Easel& easel, QRectF& area, const analysis::RecordSample& sample, const QColor& color) {
    QRectF row = cutBottom(area, 1.6 * easel.em).adjusted(0, 0.3 * easel.em, 0, 0);
    if (sample.records.empty()) {
        return;
    }
    const std::string title = "A sample:";
    easel.label(row, title, {.muted = true});
    row.setLeft(row.left() + easel.width(title) + (0.5 * easel.em));
    for (const auto& record : sample.records) {
        const QRectF pill(row.topLeft(), QSizeF(pillWidth(easel, record.words), row.height()));
        if (pill.right() > row.right()) {
            break;
        }
        easel.mark(Easel::object(pill), color);
        nameRecord(easel, pill, record, true);
        row.setLeft(pill.right() + (0.25 * easel.em));
    }
}

} // namespace crossings::ui
