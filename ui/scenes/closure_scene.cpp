#include "base/text.h"
#include "ui/scenes/scenes.h"

#include <numbers>

namespace crossings::ui {
namespace {

using analysis::ClosureModel;
using Shipment = ClosureModel::Shipment;

constexpr Count mostCopiesDrawn = 64;

/// Something that a shipment holds, with its share of the bytes.
struct Holding {
    std::string name;
    Bytes bytes;
    QColor color;
};

/// A variable keeps its colour whether it is reached through `self` or by itself.
std::string lastNameIn(const std::string& path) {
    return path.substr(path.find_last_of(". ") + 1);
}

class ClosurePainter {
public:
    ClosurePainter(Easel& easel, const QRectF& area, const Take& take, Takes all)
        : easel_(easel), em_(easel.em), take_(take), model_(take.model<ClosureModel>()), area_(area),
          footer_(cutBottom(area_, 1.5 * em_)), driver_(columnOf(area_, 0, 0.41)), band_(columnOf(area_, 0.425, 0.475)),
          lanes_(stacked(columnOf(area_, 0.49, 1), model_.lanes.count, 0.4 * em_)), scale_(scaleFor(all)) {
        const trace::Capture* heaviest = nullptr;
        for (const Take& one : all) {
            for (const Shipment& shipment : one.model<ClosureModel>().shipments) {
                for (const trace::Capture& capture : shipment.captures) {
                    names_.insert(lastNameIn(capture.path));
                    heaviest = heaviest == nullptr || capture.bytes > heaviest->bytes ? &capture : heaviest;
                }
            }
        }
        if (heaviest != nullptr) {
            heaviestColor_ = colorOfCapture(*heaviest);
        }
    }

    void paint() {
        if (!model_.lanes.local) {
            easel_.network(band_);
        }
        QRectF inside = easel_.machine(driver_, "Driver");
        easel_.part("driver", driver_);
        for (const auto& [lane, box] : lanes_ | std::views::enumerate) {
            easel_.machine(box, model_.lanes.names[lane]);
            easel_.part("executors", box);
        }
        const double share = inside.height() / double(model_.shipments.size());
        Bytes rebuilt = 0;
        for (const auto& [index, shipment] : model_.shipments | std::views::enumerate) {
            const QRectF packed = paintPacking(shipment, cutTop(inside, share));
            for (int lane = 0; lane < model_.lanes.count; ++lane) {
                paintCopies(shipment, packed, lane, copyRoom(lanes_[lane], index, model_.shipments.size()));
                rebuilt += shipment.copies[lane].at(take_.now());
            }
        }
        easel_.label(footer_, "Area is size, on one scale.", {.muted = true});
        easel_.label(columnOf(footer_, 0.49, 1), "Rebuilt in all: " + showBytes(rebuilt),
                     {.bold = true, .align = Qt::AlignRight});
    }

private:
    QRectF copyRoom(const QRectF& lane, std::size_t index, std::size_t shipments) const {
        const QRectF inside = lane.adjusted(0.4 * em_, 2.9 * em_, -0.4 * em_, -0.3 * em_);
        return columnOf(inside, double(index) / double(shipments), double(index + 1) / double(shipments));
    }

    /// A circle's width for each square root of a byte, at which everything of every run fits.
    double scaleFor(Takes all) const {
        double scale = std::numeric_limits<double>::max();
        for (const Take& take : all) {
            const auto& model = take.model<ClosureModel>();
            for (const Shipment& shipment : model.shipments) {
                const QRectF lane = stacked(columnOf(area_, 0.49, 1), model.lanes.count, 0.4 * em_)[0];
                double widest =
                    std::min(driver_.width() * 0.36, driver_.height() * (model.shipments.size() > 1 ? 0.13 : 0.24));
                for (const auto& copies : shipment.copies) {
                    const auto count = double(std::min(std::ssize(copies.times), mostCopiesDrawn));
                    widest = std::min(widest, 0.9 * Grid::pitchFor(copyRoom(lane, 0, model.shipments.size()).size(),
                                                                   count, 99 * em_));
                }
                scale = std::min(scale, widest / std::sqrt(double(std::max<Bytes>(shipment.bytes, 1))));
            }
        }
        return scale;
    }

    QSizeF circleOf(Bytes bytes) const {
        const double width = std::max(scale_ * std::sqrt(double(std::max<Bytes>(bytes, 0))), 0.25 * em_);
        return {width, width};
    }
    QSizeF squareOf(Bytes bytes) const { return circleOf(bytes) * std::sqrt(std::numbers::pi / 4); }

    QColor colorOfCapture(const trace::Capture& capture) const {
        return keyColor(2 * std::distance(names_.begin(), names_.find(lastNameIn(capture.path))));
    }

