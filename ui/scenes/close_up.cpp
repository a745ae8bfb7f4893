#include "ui/scenes/close_up.h"

#include "base/text.h"

namespace crossings::ui {
namespace {

QColor roleColor(Role role) {
    return colorOf({analysis::Tint::Palette::Role, std::to_underlying(role)});
}

/// From the first run that is part of the record to the last, with its framing.
std::span<const ByteRun> runsOfRecord(const Annotation& notes, int record) {
    const std::span runs(notes.runs);
    const auto last = std::ranges::find_last(runs, record, &ByteRun::record).begin();
    if (last == runs.end()) {
        return runs;
    }
    auto first = std::ranges::find(runs, record, &ByteRun::record);
    if (notes.format == "pickle" || notes.format.starts_with("Python's")) { // whose framing follows what it gathers
        const auto next =
            std::ranges::find_if(last + 1, runs.end(), [](const ByteRun& run) { return run.record >= 0; });
        return {record == 0 ? runs.begin() : first, next};
    }
    while (first != runs.begin() && std::prev(first)->record < 0) {
        --first;
    }
    const bool isLast = std::ranges::all_of(last + 1, runs.end(), [](const ByteRun& run) { return run.record < 0; });
    return {first, isLast && notes.seen.size() == 1 ? runs.end() : last + 1};
}

/// Where room is short, all that lies between two values is one run, named after its largest part.
std::vector<ByteRun> withFramingJoined(const std::vector<ByteRun>& runs) {
    constexpr std::array roles{"framing", "type names", "field names", "lengths", "padding", "values", "references"};
    const auto joins = [](const ByteRun& one, const ByteRun& next) {
        return one.role != Role::Value && next.role != Role::Value;
    };
    std::vector<ByteRun> joined;
    for (const auto& neighbours : runs | std::views::chunk_by(joins)) {
        ByteRun& run = joined.emplace_back(neighbours.front());
        if (neighbours.size() == 1) {
            continue;
        }
        run = {.role = std::ranges::max(neighbours, {}, &ByteRun::size).role};
        run.label = roles.at(std::to_underlying(run.role));
        for (const ByteRun& part : neighbours) {
            run.head += std::ssize(run.head) == run.size ? part.head : "";
            run.size += part.size;
        }
    }
    return joined;
}

std::string meaningOf(const ByteRun& run) {
    if (run.label.empty() || run.value.empty()) {
        return run.label + run.value;
    }
    return run.label + (run.role == Role::Value ? " = " : " ") + run.value;
}

class CloseUpPainter {
public:
    CloseUpPainter(Easel& easel, const CloseUp& view)
        : easel_(easel), em_(easel.em), view_(view), runs_(std::from_range, runsOfRecord(view.notes, view.record)) {
        if (const auto skipped = std::size_t(easel.canvas.scene.skippedRuns);
            skipped > 0 && view.notes.runs.size() > 4) {
            runs_.assign_range(view.notes.runs | std::views::drop(std::min(skipped - 4, view.notes.runs.size() - 4)));
        }
        if (view.record >= 0 && view.record < std::ssize(view.notes.seen)) {
            objects_ = view.notes.seen[view.record].objects;
        } else if (!view.notes.records.empty()) {
            objects_.push_back({.value = view.notes.records.front()});
        }
    }

    void paint(QRectF area) {
        const double rows = std::max(
            std::min(double(objects_.size()), std::floor(((area.height() * 0.52 / em_) - 1.9) / rowPitch)), 2.0);
        const QRectF top = cutTop(area, ((rows * rowPitch) + 1.9) * em_);
        easel_.part("objects", columnOf(top, 0, 0.42));
        easel_.part("copy", columnOf(top, 0.58, 1));
        easel_.part("bytes", area);
        left_ = layOutTree(easel_.machine(columnOf(top, 0, 0.42), view_.from));
        right_ = layOutTree(easel_.machine(columnOf(top, 0.58, 1), view_.to));
        band_ = columnOf(top, 0.43, 0.57);
        cutTop(area, 0.4 * em_);
        if (!layOutChips(area) && easel_.canvas.scene.skippedRuns == 0) {
            runs_ = withFramingJoined(runs_);
            layOutChips(area);
        }
        findPointedObject();
        paintTree(left_, view_.cameAsBytes ? 0 : 1, view_.cameAsBytes);
        paintTree(right_, view_.rebuilt, view_.staysBytes);
        paintChips();
        paintTrip();
    }

private:
    static constexpr double rowPitch = 1.55;

    struct Tree {
        QRectF area;
        std::vector<QRectF> rows;
    };

