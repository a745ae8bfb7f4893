#include "ui/export/exporter.h"

#include "analysis/narration.h"
#include "base/installation.h"
#include "base/text.h"
#include "ui/export/animation.h"

#include <QBuffer>
#include <QPdfWriter>

namespace crossings::ui {
namespace {

constexpr std::size_t mostSteps = 300;

/// One page, or for steps one for each notable crossing and one for the end. False if cancelled.
bool forEachPage(Slide slide, const Progress& progress,
                 const std::function<void(const Slide&, const std::string&)>& page) {
    if (slide.view != "steps") {
        page(slide, {});
        return true;
    }
    const auto beats = slide.scene().story().beats();
    const std::size_t count = std::min(beats.size(), mostSteps);
    for (std::size_t step = 0; step <= count; ++step) {
        if (!progress(double(step) / double(count + 1))) {
            return false;
        }
        slide.position = step < count ? std::optional(beats[step].middle()) : std::nullopt;
        page(slide, step < count           ? text("Step {} of {}", step + 1, beats.size())
                    : count < beats.size() ? text("The end, after {} more steps", beats.size() - count)
                                           : "The end");
    }
    return true;
}

std::optional<std::string> pdf(const Slide& slide, const Progress& progress) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setCreator("Crossings");
    writer.setResolution(144);
    writer.setPageSize(QPageSize(QSizeF(slide.size) / 2, QPageSize::Point, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    QPainter painter(&writer);
    bool first = true;
    const bool whole = forEachPage(slide, progress, [&](const Slide& page, const std::string& label) {
        if (!std::exchange(first, false)) {
            writer.newPage();
        }
        page.paint(painter, *findView(page.view).picture(false), label);
    });
    painter.end();
    return whole ? std::optional(buffer.data().toStdString()) : std::nullopt;
}

std::optional<std::string> handout(const Slide& slide, const Progress& progress) {
    const auto safe = [](const std::string& words) { return qt(words).toHtmlEscaped().toStdString(); };
    std::string html = text("<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>{}</title>\n<style>\n",
                            safe(slide.replay->title()));
    for (const auto& [file, weight] :
         {std::pair("OpenSans-Regular.ttf", 400), std::pair("OpenSans-SemiBold.ttf", 600)}) {
        html += text(
            "@font-face {{ font-family: 'Open Sans'; font-weight: {}; src: url(data:font/ttf;base64,{}); }}\n", weight,
            QByteArray::fromStdString(readFile(installation::fonts() / file, 8 * MiB)).toBase64().toStdString());
    }
    const Theme& theme = Theme::get(slide.dark);
    html += text(
        "body {{ max-width: 70em; margin: auto; background: {}; }}\nfigure {{ margin: 1.5em; break-inside: avoid; }}\n"
        "svg {{ width: 100%; height: auto; border: 1px solid {}; border-radius: 8px; }}\n</style>\n",
        theme.window.name().toStdString(), theme.border.name().toStdString());
    const bool whole = forEachPage(slide, progress, [&](const Slide& page, const std::string& label) {
        const std::string svg = page.svg(label);
        html += text("<figure aria-label=\"{}\">{}</figure>\n",
                     safe(analysis::caption(*page.replay, page.scene().subject(), page.scene().position)),
                     svg.substr(svg.find("<svg")));
    });
    return whole ? std::optional(html + "</html>\n") : std::nullopt;
}

std::string png(const Slide& slide) {
    QBuffer buffer;
    slide.image().save(&buffer, "PNG");
    return buffer.data().toStdString();
}

} // namespace

std::string Export::format() const {
    return lowered(output.extension().string()).erase(0, 1);
}

bool Export::isLong() const {
    return slide.view == "steps" || format() == "mp4" || format() == "gif";
}

void Export::check() const {
    if (const auto formats = formatsFor(findView(slide.view)); !std::ranges::contains(formats, format())) {
        fail("The view '{}' cannot be written to {}. Its formats are: {}.", slide.view, output.filename().string(),
             join(formats, ", "));
    }
}

std::vector<std::string> formatsFor(const View& view) {
    if (view.name == std::string_view("steps")) {
        return split("pdf html csv", ' ');
    }
    return split(view.topic ? "png svg pdf csv mp4 gif" : "png svg pdf csv", ' ');
}

bool write(Export request, const Progress& progress) {
    request.slide = request.slide.disclosed(request.data);
    const Slide& slide = request.slide;
    const View& view = findView(slide.view);
    const std::string format = request.format();
    request.check();
    if (slide.stage != trace::none && slide.replay->recording().findStage(slide.stage) == nullptr) {
        fail("This recording has no stage {}; it has {}.", slide.stage,
             showCount(std::ssize(slide.replay->recording().stages), "stage"));
    }
    Draft draft(request.output);
    auto file = draft.open(); // first, so that an unwritable place is known before any work
    if (format == "mp4" || format == "gif") {
        if (!writeAnimation(request, draft.path(), progress)) {
            return false;
        }
    } else {
        const auto bytes = format == "pdf"    ? pdf(slide, progress)
                           : format == "html" ? handout(slide, progress)
                           : format == "png"  ? png(slide)
                           : format == "svg"  ? slide.svg()
                                              : analysis::toCsv(view.table(slide.scene()));
        if (!bytes) {
            return false;
        }
        file.write(*bytes);
        file.flush();
    }
    draft.commit();
    return true;
}

} // namespace crossings::ui
