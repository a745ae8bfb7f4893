#include "base/text.h"
#include "ui/scenes/shuffle_layout.h"

namespace crossings::ui {
namespace {

using analysis::ShuffleModel;

/// A record at the reduce task. A list is drawn as the values that it holds.
struct Rebuilt {
    int record;
    std::size_t slice; ///< Of the record's bytes.
    std::string words;
};

std::vector<Rebuilt> rebuiltOf(const ShuffleModel& model) {
    std::vector<Rebuilt> marks;
    std::vector<std::size_t> slices(model.records.size());
    if (model.holdsLists) {
        for (const ShuffleModel::Source& source : model.sources) {
            marks.push_back({source.record, slices[source.record]++, source.words});
        }
    } else {
        for (const auto& [index, record] : model.records | std::views::enumerate) {
            marks.push_back({int(index), 0, analysis::wordsOf(record.seen)});
        }
    }
    std::ranges::stable_sort(marks, {}, [&](const Rebuilt& mark) {
        const ShuffleModel::Record& record = model.records[mark.record];
        return std::pair(model.blocks[record.block].fetched, mark.record);
    });
    return marks;
}

/// How marks are drawn: as pills with their words if there is room for all, or else as dots.
struct MarkSize {
    QSizeF source;
    QSizeF rebuilt;
    bool pills = true;
};

MarkSize markSizeFor(const Easel& easel, const ShuffleLayout& layout, Takes all) {
    Count inALane = 1;
    Count inAPile = 1;
    double widest = 2 * easel.em;
    for (const Take& take : all) {
        const auto& model = take.model<ShuffleModel>();
        const auto blockOf = [&](int record) -> const auto& { return model.blocks[model.records[record].block]; };
        std::map<int, Count> lanes;
        std::map<int, Count> piles;
        for (const ShuffleModel::Source& source : model.sources) {
            inALane = std::max(inALane, ++lanes[blockOf(source.record).lane]);
            widest = std::max(widest, easel.width(source.words, {.bold = true}) + (0.75 * easel.em));
        }
        for (const Rebuilt& mark : rebuiltOf(model)) {
            inAPile = std::max(inAPile, ++piles[blockOf(mark.record).pile]);
            widest = std::max(widest, easel.width(mark.words, {.bold = true}) + (0.75 * easel.em));
        }
    }
    const QRectF& objects = layout.lanes[0].objects;
    const int piles = mostPilesInALane(all);
    const QRectF pile = columnOf(layout.lanes[0].rebuilt, 0, piles > 1 ? 0.9 / piles : 1);
    for (const double height : {1.7, 1.5, 1.25}) {
        const QSizeF pill(widest, height * easel.em);
        if (widest <= pile.width() && Grid(objects, pill, Grid::From::Top).capacity() >= inALane &&
            Grid(pile, pill, Grid::From::Top).capacity() >= inAPile) {
            return {pill, pill};
        }
    }
    const double pitch = std::min(Grid::pitchFor(objects.size(), double(inALane), 1.7 * easel.em),
                                  Grid::pitchFor(pile.size(), double(inAPile), 1.7 * easel.em));
    return {{pitch, pitch}, {pitch, pitch}, false};
}

class RecordsPainter {
public:
    RecordsPainter(Easel& easel, const ShuffleLayout& layout, const Take& take, Takes all)
        : easel_(easel), layout_(layout), take_(take), model_(take.model<ShuffleModel>()), colors_(all),
          size_(markSizeFor(easel, layout, all)), piles_(layout.pileAreas(model_, mostPilesInALane(all))) {
        const double largest = mostOf<ShuffleModel>(all, [](const ShuffleModel& model) {
            return model.blocks.empty()
                       ? 1
                       : std::ranges::max(model.blocks | std::views::transform(&ShuffleModel::Block::bytes));
        });
        const double rows = mostOf<ShuffleModel>(all, [](const ShuffleModel& model) {
            const Count first = std::ranges::count(model.blocks, 0, &ShuffleModel::Block::lane);
            return std::max(first, std::ssize(model.blocks) - first);
        });
        widthOfByte_ = layout.lanes[0].disk.width() / std::max(largest, 1.0);
        layOutBlocks(rows);
        const analysis::Focus& selection = easel.canvas.scene.selection;
        for (const ShuffleModel::Record& record : all.front().model<ShuffleModel>().records) {
            if (record.sample == selection.sample && record.index == selection.record) {
                followed_ = record.seen.key;
            }
        }
    }

    void paint() {
        for (const auto& [index, block] : model_.blocks | std::views::enumerate) {
            paintBlock(int(index));
        }
        paintSources();
        paintRebuilt(false);
        for (int index = 0; index < std::ssize(model_.blocks); ++index) {
            paintEnvelope(index);
        }
        paintRebuilt(true);
        paintFooter();
    }

private:
    const ShuffleModel::Block& blockOf(int record) const { return model_.blocks[model_.records[record].block]; }

