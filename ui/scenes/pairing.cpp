#include "ui/scenes/pairing.h"

namespace crossings::ui {

std::vector<Easel::Shape> dotsIn(const Grid& grid, double count) {
    constexpr std::size_t mostDots = 2000;
    std::vector<Easel::Shape> dots;
    while (double(dots.size()) < count - 1e-6 && dots.size() < mostDots) {
        dots.push_back(Easel::object(withArea(grid.at(dots.size()), count - double(dots.size()))));
    }
    return dots;
}

void pairUp(std::span<const Easel::Shape> dots, std::span<const Square> squares,
            const std::function<void(const Easel::Shape&, const Square&, bool)>& visit) {
    double total = 0;
    std::ranges::for_each(squares, [&](const Square& square) { total += square.share; });
    double passed = 0;
    std::size_t next = 0;
    for (const Square& square : dots.empty() ? squares.first(0) : squares) {
        passed += square.share;
        const std::size_t until = std::min(std::size_t(std::lround(passed / total * double(dots.size()))), dots.size());
        if (next >= until) {
            visit(dots[std::min(next, dots.size() - 1)], square, false);
        }
        for (; next < until; ++next) {
            visit(dots[next], square, true);
        }
    }
}

} // namespace crossings::ui
