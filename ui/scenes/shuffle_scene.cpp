#include "base/text.h"
#include "ui/scenes/record_marks.h"
#include "ui/scenes/shuffle_layout.h"

namespace crossings::ui {
namespace {

using analysis::ShuffleModel;

void paintShuffleLane(Easel& easel, const ShuffleLayout::Lane& boxes, int lane, const Take& take) {
    const auto& model = take.model<ShuffleModel>();
    const Time now = take.now();
    const double em = easel.em;
    easel.machine(boxes.machine, model.lanes.names[lane]);
    easel.part("objects", boxes.objects);
    easel.part("disk", boxes.disk);
    easel.part("rebuilt", boxes.rebuilt);
    const QColor shuffle = colorOf(trace::Boundary::Shuffle);
    easel.canvas.box(boxes.disk.adjusted(-0.2 * em, -0.15 * em, 0.2 * em, 0.15 * em), faded(shuffle, 0.1), shuffle,
                     0.2);
    Bytes written = 0;
    for (const ShuffleModel::Channel& channel : model.channels) {
        written += channel.lane == lane ? channel.written.at(now) : 0;
    }
    const auto above = [&](const QRectF& box) {
        return QRectF(box.left(), boxes.machine.top() + (0.1 * em), box.width(), easel.lineHeight);
    };
    easel.label(above(boxes.disk), showBytes(written), {.bold = true, .align = Qt::AlignHCenter});
    Count tasks = 0;
    Count inAPile = 1;
    int first = 0;
    double largest = 0;
    for (const auto& [index, pile] : model.piles | std::views::enumerate) {
        if (pile.lane == lane) {
            largest = std::max(largest, model.shareOf(int(index)));
            first = pile.firstTask;
            tasks += pile.tasks;
            inAPile = std::max(inAPile, pile.tasks);
        }
    }
    std::string title = tasks == 1 ? text("task {}", first) : showCount(tasks, "task");
    Canvas::Type type{.muted = true, .align = Qt::AlignRight};
    if (const auto towering = model.toweringPile(); towering && model.piles[*towering].lane == lane) {
        title = text("one task gets {:.0f}%", 100 * largest);
        type = {.bold = true, .align = Qt::AlignRight, .color = easel.theme.danger};
    } else if (inAPile > 1) {
        title = text("each pile is {} tasks", showCount(inAPile));
    } else if (tasks > 1) {
        title += text(", up to {:.0f}% each", 100 * largest);
    }
    easel.label(above(boxes.rebuilt).adjusted(-3.4 * em, 0, 0, 0), title, type);
}

void paintBroadcastJoin(Easel& easel, const ShuffleLayout& layout, const Take& take) {
    const auto& model = take.model<ShuffleModel>();
    const ShuffleModel::BroadcastJoin& join = *model.broadcastJoin;
    const QColor small = colorOf(trace::Boundary::Broadcast);
    const QSizeF size = QSizeF(1.2, 1.2) * easel.em;
    const QRectF origin = centred({layout.lanes[0].rebuilt.center().x(), layout.band.center().y()}, size);
    easel.label(columnOf(layout.header, 0, 0.58), "The large side stays put",
                {.bold = true, .muted = true, .align = Qt::AlignHCenter});
    easel.label(columnOf(layout.header, 0.62, 1), "The small side travels",
                {.bold = true, .muted = true, .align = Qt::AlignHCenter});
    easel.label({QPointF(layout.lanes[0].disk.left(), layout.band.top()),
                 QPointF(origin.left() - easel.em, layout.band.bottom())},
                "From the driver: " + showBytes(join.table), {.align = Qt::AlignRight});
    easel.label(layout.footer, "One large circle is a task's part of the large side, not to scale.", {.muted = true});
    easel.mark(Easel::bytes(origin), small);
    for (const auto& [lane, boxes] : layout.lanes | std::views::enumerate) {
        easel.machine(boxes.machine, model.lanes.names[lane]);
        const QRectF room = boxes.objects.united(boxes.disk);
        easel.part("objects", room);
        easel.part("rebuilt", boxes.rebuilt);
        const Count parts = std::min<Count>(join.tasks[lane], 200);
        const Grid grid(room, Grid::pitchFor(room.size(), double(parts), 5 * easel.em), Grid::From::Top);
        for (Count part = 0; part < parts; ++part) {
            easel.mark(Easel::object(grid.at(part)), keyColor(0));
        }
        const auto copy = Easel::object(centred(boxes.rebuilt.center(), size * 1.3));
        const double progress = take.progressTo(join.arrivals[lane]);
        easel.fly(Easel::bytes(origin), copy, progress, small);
        if (progress == 1) {
            easel.mark(copy, small);
        }
    }
}

} // namespace

ShuffleLayout::ShuffleLayout(QRectF area, int laneCount, double em)
    : header(cutTop(area, 1.4 * em)), footer(cutBottom(area, 1.5 * em)),
      band(centred(area.center(), {area.width(), 1.4 * em})) {
    for (const QRectF& machine : stacked(area, laneCount, band.height() + (0.4 * em))) {
        const QRectF inside = machine.adjusted(0.4 * em, 1.6 * em, -0.4 * em, -0.35 * em);
        lanes.push_back(
            {machine, columnOf(inside, 0, 0.305), columnOf(inside, 0.34, 0.58), columnOf(inside, 0.695, 1)});
    }
    if (laneCount == 1) { // nothing lies between machines
        band = centred({area.center().x(), area.bottom() - (0.9 * em)}, band.size());
    }
}

std::vector<QRectF> ShuffleLayout::pileAreas(const ShuffleModel& model, int most) const {
    std::vector<int> placed(lanes.size());
    std::vector<QRectF> areas;
    for (const ShuffleModel::Pile& pile : model.piles) {
        const double index = placed[pile.lane]++;
        areas.push_back(columnOf(lanes[pile.lane].rebuilt, index / most, (index + (most > 1 ? 0.9 : 1)) / most));
    }
    return areas;
}

Way ShuffleLayout::wayBetween(int from, double fromY, int to, bool remote) const {
    const QRectF& target = lanes[to].rebuilt;
    const QPointF start(lanes[from].disk.right(), fromY);
    const bool comesFromBelow = remote == (target.center().y() < band.center().y());
    const QPointF end(target.left(), target.top() + (inlet * (comesFromBelow ? 1.35 : 0.65) * target.height()));
    const QPointF reach((end.x() - start.x()) * 0.45, 0);
    if (remote && from == to) {
        return Way({start, start + (reach / 2), QPointF(start.x() + reach.x(), band.center().y()),
                    QPointF(end.x() - reach.x(), band.center().y()), end - (reach / 2), end});
    }
    return Way({start, start + reach, end - reach, end});
}

int mostPilesInALane(Takes takes) {
    return int(mostOf<ShuffleModel>(takes, [](const ShuffleModel& model) {
        const auto inLane = [&](int lane) {
            return Count(std::ranges::count(model.piles, lane, &ShuffleModel::Pile::lane));
        };
        return std::max({inLane(0), inLane(1), Count{1}});
    }));
}

bool paintShuffle(Easel& easel, QRectF area, const Take& take, Takes all) {
    const auto& model = take.model<ShuffleModel>();
    if (model.blocks.empty() && !model.broadcastJoin) {
        return false;
    }
    // Runs share a scale, so they must share a way of being drawn.
    const bool byRecord = std::ranges::all_of(all, [](const Take& one) {
        return one.model<ShuffleModel>().blocks.empty() || !one.model<ShuffleModel>().records.empty();
    });
    if (!byRecord && mostOf<ShuffleModel>(all, [](auto& one) { return one.sample.records.size(); }) > 0) {
        paintSampleRow(easel, area, model.sample, keyColor(0));
    }
    ShuffleLayout layout(area, model.lanes.count, easel.em);
    if (byRecord) { // a pile grows from the bottom, so a block that arrives at its top passes over no record
        layout.inlet = 0.18;
    }
    if (model.lanes.count > 1) {
        easel.network(layout.band);
    }
    if (model.broadcastJoin) {
        paintBroadcastJoin(easel, layout, take);
        return true;
    }
    const ShuffleLayout::Lane& first = layout.lanes[0];
    for (const auto& [column, title] : {std::pair(first.objects, model.sides > 1 ? "Objects of two tables" : "Objects"),
                                        {first.disk, model.combines ? "Combined, on disk" : "Bytes on disk"},
                                        {first.rebuilt, "Objects again"}}) {
        easel.label(
            {column.left() - easel.em, layout.header.top(), column.width() + (2 * easel.em), layout.header.height()},
            title, {.bold = true, .muted = true, .align = Qt::AlignHCenter});
    }
    for (const auto& [lane, boxes] : layout.lanes | std::views::enumerate) {
        paintShuffleLane(easel, boxes, int(lane), take);
    }
    for (const auto& [pile, box] : std::views::zip(model.piles, layout.pileAreas(model, mostPilesInALane(all)))) {
        const bool towers = model.toweringPile() == &pile - model.piles.data();
        const QRectF outline = box.adjusted(0, -0.1 * easel.em, 0, 0.1 * easel.em);
        if (towers) {
            easel.canvas.box(outline, easel.theme.card, easel.theme.danger, 0.25, 2.5);
        } else {
            easel.canvas.box(outline, easel.theme.card, easel.theme.border, 0.25);
        }
        easel.spot(box, {.task = pile.firstTask}, std::nullopt);
    }
    (byRecord ? paintShuffledRecords : paintShuffledBlocks)(easel, layout, take, all);
    return true;
}

} // namespace crossings::ui
