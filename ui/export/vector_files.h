#pragma once

#include <QPainter>
#include <QPdfWriter>

#include <functional>

namespace crossings::ui {

/// What `paint` draws. Its scene should outline its text.
std::string svgOf(QSize size, const QString& title, const std::function<void(QPainter&)>& paint);

/// `paint` may ask the writer for more pages.
std::string pdfOf(QSize size, const std::function<void(QPainter&, QPdfWriter&)>& paint);

} // namespace crossings::ui
