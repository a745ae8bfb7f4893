#include "ui/scenes/pairing.h"
#include "ui/scenes/shuffle_layout.h"

#include <numeric>

namespace crossings::ui {
namespace {

using analysis::ShuffleModel;

struct BlockScale {
    double dotPitch;
    double squarePitch;
    double recordsInDot;
    double bytesInSquare;
    double widestChannel;
};

/// The greatest sum of `amount` over the channels that have the same `group`.
double largestGroup(Takes all, auto group, auto amount) {
    return mostOf<ShuffleModel>(all, [&](const ShuffleModel& model) {
        std::map<int, double> sums;
        double most = 0;
        for (const ShuffleModel::Channel& channel : model.channels) {
            most = std::max(most, sums[std::invoke(group, channel)] += double(amount(channel)));
        }
        return most;
    });
}

BlockScale blockScaleFor(double em, const ShuffleLayout& layout, Takes all) {
    const ShuffleLayout::Lane& lane = layout.lanes[0];
    const int piles = mostPilesInALane(all);
    const QRectF pile = columnOf(lane.rebuilt, 0, piles > 1 ? 0.9 / piles : 1);
    const double pitch = std::min(0.8 * em, pile.width());
    const auto roomIn = [&](const QRectF& area, double size) {
        return double(Grid(area, size, Grid::From::Top).capacity());
    };
    const double inALane = mostOf<ShuffleModel>(all, [](const ShuffleModel& model) {
        Count most = 0;
        std::ranges::for_each(model.recordsIn,
                              [&](auto& sides) { most = std::max(most, std::reduce(sides.begin(), sides.end())); });
        return most;
    });
    using Channel = ShuffleModel::Channel;
    const double inAPile =
        largestGroup(all, &Channel::pile, [](auto& one) { return one.pile == trace::none ? 0 : one.records; });
    const double onADisk = largestGroup(all, &Channel::lane, [](auto& one) { return one.written.last(); });
    const double unit = roundBytes(onADisk / roomIn(lane.disk, 0.8 * em));
    const double squares =
        largestGroup(all, &Channel::lane, [&](auto& one) { return std::ceil(double(one.written.last()) / unit); });
    const double inDot =
        roundCount(std::max(inALane / std::max(roomIn(lane.objects, pitch) - 1, 1.0), inAPile / roomIn(pile, pitch)));
    return {pitch, Grid::pitchFor(lane.disk.size(), squares, 0.9 * em), inDot, unit, std::max(onADisk, 1.0)};
}

class BlocksPainter {
public:
    BlocksPainter(Easel& easel, const ShuffleLayout& layout, const Take& take, Takes all)
        : easel_(easel), layout_(layout), take_(take), model_(take.model<ShuffleModel>()),
          scale_(blockScaleFor(easel.em, layout, all)), piles_(layout.pileAreas(model_, mostPilesInALane(all))) {
        std::vector<std::size_t> placed(layout.lanes.size());
        for (const ShuffleModel::Channel& channel : model_.channels) {
            const Grid disk(layout.lanes[channel.lane].disk, scale_.squarePitch, Grid::From::Top);
            auto& squares = squares_.emplace_back();
            for (const analysis::Grain& grain :
                 analysis::grainsOf(take.story(), channel.written, scale_.bytesInSquare)) {
                squares.push_back({Easel::bytes(withArea(disk.at(placed[channel.lane]++), grain.share)), grain.share,
                                   grain.span.progress(take.position), colorOfChannel(channel)});
            }
        }
    }

    void paint() {
        paintRibbons();
        for (int lane = 0; lane < model_.lanes.count; ++lane) {
            paintWriting(lane);
        }
        for (int pile = 0; pile < std::ssize(piles_); ++pile) {
            paintFetching(pile);
        }
        const bool counted = std::ranges::any_of(model_.channels, [](auto& channel) { return channel.records > 0; });
        easel_.label(
            layout_.footer,
            scaleNote(scale_.bytesInSquare, counted ? scale_.recordsInDot : 0, analysis::nounOf(take_.recording())),
            {.muted = true});
    }

private:
    /// Keys are not known, so a block takes the colour of the task that it is for. A join's smaller side is grey.
    QColor colorOfChannel(const ShuffleModel::Channel& channel) const {
        if (channel.side == 1) {
            return easel_.theme.muted;
        }
        return channel.pile == trace::none ? colorOf(trace::Boundary::Shuffle) : keyColor(channel.pile);
    }

    Way wayOf(const ShuffleModel::Channel& channel) const {
        const QRectF& disk = layout_.lanes[channel.lane].disk;
        const double towardsBand = disk.center().y() < layout_.band.center().y() ? 1 : -1;
        const double y = disk.center().y() + (towardsBand * (channel.remote ? 0.2 : -0.15) * disk.height());
        return layout_.wayBetween(channel.lane, y, model_.piles[channel.pile].lane, channel.remote);
    }

