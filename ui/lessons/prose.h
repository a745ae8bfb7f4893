#pragma once

#include "lesson/excerpt.h"
#include "ui/theme.h"

#include <QLabel>

namespace crossings::ui {

inline constexpr auto glossaryLink = "glossary:";

/// Markdown without HTML or images, so that a lesson's text can load nothing. A term in bold links to the glossary.
QLabel* makeProse(const std::string& markdown, const Theme& theme);
/// A few lines of code, which wrap.
QLabel* makeCodeInset(const std::vector<lesson::CodeLine>& lines);

} // namespace crossings::ui