    std::vector<Holding> holdingsOf(const Shipment& shipment) const {
        std::vector<Holding> holdings;
        for (const trace::Capture& capture :
             shipment.captures | std::views::take(model_.shipments.size() > 1 ? 1 : 3)) {
            if (capture.bytes * 10 > shipment.bytes) {
                holdings.push_back({capture.path, capture.bytes, colorOfCapture(capture)});
            }
        }
        if (holdings.empty()) {
            // A broadcast value takes the colour of the heaviest thing that a function holds, in whose place it
            // travels.
            holdings.push_back(shipment.isBroadcast ? Holding{"its value", shipment.bytes, heaviestColor_}
                                                    : Holding{"its code", shipment.bytes, baseColor(shipment)});
        }
        return holdings;
    }

    static QColor baseColor(const Shipment& shipment) {
        return colorOf(shipment.isBroadcast ? trace::Boundary::Broadcast : trace::Boundary::Task);
    }

    /// The objects, and under them the bytes that they become. Returns where those lie.
    QRectF paintPacking(const Shipment& shipment, QRectF area) {
        const double gutter = driver_.width() * 0.38;
        const auto name = [&](const QRectF& row, const std::string& words, Bytes bytes) {
            const QRectF place(row.left() + gutter, row.center().y() - (1.15 * em_), row.width() - gutter, 1.15 * em_);
            easel_.label(place, easel_.fitted(words, place.width()));
            easel_.label(place.translated(0, place.height()), showBytes(bytes), {.bold = true});
        };
        const auto middleOf = [&](const QRectF& row) { return QPointF(row.left() + (gutter / 2), row.center().y()); };
        easel_.label(cutTop(area, easel_.lineHeight),
                     shipment.isBroadcast ? "The broadcast holds" : "The function holds", {.muted = true});
        QPointF above(middleOf(area).x(), area.top());
        const QRectF foot = cutBottom(area, std::max(squareOf(shipment.bytes).height() + (0.3 * em_), 2.5 * em_));
        const QRectF packed = centred(middleOf(foot), squareOf(shipment.bytes));
        const double progress = take_.progressTo(shipment.packed);
        name(foot, "packed once", shipment.bytes);
        easel_.part("packed", foot);
        easel_.spot(
            foot,
            analysis::Focus::on(shipment.isBroadcast ? trace::Boundary::Broadcast : trace::Boundary::FromDriverPython),
            analysis::Topic::Record);
        easel_.ghost(Easel::bytes(packed), easel_.theme.muted);
        if (progress == 1) {
            paintWhole(shipment, Easel::bytes(packed));
        }
        double passed = 0;
        for (const Holding& holding : holdingsOf(shipment)) {
            const QRectF row = cutTop(area, std::max(circleOf(holding.bytes).height() + (0.5 * em_), 2.5 * em_));
            const QRectF circle = centred(middleOf(row), circleOf(holding.bytes));
            easel_.canvas.line(above, {above.x(), circle.top()}, easel_.theme.muted, 0.09 * em_);
            above.setY(circle.bottom());
            easel_.mark(Easel::object(circle), holding.color);
            name(row, holding.name, holding.bytes);
            easel_.part(lastNameIn(holding.name), row);
            const double share =
                std::min(double(holding.bytes) / double(std::max<Bytes>(shipment.bytes, 1)), 1 - passed);
            easel_.fly(Easel::object(circle), Easel::bytes(columnOf(packed, passed, passed + share)), progress,
                       holding.color);
            passed += share;
        }
        return packed;
    }

    /// One shape, in bands for what it holds.
    void paintWhole(const Shipment& shipment, const Easel::Shape& shape) const {
        QLinearGradient bands(shape.area.topLeft(), shape.area.topRight());
        double passed = 0;
        for (const Holding& holding : holdingsOf(shipment)) {
            bands.setColorAt(std::min(passed + 1e-4, 1.0), holding.color);
            passed = std::min(passed + (double(holding.bytes) / double(std::max<Bytes>(shipment.bytes, 1))), 1.0);
            bands.setColorAt(passed, holding.color);
        }
        if (passed < 0.97) {
            bands.setColorAt(passed + 1e-4, baseColor(shipment));
        }
        const double radius = shape.roundness * shape.area.width() / 2;
        easel_.canvas.painter.setPen(Qt::NoPen);
        easel_.canvas.painter.setBrush(bands);
        easel_.canvas.painter.drawRoundedRect(shape.area, radius, radius);
    }

    void paintCopies(const Shipment& shipment, const QRectF& packed, int lane, const QRectF& room) {
        const auto& times = shipment.copies[lane].times;
        const Count drawn = std::min(std::ssize(times), mostCopiesDrawn);
        const Count made = Count(shipment.copies[lane].countAt(take_.now()));
        const QRectF heading(room.left(), room.top() - (1.4 * em_), room.width(), easel_.lineHeight);
        const std::string copies = text("{} cop{}", showCount(made), made == 1 ? "y" : "ies");
        easel_.label(heading, shipment.isBroadcast ? copies + ", shared" : copies,
                     {.muted = true, .align = Qt::AlignHCenter});
        const Grid grid(room, Grid::pitchFor(room.size(), double(drawn), 99 * em_), Grid::From::Top);
        for (Count index = 0; index < drawn; ++index) {
            const QRectF home = centred(grid.at(index).center(), circleOf(shipment.bytes));
            const double progress = take_.progressTo(times[index]);
            if (progress > 0) {
                const double rebuilt = between(progress, 0.65, 1);
                const QPointF centre = blended(packed, home, eased(between(progress, 0, 0.7))).center();
                const QRectF area = centred(centre, blended(packed, home, rebuilt).size());
                paintWhole(shipment, {area, rebuilt});
                if (progress < 1) {
                    easel_.notePassing(area);
                }
            }
        }
    }

