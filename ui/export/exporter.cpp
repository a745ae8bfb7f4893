#include "ui/export/exporter.h"

#include "base/text.h"
#include "ui/export/animation.h"
#include "ui/export/vector_files.h"
#include "ui/publish/publish.h"

#include <QBuffer>

namespace crossings::ui {
namespace {

std::string pdf(const Slide& slide) {
    return pdfOf(slide.size,
                 [&](QPainter& painter, QPdfWriter&) { slide.paint(painter, *findView(slide.view).picture(false)); });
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
        return split("pdf html pptx csv", ' ');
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
    if (slide.view == "steps" && format != "csv") {
        return publish({.order = lesson::orderOfRuns({slide.replay}),
                        .output = request.output,
                        .data = request.data,
                        .dark = slide.dark},
                       progress);
    }
    if (const auto why = format == "csv" ? std::nullopt : slide.whyBlank()) {
        fail("The view '{}' has nothing to show. {}", slide.view, *why);
    }
    Draft draft(request.output);
    auto file = draft.open(); // first, so that an unwritable place is known before any work
    if (format == "mp4" || format == "gif") {
        if (!writeAnimation(request, draft.path(), progress)) {
            return false;
        }
    } else if (format == "csv") {
        file.write(analysis::toCsv(view.table(slide.scene())));
    } else if (format == "svg") {
        file.write(slide.svg());
    } else {
        file.write(format == "pdf" ? pdf(slide) : png(slide));
    }
    file.flush();
    draft.commit();
    return true;
}

} // namespace crossings::ui
