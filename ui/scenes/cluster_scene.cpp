#include "analysis/vocabulary.h"
#include "base/text.h"
#include "ui/scenes/scenes.h"

namespace crossings::ui {
namespace {

using analysis::ClusterModel;
using trace::Boundary;
using trace::Site;

bool isDriverSide(Site site) {
    return site == Site::Driver || site == Site::DriverPython || site == Site::Storage;
}

/// Paths that share a corridor run side by side, each in a track of its own.
double trackOf(Boundary boundary) {
    constexpr std::array tracks{-1.0, -0.35, 1.0, 0.0, -0.5, 0.35, -0.8, 0.8, 0.8, -0.8, -0.6, 0.6};
    return tracks.at(std::to_underlying(boundary));
}

class ClusterPainter {
public:
    ClusterPainter(Easel& easel, const Take& take, Takes all)
        : easel_(easel), em_(easel.em), take_(take), model_(take.model<ClusterModel>()), now_(take.now()) {
        widest_ = mostOf<ClusterModel>(all, [](const ClusterModel& model) {
            Bytes most = 1;
            std::ranges::for_each(model.flows, [&](auto& flow) { most = std::max(most, flow.bytes.last()); });
            return most;
        });
        unit_ = roundBytes(widest_ / 48);
    }

    void paint(QRectF area) {
        paintLegend(area);
        band_ = columnOf(area, 0.235, 0.335);
        if (model_.lanes.local) {
            easel_.machine(area, "");
        } else {
            easel_.network(band_);
        }
        paintDriverSide(columnOf(area, 0, 0.222));
        for (const auto& [lane, box] :
             stacked(columnOf(area, 0.348, 1), model_.lanes.count, 0.4 * em_) | std::views::enumerate) {
            paintMachine(int(lane), box);
        }
        std::vector<Way> ways;
        ways.reserve(model_.flows.size());
        for (const ClusterModel::Flow& flow : model_.flows) {
            paintPath(flow, ways.emplace_back(wayOf(flow)));
        }
        for (const auto& [place, box] : boxes_) {
            paintPlace(place, box);
        }
        for (const auto& [flow, way] : std::views::zip(model_.flows, ways)) {
            paintStream(flow, way);
        }
    }

private:
    void paintLegend(QRectF& area) {
        std::vector<std::pair<const analysis::BoundaryTerm*, QRectF>> chips;
        QPointF at(area.left(), 0);
        for (const analysis::BoundaryTerm& term : analysis::boundaryTerms()) {
            if (std::ranges::none_of(model_.flows, [&](auto& flow) { return flow.route.boundary == term.boundary; })) {
                continue;
            }
            const double wide = easel_.width(term.name + std::string(" 1000.0 KiB")) + (1.1 * em_);
            if (at.x() + wide > area.right()) {
                at = {area.left(), at.y() + easel_.lineHeight};
            }
            chips.emplace_back(&term, QRectF(at, QSizeF(wide, easel_.lineHeight)));
            at.rx() += wide + (0.1 * em_);
        }
        if (chips.empty()) {
            return;
        }
        easel_.label(cutBottom(area, easel_.lineHeight), scaleNote(unit_, 0, "") + " A path is as wide as its bytes.",
                     {.muted = true});
        const double top = cutBottom(area, at.y() + easel_.lineHeight).top();
        cutBottom(area, 0.3 * em_);
        for (auto& [term, chip] : chips) {
            chip.translate(0, top);
            const std::string words =
                text("{} {}", term->name, showBytes(take_.recording().totals[term->boundary].at(now_).bytes));
            if (easel_.canvas.lights(term->key)) {
                easel_.canvas.box({chip.left(), chip.top(), easel_.width(words) + (1.3 * em_), chip.height()},
                                  easel_.theme.highlight, Qt::transparent, 0.3);
            }
            easel_.mark(Easel::bytes(centred({chip.left() + (0.5 * em_), chip.center().y()}, QSizeF(0.7, 0.7) * em_)),
                        colorOf(term->boundary));
            easel_.label(chip.adjusted(em_, 0, 0, 0), words);
            easel_.spot(chip, analysis::Focus::on(term->boundary), analysis::topicOf(term->boundary));
        }
    }

    QRectF frame(const QRectF& area, const std::string& title) {
        if (!model_.lanes.local) {
            return easel_.machine(area, title);
        }
        QRectF inside = area.adjusted(0.45 * em_, 0.1 * em_, -0.45 * em_, -0.35 * em_);
        easel_.label(cutTop(inside, easel_.lineHeight), title, {.bold = true});
        return inside;
    }

