#include "ui/lessons/posters.h"

#include "base/text.h"
#include "ui/scenes/geometry.h"
#include "ui/wrapping.h"

#include <QImageReader>

namespace crossings::ui {
namespace {

/// The largest type in which that many ems fit, within what suits the room.
double posterType(const Canvas& canvas, const QRectF& area, double emsHigh) {
    const double largest = area.width() / 36;
    const double least = std::max(canvas.smallestType, std::min(canvas.em, largest));
    return std::clamp(area.height() / emsHigh, least, std::max(least, largest));
}

QRectF withMargins(const QRectF& area) {
    const double margin = area.width() / 45;
    return area.adjusted(margin, margin / 2, -margin, -margin / 2);
}

class Panels final : public Poster {
public:
    Panels(std::string headline, std::string subtitle, std::vector<Panel> panels, analysis::Table table)
        : headline_(std::move(headline)), subtitle_(std::move(subtitle)), panels_(std::move(panels)),
          table_(std::move(table)) {}

    analysis::Table table() const override { return table_; }

    void paint(Canvas& canvas, const QRectF& whole) override {
        QRectF area = withMargins(whole);
        // On a phone, headings and lines of code run on to a second line, and a table lies on its side.
        const bool upright = area.height() > 1.5 * area.width();
        const double growth = upright ? 1.6 : 1;
        const auto linesOf = [&](const std::string& words, const Canvas::Type& type, double height) {
            std::vector<Line> lines;
            for (const std::string& line : wrapped(canvas, words, area.width(), type, upright ? 2 : 1)) {
                lines.push_back({line, type, height});
            }
            return words.empty() ? std::vector<Line>() : lines;
        };
        std::vector<Line> top = linesOf(headline_, {.size = 1.4, .bold = true}, 2);
        top.append_range(linesOf(subtitle_, {.muted = true}, 1.4));
        std::vector<std::vector<Line>> headings;
        double fixed = heightOf(top);
        double wanted = 0;
        for (const Panel& panel : panels_) {
            headings.push_back(linesOf(panel.heading, {.bold = true, .color = canvas.theme.accent}, 1.5));
            headings.back().append_range(linesOf(panel.source, {.size = 0.75, .muted = true}, 1.2));
            fixed += gapAbove + heightOf(headings.back()) + gapBelow;
            wanted += growth * panel.height;
        }
        const double usual = std::exchange(canvas.em, posterType(canvas, area, fixed + wanted));
        const double em = canvas.em;
        const double share = std::min((area.height() - (fixed * em)) / (wanted * em), 1.0);
        cutTop(area, (area.height() - ((fixed + (share * wanted)) * em)) * 0.4);
        paintLines(canvas, area, top);
        for (const auto& [panel, heading] : std::views::zip(panels_, headings)) {
            cutTop(area, gapAbove * em);
            paintLines(canvas, area, heading);
            cutTop(area, gapBelow * em);
            paintPicture(canvas, cutTop(area, share * growth * panel.height * em), panel);
        }
        canvas.em = usual;
    }

private:
    // In ems, around a panel's heading.
    static constexpr double gapAbove = 0.6;
    static constexpr double gapBelow = 0.35;

    struct Line {
        std::string words;
        Canvas::Type type;
        double height; ///< In ems.
    };

    static double heightOf(const std::vector<Line>& lines) {
        return std::ranges::fold_left(lines | std::views::transform(&Line::height), 0.0, std::plus());
    }

    static void paintLines(const Canvas& canvas, QRectF& area, const std::vector<Line>& lines) {
        for (const Line& line : lines) {
            canvas.headline(cutTop(area, line.height * canvas.em), line.words, line.type);
        }
    }

    static void paintPicture(const Canvas& canvas, const QRectF& area, const Panel& panel) {
        Scene scene{
            .replay = panel.run ? panel.run.get() : canvas.scene.replay, .theme = &canvas.theme, .em = canvas.em};
        scene.position = scene.story().length();
        scene.selection.stage = panel.stage;
        scene.axisMaximum = panel.axisMaximum;
        scene.smallestType = canvas.smallestType;
        scene.lit = canvas.scene.lit;
        scene.wordless = canvas.scene.wordless;
        scene.outlinesText = canvas.scene.outlinesText;
        std::vector<Spot> unused; // they would be of another run than the player's
        Canvas own(canvas, scene, unused);
        panel.picture->paint(own, area);
    }

