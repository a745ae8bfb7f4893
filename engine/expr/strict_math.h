#pragma once

/// By the method that Java's StrictMath prescribes, whose last digit differs from the C library's.
namespace crossings::expr {

double strictExp(double x);
/// These two are for values above 0, and NaN.
double strictLog(double x);
double strictLog10(double x);

} // namespace crossings::expr