    /// A block is a row: its framing, and then each record's values.
    void layOutBlocks(double rowsInALane) {
        std::vector<int> placed(layout_.lanes.size());
        for (const ShuffleModel::Block& block : model_.blocks) {
            const QRectF& disk = layout_.lanes[block.lane].disk;
            const double pitch = disk.height() / rowsInALane;
            const double height = std::min(pitch * 0.8, 1.6 * easel_.em);
            const double y = disk.top() + (pitch * (placed[block.lane]++ + 0.5)) - (height / 2);
            rows_.emplace_back(disk.left(), y, double(block.bytes) * widthOfByte_, height);
        }
        Bytes payload = 0;
        framing_ = rows_;
        cells_.resize(model_.records.size());
        for (const auto& [index, record] : model_.records | std::views::enumerate | std::views::reverse) {
            QRectF& rest = framing_[record.block];
            const double width = std::clamp(double(record.seen.payload) * widthOfByte_, 0.0, rest.width());
            rest.setWidth(rest.width() - width);
            cells_[index] = {rest.topRight(), QSizeF(width, rest.height())};
            payload += record.seen.payload;
        }
        payload_ = payload;
    }

    QRectF sliceOf(int record, std::size_t slice) const {
        const auto count = double(model_.holdsLists ? std::max<Count>(model_.records[record].seen.listed, 1) : 1);
        const QRectF cell = columnOf(cells_[record], double(slice) / count, double(slice + 1) / count);
        return cell.adjusted(std::min(1.5, cell.width() / 4), 0, 0, 0);
    }

    QColor colorOfRecord(int record) const {
        const std::string& key = model_.records[record].seen.key;
        return followed_ && key != *followed_ ? faded(colors_(key), 0.3) : colors_(key);
    }

    Way wayOf(int index) const {
        const ShuffleModel::Block& block = model_.blocks[index];
        return layout_.wayBetween(block.lane, rows_[index].center().y(), model_.piles[block.pile].lane, block.remote);
    }

    /// How far a fetched copy of the block is from the one on disk.
    QPointF shiftOf(int index, double progress) const {
        const QPointF centre = rows_[index].center();
        const Way ribbon = wayOf(index);
        QPolygonF points{centre};
        points << ribbon.at(0) << ribbon.at(0.35) << ribbon.at(0.65) << ribbon.at(1)
               << QPointF(piles_[model_.blocks[index].pile].center().x(), ribbon.at(1).y());
        return Way(points).at(eased(between(progress, 0, arrives))) - centre;
    }

    void paintBlock(int index) {
        const ShuffleModel::Block& block = model_.blocks[index];
        const QColor grey = faded(easel_.theme.muted, 0.5);
        QRectF framing = framing_[index];
        framing.setWidth(framing.width() * eased(take_.progressTo(block.written)));
        easel_.mark(Easel::bytes(framing), grey);
        easel_.spot(rows_[index], {.task = block.mapTask}, std::nullopt,
                    text("Task {}'s block for reducer {}: {}", block.mapTask, block.reducer, showBytes(block.bytes)));
        if (block.pile == trace::none) {
            return;
        }
        const double progress = take_.progressTo(block.fetched);
        const double width = easel_.em * rows_[index].width() / layout_.lanes[0].disk.width();
        easel_.ribbon(wayOf(index), width,
                      faded(colorOf(trace::Boundary::Shuffle), 0.12 + (0.35 * between(progress, 0, 0.2))));
    }

    /// A fetched copy, in an envelope that sets it apart from the block on disk. Its framing is used up as it is read.
    void paintEnvelope(int index) const {
        const double progress = take_.progressTo(model_.blocks[index].fetched);
        if (progress == 0 || progress == 1 || model_.blocks[index].pile == trace::none) {
            return;
        }
        const QPointF shift = shiftOf(index, progress);
        const double left = 1 - between(progress, arrives, 0.8);
        const double rim = 0.18 * easel_.em * between(progress, 0, 0.08);
        const QRectF envelope = rows_[index].translated(shift).adjusted(-rim, -rim, rim, rim);
        if (left > 0) {
            easel_.canvas.box(centred(envelope.center(), envelope.size() * left), easel_.theme.card,
                              colorOf(trace::Boundary::Shuffle), 0.1, 2);
            easel_.notePassing(envelope);
        }
        const QRectF framing = framing_[index].translated(shift);
        easel_.mark(Easel::bytes(blended(QRectF(envelope.center(), QSizeF()), framing, left)),
                    faded(easel_.theme.muted, 0.5));
    }

