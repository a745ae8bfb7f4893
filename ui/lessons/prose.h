#pragma once

#include "lesson/excerpt.h"
#include "ui/theme.h"

#include <QLabel>
#include <QTextDocument>
#include <boost/json/fwd.hpp>

namespace crossings::ui {

inline constexpr auto glossaryLink = "glossary:";

/// Markdown without HTML or images, so that a lesson's text can load nothing. A term in bold links to the glossary.
void readProse(const std::string& markdown, QTextDocument& into);
/// The same as paragraphs, each a list of {text, bold, italic, code, link}, for a player that reads no Markdown.
boost::json::array proseAsJson(const std::string& markdown);
QLabel* makeProse(const std::string& markdown, const Theme& theme);
/// A few lines of code, which wrap.
QLabel* makeCodeInset(const std::vector<lesson::CodeLine>& lines);

} // namespace crossings::ui
