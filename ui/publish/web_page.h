#pragma once

#include "ui/publish/press.h"

namespace crossings::ui {

/// One file that plays the beats with no network. resources/web has its player.
std::string webPageOf(Press& press);

} // namespace crossings::ui
