#pragma once

#include <QPainter>

#include <functional>

namespace crossings::ui {

/// Marks have whole numbers, in halves of a pixel.
inline constexpr int markUnitsInPixel = 2;

/// What `paint` draws, as one JSON array for each shape or piece of text. resources/web/film.js draws them again.
std::vector<std::string> marksOf(QSize size, const std::function<void(QPainter&)>& paint);

} // namespace crossings::ui
