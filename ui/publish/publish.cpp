#include "ui/publish/publish.h"

#include "base/text.h"
#include "ui/publish/deck.h"
#include "ui/publish/web_page.h"

namespace crossings::ui {

std::string Publishing::formatOf(const Path& output) {
    const std::string extension = lowered(output.extension().string());
    if (extension != ".html" && extension != ".pptx" && extension != ".pdf") {
        fail("{} cannot be published to. The name should end in .html, .pptx or .pdf.", output.filename().string());
    }
    return extension.substr(1);
}

bool publish(const Publishing& request, const Progress& progress) {
    const std::string format = Publishing::formatOf(request.output);
    if (request.order.steps.empty()) {
        fail("There is nothing to publish.");
    }
    Draft draft(request.output);
    auto file = draft.open(); // first, so that an unwritable place is known before any work
    Press press(request, progress);
    try {
        if (format == "html") {
            file.write(webPageOf(press));
        } else {
            file.write(format == "pdf" ? pdfDeckOf(press) : pptxDeckOf(press));
        }
    } catch (const Press::Cancelled&) {
        return false;
    }
    file.flush();
    draft.commit();
    return true;
}

} // namespace crossings::ui
