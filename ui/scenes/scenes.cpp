#include "ui/scenes/scenes.h"

#include "base/text.h"

namespace crossings::ui {

KeyColors::KeyColors(Takes takes) {
    constexpr std::size_t mostKeys = 64;
    std::set<std::string> keys;
    for (const Take& take : takes) {
        for (const trace::Sampled& sample : take.recording().samples | std::views::values) {
            if (sample.boundary == trace::Boundary::Shuffle && keys.size() < mostKeys) {
                keys.insert_range(sample.notes.seen | std::views::transform(&Seen::key));
            }
        }
    }
    shuffled_.assign_range(keys);
}

QColor KeyColors::operator()(const std::string& key) const {
    const auto found = std::ranges::find(shuffled_, key);
    return found != shuffled_.end() ? keyColor(found - shuffled_.begin())
                                    : colorOf({analysis::Tint::Palette::Role, int(Role::Value)}).darker(115);
}

std::vector<QRectF> stacked(const QRectF& area, int count, double gap) {
    const double height = (area.height() - (gap * (count - 1))) / count;
    std::vector<QRectF> boxes;
    boxes.reserve(count);
    for (int index = 0; index < count; ++index) {
        boxes.emplace_back(area.left(), area.top() + (index * (height + gap)), area.width(), height);
    }
    return boxes;
}

std::string scaleNote(double bytesInSquare, double recordsInDot, const std::string& noun) {
    std::vector<std::string> parts;
    if (recordsInDot > 0) {
        parts.push_back(text("One dot is {}.", showCount(Count(recordsInDot), noun)));
    }
    if (bytesInSquare > 0) {
        parts.push_back(text("One square is {}.", showBytes(Bytes(bytesInSquare))));
    }
    return join(parts, " ");
}

} // namespace crossings::ui
