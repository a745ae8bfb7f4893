#include "base/text.h"
#include "ui/scenes/pairing.h"
#include "ui/scenes/record_marks.h"
#include "ui/scenes/scenes.h"

namespace crossings::ui {
namespace {

using analysis::PipeModel;

class PipePainter {
public:
    PipePainter(Easel& easel, const Take& take, Takes all)
        : easel_(easel), em_(easel.em), take_(take), all_(all), model_(take.model<PipeModel>()), noun_(model_.noun()) {}

    void paint(QRectF area) {
        const QRectF footer = cutBottom(area, 1.5 * em_);
        if (mostOf<PipeModel>(
                all_, [](auto& model) { return !model.isTooSmallToTime() && model.stage != trace::none; }) > 0) {
            const PipeModel::Way& main = model_.out.sample.records.empty() ? model_.back : model_.out;
            paintSampleRow(easel_, area, main.sample, colorOf(trace::Boundary::ToPython));
            if (!take_.recording().legs.empty()) {
                paintCosts(cutBottom(area, 3 * em_));
            }
        }
        const QRectF inside = easel_.machine(area, "Every executor, in stage " + trace::stageName(model_.stage));
        const QRectF jvm = easel_.room(columnOf(inside, 0, 0.23), "JVM", easel_.theme.border);
        const QRectF python =
            easel_.room(columnOf(inside, 0.54, 1), "Python worker", colorOf(trace::Boundary::ToPython));
        easel_.part("jvm", columnOf(inside, 0, 0.23));
        easel_.part("python", columnOf(inside, 0.54, 1));
        std::vector<std::pair<const PipeModel::Way*, trace::Boundary>> ways{
            {&model_.out, trace::Boundary::ToPython}, {&model_.back, trace::Boundary::FromPython}};
        std::erase_if(ways, [](auto& way) { return way.first->bytes.last() == 0; });
        const auto lefts = stacked(jvm, 2, 0.3 * em_);
        const auto rights = stacked(python, 2, 0.3 * em_);
        const auto under = [&](const QRectF& box) { return box.adjusted(0, easel_.lineHeight, 0, 0); };
        const double bytes = mostOf<PipeModel>(
            all_, [](auto& model) { return std::max(model.out.bytes.last(), model.back.bytes.last()); });
        const double records =
            mostOf<PipeModel>(all_, [](auto& model) { return std::max(model.out.records, model.back.records); });
        // No more squares than records, so that each record of a small run can be followed into its own.
        const double squares = std::min(double(Grid(under(lefts[0]), 0.9 * em_, Grid::From::Top).capacity()),
                                        std::max(1.5 * records, 8.0));
        unit_ = roundBytes(bytes / squares);
        dotPitch_ = Grid::pitchFor(under(rights[0]).size(), std::min(records, 260.0), 1.4 * em_);
        recordsInDot_ = roundCount(records / Grid(under(rights[0]), dotPitch_, Grid::From::Top).capacity());
        for (const auto& [way, boundary] : ways) {
            const std::size_t half = boundary == trace::Boundary::ToPython ? 0 : 1;
            paintWay(*way, boundary, lefts[half], rights[half]);
        }
        const bool hasDots = std::ranges::any_of(ways, [](auto& way) { return isOfObjects(*way.first); });
        easel_.label(footer, scaleNote(unit_, hasDots ? recordsInDot_ : 0, noun_), {.muted = true});
    }

private:
    static bool isOfObjects(const PipeModel::Way& way) {
        return (way.format == Format::Pickle || way.format == Format::Text) && way.records > 0;
    }