    Easel& easel_;
    double em_;
    const Take& take_;
    const ClosureModel& model_;
    QRectF area_;
    QRectF footer_;
    QRectF driver_;
    QRectF band_;
    std::vector<QRectF> lanes_;
    double scale_;
    std::set<std::string> names_;
    QColor heaviestColor_ = colorOf(trace::Boundary::Broadcast);
};

/// The chain of references from the function to what cannot be packed, which gets as far as the border.
void paintRefusal(Easel& easel, const QRectF& area, const Take& take) {
    constexpr std::size_t mostLinks = 6;
    const trace::ClosureShipped& closure = *take.model<ClosureModel>().refused;
    const double em = easel.em;
    const double progress = take.progressTo(closure.at);
    const QRectF border = columnOf(area, 0.685, 0.735);
    easel.network(border);
    const QRectF waiting = easel.machine(columnOf(area, 0.75, 1), "Executors");
    easel.part("executors", columnOf(area, 0.75, 1));
    easel.part("driver", columnOf(area, 0, 0.67));
    easel.canvas.paragraph(waiting, "Nothing arrives", {.size = 1.12, .muted = true});
    QRectF inside = easel.machine(columnOf(area, 0, 0.67), "Driver");
    std::vector<trace::Capture> chain{{closure.name.empty() ? "the function" : closure.name, "function"}};
    chain.append_range(closure.captures |
                       std::views::drop(closure.captures.size() - std::min(closure.captures.size(), mostLinks - 1)));
    const double pitch = std::min(inside.height() / double(chain.size() + 1), 3.6 * em);
    std::optional<QPointF> above;
    QRectF circle;
    for (const auto& [index, link] : chain | std::views::enumerate) {
        const QRectF row = cutTop(inside, pitch).adjusted(double(index) * 0.7 * em, 0, 0, 0);
        const bool lit = progress * 1.6 * double(chain.size()) > double(index);
        const QColor color = lit ? easel.theme.danger : easel.theme.muted;
        circle = centred({row.left() + em, row.center().y()}, QSizeF(1.5, 1.5) * em);
        if (above) {
            easel.canvas.line(*above, circle.center(), color, 0.15 * em);
        }
        above = circle.center();
        easel.part(lastNameIn(link.path), row);
        easel.mark(Easel::object(circle), color);
        const QRectF name(row.left() + (2.2 * em), row.center().y() - (1.15 * em), row.width() - (2.2 * em), 1.15 * em);
        easel.label(name, easel.fitted(link.path, name.width(), {.bold = true}), {.bold = true});
        easel.label(name.translated(0, name.height()), easel.fitted(link.type, name.width()), {.muted = true});
    }
    const QRectF last = cutTop(inside, pitch);
    const QRectF stopped = centred({border.left() - (1.3 * em), last.center().y()}, circle.size());
    const double bump = between(progress, 0.6, 1);
    easel.canvas.line({circle.center().x(), circle.center().y()},
                      {circle.center().x(), std::lerp(circle.center().y(), last.center().y(), bump)},
                      easel.theme.danger, 0.15 * em);
    easel.mark(Easel::object(blended(circle, stopped, eased(bump))),
               bump > 0 ? easel.theme.danger : QColor(Qt::transparent));
    easel.mark(Easel::bytes(centred({border.left() - (0.3 * em), last.center().y()}, {0.4 * em, 4 * em * bump})),
               easel.theme.danger);
    if (bump == 1) {
        easel.canvas.line({circle.center().x(), last.center().y()}, stopped.center(), easel.theme.danger, 0.15 * em);
        easel.label({QPointF(last.left(), last.center().y() + (0.4 * em)),
                     QPointF(stopped.left(), last.center().y() + (1.8 * em))},
                    "cannot become bytes",
                    {.size = 1.15, .bold = true, .align = Qt::AlignRight, .color = easel.theme.danger});
    }
}

} // namespace

bool paintClosure(Easel& easel, QRectF area, const Take& take, Takes all) {
    const auto& model = take.model<ClosureModel>();
    if (model.refused) {
        paintRefusal(easel, area, take);
    } else if (!model.shipments.empty()) {
        ClosurePainter(easel, area, take, all).paint();
    }
    return model.refused || !model.shipments.empty();
}

} // namespace crossings::ui
