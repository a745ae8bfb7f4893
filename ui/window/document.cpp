#include "ui/window/document.h"

#include "base/text.h"

namespace crossings::ui {
namespace {

trace::RunRequest withSource(trace::RunRequest request) {
    try {
        request.source = plainLines(readScript(request.script));
    } catch (const Error&) {
        request.source.reset(); // it has gone since the lesson was loaded, which running it will report
    }
    return request;
}

} // namespace

OpenLesson::OpenLesson(lesson::Lesson opened)
    : lesson(std::move(opened)), positions(lesson::initialPositions(lesson)), small(lesson.small.has_value()) {}

trace::RunRequest OpenLesson::fullRequest(std::size_t index) const {
    trace::RunRequest request = lesson::requestFor(lesson, lesson.variants.at(index), positions);
    for (const auto& [knob, position] : std::views::zip(lesson.knobs, positions)) {
        if (position != knob.initial) {
            request.title += text(", {} {}", lowered(knob.label), knob.shown(position));
        }
    }
    return withSource(std::move(request));
}

std::vector<trace::RunRequest> OpenLesson::fullRequests() const {
    std::vector<trace::RunRequest> requests;
    requests.reserve(lesson.variants.size());
    for (std::size_t index = 0; index < lesson.variants.size(); ++index) {
        requests.push_back(fullRequest(index));
    }
    return requests;
}

trace::RunRequest OpenLesson::smallRequest(std::size_t index) const {
    return withSource(lesson::smallRequestFor(lesson, index));
}

trace::RunRequest OpenLesson::requestFor(const lesson::RunName& name) const {
    const std::size_t index = lesson.variantNamed(name.variant);
    return name.size == lesson::smallSize ? smallRequest(index) : fullRequest(index);
}

trace::RunRequest OpenLesson::watchedRequest(std::size_t index) const {
    return small ? smallRequest(index) : fullRequest(index);
}

} // namespace crossings::ui
