#pragma once

#include "lesson/excerpt.h"
#include "ui/picture.h"

namespace crossings::ui {

/// Lines of fixed width, as large as fit. Those that are lit, added or removed lie on a band of colour.
std::unique_ptr<Picture> makeCodePicture(std::vector<lesson::CodeLine> lines);
/// The same, without the colours of Python.
std::unique_ptr<Picture> makeOutputPicture(std::vector<lesson::CodeLine> lines);

} // namespace crossings::ui