    void paintWay(const PipeModel::Way& way, trace::Boundary boundary, QRectF jvm, QRectF python) {
        const bool outward = boundary == trace::Boundary::ToPython;
        const QColor color = colorOf(trace::Boundary::ToPython);
        const Canvas::Type centredType{.align = Qt::AlignHCenter};
        easel_.label(cutTop(jvm, easel_.lineHeight), model_.jvmHoldsRows ? "rows, as bytes" : "bytes",
                     {.muted = true, .align = Qt::AlignHCenter});
        const char* asBytes = way.format == Format::Arrow ? "whole columns, as bytes" : "bytes";
        easel_.label(cutTop(python, easel_.lineHeight), isOfObjects(way) ? "an object for each value" : asBytes,
                     {.muted = true, .align = Qt::AlignHCenter});
        const QRectF tube(QPointF(jvm.right() + (0.25 * em_), jvm.center().y() - (0.75 * em_)),
                          QPointF(python.left() - (0.25 * em_), jvm.center().y() + (0.75 * em_)));
        easel_.canvas.box(tube, faded(color, 0.14), Qt::transparent, 0);
        easel_.label(tube.translated(0, -1.45 * em_), way.parcels(), {.bold = true, .align = Qt::AlignHCenter});
        const std::string carried = showBytes(way.bytes.at(take_.now()));
        easel_.label(tube.translated(0, 1.45 * em_), outward ? carried + " ›" : "‹ " + carried, centredType);
        easel_.part(outward ? "toPython" : "fromPython", tube.adjusted(0, -1.5 * em_, 0, 1.5 * em_));
        easel_.spot(tube.adjusted(0, -em_, 0, em_), {.crossing = way.crossings.front()}, analysis::Topic::Record);
        const QPointF left(tube.left(), tube.center().y());
        const QPointF right(tube.right(), tube.center().y());
        const Way through(outward ? QPolygonF{left, right} : QPolygonF{right, left});

        const Grid shelf(jvm, 0.9 * em_, Grid::From::Top);
        std::vector<Square> squares;
        for (const analysis::Grain& grain : analysis::grainsOf(take_.story(), way.bytes, unit_)) {
            squares.push_back({Easel::bytes(withArea(shelf.at(squares.size()), grain.share)), grain.share,
                               grain.span.progress(take_.position), color});
            paintEnd(squares.back().shape, squares.back().progress, outward);
        }
        std::vector<Easel::Shape> inPython =
            dotsIn(Grid(python, dotPitch_, Grid::From::Top), double(way.records) / recordsInDot_);
        if (auto pills = pillsFor(easel_, way.sample, python, Grid::From::Top); !pills.empty()) {
            inPython = std::move(pills);
        }
        const bool areRecords = isOfObjects(way) && way.sample.complete && inPython.size() == way.sample.records.size();
        if (!isOfObjects(way)) { // side by side, as one buffer
            const double seam = 0.075 * em_;
            const QPointF across(python.center().x() - jvm.center().x(), 0);
            inPython.assign_range(squares | std::views::transform([&](const Square& square) {
                                      return Easel::bytes(
                                          square.shape.area.translated(across).adjusted(-seam, -seam, seam, seam));
                                  }));
        }
        // What goes back is made from what came, so it first grows out of that half of the worker.
        const double making = !outward && model_.out.bytes.last() > 0 ? 0.3 : 0;
        const QRectF seed(python.center().x(), python.top() - easel_.lineHeight, 0, 0);
        pairUp(inPython, squares, [&](const Easel::Shape& there, const Square& square, bool first) {
            if (square.progress < making) {
                if (first && square.progress > 0) {
                    easel_.mark({blended(seed, there.area, eased(square.progress / making)), there.roundness}, color);
                }
                return;
            }
            const double progress = (square.progress - making) / (1 - making);
            if (first) {
                paintEnd(there, progress, !outward);
            }
            if (first && areRecords && (!outward || progress == 1)) {
                nameRecord(easel_, there.area, way.sample.records[&there - inPython.data()], outward || progress == 0);
            }
            easel_.fly(outward ? square.shape : there, through, square.shape.area.size(),
                       outward ? there : square.shape, progress, color);
        });
    }

    void paintEnd(const Easel::Shape& shape, double progress, bool isStart) const {
        const QColor color = colorOf(trace::Boundary::ToPython);
        if (progress == (isStart ? 0 : 1)) {
            easel_.mark(shape, color);
        } else if (isStart) {
            easel_.ghost(shape, color);
        }
    }

    void paintCosts(const QRectF& area) {
        const auto rows = stacked(area.adjusted(0, 0.3 * em_, 0, 0), 2, 0);
        easel_.part("costs", rows[0].united(rows[1]));
        const auto paintBar = [&](const QRectF& row, const char* name, double share, const std::string& figure) {
            easel_.label(row, name);
            const QRectF track = columnOf(row, 0.38, 0.85).adjusted(0, 0.22 * em_, 0, -0.22 * em_);
            easel_.mark(Easel::bytes(columnOf(track, 0, share)), easel_.theme.muted);
            easel_.label(columnOf(row, 0.85, 1), figure, {.bold = true, .align = Qt::AlignRight});
        };
        const double most = mostOf<PipeModel>(all_, [](auto& model) { return model.messages.last(); });
        const Count messages = model_.messages.at(take_.now());
        paintBar(rows[0], "Messages in the pipe", double(messages) / std::max(most, 1.0), showCount(messages));
        const double longest = mostOf<PipeModel>(all_, [](auto& model) { return model.packing.last().count(); });
        const Duration packing = model_.packing.at(take_.now());
        paintBar(rows[1], "Time to pack and unpack", double(packing.count()) / std::max(longest, 1.0),
                 showDuration(packing));
    }

    Easel& easel_;
    double em_;
    const Take& take_;
    Takes all_;
    const PipeModel& model_;
    std::string noun_;
    double unit_ = 1;
    double dotPitch_ = 1;
    double recordsInDot_ = 1;
};

} // namespace

bool paintPipe(Easel& easel, QRectF area, const Take& take, Takes all) {
    if (take.model<PipeModel>().stage == trace::none) {
        return false;
    }
    PipePainter(easel, take, all).paint(area);
    return true;
}

} // namespace crossings::ui
