#include "ui/export/slide.h"

#include "analysis/narration.h"
#include "base/text.h"
#include "ui/export/vector_files.h"
#include "ui/scenes/geometry.h"
#include "ui/wrapping.h"

namespace crossings::ui {
namespace {

/// Off the top of `area`, in two lines if one would make it much smaller.
void paintHeading(const Canvas& canvas, QRectF& area, const std::string& words, double size) {
    const double fit = area.width() / std::max(canvas.width(words, {.size = size, .bold = true}), 1.0);
    constexpr double smallestOnOneLine = 0.7;
    const Canvas::Type type{.size = fit > smallestOnOneLine ? size : size * std::clamp(1.8 * fit, 0.55, 0.85),
                            .bold = true};
    for (const std::string& line : wrapped(canvas, words, area.width(), type, fit > smallestOnOneLine ? 1 : 2)) {
        canvas.headline(cutTop(area, 1.55 * type.size * canvas.em), line, type);
    }
}

} // namespace

Scene Slide::scene() const {
    const double em = std::min({size.width() / 48.0, size.height() / 38.0,
                                std::sqrt(size.width() * double(size.height()) / (68 * 38))}) *
                      typeScale;
    Scene scene{replay.get(), {}, &Theme::get(dark), em};
    const auto topic = findView(view).topic;
    scene.topic = topic.value_or(analysis::Topic::Map);
    scene.housekeeping = housekeeping;
    scene.poster = view == "lesson" ? poster : nullptr;
    scene.selection.stage = topic == analysis::Topic::Map || view == "steps" ? trace::none : stage;
    if ((scene.topic != analysis::Topic::Map || view == "formats") && inspected != analysis::Focus()) {
        scene.selection = inspected;
    }
    if (topic) {
        scene.beside.assign_range(beside | std::views::transform([](const auto& run) { return run.get(); }));
    }
    scene.position = std::min(position.value_or(analysis::StoryTime::max()), scene.length());
    for (const auto& run : compared) {
        scene.compared.push_back(run.get());
    }
    scene.lit = lit;
    scene.fillsFrame = true;
    scene.job = job;
    scene.chart = chart;
    scene.hiddenSeries = hiddenSeries;
    scene.axisMaximum = axisMaximum;
    return scene;
}

Slide Slide::disclosed(trace::Data data) const {
    Slide slide = *this;
    slide.replay = analysis::Replay::disclosed(replay, data);
    for (auto& run : slide.compared) {
        run = run == replay ? slide.replay : analysis::Replay::disclosed(run, data);
    }
    for (auto& run : slide.beside) {
        run = analysis::Replay::disclosed(run, data);
    }
    return slide;
}

void Slide::lockAxis(const std::vector<std::shared_ptr<const analysis::Replay>>& runs) {
    Slide other = *this;
    other.position.reset();
    for (const auto& source : view == "sweep" ? std::vector<ChartSource>() : findView(view).charts) {
        for (const auto& run : runs) {
            other.replay = run;
            axisMaximum = std::max(axisMaximum, filtered(source(other.scene()), other.scene()).highest());
        }
    }
}

std::string Slide::footnote(const Scene& shown) const {
    std::vector<const analysis::Replay*> credited{shown.replay};
    credited.append_range(shown.beside);
    if (view == "sweep") {
        const std::string source = analysis::provenance(shown.recording());
        return text("{}· median and range of {} in all", source.substr(0, source.rfind("· ")),
                    showCount(std::ssize(compared), "run"));
    }
    std::vector<std::string> sources;
    for (const auto& variant : analysis::groupRepeats(findView(view).compares ? shown.compared : credited)) {
        const trace::Recording& recording = variant.runs.front()->recording();
        std::string source = analysis::provenance(recording);
        if (view == "bars") { // whose bars are named already
            source = text("{} · {}", source.substr(0, source.find(" · ")), analysis::describeCluster(recording));
            source += variant.runs.size() > 1 ? text(" · median and range of {} runs", variant.runs.size()) : "";
        }
        if (std::ranges::contains(sources, source)) {
            continue;
        }
        const auto shared = sources.empty() ? 0 : std::ranges::mismatch(source, sources.front()).in1 - source.begin();
        const auto lastPart = source.rfind("· ", shared); // later runs name only what differs from the first
        const bool isWhole = sources.empty() || lastPart == std::string::npos;
        sources.push_back(isWhole ? source : source.substr(lastPart + std::string_view("· ").size()));
    }
    return join(sources, "; ") + (replay->isCutShort() ? " · recording cut short" : "");
}

QRectF Slide::paint(Canvas& canvas, Picture& picture) const {
    const Scene& shown = canvas.scene;
    if (!transparent) {
        canvas.painter.fillRect(QRect({}, size), canvas.theme.card);
    }
    const double margin = (view == "bars" ? 3 : 1.5) * shown.em / typeScale;
    QRectF area = QRectF({}, size).adjusted(margin, 0.7 * margin, -margin, -0.3 * margin);
    const double headingSize = view == "bars" ? 2.4 : 1.55;
    paintHeading(canvas, area, title.empty() ? findView(view).title(shown) : title, headingSize);
    if (!findView(view).compares && !findView(view).topic && !shown.poster && shown.recording().hasFailed()) {
        canvas.text(cutTop(area, 1.5 * shown.em), analysis::outcome(*replay),
                    {.bold = true, .color = canvas.theme.danger});
    }
    const QRectF footer = cutBottom(area, 2.1 * shown.em / typeScale);
    if (!replay->isEmpty() && !shown.poster) { // which names its own sources
        canvas.paragraph(footer, footnote(shown), {.size = 0.68 / typeScale, .muted = true});
    }
    area.adjust(0, view == "bars" ? 0 : 0.4 * shown.em, 0, 0);
    picture.paint(canvas, area);
    return area;
}

void Slide::paint(QPainter& painter, Picture& picture) const {
    const Scene shown = scene();
    std::vector<Spot> spots;
    Canvas canvas(painter, shown, spots);
    paint(canvas, picture);
}

std::optional<std::string> Slide::whyBlank() const {
    QImage nothing(1, 1, QImage::Format_RGB32);
    QPainter painter(&nothing);
    const Scene shown = scene();
    std::vector<Spot> spots;
    std::vector<std::pair<QRectF, std::string>> hints;
    Canvas canvas(painter, shown, spots);
    canvas.hints = &hints;
    const QRectF area = paint(canvas, *findView(view).picture(false));
    double hinted = 0;
    for (const QRectF& place : hints | std::views::keys) {
        hinted += place.width() * place.height();
    }
    // One of two pictures side by side may well be empty: that is its point.
    return hinted > 0.56 * area.width() * area.height() ? std::optional(hints.front().second) : std::nullopt;
}

QImage Slide::image(Picture& picture) const {
    QImage image(size, transparent ? QImage::Format_ARGB32_Premultiplied : QImage::Format_RGB32);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    paint(painter, picture);
    return image;
}

std::string Slide::svg() const {
    Scene shown = scene();
    shown.outlinesText = true;
    return svgOf(size, findView(view).label, [&](QPainter& painter) {
        std::vector<Spot> spots;
        Canvas canvas(painter, shown, spots);
        paint(canvas, *findView(view).picture(false));
    });
}

} // namespace crossings::ui