    void paintRibbons() const {
        std::map<std::tuple<int, int, bool>, std::pair<const ShuffleModel::Channel*, Bytes>> ribbons;
        for (const ShuffleModel::Channel& channel : model_.channels) {
            if (channel.pile != trace::none) {
                auto& [first, bytes] = ribbons[{channel.lane, model_.piles[channel.pile].lane, channel.remote}];
                first = &channel;
                bytes += channel.fetched.at(take_.now());
            }
        }
        for (const auto& [channel, bytes] : ribbons | std::views::values) {
            easel_.ribbon(wayOf(*channel), 1.8 * easel_.em * double(bytes) / scale_.widestChannel,
                          faded(colorOf(trace::Boundary::Shuffle), 0.45));
        }
    }

    void paintWriting(int lane) const {
        const Grid grid(layout_.lanes[lane].objects, scale_.dotPitch, Grid::From::Top);
        std::size_t placed = 0;
        for (int side = 0; side < model_.sides; ++side) {
            std::vector<Square> squares;
            for (const auto& [channel, own] : std::views::zip(model_.channels, squares_)) {
                if (channel.lane == lane && (channel.side == side || !model_.blocksHaveSides)) {
                    squares.append_range(own);
                }
            }
            const auto colorOfDot = [&](const Square& square) { return side == 1 ? easel_.theme.muted : square.color; };
            const double count = double(model_.recordsIn[lane][side]) / scale_.recordsInDot;
            const std::vector<Easel::Shape> dots = mixedDots(grid, placed, count);
            placed += dots.size();
            pairUp(dots, squares, [&](const Easel::Shape& dot, const Square& square, bool first) {
                if (first && square.progress == 0) {
                    easel_.mark(dot, colorOfDot(square));
                } else if (first) {
                    easel_.ghost(dot, colorOfDot(square));
                }
            });
            for (const Square& square : squares) {
                if (square.progress == 1) {
                    easel_.mark(square.shape, square.color);
                }
            }
            pairUp(dots, squares, [&](const Easel::Shape& dot, const Square& square, bool /*first*/) {
                easel_.fly(dot, square.shape, square.progress, colorOfDot(square));
            });
        }
    }

    /// A map task's records are in no order of key.
    static std::vector<Easel::Shape> mixedDots(const Grid& grid, std::size_t skipped, double count) {
        const auto whole = std::min(std::size_t(std::ceil(count)), 2000UZ);
        std::size_t stride = (whole * 5 / 13) + 1;
        while (std::gcd(stride, whole) > 1 && whole > 0) {
            ++stride;
        }
        std::vector<Easel::Shape> dots;
        for (std::size_t index = 0; index < whole; ++index) {
            const std::size_t place = index * stride % whole;
            dots.push_back(Easel::object(withArea(grid.at(skipped + place), count - double(place))));
        }
        return dots;
    }

    void paintFetching(int pile) const {
        struct Arrival {
            Square square;
            analysis::StoryTime lands;
            std::size_t channel;
        };
        std::vector<Arrival> arrivals;
        std::map<std::size_t, Way> ways;
        double records = 0;
        for (const auto& [index, channel] : model_.channels | std::views::enumerate) {
            if (channel.pile != pile) {
                continue;
            }
            records += channel.records;
            ways.emplace(index, wayOf(channel));
            double amount = 0;
            for (Square square : squares_[index]) {
                amount = std::min(amount + scale_.bytesInSquare, double(channel.written.last()));
                const analysis::Span span = analysis::flightAt(take_.story(), channel.fetched, amount);
                square.progress = span.progress(take_.position);
                arrivals.push_back({square, span.end, std::size_t(index)});
            }
        }
        std::ranges::stable_sort(arrivals, {}, &Arrival::lands);
        const std::vector squares(std::from_range, arrivals | std::views::transform(&Arrival::square));
        const Grid grid(piles_[pile], scale_.dotPitch, Grid::From::Bottom);
        pairUp(dotsIn(grid, std::max(records / scale_.recordsInDot, 1e-3)), squares,
               [&](const Easel::Shape& dot, const Square& square, bool first) {
                   if (first && square.progress == 1) {
                       easel_.mark(dot, square.color);
                   }
                   const Way& way = ways.at(arrivals[&square - squares.data()].channel);
                   easel_.fly(square.shape, way, square.shape.area.size(), dot, square.progress, square.color);
               });
    }

    Easel& easel_;
    const ShuffleLayout& layout_;
    const Take& take_;
    const ShuffleModel& model_;
    BlockScale scale_;
    std::vector<QRectF> piles_;
    std::vector<std::vector<Square>> squares_; ///< By channel, as they are written.
};

} // namespace

void paintShuffledBlocks(Easel& easel, const ShuffleLayout& layout, const Take& take, Takes all) {
    BlocksPainter(easel, layout, take, all).paint();
}

} // namespace crossings::ui
