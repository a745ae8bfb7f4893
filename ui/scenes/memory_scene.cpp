#include "analysis/vocabulary.h"
#include "base/text.h"
#include "ui/scenes/scenes.h"

namespace crossings::ui {
namespace {

using analysis::MemoryModel;
using Shelf = MemoryModel::Shelf;

constexpr std::array shelfNames{"Memory", "Disk", "Thrown away", "Computed again", "Spilled to disk"};

char letterOf(int dataset) {
    return char('A' + (dataset % 26));
}

/// On the scale of all its memory, a cache that takes a sliver of it could not be seen.
bool showsOnlyWhatIsUsed(Takes all) {
    const auto fullness = [](const MemoryModel& model) {
        const bool needsWhole = model.heap > 0 || model.arrivals.at(std::to_underlying(Shelf::Spilled)) > 0;
        return needsWhole ? 1 : double(std::ranges::max(model.fullest)) / std::max(double(model.pool), 1.0);
    };
    return mostOf<MemoryModel>(all, fullness) < 0.1;
}

std::string describeMarks(const MemoryModel& model, Takes all) {
    if (model.heap > 0) {
        return "Dots are live objects. Width is size; for pauses, time.";
    }
    if (showsOnlyWhatIsUsed(all)) {
        return "Width is size. Most of the free memory is not drawn.";
    }
    std::string words = "Width is size.";
    for (const auto& [index, line] : model.datasetLines | std::views::take(2) | std::views::enumerate) {
        words += line > 0 ? text(" {}: cached on line {}.", letterOf(int(index)), line) : "";
    }
    return words;
}

class MemoryPainter {
public:
    MemoryPainter(Easel& easel, const Take& take, Takes all)
        : easel_(easel), em_(easel.em), take_(take), all_(all), model_(take.model<MemoryModel>()), now_(take.now()) {}

    void paint(const QRectF& area) {
        std::string title = analysis::placeName(take_.recording(), {trace::Site::Executor, model_.executor});
        title[0] = char(std::toupper(title[0]));
        QRectF inside = easel_.machine(area, title);
        const QRectF corner(inside.right() - (2.8 * em_), inside.top() + (1.6 * em_), 2.8 * em_, 1.2 * em_);
        task_ = centred(corner.center(), {em_, em_});
        easel_.mark(Easel::object(task_), easel_.theme.text);
        easel_.label(corner.translated(0, 1.1 * em_), "task", {.muted = true, .align = Qt::AlignHCenter});
        inside.setRight(corner.left() - (0.2 * em_));
        std::vector<Shelf> shelves;
        for (const Shelf shelf : {Shelf::Memory, Shelf::Disk, Shelf::Lost, Shelf::Redone, Shelf::Spilled}) {
            const auto uses = [&](const MemoryModel& model) { return model.arrivals.at(std::to_underlying(shelf)); };
            if (mostOf<MemoryModel>(all_, uses) > 0 || (shelf == Shelf::Memory && model_.heap == 0)) {
                shelves.push_back(shelf);
            }
        }
        const bool hasHeap = mostOf<MemoryModel>(all_, std::mem_fn(&MemoryModel::heap)) > 0;
        const double pitch = std::min(inside.height() / double(shelves.size() + (hasHeap ? 2 : 0)), 14 * em_);
        const double widest = mostOf<MemoryModel>(all_, [cut = showsOnlyWhatIsUsed(all_)](auto& model) {
            const Bytes fullest = std::ranges::max(model.fullest);
            return cut ? fullest + (fullest / 4) : std::max({model.pool, model.heap, fullest});
        });
        widthOfByte_ = inside.width() / std::max(widest, 1.0);
        for (const Shelf shelf : shelves) {
            rows_.at(std::to_underlying(shelf)) = cutTop(inside, pitch);
        }
        layOutBlocks();
        std::ranges::for_each(shelves, [&](Shelf shelf) { paintShelf(shelf); });
        if (model_.heap > 0) {
            paintHeap(cutTop(inside, pitch));
            paintPauses(cutTop(inside, pitch));
        }
        paintBlocks();
    }

private:
    /// A block where it is now. It widens as it arrives and narrows as it leaves, so that its neighbours slide.
    struct Placed {
        std::size_t stay;
        QRectF area;
        double arrival;
    };

