#include "ui/map/layout.h"

namespace crossings::ui {
namespace {

using trace::Boundary;
using trace::Site;

double down(const QRectF& box, double share) {
    return box.top() + (box.height() * share);
}

Curve sideways(QPointF from, QPointF to) {
    const double middle = (from.x() + to.x()) / 2;
    return {{from, {middle, from.y()}, {middle, to.y()}, to}};
}

Curve straight(QPointF from, QPointF to) {
    return {{from, from + ((to - from) / 3), to - ((to - from) / 3), to}};
}

/// Paths meet an executor's left side in this order, so that they do not cross on the way.
int portOf(Boundary boundary) {
    constexpr std::array order{Boundary::Task, Boundary::Broadcast, Boundary::Result, Boundary::Input};
    return static_cast<int>(std::ranges::find(order, boundary) - order.begin());
}

} // namespace

QPointF Curve::at(double progress) const {
    const double t = progress;
    const double u = 1 - t;
    return (u * u * u * points[0]) + (3 * u * u * t * points[1]) + (3 * u * t * t * points[2]) +
           (t * t * t * points[3]);
}

QPainterPath Curve::path() const {
    QPainterPath path(points[0]);
    path.cubicTo(points[1], points[2], points[3]);
    return path;
}

MapLayout::MapLayout(const QRectF& bounds, int executorCount)
    : perRow(executorCount <= 6 ? 1 : (executorCount + 3) / 4), area(bounds) {
    executorCount = (executorCount + perRow - 1) / perRow;
    em = std::max(
        std::min({bounds.width() / 54, bounds.height() / 24.5, bounds.height() / (2 + (2.9 * executorCount))}), 0.1);
    const double spare = std::min(area.width() - (54 * em), 40 * em);
    const double left = area.center().x() - (((54 * em) + spare) / 2) + (0.3 * em);
    const double tall = area.height() - (24.5 * em);
    const double top = area.top() + (1.6 * em);
    const double height = area.bottom() - top - (0.2 * em);

    const double air = std::min(tall / 4, 2.5 * em);
    const double driverTop = area.top() + (0.4 * em) + ((tall - (2 * air)) / 2);
    script = {left, driverTop, 11.4 * em, 3.3 * em};
    driver = {left, script.bottom() + (4 * em) + air, script.width(), 11.8 * em};
    storage = {left, driver.bottom() + (1.2 * em) + air, script.width(), 3.5 * em};

    const double executorLeft = driver.right() + (8.6 * em) + (spare * 0.5);
    const double executorRight = executorLeft + (12 * em);
    const double diskLeft = executorRight + (5.2 * em) + (spare * 0.35);
    const double workerLeft = diskLeft + (8.6 * em) + (spare * 0.15);
    networkX = executorLeft - (1.6 * em) - (spare * 0.15);
    pythonX = (diskLeft + (6.6 * em) + workerLeft) / 2;

    const double pitch = std::min(height / executorCount, 15 * em);
    const double gap = std::clamp((pitch - (2.6 * em)) * 0.22, 0.25 * em, 3 * em);
    const double rowHeight = pitch - (executorCount > 1 ? gap : 3 * em);
    roomy = rowHeight >= 7.5 * em;
    widestPath = std::min(1.7 * em, rowHeight / 5);
    for (int index = 0; index < executorCount; ++index) {
        const double y = top + (height / 2) + ((index - (executorCount / 2.0)) * pitch) + ((pitch - rowHeight) / 2);
        const QRectF executor(executorLeft, y, executorRight - executorLeft, rowHeight);
        const double workerHeight = rowHeight * (roomy ? 0.56 : 0.5);
        const double diskHeight = std::min(rowHeight * 0.46, 2.7 * em);
        // With two executors the disks face each other, so that the shuffle crosses no pipe.
        const bool flipped = executorCount == 2 && index == 1;
        rows.push_back(
            {executor,
             roomy ? QRectF(executorLeft + (0.7 * em), executor.bottom() - (2.1 * em), 10.6 * em, 1.5 * em)
                   : QRectF(executorLeft + (0.7 * em), down(executor, 0.76) - (0.22 * em), 10.6 * em, 0.44 * em),
             {diskLeft, flipped ? y : executor.bottom() - diskHeight, 6.6 * em, diskHeight},
             {workerLeft, flipped ? executor.bottom() - workerHeight : y, 7.6 * em, workerHeight}});
    }
}

std::vector<trace::Route> MapLayout::standingRoutes() const {
    std::vector<trace::Route> routes{{Boundary::FromDriverPython, {Site::DriverPython}, {Site::Driver}},
                                     {Boundary::ToDriverPython, {Site::Driver}, {Site::DriverPython}}};
    const int count = static_cast<int>(rows.size());
    for (int index = 0; index < count; ++index) {
        const trace::Place executor{Site::Executor, index * perRow};
        const trace::Place worker{Site::Worker, index * perRow};
        const trace::Place disk{Site::Disk, index * perRow};
        routes.append_range(std::to_array<trace::Route>({{Boundary::Task, {Site::Driver}, executor},
                                                         {Boundary::Result, executor, {Site::Driver}},
                                                         {Boundary::ToPython, executor, worker},
                                                         {Boundary::FromPython, worker, executor},
                                                         {Boundary::Shuffle, executor, disk},
                                                         {Boundary::Shuffle, disk, executor},
                                                         {Boundary::Spill, worker, disk},
                                                         {Boundary::Cache, executor, {Site::Memory, index * perRow}}}));
        if (count <= 3 || index == count - 1) { // for many executors, one of each says as much
            routes.push_back({Boundary::Broadcast, {Site::Driver}, executor});
            routes.push_back({Boundary::Input, {Site::Storage}, executor});
            routes.push_back({Boundary::Output, executor, {Site::Storage}});
        }
        if (count == 2) {
            routes.push_back({Boundary::Shuffle, disk, {Site::Executor, 1 - index}});
        }
    }
    return routes;
}

QRectF MapLayout::boxOf(trace::Place place) const {
    const Row& row = rows[rowOf(std::max(place.executor, 0))];
    return std::array{script, driver, row.executor, row.cache, row.disk, row.worker, storage}.at(
        std::to_underlying(place.site));
}

trace::Route MapLayout::shared(trace::Route route) const {
    for (trace::Place* place : {&route.from, &route.to}) {
        place->executor = place->executor > 0 ? rowOf(place->executor) * perRow : place->executor;
    }
    return route;
}

Curve MapLayout::curveOf(const trace::Route& route) const {
    if (route.from.executor == trace::none) { // out of the network, from nobody knows where
        const QRectF to = boxOf(route.to);
        return straight({networkX - (1.6 * em), down(to, 0.88)}, {to.left(), down(to, 0.88)});
    }
    // Each path is worked out in one direction, from the site that comes first.
    const bool reversed = route.to.site < route.from.site;
    const auto [first, second] = reversed ? std::pair(route.to, route.from) : std::pair(route.from, route.to);
    const QRectF one = boxOf(first);
    const QRectF other = boxOf(second);
    const int port = portOf(route.boundary);
    const auto entry = [&](const QRectF& executor) {
        return QPointF(executor.left(), down(executor, 0.14 + (0.18 * port)));
    };
    Curve curve{};
    if (first == second) {
        curve.points.fill({one.center().x(), first.site == Site::Worker ? one.top() : one.center().y()});
    } else if (first.site == Site::DriverPython) {
        const double x = one.left() + (one.width() * (reversed ? 0.78 : 0.22));
        curve = straight({x, one.bottom()}, {x, other.top()});
    } else if (first.site == Site::Driver) {
        curve = sideways({one.right(), down(one, 0.2 + (0.3 * std::min(port, 2)))}, entry(other));
    } else if (second.site == Site::Storage) {
        curve = sideways(entry(one), {other.right(), down(other, port == 3 ? 0.25 : 0.75)});
    } else if (second.site == Site::Executor) {
        const QPointF bulge(-3.2 * em, 0);
        const QPointF from(one.left(), down(one, 0.41));
        const QPointF to(other.left(), down(other, 0.41));
        curve = {{from, from + bulge, to + bulge, to}};
    } else if (second.site == Site::Memory) {
        const double x = other.right() - (0.7 * em);
        curve = straight({x, roomy ? one.top() + (2.2 * em) : other.top() - (0.3 * em)}, {x, other.top()});
    } else if (first.site == Site::Disk) {
        const bool above = other.top() < one.top();
        const double offset = route.boundary == Boundary::Spill ? 0 : 0.7 * std::min(em, one.height() / 3);
        const QPointF from(one.right(), one.center().y() + (above ? -offset : offset));
        const QPointF to(other.center().x() - (3 * offset), above ? other.bottom() : other.top());
        curve = {{from, {to.x(), from.y()}, {to.x(), from.y()}, to}};
    } else if (second.site == Site::Disk) {
        const QRectF ownDisk = boxOf({Site::Disk, first.executor});
        const bool flipped = ownDisk.top() <= boxOf({Site::Executor, first.executor}).top();
        const auto share = [&](bool turned) {
            return route.boundary != Boundary::Shuffle ? 0.5 : reversed != turned ? 0.76 : 0.24;
        };
        const bool otherFlipped = other.top() <= boxOf({Site::Executor, second.executor}).top();
        curve = sideways({rows[0].executor.right(), down(ownDisk, share(flipped))},
                         {other.left(), down(other, share(otherFlipped))});
    } else {
        const double y = down(other, reversed ? 0.73 : 0.27);
        curve = straight({one.right(), y}, {other.left(), y});
    }
    if (reversed) {
        std::ranges::reverse(curve.points);
    }
    return curve;
}

std::pair<QPointF, double> MapLayout::labelOf(Boundary boundary) const {
    const Row& row = rows.front();
    const double leftRoom = networkX - driver.right() - (0.4 * em);
    const double pipeX = (row.executor.right() + row.worker.left() - (0.5 * em)) / 2;
    const double pipeRoom = row.worker.left() - row.executor.right() - (1.5 * em);
    const int port = portOf(boundary);
    switch (boundary) {
    case Boundary::FromDriverPython:
        return {{script.left() + (script.width() * 0.27), (script.bottom() + driver.top()) / 2}, script.width() * 0.54};
    case Boundary::ToDriverPython:
        return {{script.left() + (script.width() * 0.78), (script.bottom() + driver.top()) / 2}, script.width() * 0.44};
    case Boundary::ToPython:
        return {{pipeX, roomy ? down(row.worker, 0.27) : row.worker.top() - (0.5 * em)}, pipeRoom};
    case Boundary::FromPython:
        return {{pipeX, down(roomy || rows.size() < 2 ? row.worker : rows[1].worker, 0.73)}, pipeRoom};
    case Boundary::Shuffle:
        return {
            {(row.executor.right() + row.disk.left()) / 2,
             rows.size() == 2 ? (row.executor.bottom() + rows[1].executor.top()) / 2 : rows.back().disk.center().y()},
            row.disk.left() - row.executor.right() + (rows.size() == 2 ? 2 * em : 0)};
    case Boundary::Spill:
        return {{row.worker.center().x() + (roomy ? 0 : 1.5 * em), row.disk.center().y()}, row.worker.width()};
    case Boundary::Cache:
        return {row.cache.center(), 0};
    case Boundary::Input:
    case Boundary::Output:
        return {{driver.right(), down(storage, port == 3 ? 0.25 : 0.75)}, leftRoom};
    default:
        return {{driver.right(), down(driver, 0.2 + (0.3 * port))}, leftRoom};
    }
}

} // namespace crossings::ui