    void paintMark(const QRectF& area, int record, const std::string& words, bool present) {
        const QColor color = colorOfRecord(record);
        const ShuffleModel::Record& shown = model_.records[record];
        if (present) {
            easel_.mark(Easel::object(area), color);
        } else {
            easel_.ghost(Easel::object(area), color);
        }
        if (blockOf(record).side == 1) {
            easel_.canvas.box(area, Qt::transparent, easel_.theme.text, 9, 0.11 * easel_.em);
        }
        const bool solid = present && color.alpha() == 255;
        const Canvas::Type type{.bold = present, .color = solid ? QColor(Qt::white) : easel_.theme.text};
        if (size_.pills) {
            easel_.inscribe(area, words, type);
        } else if (area.width() >= 1.05 * easel_.em) {
            easel_.inscribe(area, initialOf(shown.seen.key), type);
        }
        easel_.spot(area, {.sample = shown.sample, .record = shown.index}, analysis::Topic::Record,
                    words + "\nClick to see its bytes, and to follow its key.");
    }

    static std::string initialOf(const std::string& key) {
        const QString letters = qt(key.starts_with("key ") ? key.substr(4) : key);
        return letters.left(1).toStdString();
    }

    void paintSources() {
        std::vector<std::size_t> placed(layout_.lanes.size());
        std::vector<std::size_t> slices(model_.records.size());
        std::map<int, std::size_t> inTask;
        std::ranges::for_each(model_.sources, [&](auto& source) { ++inTask[blockOf(source.record).mapTask]; });
        std::map<int, std::size_t> turns;
        std::vector<std::function<void()>> flights; // above every mark that lies still
        for (const ShuffleModel::Source& source : model_.sources) {
            const ShuffleModel::Block& block = blockOf(source.record);
            const QRectF home =
                Grid(layout_.lanes[block.lane].objects, size_.source, Grid::From::Top).at(placed[block.lane]++);
            const auto span =
                take_.story().leadingTo(block.written).turn(turns[block.mapTask]++, inTask[block.mapTask]);
            const double progress = span.progress(take_.position);
            const auto cell = Easel::bytes(sliceOf(source.record, model_.holdsLists ? slices[source.record]++ : 0));
            paintMark(home, source.record, source.words, progress == 0);
            const QColor color = colorOfRecord(source.record);
            if (progress == 1) {
                easel_.mark(cell, color);
            }
            flights.emplace_back([=, this] { easel_.fly(Easel::object(home), cell, progress, color); });
        }
        std::ranges::for_each(flights, [](const auto& flight) { flight(); });
    }

    void paintRebuilt(bool inFlight) {
        std::vector<std::size_t> placed(piles_.size());
        for (const Rebuilt& mark : rebuiltOf(model_)) {
            const ShuffleModel::Block& block = blockOf(mark.record);
            if (block.pile == trace::none) {
                continue;
            }
            const QRectF home = Grid(piles_[block.pile], size_.rebuilt, Grid::From::Bottom).at(placed[block.pile]++);
            const double progress = take_.progressTo(block.fetched);
            if (progress == 1 && !inFlight) {
                paintMark(home, mark.record, mark.words, true);
            } else if (progress > 0 && progress < 1 && inFlight) {
                const auto copy = Easel::bytes(
                    sliceOf(mark.record, mark.slice).translated(shiftOf(model_.records[mark.record].block, progress)));
                if (progress <= arrives) {
                    easel_.mark(copy, colorOfRecord(mark.record));
                }
                easel_.fly(copy, Easel::object(home), between(progress, arrives, 1), colorOfRecord(mark.record));
            }
        }
    }

    void paintFooter() {
        Bytes bytes = 0;
        std::ranges::for_each(model_.blocks, [&](auto& block) { bytes += block.bytes; });
        // Compression leaves no way to tell a block's values from its framing.
        const std::string note =
            payload_ < bytes ? text("Values: {}. Grey packaging: {}.", showBytes(payload_), showBytes(bytes - payload_))
                             : "A block is as wide as its compressed bytes.";
        easel_.label(layout_.footer, note + (model_.sides > 1 ? " Ringed: the small table." : " Pale: it has left."),
                     {.muted = true});
    }

    static constexpr double arrives = 0.62;

    Easel& easel_;
    const ShuffleLayout& layout_;
    const Take& take_;
    const ShuffleModel& model_;
    KeyColors colors_;
    MarkSize size_;
    std::vector<QRectF> piles_;
    double widthOfByte_ = 0;
    std::vector<QRectF> rows_; ///< By block, as is the next.
    std::vector<QRectF> framing_;
    std::vector<QRectF> cells_; ///< By record.
    Bytes payload_ = 0;
    std::optional<std::string> followed_;
};

} // namespace

void paintShuffledRecords(Easel& easel, const ShuffleLayout& layout, const Take& take, Takes all) {
    RecordsPainter(easel, layout, take, all).paint();
}

} // namespace crossings::ui
