#pragma once

#include "ui/scenes/easel.h"

namespace crossings::ui {

/// A square of a flow, where it lies.
struct Square {
    Easel::Shape shape;
    double share = 1;
    double progress = 0; ///< Of the flight that is being drawn.
    QColor color;
};

/// The places of `count` dots, of which the last may be a part of one.
std::vector<Easel::Shape> dotsIn(const Grid& grid, double count);

/// Dots stand for records and squares for bytes, so the two seldom come out even. Each dot goes with the square that
/// lies as far along, and a square that no dot chose goes with its nearest dot. `first` is true once for each dot.
void pairUp(std::span<const Easel::Shape> dots, std::span<const Square> squares,
            const std::function<void(const Easel::Shape& dot, const Square& square, bool first)>& visit);

} // namespace crossings::ui
