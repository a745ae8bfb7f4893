#pragma once

#include "ui/publish/press.h"

namespace crossings::ui {

enum class Layout : std::uint8_t { Wide, Upright };

/// A beat's picture as JSON for resources/web/film.js: each frame as its difference from the one before, its captions,
/// and what a tap on an object shows. Unless it `moves`, it has only the beat's last frame.
std::string vectorFilmOf(const Press& press, const Staged& staged, Layout layout, bool moves);

} // namespace crossings::ui
