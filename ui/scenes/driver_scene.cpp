#include "base/text.h"
#include "ui/scenes/pairing.h"
#include "ui/scenes/record_marks.h"
#include "ui/scenes/scenes.h"

namespace crossings::ui {
namespace {

using analysis::DriverModel;

/// The first that results would reach; 0 if neither is known.
Bytes lowestLimit(const DriverModel& model) {
    return model.cap > 0 && (model.cap <= model.memory || model.memory == 0) ? model.cap : model.memory;
}

class DriverPainter {
public:
    DriverPainter(Easel& easel, const Take& take, Takes all)
        : easel_(easel), em_(easel.em), take_(take), all_(all), model_(take.model<DriverModel>()),
          color_(colorOf(trace::Boundary::Result)) {}

    void paint(QRectF area) {
        const QRectF footer = cutBottom(area, 1.5 * em_);
        if (mostOf<DriverModel>(
                all_, [](auto& model) { return !model.sample.complete && !model.sample.records.empty(); }) > 0) {
            paintSampleRow(easel_, area, model_.sample, color_);
        }
        if (!model_.lanes.local) {
            easel_.network(columnOf(area, 0.295, 0.345));
        }
        for (const auto& [lane, box] :
             stacked(columnOf(area, 0, 0.28), model_.lanes.count, 0.4 * em_) | std::views::enumerate) {
            easel_.part("executors", box);
            sources_.push_back(
                easel_.machine(box, easel_.fitted(model_.lanes.names[lane], box.width() - em_, {.bold = true})));
        }
        const QRectF inside = easel_.machine(columnOf(area, 0.36, 1), text("Driver, in job {}", model_.job));
        tank_ = easel_.room(columnOf(inside, 0, 0.54), "JVM: " + showBytes(held()), easel_.theme.border);
        script_ = easel_.room(columnOf(inside, 0.6, 1), "Script", easel_.theme.border);
        easel_.part("jvm", columnOf(inside, 0, 0.54));
        easel_.part("script", columnOf(inside, 0.6, 1));
        const QRectF notes = cutTop(tank_, 2 * easel_.lineHeight);
        easel_.spot(tank_, {.crossing = model_.crossings.front()}, analysis::Topic::Record);
        chooseScale();
        paintLimits(notes);
        paintStaying();
        const std::vector<Square> squares = paintArrivals();
        paintHandOver(squares);
        paintRefusal();
        easel_.label(footer, scaleNote(unit_, model_.records > 0 ? recordsInDot_ : 0, model_.noun), {.muted = true});
    }

private:
    Bytes held() const {
        Bytes bytes = 0;
        std::ranges::for_each(model_.results, [&](auto& lane) { bytes += lane.at(take_.now()); });
        return bytes;
    }

    void chooseScale() {
        const double largest = mostOf<DriverModel>(all_, std::mem_fn(&DriverModel::bytes));
        const double limit = mostOf<DriverModel>(
            all_, [&](auto& model) { return double(lowestLimit(model)) <= 4 * largest ? lowestLimit(model) : 0; });
        constexpr double smallestTank = 256 * KiB; // or a few bytes would look like a flood
        const double top = std::max({largest, limit, smallestTank});
        unit_ = roundBytes(top / 160);
        pitch_ = Grid::pitchFor(tank_.size(), (1.08 * top / unit_) + 2, 2 * em_);
        const double records = mostOf<DriverModel>(all_, [](auto& model) {
            return std::ranges::fold_left(model.staying, std::max(model.records, model.recordsToScript),
                                          std::ranges::max);
        });
        const QSizeF room = script_.size().boundedTo(sources_[0].size() - QSizeF(0, 2 * easel_.lineHeight));
        dotPitch_ = Grid::pitchFor(room, std::min(records, 90.0), 1.3 * em_);
        recordsInDot_ = roundCount(records / Grid(QRectF({}, room), dotPitch_, Grid::From::Top).capacity());
    }

    Grid pile() const { return {tank_, pitch_, Grid::From::Bottom}; }

    void paintLimits(QRectF notes) {
        for (const auto& [name, limit] : {std::pair("Memory", model_.memory), {"Result cap", model_.cap}}) {
            const QRectF line = cutTop(notes, easel_.lineHeight);
            const double y = tank_.bottom() - (double(limit) / unit_ / pile().columns() * pitch_);
            const bool inSight = y >= tank_.top();
            if (limit == 0) {
                continue;
            }
            easel_.label(line, text("{} {}", name, showBytes(limit)),
                         {.bold = inSight,
                          .muted = !inSight,
                          .align = Qt::AlignHCenter,
                          .color = inSight ? std::optional(easel_.theme.danger) : std::nullopt});
            easel_.spot(line, {}, std::nullopt,
                        limit == model_.cap ? "spark.driver.maxResultSize" : "spark.driver.memory");
            if (inSight) {
                limits_.push_back(y);
            }
        }
    }

    void paintStaying() {
        for (const auto& [source, records] : std::views::zip(sources_, model_.staying)) {
            if (records == 0) {
                continue;
            }
            QRectF room = source;
            easel_.label(cutBottom(room, easel_.lineHeight), showCount(records) + " stay here",
                         {.muted = true, .align = Qt::AlignHCenter});
            for (const Easel::Shape& dot :
                 dotsIn(Grid(room, dotPitch_, Grid::From::Bottom), double(records) / recordsInDot_)) {
                easel_.mark(dot, easel_.theme.muted);
            }
        }
    }

