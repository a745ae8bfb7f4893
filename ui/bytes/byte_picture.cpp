#include "ui/bytes/byte_picture.h"

#include "base/text.h"

namespace crossings::ui {
namespace {

using analysis::Inspection;

class ByteInspector final : public Picture {
public:
    explicit ByteInspector(bool titled) : titled_(titled) {}

    void paint(Canvas& canvas, const QRectF& whole) override {
        const Inspection view = inspect(canvas.scene);
        if (view.notes == nullptr) {
            return canvas.hint(whole, canvas.scene.recording().run.ranOnSpark
                                          ? "An event log holds sizes and times, but none of the bytes."
                                          : view.note);
        }
        skipped_ =
            std::exchange(shown_, view.notes) == view.notes ? std::min(skipped_, view.notes->runs.size() - 1) : 0;
        const double em = canvas.em;
        const double split = whole.left() + (whole.width() * 0.64);
        QRectF left(whole.topLeft(), QPointF(split - em, whole.bottom()));
        QRectF heading(left.topLeft(), QSizeF(left.width(), 1.5 * em));
        if (titled_) {
            canvas.text(heading, view.title, {.bold = true});
            heading.translate(0, 1.25 * em);
        }
        canvas.text(heading, view.note, {.size = 0.85, .muted = true});
        left.setTop(heading.bottom() + (0.2 * em));
        const auto runs = std::span(view.notes->runs).subspan(skipped_);
        more_ = paintRuns(canvas, left, runs) < runs.size();
        paintFigures(canvas, {QPointF(split + (0.5 * em), whole.top()), whole.bottomRight()}, view);
    }

    /// The wheel scrolls.
    bool zoom(double factor, double /*around*/) override { return pan(factor > 1 ? -1 : 1) && factor > 0; }
    bool pan(double distance) override {
        skipped_ = distance < 0 ? skipped_ - std::min(skipped_, 4UZ) : skipped_ + (more_ ? 4 : 0);
        return true;
    }

private:
    static void paintFigures(const Canvas& canvas, const QRectF& area, const Inspection& view) {
        const double em = canvas.em;
        const bool roomy = area.height() > 24 * em;
        const double gap = (roomy ? 1.2 : 0.15) * em;
        double y = area.top();
        const auto line = [&](double height = 1.35) {
            return QRectF(area.left(), std::exchange(y, y + (height * em)), area.width(), height * em);
        };
        if (roomy && !view.notes->records.empty()) {
            canvas.text(line(1.5), "What it encodes", {.bold = true});
        }
        for (const std::string& record : view.notes->records | std::views::take(area.height() > 14 * em ? 3 : 1)) {
            const Canvas::Type type{.size = 0.88, .mono = true};
            const auto letters = qsizetype(area.width() / canvas.width("0", type));
            for (qsizetype at = 0, lines = roomy ? 3 : 1; at < qt(record).size() && lines-- > 0; at += letters) {
                canvas.text(line(1.25), qt(record).mid(at, lines > 0 ? letters : -1).toStdString(), type);
            }
            y += gap / 4;
        }
        y += gap;
        canvas.text(line(), view.verdict, {.bold = true});
        paintShares(canvas, line(roomy ? 1.6 : 0.9).adjusted(0, 0.1 * em, 0, -0.1 * em), view.shares);
        std::vector<std::pair<std::string, QColor>> entries;
        entries.reserve(view.shares.size());
        for (const auto& share : view.shares) {
            entries.emplace_back(view.sizesTitle.empty() || area.height() > 14 * em
                                     ? share.name + " " + showBytes(share.bytes)
                                     : share.name,
                                 colorOf(share.tint));
        }
        y += canvas.legend(line(0), entries) + gap;
        if (roomy && !view.sizes.empty()) {
            canvas.text(line(1.5), view.sizesTitle, {.bold = true});
        }
        const double largest = view.sizes.empty() ? 1 : std::ranges::max(view.sizes | std::views::values);
        for (const auto& [name, size] : view.sizes) {
            const QRectF row = line(roomy ? 1.7 : 1.25);
            canvas.box({row.left(), row.top() + 1, row.width() * size / largest, row.height() - 2},
                       faded(canvas.theme.accent, 0.18), Qt::transparent, 0.15);
            const QRectF inside = row.adjusted(0.3 * em, 0, -0.3 * em, 0);
            canvas.text(inside, roomy ? name : view.sizesTitle + ", " + name, {.size = 0.88});
            canvas.text(inside, size < 100 ? text("{:.1f} B", size) : showBytes(std::llround(size)),
                        {.size = 0.88, .bold = true, .align = Qt::AlignRight});
        }
    }