    QRectF barOf(const QRectF& row) const { return row.adjusted(0, easel_.lineHeight + (0.12 * em_), 0, -0.2 * em_); }
    double widthOf(const MemoryModel::Stay& stay) const {
        return stay.bytes > 0 ? double(stay.bytes) * widthOfByte_ : 0.3 * em_;
    }

    void layOutBlocks() {
        const Time soon = take_.story().realAt(take_.position + std::chrono::milliseconds(2300));
        const auto progressTo = [&](Time time) {
            if (time <= now_ || time > soon) {
                return time <= now_ ? 1.0 : 0.0;
            }
            return take_.progressTo(time);
        };
        std::array<double, MemoryModel::shelves> filled{};
        for (const auto& [index, stay] : model_.stays | std::views::enumerate) {
            const double arrival = progressTo(stay.from);
            const double departure = arrival > 0 ? progressTo(stay.to) : 1;
            if (departure == 1) {
                continue;
            }
            const auto shelf = std::to_underlying(stay.shelf);
            const QRectF bar = barOf(rows_.at(shelf));
            const double width = widthOf(stay) * (1 - eased(departure));
            const QRectF area(bar.left() + filled.at(shelf), bar.top(), std::min(width, bar.width() - filled.at(shelf)),
                              bar.height());
            filled.at(shelf) = std::min(filled.at(shelf) + (width * eased(arrival)), bar.width());
            held_.at(shelf) += arrival == 1 ? stay.bytes : 0;
            counts_.at(shelf) += arrival == 1 ? 1 : 0;
            place({std::size_t(index), area, arrival});
        }
    }

    /// Neighbours that are too thin to tell apart are drawn as one.
    void place(const Placed& block) {
        std::optional<std::size_t>& last = lastPlaced_.at(std::to_underlying(model_.stays[block.stay].shelf));
        if (last && placed_[*last].area.width() < 2 && (placed_[*last].arrival == 1) == (block.arrival == 1)) {
            placed_[*last].area.setWidth(placed_[*last].area.width() + block.area.width());
        } else {
            last = placed_.size();
            placed_.push_back(block);
        }
    }

    void heading(const QRectF& row, const std::string& name, const std::string& figure, const QColor& color) {
        const QRectF line(row.topLeft(), QSizeF(row.width(), easel_.lineHeight));
        easel_.part(lowered(name), row.adjusted(-0.15 * em_, 0.1 * em_, 0.15 * em_, -0.1 * em_));
        easel_.label(line, name, {.bold = true, .color = color});
        easel_.label(columnOf(line, 0.3, 1), figure, {.align = Qt::AlignRight, .color = color});
    }

    void paintShelf(Shelf shelf) {
        const auto index = std::to_underlying(shelf);
        const QRectF& row = rows_.at(index);
        const QRectF bar = barOf(row);
        const bool isLoss = (shelf == Shelf::Lost || shelf == Shelf::Redone) && counts_.at(index) > 0;
        std::string figure = showCount(counts_.at(index), "block");
        if (shelf == Shelf::Memory) {
            figure = text("{}, {} of {}", figure, showBytes(held_.at(index)), showBytes(model_.pool));
            if (model_.arrivals.at(index) == 0) { // nothing is ever cached, so it is all the tasks' to work in
                figure = text("tasks hold {} of {}", showBytes(workingMemory()), showBytes(model_.pool));
            }
            paintPool(bar);
        } else {
            figure = shelf == Shelf::Spilled ? showBytes(held_.at(index)) : figure;
            easel_.canvas.line(bar.bottomLeft(), bar.bottomRight(), easel_.theme.border);
        }
        heading(row, shelfNames.at(index), figure, isLoss ? easel_.theme.danger : easel_.theme.text);
        easel_.spot(row, analysis::Focus::on(shelf == Shelf::Spilled ? trace::Boundary::Spill : trace::Boundary::Cache),
                    analysis::Topic::Record);
    }

