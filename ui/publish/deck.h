#pragma once

#include "ui/publish/press.h"

/// A slide for each beat. Each returns the file's bytes.
namespace crossings::ui {

std::string pdfDeckOf(Press& press);
/// With text that can be edited, notes, vector pictures, and a film for each beat that moves.
std::string pptxDeckOf(Press& press);

} // namespace crossings::ui