    Tree layOutTree(QRectF area) const {
        Tree tree{area};
        for (const LiveObject& object : objects_) {
            if (area.height() < (rowPitch - 0.05) * em_) {
                break;
            }
            tree.rows.push_back(cutTop(area, rowPitch * em_)
                                    .adjusted(std::clamp(object.depth, 0, 4) * 0.7 * em_, 0.1 * em_, 0, -0.1 * em_));
        }
        return tree;
    }

    static std::string hexOf(const ByteRun& run) { return analysis::showHex(run, run.size <= 8 ? 8 : 3); }

    /// They flow as words do. False if some did not fit.
    bool layOutChips(const QRectF& area) {
        chips_.clear();
        QPointF at = area.topLeft();
        for (const ByteRun& run : runs_) {
            const double caption = std::min(easel_.width(meaningOf(run), {.bold = run.role == Role::Value}), 11 * em_);
            const double width =
                std::min(std::max(easel_.width(hexOf(run), {.mono = true}), caption) + (0.5 * em_), area.width());
            if (at.x() + width > area.right() + 0.5) {
                at = {area.left(), at.y() + (2.7 * em_)};
            }
            if (at.y() + (2.5 * em_) > area.bottom()) {
                return false;
            }
            chips_.emplace_back(at, QSizeF(width, 1.3 * em_));
            at.rx() += width + (0.15 * em_);
        }
        return true;
    }

    int objectOf(const ByteRun& run) const { return run.record == view_.record || run.record < 0 ? run.object : -1; }

    void findPointedObject() {
        const std::optional<QPointF>& pointer = easel_.canvas.scene.pointer;
        if (auto* pointable = easel_.canvas.pointable) {
            pointable->append_range(left_.rows);
            pointable->append_range(right_.rows);
            pointable->append_range(chips_);
        }
        for (std::size_t index = 0; pointer && index < left_.rows.size(); ++index) {
            if (left_.rows[index].contains(*pointer) || right_.rows[index].contains(*pointer)) {
                pointed_ = int(index);
            }
        }
        for (const auto& [chip, run] : std::views::zip(chips_, runs_)) {
            if (pointer && chip.adjusted(0, 0, 0, 1.2 * em_).contains(*pointer)) {
                pointed_ = objectOf(run);
            }
        }
    }

    /// The pointed object, or one inside it.
    bool isLit(int object) const {
        if (pointed_ < 0 || object < pointed_ || object >= std::ssize(objects_) || pointed_ >= std::ssize(objects_)) {
            return false;
        }
        return std::ranges::all_of(objects_.begin() + pointed_ + 1, objects_.begin() + object + 1,
                                   [&](const LiveObject& one) { return one.depth > objects_[pointed_].depth; });
    }

    void light(const QRectF& area, double radius) const {
        easel_.canvas.box(area.adjusted(-1, -1, 1, 1), Qt::transparent, easel_.theme.text, radius, 0.17 * em_);
    }

    static double turnOf(double progress, std::size_t index, std::size_t count) {
        const double flight = std::clamp(2.5 / double(count), 0.15, 0.5);
        const double start = (1 - flight) * double(index) / double(std::max(count, 2UZ) - 1);
        return progress >= 1 ? 1 : between(progress, start, start + flight);
    }

    void paintTree(const Tree& tree, double built, bool onlyBytes) {
        if (onlyBytes || objects_.empty()) {
            easel_.canvas.paragraph(tree.area, onlyBytes ? "Only bytes here" : "Its objects were not listed",
                                    {.size = 1.12, .muted = true});
            return;
        }
        for (const auto& [index, row] : tree.rows | std::views::enumerate) {
            const LiveObject& object = objects_[index];
            const bool present = turnOf(built, index, tree.rows.size()) == 1;
            const bool isCut = index + 1 == std::ssize(tree.rows) && objects_.size() > tree.rows.size();
            const QColor fill = object.members > 0 ? easel_.theme.muted : view_.color;
            easel_.mark(Easel::object(row), present ? fill : faded(fill, 0.2));
            const QColor ink = present ? inkOn(fill) : easel_.theme.muted;
            const QRectF inside = row.adjusted(0.5 * em_, 0, -0.5 * em_, 0);
            const std::string size = object.bytes > 0 && !isCut ? showBytes(object.bytes) : "";
            std::string words = object.members > 0 || object.value.empty() ? object.type : object.value;
            if (isCut) {
                words = text("and {} more", objects_.size() - index);
            } else if (!object.name.empty()) {
                words = text("{}: {}", object.name, words);
            }
            const Canvas::Type type{.bold = object.members == 0, .color = ink};
            easel_.label(inside, easel_.fitted(words, inside.width() - easel_.width(size) - (0.4 * em_), type), type);
            easel_.label(inside, size, {.align = Qt::AlignRight, .color = ink});
            easel_.spot(row, easel_.canvas.scene.selection, std::nullopt,
                        text("{} {}\n{}", object.type, object.name, object.value));
            if (isLit(int(index))) {
                light(row, 9);
            }
        }
    }