    bool titled_;
    const Annotation* shown_ = nullptr;
    std::size_t skipped_ = 0;
    bool more_ = false;
};

} // namespace

Inspection inspect(const Scene& scene) {
    const auto* beat = scene.replay->story().beatAt(scene.position);
    const bool follows =
        scene.selection == analysis::Focus() && beat != nullptr && scene.position < scene.replay->story().length();
    return analysis::inspect(scene.recording(),
                             follows ? analysis::Focus{.crossing = beat->crossing} : scene.selection);
}

std::unique_ptr<Picture> makeByteInspector(bool titled) {
    return std::make_unique<ByteInspector>(titled);
}

std::size_t paintRuns(Canvas& canvas, const QRectF& area, std::span<const ByteRun> runs, std::size_t mostBytes) {
    const double em = canvas.em;
    QPointF at = area.topLeft();
    for (const auto& [index, run] : runs | std::views::enumerate) {
        const QColor color = colorOf({analysis::Tint::Palette::Role, std::to_underlying(run.role)});
        const Canvas::Type digits{.size = 0.88, .align = Qt::AlignHCenter, .color = inkOn(color), .mono = true};
        const Canvas::Type meaning{
            .size = 0.8, .bold = run.role == Role::Value, .muted = run.role != Role::Value, .align = Qt::AlignHCenter};
        const std::string hex = analysis::showHex(run, run.size <= Bytes(mostBytes) ? mostBytes : mostBytes / 2 + 1);
        const std::string words = run.label +
                                  (run.label.empty() || run.value.empty() ? ""
                                   : run.role == Role::Value              ? " = "
                                                                          : " ") +
                                  run.value;
        const double wide = std::min(std::max(canvas.width(hex, digits) + (0.6 * em),
                                              std::min(canvas.width(words, meaning) + (0.4 * em), 16 * em)),
                                     area.width());
        if (at.x() + wide > area.right() + 0.5) {
            at = {area.left(), at.y() + (2.65 * em)};
        }
        if (at.y() + (2.35 * em) > area.bottom()) {
            return index;
        }
        const QRectF chip(at, QSizeF(wide, 1.3 * em));
        canvas.box(chip, color, Qt::transparent, 0.2);
        canvas.text(chip, hex, digits);
        canvas.text(chip.translated(0, 1.2 * em), words, meaning);
        canvas.spots.push_back({chip.adjusted(0, 0, 0, em), canvas.scene.selection, [run, words] {
                                    return text("{}, {}\n{}\n{}", analysis::roleNames.at(std::to_underlying(run.role)),
                                                showCount(run.size, "byte"), words, analysis::showHex(run, 24));
                                }});
        at.rx() += wide + (0.18 * em);
    }
    return runs.size();
}

void paintShares(const Canvas& canvas, const QRectF& bar, const std::vector<Inspection::Share>& shares) {
    const auto total =
        double(std::ranges::fold_left(shares | std::views::transform(&Inspection::Share::bytes), Bytes(), std::plus()));
    double x = bar.left();
    for (const auto& share : shares) {
        const double wide = bar.width() * double(share.bytes) / std::max(total, 1.0);
        canvas.box({std::exchange(x, x + wide), bar.top(), wide, bar.height()}, colorOf(share.tint), Qt::transparent,
                   0);
    }
}

} // namespace crossings::ui
