#pragma once

#include "base/text.h"
#include "ui/scenes/scene_picture.h"

namespace crossings::tests {

inline std::vector<ui::Lettering> letteringOf(const ui::Scene& scene, const QRectF& area) {
    QImage nothing(1, 1, QImage::Format_RGB32);
    QPainter painter(&nothing);
    std::vector<ui::Spot> spots;
    std::vector<ui::Lettering> lettering;
    ui::Canvas canvas(painter, scene, spots);
    canvas.lettering = &lettering;
    ui::makeScenePicture()->paint(canvas, area);
    return lettering;
}

/// Empty if all of the main picture's text is whole, large enough, and clear of the rest.
inline std::string faultInText(const ui::Scene& scene, const QRectF& area, int leastPixels) {
    const auto all = letteringOf(scene, area);
    for (const auto& [index, one] : all | std::views::enumerate) {
        if (one.cut || one.pixels < leastPixels ||
            (!one.ink.isEmpty() && !area.adjusted(-2, -2, 2, 2).contains(one.ink))) {
            return text("“{}” is cut, too small or outside, at {} px", one.words, one.pixels);
        }
        for (const ui::Lettering& other : all | std::views::take(index)) {
            if (!trimmed(one.words).empty() && !trimmed(other.words).empty() &&
                one.ink.adjusted(0.5, 0.5, -0.5, -0.5).intersects(other.ink)) {
                return text("“{}” overlaps “{}”", one.words, other.words);
            }
        }
    }
    return "";
}

} // namespace crossings::tests