    void paintPool(QRectF bar) const {
        if (showsOnlyWhatIsUsed(all_)) { // and so is open at its far end
            bar.adjust(-2, -2, 0, 2);
            easel_.canvas.box(bar, easel_.theme.card, Qt::transparent, 0);
            for (const QLineF& side : {QLineF(bar.topLeft(), bar.topRight()), QLineF(bar.topLeft(), bar.bottomLeft()),
                                       QLineF(bar.bottomLeft(), bar.bottomRight())}) {
                easel_.canvas.line(side.p1(), side.p2(), easel_.theme.text, 0.08 * em_);
            }
            return;
        }
        bar.setWidth(double(std::max(model_.pool, model_.fullest.at(std::to_underlying(Shelf::Memory)))) *
                     widthOfByte_);
        easel_.canvas.box(bar.adjusted(-2, -2, 2, 2), easel_.theme.card, easel_.theme.text, 0, 0.08 * em_);
        paintWorkingMemory(bar);
    }

    /// What running tasks have taken, from the other end of the same pool.
    Bytes workingMemory() const {
        return take_.recording()
            .gaugeAt(trace::Gauge::ExecutionMemory, {trace::Site::Executor, model_.executor}, now_)
            .value_or(0);
    }

    void paintWorkingMemory(QRectF bar) const {
        bar.setLeft(std::max(bar.right() - (double(workingMemory()) * widthOfByte_), bar.left()));
        easel_.mark(Easel::bytes(bar), faded(colorOf(trace::Boundary::Spill), 0.6));
    }

    void paintBlock(const MemoryModel::Stay& stay, const QRectF& whole) const {
        const QRectF area = whole.width() > 5 ? whole.adjusted(1, 0, -1, 0) : whole;
        const bool live = stay.form == MemoryModel::Form::Objects;
        const QColor color = stay.shelf == Shelf::Spilled ? colorOf(trace::Boundary::Spill) : keyColor(stay.dataset);

        if (stay.shelf == Shelf::Lost) {
            easel_.ghost({area, live ? 0.6 : 0}, color);
            const QRectF cross = columnOf(area, 0.15, 0.85).adjusted(0, 0.08 * area.height(), 0, -0.7 * area.height());
            easel_.canvas.line(cross.topLeft(), cross.bottomRight(), easel_.theme.danger, 0.11 * em_);
            easel_.canvas.line(cross.bottomLeft(), cross.topRight(), easel_.theme.danger, 0.11 * em_);
        } else if (live && area.width() > 0.6 * em_) {
            easel_.ghost({area, 0.4}, color);
            const Grid grid(area, 0.55 * em_, Grid::From::Top);
            for (int dot = 0; dot < grid.capacity(); ++dot) {
                easel_.mark(Easel::object(grid.at(dot).translated(0, std::fmod(area.height(), 0.55 * em_) / 2)), color);
            }
        } else {
            easel_.mark({area, live ? 1.0 : 0.0}, color);
            for (int gap = 1; stay.form == MemoryModel::Form::Columns && area.width() > em_ && gap < 4; ++gap) {
                const double x = area.left() + (area.width() * gap / 4);
                easel_.canvas.line({x, area.top() + 3}, {x, area.bottom() - 3}, easel_.theme.card);
            }
        }
        if (stay.shelf == Shelf::Redone && area.width() > 0.4 * em_) {
            easel_.canvas.box(area.adjusted(2, 2, -2, -2), Qt::transparent, easel_.theme.danger, 0, 0.22 * em_);
        }
    }

    void nameBlock(const MemoryModel::Stay& stay, const QRectF& area) {
        const std::string name = text("{}{}", letterOf(stay.dataset), stay.partition);
        if (stay.shelf == Shelf::Spilled || stay.form == MemoryModel::Form::Objects ||
            area.width() < easel_.width(name, {.bold = true}) + (0.3 * em_)) {
            return;
        }
        easel_.inscribe(area, name,
                        {.bold = true, .color = stay.shelf == Shelf::Lost ? easel_.theme.text : QColor(Qt::white)});
    }