    void paintChips() {
        for (const auto& [index, chip] : chips_ | std::views::enumerate) {
            const ByteRun& run = runs_[index];
            const int object = objectOf(run);
            const QColor color = run.role == Role::Value ? view_.color : faded(roleColor(run.role), 0.35);
            const double written = view_.cameAsBytes ? 1 : turnOf(view_.packed, index, chips_.size());
            easel_.mark(Easel::bytes(chip), written == 1 ? color : faded(color, 0.12));
            if (written == 1) {
                easel_.label(chip, hexOf(run),
                             {.align = Qt::AlignHCenter,
                              .color = run.role == Role::Value ? inkOn(color) : easel_.theme.text,
                              .mono = true});
                const Canvas::Type type{
                    .bold = run.role == Role::Value, .muted = run.role != Role::Value, .align = Qt::AlignHCenter};
                easel_.label(chip.translated(0, 1.25 * em_), easel_.fitted(meaningOf(run), chip.width(), type), type);
            }
            if (run.role == Role::Value && !left_.rows.empty()) {
                const QRectF& source = left_.rows[std::clamp(object, 0, int(left_.rows.size()) - 1)];
                easel_.fly(Easel::object(centred(source.center(), {source.height(), source.height()})),
                           Easel::bytes(chip), written, color);
            } else if (written < 1) { // the serializer writes this of its own accord
                easel_.mark(Easel::bytes(columnOf(chip, 0, written)), color);
            }
            easel_.spot(chip.adjusted(0, 0, 0, em_), easel_.canvas.scene.selection, std::nullopt,
                        text("{}, {}\n{}\n{}", analysis::roleNames.at(std::to_underlying(run.role)),
                             showCount(run.size, "byte"), meaningOf(run), analysis::showHex(run, 24)));
            if (isLit(object)) {
                light(chip, 0);
            }
        }
    }

    /// The record's bytes as one parcel, which shrinks if it is compressed, and crosses.
    void paintTrip() {
        easel_.canvas.box(band_, faded(easel_.theme.accent, 0.1), Qt::transparent, 0.35);
        QRectF heading = band_;
        for (const std::string& word : split(view_.between, ' ')) {
            easel_.label(cutTop(heading, 1.15 * em_), word, {.align = Qt::AlignHCenter, .color = easel_.theme.accent});
        }
        const double side =
            1.4 * em_ * std::sqrt(std::lerp(1.0, std::clamp(view_.compression, 0.05, 1.5), view_.compressed));
        const double y = band_.bottom() - (1.1 * em_);
        const double x = std::lerp(band_.left() + (0.8 * em_), band_.right() - (0.8 * em_), eased(view_.travelled));
        const double grown = view_.cameAsBytes ? 1 : between(view_.packed, 0.3, 1);
        const QRectF parcel = centred({x, y}, QSizeF(side, side) * grown);
        easel_.mark(Easel::bytes(parcel), view_.color);
        for (const auto& [index, row] : right_.rows | std::views::enumerate) {
            const double built = view_.staysBytes ? 0 : turnOf(view_.rebuilt, index, right_.rows.size());
            easel_.fly(Easel::bytes(parcel), Easel::object(row), built,
                       objects_[index].members > 0 ? easel_.theme.muted : view_.color);
        }
    }

    Easel& easel_;
    double em_;
    const CloseUp& view_;
    std::vector<ByteRun> runs_;
    std::vector<LiveObject> objects_;
    Tree left_;
    Tree right_;
    QRectF band_;
    std::vector<QRectF> chips_;

    int pointed_ = -1;
};

} // namespace

void paintCloseUp(Easel& easel, QRectF area, const CloseUp& view) {
    CloseUpPainter(easel, view).paint(area);
}

void paintShares(const Canvas& canvas, const QRectF& bar, const std::vector<analysis::Inspection::Share>& shares) {
    Bytes total = 0;
    std::ranges::for_each(shares, [&](const auto& share) { total += share.bytes; });
    double x = bar.left();
    for (const auto& share : shares) {
        const double wide = bar.width() * double(share.bytes) / std::max(double(total), 1.0);
        canvas.box({x, bar.top(), wide, bar.height()}, colorOf(share.tint), Qt::transparent, 0);
        x += wide;
    }
}

} // namespace crossings::ui
