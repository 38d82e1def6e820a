// Intervals that contain a real number, and the few operations that we need on them.
#pragma once

#include <algorithm>
#include <span>

#include "sawtree/support/rounding.hpp"

namespace sawtree {

struct Interval {
    double lower;
    double upper;

    double width() const { return upper - lower; }

    // Keeps what both intervals allow.
    void intersect(const Interval& other) {
        lower = std::max(lower, other.lower);
        upper = std::min(upper, other.upper);
    }
};

// Sums are taken in pairs, so their rounding grows with the logarithm of the count.
Interval sum(std::span<const Interval> terms);

// ln x for a positive, finite x, and ln(1 + x) for x from 0 to 1e300. The system's `log` promises
// no error bound, and differs between systems, so these do not use it.
Interval log_of(double x);
Interval log_of_one_plus(const Interval& x);

}  // namespace sawtree
