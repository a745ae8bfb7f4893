#include "ui/export/slide.h"

#include "analysis/narration.h"
#include "base/text.h"

#include <QBuffer>
#include <QSvgGenerator>

namespace crossings::ui {

Scene Slide::scene() const {
    const double em = std::min(size.width() / 68.0, size.height() / 38.0) * typeScale;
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
    scene.job = job;
    scene.sweep = sweep;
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
    for (const auto& chart : view == "sweep" ? std::vector<ChartSource>() : findView(view).charts) {
        for (const auto& run : runs) {
            other.replay = run;
            axisMaximum = std::max(axisMaximum, filtered(chart(other.scene()), other.scene()).highest());
        }
    }
}

void Slide::paint(QPainter& painter, Picture& picture, const std::string& pageLabel) const {
    const Scene shown = scene();
    std::vector<Spot> spots;
    Canvas canvas(painter, shown, spots);
    if (!transparent) {
        painter.fillRect(QRect({}, size), canvas.theme.card);
    }
    const double margin = 1.5 * shown.em / typeScale;
    const QRectF area = QRectF({}, size).adjusted(margin, 0.7 * margin, -margin, -0.4 * margin);
    const QRectF header(area.topLeft(), QSizeF(area.width(), 2.4 * shown.em));
    const QRectF footer(area.left(), area.bottom() - margin, area.width(), margin);
    const std::string heading = title.empty() ? findView(view).title(shown) : title;
    const double room = header.width() - (pageLabel.empty() ? 0 : canvas.width(pageLabel, {}) + shown.em);
    canvas.text({header.topLeft(), QSizeF(room, header.height())}, heading,
                {.size = std::clamp(room / canvas.width(heading, {.bold = true}) * 0.97, 1.0, 1.55), .bold = true});
    canvas.text(header, pageLabel, {.muted = true, .align = Qt::AlignRight});

    std::vector<const analysis::Replay*> credited{shown.replay};
    credited.append_range(shown.beside);
    std::vector<std::string> sources;
    for (const auto& variant :
         analysis::groupRepeats(findView(view).compares && view != "sweep" ? shown.compared : credited)) {
        std::string source = analysis::provenance(variant.runs.front()->recording());
        if (view == "sweep") {
            source = text("{}· median and range of {}", source.substr(0, source.rfind("· ")),
                          showCount(std::ssize(compared), "run") + " in all");
        }
        const auto shared = sources.empty() ? 0 : std::ranges::mismatch(source, sources.front()).in1 - source.begin();
        const auto lastPart = source.rfind("· ", shared); // later runs name only what differs from the first
        sources.push_back(sources.empty() || lastPart == std::string::npos
                              ? source
                              : source.substr(lastPart + std::string_view("· ").size()));
    }
    if (!replay->isEmpty() && !shown.poster) { // which names its own sources
        const std::string line = join(sources, "; ") + (replay->isCutShort() ? " · recording cut short" : "");
        canvas.paragraph(footer.adjusted(0, -0.2 * margin, 0, 0.2 * margin), line,
                         {.size = 0.68 / typeScale, .muted = true});
    }
    picture.paint(canvas, {QPointF(area.left(), header.bottom() + (0.4 * shown.em)),
                           QPointF(area.right(), footer.top() - (0.2 * margin))});
}

QImage Slide::image(Picture& picture) const {
    QImage image(size, transparent ? QImage::Format_ARGB32_Premultiplied : QImage::Format_RGB32);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    paint(painter, picture);
    return image;
}

std::string Slide::svg(const std::string& pageLabel) const {
    QBuffer buffer;
    QSvgGenerator generator(QSvgGenerator::SvgVersion::Svg11);
    generator.setOutputDevice(&buffer);
    generator.setResolution(96);
    generator.setSize(size);
    generator.setViewBox(QRect({}, size));
    generator.setTitle(findView(view).label);
    generator.setDescription("Made with Crossings");
    QPainter painter(&generator);
    paint(painter, *findView(view).picture(false), pageLabel);
    painter.end();
    // A reader without our font should not fall back on one with serifs.
    return buffer.buffer()
        .replace("font-family=\"Open Sans\"", "font-family=\"Open Sans, Helvetica, Arial, sans-serif\"")
        .replace("font-family=\"Source Code Pro\"", "font-family=\"Source Code Pro, monospace\"")
        .toStdString();
}

} // namespace crossings::ui
