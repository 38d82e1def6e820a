// Arithmetic on non-negative doubles, rounded up, without touching the rounding mode.
//
// Each function rounds to nearest, finds the sign of the error exactly, and steps up only if it
// must. A result that is exact stays exact.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#ifdef __FAST_MATH__
#error "sawtree's bounds rely on IEEE arithmetic: compile without -ffast-math"
#endif

namespace sawtree {

// Below this size a product's rounding error may underflow, and its sign be lost.
inline constexpr double kSmallestCheckedProduct = 0x1p-960;

inline double next_up(double x) {
    return std::nextafter(x, std::numeric_limits<double>::infinity());
}

inline double add_up(double a, double b) {
    const double sum = a + b;
    return sum - std::max(a, b) < std::min(a, b) ? next_up(sum) : sum;  // The difference is exact.
}

inline double multiply_up(double a, double b) {
    if (a == 0 || b == 0) return 0;
    const double product = a * b;
    const bool low = product < kSmallestCheckedProduct || std::fma(a, b, -product) > 0;
    return low ? next_up(product) : product;
}

inline double divide_up(double a, double b) {
    if (a == 0) return 0;
    const double quotient = a / b;
    const bool low = a < kSmallestCheckedProduct || std::fma(quotient, b, -a) < 0;
    return low ? next_up(quotient) : quotient;
}

}  // namespace sawtree