    void paintDriverSide(QRectF area) {
        if (model_.uses(Site::Storage)) {
            boxes_[{Site::Storage}] =
                cutBottom(area, area.height() * 0.24).adjusted(0.45 * em_, 0, -0.45 * em_, -0.35 * em_);
            cutBottom(area, 0.4 * em_);
        }
        easel_.part("driver", area);
        QRectF inside = frame(area, "Driver");
        if (!take_.recording().run.ranOnSpark || model_.uses(Site::DriverPython)) {
            boxes_[{Site::DriverPython}] = cutTop(inside, inside.height() * 0.28);
            cutTop(inside, inside.height() * 0.28);
        }
        boxes_[{Site::Driver}] = inside;
    }

    void paintMachine(int lane, const QRectF& area) {
        easel_.part("executors", area);
        const QRectF inside = frame(area, model_.lanes.names[lane]);
        const bool hasAnnex = model_.uses(Site::Worker) || model_.uses(Site::Memory);
        const double jvmStarts = model_.uses(Site::Disk) ? 0.36 : 0.1;
        const double jvmEnds = hasAnnex ? 0.58 : 0.9;
        boxes_[{Site::Executor, lane}] = columnOf(inside, jvmStarts, jvmEnds);
        if (QRectF column = columnOf(inside, 0, 0.19); model_.uses(Site::Disk)) {
            boxes_[{Site::Disk, lane}] = cutTop(column, column.height() * 0.56);
        }
        std::vector<Site> annexes{Site::Worker, Site::Memory};
        std::erase_if(annexes, [&](Site site) { return !model_.uses(site); });
        for (const auto& [site, box] : std::views::zip(
                 annexes, stacked(columnOf(inside, 0.76, 1), std::max(int(annexes.size()), 1), 0.2 * em_))) {
            boxes_[{site, lane}] = box;
        }
    }

    /// Where a path along the machine's floor, or from its disk, reaches the network.
    QPointF gateOf(trace::Place place, double track) const {
        const QRectF& box = boxes_.at(place);
        if (isDriverSide(place.site) || place.site == Site::Disk) {
            return {box.center().x(), box.top() + (box.height() * 0.66) + (track * box.height() * 0.16)};
        }
        const QRectF& jvm = boxes_.at({Site::Executor, place.executor});
        return {box.center().x(), jvm.top() + (jvm.height() * (0.79 + (track * 0.13)))};
    }

    Way wayOf(const ClusterModel::Flow& flow) const {
        const auto& [boundary, from, to] = flow.route;
        const double track = trackOf(boundary);
        if (!boxes_.contains(from) || !boxes_.contains(to)) { // from some other executor: a log does not say which
            const QPointF end = boxes_.contains(to) ? gateOf(to, track) : band_.center();
            return Way({QPointF(band_.center().x() + (0.7 * em_), end.y()), end});
        }
        const QRectF& source = boxes_.at(from);
        const QRectF& target = boxes_.at(to);
        if (isDriverSide(from.site) && isDriverSide(to.site)) {
            const QPointF aside(track * source.width() * 0.25, 0.4 * em_);
            return Way({source.center() + aside, target.center() + aside});
        }
        if (!flow.remote && !isDriverSide(from.site) && !isDriverSide(to.site)) {
            const QRectF& smaller = from.site == Site::Executor ? target : source;
            const double turn = source.left() < target.left() ? -1 : 1;
            const double y = smaller.center().y() + (((turn * 0.17) + (track * 0.06) + 0.14) * smaller.height());
            return Way({QPointF(source.center().x(), y), QPointF(target.center().x(), y)});
        }
        const QPointF start = gateOf(from, track);
        const QPointF end = gateOf(to, from == to ? -track : track);
        const double sway = from.executor < to.executor ? -0.5 : 1;
        const double x = band_.center().x() + (0.7 * em_) + (track * sway * (band_.width() - (1.4 * em_)) * 0.3);
        const auto approach = [&](QPointF gate) {
            return QPointF(x + std::copysign(1.6 * em_, gate.x() - x), gate.y());
        };
        return Way({start, approach(start), QPointF(x, start.y()), QPointF(x, end.y()), approach(end), end});
    }

    void paintPath(const ClusterModel::Flow& flow, const Way& way) {
        const Boundary boundary = flow.route.boundary;
        const auto carried = double(flow.bytes.at(now_));
        const double width = 1.1 * em_ * carried / widest_;
        const auto isLit = [&](const analysis::BoundaryTerm& term) {
            return std::ranges::contains(easel_.canvas.scene.lit, term.key);
        };
        double opacity = carried > 0 ? 0.5 : 0.2;
        if (isLit(analysis::termFor(boundary))) {
            easel_.ribbon(way, width + (0.45 * em_), faded(colorOf(boundary), 0.25));
            opacity = 1;
        } else if (easel_.canvas.scene.selection.has(boundary)) {
            opacity = 0.9;
        } else if (std::ranges::any_of(analysis::boundaryTerms(), isLit)) {
            opacity = 0.15;
        }
        easel_.ribbon(way, width, faded(colorOf(boundary), opacity));
        constexpr int stops = 24;
        for (int stop = 0; stop <= stops; ++stop) {
            easel_.spot(centred(way.at(double(stop) / stops), QSizeF(1, 0.8) * em_), analysis::Focus::on(boundary),
                        analysis::topicOf(boundary));
        }
    }

