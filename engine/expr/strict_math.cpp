#include "expr/strict_math.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace crossings::expr {
namespace {

// ln 2 in two parts, of which the first times an exponent is exact.
constexpr double ln2High = 0x1.62e42feep-1;
constexpr double ln2Low = 1.90821492927058770002e-10;

double polynomial(double x, double first, auto... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return first;
    } else {
        return first + (x * polynomial(x, rest...));
    }
}

} // namespace

double strictExp(double x) {
    if (!(std::abs(x) < 708) || std::abs(x) < 0x1p-28) {
        return std::exp(x);
    }
    const double twos = std::round(x * std::numbers::log2e);
    const double high = x - (twos * ln2High);
    const double low = twos * ln2Low;
    const double rest = high - low;
    const double bent =
        rest - (rest * rest *
                polynomial(rest * rest, 1.66666666666666019037e-01, -2.77777777770155933842e-03,
                           6.61375632143793436117e-05, -1.65339022054652515390e-06, 4.13813679705723846039e-08));
    return std::ldexp(1 - ((low - (rest * bent / (2 - bent))) - high), int(twos));
}

double strictLog(double x) {
    if (!std::isnormal(x)) {
        return std::log(x);
    }
    const auto leading = (std::bit_cast<std::uint64_t>(x) >> 32) & 0xfffff;
    const int twos = std::ilogb(x) + (leading >= 0x6a09c ? 1 : 0); // leaves a value within √2 of 1
    const double part = std::ldexp(x, -twos) - 1;
    const double ratio = part / (2 + part);
    const double square = ratio * ratio;
    const double fourth = square * square;
    const double series =
        (square * polynomial(fourth, 6.666666666666735130e-01, 2.857142874366239149e-01, 1.818357216161805012e-01,
                             1.479819860511658591e-01)) +
        (fourth * polynomial(fourth, 3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01));
    const double half = 0.5 * part * part;
    const double lost = ((leading + 2) & 0xfffff) < 3 ? (part * part * (0.5 - (part * (1.0 / 3)))) - (twos * ln2Low)
                        : leading >= 0x6147a && leading <= 0x6b851
                            ? half - ((ratio * (half + series)) + (twos * ln2Low))
                            : (ratio * (part - series)) - (twos * ln2Low);
    return (twos * ln2High) - (lost - part);
}

double strictLog10(double x) {
    const int twos = std::isnormal(x) ? std::ilogb(x) + (x < 1 ? 1 : 0) : 0;
    return ((twos * 3.69423907715893078616e-13) + (std::numbers::log10e * strictLog(std::ldexp(x, -twos)))) +
           (twos * 3.01029995663611771306e-01);
}

} // namespace crossings::expr