    std::string headline_;
    std::string subtitle_;
    std::vector<Panel> panels_;
    analysis::Table table_;
};

class ImagePoster final : public Poster {
public:
    explicit ImagePoster(QImage image) : image_(std::move(image)) {}

    void paint(Canvas& canvas, const QRectF& area) override {
        canvas.painter.setRenderHint(QPainter::SmoothPixmapTransform);
        canvas.painter.drawImage(centred(area.center(), QSizeF(image_.size()).scaled(area.size(), Qt::KeepAspectRatio)),
                                 image_);
    }

private:
    QImage image_;
};

class OutlinePoster final : public Poster {
public:
    explicit OutlinePoster(lesson::Outline outline) : outline_(std::move(outline)) {}

    void paint(Canvas& canvas, const QRectF& whole) override {
        QRectF area = withMargins(whole);
        const double itemHeight = outline_.items.front().detail.empty() ? 2.1 : 3.2;
        const double emsHigh = 3.4 + (itemHeight * double(outline_.items.size()));
        const double usual = std::exchange(canvas.em, posterType(canvas, area, emsHigh));
        const double em = canvas.em;
        cutTop(area, std::max(area.height() - (emsHigh * em), 0.0) * 0.4);
        canvas.headline(cutTop(area, 3.4 * em), outline_.title, {.size = 1.7, .bold = true});
        const double height = std::min(itemHeight * em, area.height() / double(outline_.items.size()));
        for (const auto& [index, item] : outline_.items | std::views::enumerate) {
            paintItem(canvas, cutTop(area, height), int(index), item);
        }
        canvas.em = usual;
    }

private:
    /// Where there is room for one line only, the detail is the one that is kept.
    static void paintItem(const Canvas& canvas, QRectF area, int index, const lesson::Outline::Item& item) {
        const double em = canvas.em;
        const double side = std::min(1.6 * em, 0.9 * area.height());
        const QRectF badge = centred({area.left() + (0.8 * em), area.center().y()}, {side, side});
        const QColor color = colorOf({analysis::Tint::Palette::Series, index % 8});
        canvas.box(badge, color, Qt::transparent, 1);
        canvas.text(badge, std::to_string(index + 1), {.bold = true, .align = Qt::AlignHCenter, .color = inkOn(color)});
        area.setLeft(area.left() + (2.3 * em));
        if (item.detail.empty()) {
            canvas.text(area, item.heading, {.size = 1.1});
            return;
        }
        if (area.height() > 2.8 * em) {
            area.adjust(0, 0.25 * em, 0, -0.25 * em);
            canvas.text(cutTop(area, 1.2 * em), item.heading, {.size = 0.8, .muted = true});
        }
        canvas.headline(area, item.detail, {});
    }

    lesson::Outline outline_;
};

class Notice final : public Poster {
public:
    explicit Notice(std::string words) : words_(std::move(words)) {}

    void paint(Canvas& canvas, const QRectF& area) override {
        canvas.paragraph(withMargins(area), words_, {.size = 1.25, .muted = true});
    }

private:
    std::string words_;
};

} // namespace

std::shared_ptr<Poster> makePanels(std::string headline, std::string subtitle, std::vector<Panel> panels,
                                   analysis::Table table) {
    return std::make_shared<Panels>(std::move(headline), std::move(subtitle), std::move(panels), std::move(table));
}

std::shared_ptr<Poster> makeImagePoster(const Path& file) {
    QImageReader reader(qt(file.string()));
    reader.setAutoTransform(true);
    QImage image = reader.read();
    if (image.isNull()) {
        fail("{} cannot be shown: {}", file.string(), reader.errorString().toStdString());
    }
    return std::make_shared<ImagePoster>(std::move(image));
}

std::shared_ptr<Poster> makeOutlinePoster(lesson::Outline outline) {
    return std::make_shared<OutlinePoster>(std::move(outline));
}

std::shared_ptr<Poster> makeNotice(std::string words) {
    return std::make_shared<Notice>(std::move(words));
}

} // namespace crossings::ui