    void paintPlace(trace::Place place, const QRectF& box) {
        constexpr std::array names{"Script", "JVM", "JVM", "Cache", "Disk", "Python", "Storage"};
        const QRectF inside = easel_.room(box, names.at(std::to_underlying(place.site)), easel_.theme.border);
        easel_.part(lowered(names.at(std::to_underlying(place.site))), box);
        const auto topics = std::to_array({analysis::Topic::Closure, analysis::Topic::Driver, analysis::Topic::Map,
                                           analysis::Topic::Memory, analysis::Topic::Shuffle, analysis::Topic::Pipe,
                                           analysis::Topic::Map});
        const analysis::Topic topic = topics.at(std::to_underlying(place.site));
        easel_.spot(box, {}, analysis::isUsed(take_.recording(), topic) ? std::optional(topic) : std::nullopt,
                    place.site == Site::Executor ? "A dot is a slot, and a dark one is running a task."
                                                 : names.at(std::to_underlying(place.site)));
        if (const auto bytes = heldAt(place); bytes && inside.height() >= easel_.lineHeight) {
            easel_.label({inside.topLeft(), QSizeF(inside.width(), 1.1 * em_)}, *bytes > 0 ? showBytes(*bytes) : "",
                         {.muted = true, .align = Qt::AlignHCenter});
        }
        if (place.site == Site::Executor && !take_.recording().executors.empty()) {
            paintSlots(place.executor, inside);
        }
    }

    /// Of a cache.
    std::optional<Bytes> heldAt(trace::Place place) const {
        if (place.site != Site::Memory) {
            return std::nullopt;
        }
        Bytes bytes = 0;
        for (const auto& executor : take_.recording().executors | std::views::drop(place.executor) |
                                        std::views::take(model_.lanes.executorsIn(place.executor))) {
            bytes += executor.cachedBytes.at(now_);
        }
        return bytes;
    }

    /// A dot for each slot; or where the lane stands for many executors, for each of those.
    void paintSlots(int lane, QRectF area) {
        const trace::Recording& recording = take_.recording();
        std::vector<const trace::Task*> running;
        if (model_.lanes.executorsIn(lane) == 1) {
            running = recording.runningAt(lane, now_);
            running.resize(std::max(running.size(), recording.executors[lane].slots.size()));
        } else {
            constexpr int mostDrawn = 600;
            for (int executor = lane; executor < std::min(model_.lanes.executors, mostDrawn); ++executor) {
                const auto tasks = recording.runningAt(executor, now_);
                running.push_back(tasks.empty() ? nullptr : tasks.front());
            }
        }
        const Grid grid(area, Grid::pitchFor(area.size(), double(running.size()), 1.2 * em_), Grid::From::Top);
        for (const auto& [index, task] : running | std::views::enumerate) {
            const QRectF slot = grid.at(index);
            easel_.mark({slot, slot.width() > 6 ? 1.0 : 0.0},
                        task != nullptr ? easel_.theme.text : faded(easel_.theme.border, 0.7));
            if (task != nullptr) {
                easel_.spot(slot, {.task = task->id}, std::nullopt);
            }
        }
    }

    void paintStream(const ClusterModel::Flow& flow, const Way& way) const {
        const auto holdsObjects = [](Site site) {
            return site != Site::Disk && site != Site::Storage && site != Site::Memory;
        };
        const double roundAtStart = holdsObjects(flow.route.from.site) ? 1 : 0;
        const double roundAtEnd = holdsObjects(flow.route.to.site) ? 1 : 0;
        for (const analysis::Grain& grain : analysis::grainsOf(take_.story(), flow.bytes, unit_)) {
            const double progress = grain.span.progress(take_.position);
            if (progress <= 0 || progress >= 1) {
                continue;
            }
            const double grown = std::min(between(progress, 0, 0.06), 1 - between(progress, 0.94, 1));
            const QRectF whole = centred(way.at(between(progress, 0.1, 0.9)), QSizeF(0.7, 0.7) * em_ * grown);
            const double roundness =
                (roundAtStart * (1 - between(progress, 0.1, 0.25))) + (roundAtEnd * between(progress, 0.75, 0.9));
            const QRectF square = withArea(whole, grain.share);
            easel_.mark({square.adjusted(-1, -1, 1, 1), roundness}, easel_.theme.card);
            easel_.mark({square, roundness}, colorOf(flow.route.boundary));
        }
    }

    Easel& easel_;
    double em_;
    const Take& take_;
    const ClusterModel& model_;
    Time now_;
    double widest_;
    double unit_;
    QRectF band_;
    std::map<trace::Place, QRectF> boxes_;
};

} // namespace

bool paintCluster(Easel& easel, QRectF area, const Take& take, Takes all) {
    ClusterPainter(easel, take, all).paint(area);
    return true;
}

} // namespace crossings::ui