    /// Returns the squares in the order in which they pile up.
    std::vector<Square> paintArrivals() {
        std::vector<std::pair<analysis::Grain, std::size_t>> grains;
        for (const auto& [lane, results] : model_.results | std::views::enumerate) {
            for (const analysis::Grain& grain : analysis::grainsOf(take_.story(), results, unit_)) {
                grains.emplace_back(grain, lane);
            }
        }
        std::ranges::stable_sort(grains, {}, [](auto& one) { return one.first.span.end; });
        std::vector<Square> squares;
        std::vector<std::vector<Square>> byLane(sources_.size());
        for (const auto& [grain, lane] : grains) {
            const Square square{Easel::bytes(withArea(pile().at(squares.size()), grain.share)), grain.share,
                                grain.span.progress(take_.position), color_};
            squares.push_back(square);
            byLane[lane].push_back(square);
            if (square.progress == 1) {
                easel_.mark(square.shape, color_);
            }
        }
        for (const auto& [room, own, results] : std::views::zip(sources_, byLane, model_.results)) {
            const double records =
                double(model_.records) * double(results.last()) / double(std::max<Bytes>(model_.bytes, 1));
            const auto dots =
                dotsIn(Grid(room, dotPitch_, Grid::From::Top), std::max(std::round(records) / recordsInDot_, 1e-3));
            const QPointF gate(room.right() + em_, room.center().y());
            const Way across({gate, QPointF(tank_.left(), gate.y())});
            pairUp(dots, own, [&](const Easel::Shape& dot, const Square& square, bool first) {
                if (first && square.progress == 0) {
                    easel_.mark(dot, color_);
                } else if (first) {
                    easel_.ghost(dot, color_);
                }
                easel_.fly(dot, across, square.shape.area.size(), square.shape, square.progress, color_);
            });
        }
        for (const double y : limits_) {
            easel_.canvas.line({tank_.left() - (0.25 * em_), y}, {tank_.right() + (0.25 * em_), y}, easel_.theme.text,
                               0.18 * em_, Qt::DashLine);
        }
        return squares;
    }

    void paintHandOver(std::vector<Square> squares) {
        for (auto&& [index, square] : squares | std::views::enumerate) {
            const double amount = double(model_.toScript.last()) * double(index + 1) / double(squares.size());
            square.progress = analysis::flightAt(take_.story(), model_.toScript, amount).progress(take_.position);
        }
        if (model_.recordsToScript == 0 && model_.fate == DriverModel::Fate::Held) {
            easel_.canvas.paragraph(
                script_, model_.toScript.last() > 0 ? showBytes(model_.toScript.last()) : "The results stay in the JVM",
                {.size = 1.12, .muted = true});
        }
        const QColor color = colorOf(trace::Boundary::ToDriverPython);
        if (model_.handsOverColumns) {
            paintColumns(squares, color);
            return;
        }
        auto dots =
            dotsIn(Grid(script_, dotPitch_, Grid::From::Bottom), double(model_.recordsToScript) / recordsInDot_);
        const bool areRecords = model_.sample.complete && dots.size() == model_.sample.records.size();
        if (auto pills = pillsFor(easel_, model_.sample, script_, Grid::From::Bottom); areRecords && !pills.empty()) {
            dots = std::move(pills);
        }
        pairUp(dots, squares, [&](const Easel::Shape& dot, const Square& square, bool first) {
            if (first && square.progress == 1) {
                easel_.mark(dot, color);
                if (areRecords) {
                    nameRecord(easel_, dot.area, model_.sample.records[&dot - dots.data()], true);
                }
            }
            easel_.fly(square.shape, dot, square.progress, color);
        });
    }

    /// They stay bytes, so each square only moves across.
    void paintColumns(const std::vector<Square>& squares, const QColor& color) {
        QRectF room = script_;
        easel_.label(cutTop(room, easel_.lineHeight), "columns,", {.muted = true, .align = Qt::AlignHCenter});
        easel_.label(cutTop(room, easel_.lineHeight), "as bytes", {.muted = true, .align = Qt::AlignHCenter});
        const Grid grid(room, Grid::pitchFor(room.size(), double(squares.size()), pitch_), Grid::From::Bottom);
        for (const auto& [index, square] : squares | std::views::enumerate) {
            const Easel::Shape landed = Easel::bytes(withArea(grid.at(index), square.share));
            if (square.progress == 1) {
                easel_.mark(landed, color);
            }
            easel_.fly(square.shape, landed, square.progress, color);
        }
    }

    void paintRefusal() const {
        if (take_.progressTo(model_.refused) < 1) {
            return;
        }
        const QColor& danger = easel_.theme.danger;
        easel_.canvas.box(tank_.adjusted(-0.25 * em_, 0, 0.25 * em_, 0.2 * em_), faded(danger, 0.12), danger, 0.35,
                          0.2 * em_);
        const QRectF banner = centred(script_.center(), {script_.width(), 7 * em_});
        easel_.canvas.box(banner, danger, Qt::transparent, 0.4);
        easel_.canvas.paragraph(banner.adjusted(0.3 * em_, 0, -0.3 * em_, 0),
                                model_.fate == DriverModel::Fate::OutOfMemory ? "Out of memory"
                                                                              : "Over the cap: job stopped",
                                {.size = 1.4, .bold = true, .color = inkOn(danger)});
    }

    Easel& easel_;
    double em_;
    const Take& take_;
    Takes all_;
    const DriverModel& model_;
    QColor color_;
    std::vector<QRectF> sources_;
    QRectF tank_;
    QRectF script_;
    std::vector<double> limits_;
    double unit_ = 1;
    double pitch_ = 1;
    double dotPitch_ = 1;
    double recordsInDot_ = 1;
};

} // namespace

bool paintDriver(Easel& easel, QRectF area, const Take& take, Takes all) {
    if (take.model<DriverModel>().bytes <= 0) {
        return false;
    }
    DriverPainter(easel, take, all).paint(area);
    return true;
}

} // namespace crossings::ui
