#include "ui/publish/vector_film.h"

#include "analysis/narration.h"
#include "base/text.h"
#include "ui/publish/mark_recorder.h"

#include <boost/json.hpp>

namespace crossings::ui {
namespace {

constexpr int vectorFramesPerSecond = 20;
constexpr int mostVectorFrames = 30 * vectorFramesPerSecond; // a longer story plays faster

using Frame = std::vector<std::string>;

/// A list of marks, and of [first, count] for a run of those that the frame before had.
std::string differenceFrom(const Frame& before, const Frame& frame) {
    std::unordered_map<std::string_view, std::size_t> places;
    for (std::size_t place = before.size(); place-- > 0;) {
        places[before[place]] = place;
    }
    std::vector<bool> taken(before.size()); // a mark of the page can be in only one place
    std::vector<std::string> steps;
    for (std::size_t at = 0; at < frame.size();) {
        const auto known = places.find(frame[at]);
        if (known == places.end() || taken[known->second]) {
            steps.push_back(frame[at++]);
            continue;
        }
        std::size_t end = known->second;
        for (; at < frame.size() && end < before.size() && !taken[end] && before[end] == frame[at]; ++at, ++end) {
            taken[end] = true;
        }
        steps.push_back(text("[{},{}]", known->second, end - known->second));
    }
    return text("[{}]", join(steps, ","));
}

QSize sizeFor(const Staged& staged, Layout layout) {
    if (layout == Layout::Upright) {
        return {390, staged.beside || staged.poster ? 760 : 430};
    }
    return staged.beside ? QSize(1280, 540) : QSize(900, 640);
}

std::string captionOf(const Scene& scene) {
    if (scene.poster) {
        return {};
    }
    std::string words = analysis::caption(*scene.replay, scene.subject(), scene.position);
    for (const analysis::Replay* other : scene.beside) {
        words = text("{}: {} {}: {}", scene.replay->title(), words, other->title(),
                     analysis::caption(*other, subjectBeside(scene.subject()), scene.position));
    }
    return words;
}

} // namespace

std::string vectorFilmOf(const Press& press, const Staged& staged, Layout layout, bool moves) {
    const QSize size = sizeFor(staged, layout);
    const bool upright = layout == Layout::Upright;
    Scene scene =
        staged.scene({.theme = &press.theme(), .em = upright ? 13.0 : 20.0, .smallestType = upright ? 12.0 : 17.0});
    std::vector<QRectF> pointable;
    const auto draw = [&] {
        press.tick();
        pointable.clear();
        return marksOf(size, [&](QPainter& painter) {
            std::vector<Spot> spots;
            Canvas canvas(painter, scene, spots);
            canvas.pointable = &pointable;
            paintPublished(canvas, size);
        });
    };
    const analysis::StoryTime length =
        moves && !staged.poster ? staged.span.end - staged.span.start : analysis::StoryTime();
    const int last = std::min(int(std::ceil(analysis::toSeconds(length) * vectorFramesPerSecond)), mostVectorFrames);
    std::vector<std::string> frames;
    boost::json::array captions;
    std::string caption;
    Frame shown;
    for (int frame = 0; frame <= last; ++frame) {
        scene.position = staged.span.end - (length * (last - frame) / std::max(last, 1));
        Frame next = draw();
        frames.push_back(differenceFrom(shown, next));
        shown = std::move(next);
        if (const std::string words = captionOf(scene); std::exchange(caption, words) != words) {
            captions.push_back(boost::json::array{frame, words});
        }
    }
    std::vector<std::string> taps;
    for (const QRectF& area : std::vector(pointable)) {
        scene.pointer = area.center();
        if (const Frame lit = draw(); lit != shown) {
            const QRect box = QRectF(area.topLeft() * markUnitsInPixel, area.size() * markUnitsInPixel).toRect();
            taps.push_back(
                text("[{},{},{},{},{}]", box.x(), box.y(), box.width(), box.height(), differenceFrom(shown, lit)));
        }
    }
    return text(R"({{"size":[{},{}],"rate":{},"captions":{},"frames":[{}],"taps":[{}]}})",
                size.width() * markUnitsInPixel, size.height() * markUnitsInPixel, vectorFramesPerSecond,
                boost::json::serialize(captions), join(frames, ","), join(taps, ","));
}

} // namespace crossings::ui