    void paintBlocks() {
        for (const Placed& block : placed_) {
            if (block.arrival == 1) {
                paintBlock(model_.stays[block.stay], block.area);
                nameBlock(model_.stays[block.stay], block.area);
            }
        }
        for (const Placed& block : placed_) {
            const MemoryModel::Stay& stay = model_.stays[block.stay];
            if (block.arrival == 1) {
                continue;
            }
            const auto origin = std::ranges::find(placed_, std::size_t(stay.origin), &Placed::stay);
            if (origin == placed_.end()) {
                const double roundness = stay.form == MemoryModel::Form::Objects ? 0.6 : 0;
                easel_.fly(Easel::object(task_), {block.area, roundness}, block.arrival, keyColor(stay.dataset));
            } else {
                const MemoryModel::Stay& before = model_.stays[stay.origin];
                const QRectF from(origin->area.topLeft(), QSizeF(widthOf(before), origin->area.height()));
                const QRectF area = blended(from, block.area, eased(block.arrival));
                easel_.mark(Easel::bytes(area.adjusted(-1, -2, 1, 2)), easel_.theme.box); // apart from those it passes
                paintBlock(block.arrival < 0.7 ? before : stay, area);
                easel_.notePassing(area);
            }
        }
    }

    void paintHeap(const QRectF& row) {
        const auto held = [&](trace::Gauge gauge) {
            return take_.recording().gaugeAt(gauge, {trace::Site::Executor, model_.executor}, now_).value_or(0);
        };
        const Bytes old = held(trace::Gauge::HeapOld);
        const Bytes young = held(trace::Gauge::HeapYoung);
        heading(row, "Whole heap", text("old {}, young {}", showBytes(old), showBytes(young)), easel_.theme.text);
        QRectF bar = barOf(row);
        bar.setWidth(double(model_.heap) * widthOfByte_);
        easel_.canvas.box(bar, easel_.theme.card, easel_.theme.border, 0.4);
        const double whole = std::max({double(model_.heap), double(old + young), 1.0});
        easel_.mark({columnOf(bar, 0, double(old) / whole), 0.5}, easel_.theme.muted);
        easel_.mark({columnOf(bar, 1 - (double(young) / whole), 1), 0.5}, faded(easel_.theme.muted, 0.45));
    }

    void paintPauses(const QRectF& row) {
        const double longest = mostOf<MemoryModel>(all_, [](auto& model) { return model.paused.count(); });
        const QRectF bar = barOf(row);
        double x = bar.left();
        double drawn = x;
        Duration paused{};
        Count traced = 0;
        for (const trace::Collected& collection : model_.collections) {
            const double progress = collection.at <= now_ ? 1 : take_.progressTo(collection.at);
            if (progress == 0) {
                break;
            }
            const double width = bar.width() * progress * double(collection.pause.count()) / std::max(longest, 1.0);
            x += width;
            if (x - drawn >= 1) {
                const double gap = x - drawn > 3 ? 1 : 0;
                easel_.mark(Easel::bytes({drawn, bar.top(), x - drawn - gap, bar.height()}),
                            faded(easel_.theme.danger, collection.full ? 1 : 0.6));
                drawn = x;
            }
            paused += progress == 1 ? collection.pause : Duration();
            traced += progress == 1 ? collection.traced : 0;
        }
        heading(row, "GC pauses", text("{}, tracing {}", showDuration(paused), showCount(traced, "object")),
                easel_.theme.text);
    }

    Easel& easel_;
    double em_;
    const Take& take_;
    Takes all_;
    const MemoryModel& model_;
    Time now_;
    QRectF task_;
    double widthOfByte_ = 0;
    std::array<QRectF, MemoryModel::shelves> rows_;
    std::array<Bytes, MemoryModel::shelves> held_{};
    std::array<Count, MemoryModel::shelves> counts_{};
    std::vector<Placed> placed_;
    std::array<std::optional<std::size_t>, MemoryModel::shelves> lastPlaced_;
};

} // namespace

bool paintMemory(Easel& easel, QRectF area, const Take& take, Takes all) {
    if (take.model<MemoryModel>().isEmpty()) {
        return false;
    }
    easel.label(cutBottom(area, 1.5 * easel.em), describeMarks(take.model<MemoryModel>(), all), {.muted = true});
    MemoryPainter(easel, take, all).paint(area);
    return true;
}

} // namespace crossings::ui
