#include "ui/scenes/scene_picture.h"

#include "analysis/narration.h"
#include "ui/scenes/scenes.h"
#include <QRegularExpression>

namespace crossings::ui {
namespace {

/// In ems. It is what a phone has room for, in type of 12 px.
constexpr double narrowestScene = 30.8;
constexpr std::array scenePainters{paintCluster, paintShuffle, paintClosure, paintMemory,
                                   paintPipe,    paintDriver,  paintRecord};
static_assert(scenePainters.size() == analysis::topicTerms.size());

/// So that no line ends between a number and its unit.
std::string withUnitsAttached(const std::string& words) {
    static const QRegularExpression gap(R"((?<=\d) (?=(?:[KMGT]iB|B|[mµn]?s)\b))");
    return qt(words).replace(gap, "\u00a0").toStdString();
}

/// Before any run: how to read every picture that follows.
void paintGrammar(Easel& easel, const QRectF& room) {
    const double em = easel.em;
    const QRectF area = centred(room.center(), QSizeF(std::min(room.width(), 38 * em), 10 * em));
    const QRectF band = columnOf(area, 0.36, 0.64);
    easel.canvas.box(band, faded(easel.theme.accent, 0.1), Qt::transparent, 0.35);
    easel.label({band.topLeft(), QSizeF(band.width(), 1.55 * em)}, "NETWORK",
                {.bold = true, .align = Qt::AlignHCenter, .color = easel.theme.accent});
    const QColor color = keyColor(0);
    for (const auto& [box, title, name] : {std::tuple(columnOf(area, 0, 0.34), "One machine", "an object"),
                                           {columnOf(area, 0.66, 1), "Another", "a copy of it"}}) {
        easel.machine(box, title);
        easel.mark(Easel::object(centred(box.center(), QSizeF(3, 3) * em)), color);
        easel.label(centred(box.center() + QPointF(0, 2.6 * em), {box.width(), easel.lineHeight}), name,
                    {.size = 1.15, .align = Qt::AlignHCenter});
    }
    for (const double step : {-1.5, -0.5, 0.5, 1.5}) {
        easel.mark(Easel::bytes(centred(band.center() + QPointF(step * 1.4 * em, 0), QSizeF(1.2, 1.2) * em)), color);
    }
    easel.label(centred(band.center() + QPointF(0, 2.6 * em), {band.width(), easel.lineHeight}), "its bytes",
                {.size = 1.15, .align = Qt::AlignHCenter});
}

class ScenePicture final : public Picture {
public:
    explicit ScenePicture(bool ofCompared) : ofCompared_(ofCompared) {}

    void paint(Canvas& canvas, const QRectF& area) override {
        if (canvas.scene.poster) {
            canvas.scene.poster->paint(canvas, area);
            return;
        }
        Scene scene = canvas.scene;
        if (std::exchange(scrolled_, scene.subject()) != scene.subject()) {
            skippedRuns_ = 0;
        }
        scene.skippedRuns = skippedRuns_;
        if (ofCompared_ && !scene.compared.empty()) {
            const auto variants = analysis::groupRepeats(scene.compared);
            scene.replay = variants.front().runs.front();
            scene.beside.assign_range(variants | std::views::drop(1) |
                                      std::views::transform([](auto& one) { return one.runs.front(); }));
            scene.topic = analysis::Topic::Map;
            scene.selection = {};
            scene.position = scene.length();
        }
        const analysis::Subject subject = scene.replay->isEmpty() ? analysis::Subject() : scene.subject();
        std::vector<Take> takes{{*scene.replay, scene.replay->tell(subject), scene.position}};
        for (const analysis::Replay* other : scene.beside) {
            takes.push_back({*other, other->tell(subjectBeside(subject)), scene.position});
        }
        const bool upright = area.height() > area.width();
        const int mostAcross = takes.size() > 4 ? 3 : 2;
        const int columns = upright ? 1 : std::min(int(takes.size()), mostAcross);
        const int rows = (int(takes.size()) + columns - 1) / columns;
        const bool titled = takes.size() > 1;
        const bool isDetailed = subject.topic == analysis::Topic::Map || subject.topic == analysis::Topic::Record;
        const double em = std::min({area.width() / (upright ? narrowestScene : (33 * columns) - 1),
                                    area.height() / rows / (titled ? 26.5 : 24.5),
                                    std::max(canvas.em, area.height() / (isDetailed ? 31 : 27))});
        const QSizeF size((area.width() - ((columns - 1) * em)) / columns, area.height() / rows);
        std::vector<Spot> unused; // what is selected belongs to the first run
        for (const auto& [index, take] : takes | std::views::enumerate) {
            const Canvas own(canvas, scene, index == 0 ? canvas.spots : unused);
            Easel easel(own, std::max(em, 1.0));
            const auto [row, column] = std::div(int(index), columns);
            QRectF room(area.topLeft() + QPointF(column * (size.width() + em), row * size.height()), size);
            if (titled) {
                const Canvas::Type type{.size = 1.25, .bold = true, .align = Qt::AlignHCenter};
                easel.label(cutTop(room, 1.9 * em), easel.fitted(take.replay.title(), room.width(), type), type);
            }
            paintTake(easel, room, index == 0 ? subject : subjectBeside(subject), take, takes);
        }
    }

    bool followsPointer() const override { return true; }
    /// The wheel scrolls through a close-up's bytes.
    bool zoom(double factor, double /*around*/) override { return factor > 0 && pan(factor > 1 ? -1 : 1); }
    bool pan(double distance) override {
        constexpr int mostRuns = 400;
        skippedRuns_ = std::clamp(skippedRuns_ + (distance < 0 ? -4 : 4), 0, mostRuns);
        return scrolled_.topic == analysis::Topic::Record;
    }

private:
    static void paintTake(Easel& easel, QRectF room, const analysis::Subject& subject, const Take& take, Takes all) {
        const QRectF foot = cutBottom(room, 3.1 * easel.em);
        easel.linkRate = analysis::linkRate(take.recording());
        const std::string caption = analysis::caption(take.replay, subject, take.position);
        if (take.replay.isEmpty() && !take.replay.isCutShort()) {
            paintGrammar(easel, room);
        } else if (!scenePainters.at(std::to_underlying(subject.topic))(easel, room, take, all)) {
            easel.canvas.box(room, easel.theme.box, Qt::transparent, 0.6);
            easel.canvas.hint(room.adjusted(2 * easel.em, 0, -2 * easel.em, 0),
                              take.recording().ending() != nullptr || take.replay.isCutShort()
                                  ? take.telling->summary
                                  : "Waiting for the job to get here…",
                              1.3);
        }
        const bool failing = take.recording().hasFailed() && take.position >= take.story().closing();
        if (caption != take.telling->summary || !take.story().beats().empty()) {
            easel.canvas.paragraph(
                foot, withUnitsAttached(caption),
                {.size = 1.12, .bold = true, .color = failing ? easel.theme.danger : easel.theme.text});
        }
        easel.finish();
    }

    bool ofCompared_;
    analysis::Subject scrolled_;
    int skippedRuns_ = 0;
};

} // namespace

std::unique_ptr<Picture> makeScenePicture() {
    return std::make_unique<ScenePicture>(false);
}

std::unique_ptr<Picture> makeComparedMaps() {
    return std::make_unique<ScenePicture>(true);
}

} // namespace crossings::ui
