#include "sawtree/support/interval.hpp"

#include <numbers>

namespace sawtree {
namespace {

// a + b rounded up, for any signs. The error of the rounded sum is found exactly (Knuth).
double signed_add_up(double a, double b) {
    const double rounded = a + b;
    const double b_part = rounded - a;
    return (a - (rounded - b_part)) + (b - b_part) > 0 ? next_up(rounded) : rounded;
}

// ln((1 + z) / (1 - z)) for |z| < 0.172. With u = 2^-53, the terms left out are below u / 100 of
// the result. If z is off by 2u of itself, the result is off by less than 4.5u.
double log_series(double z) {
    const double square = z * z;
    double series = 0;
    for (int odd = 23; odd > 0; odd -= 2) series = series * square + 1.0 / odd;
    return 2 * z * series;
}

// ln x = k ln 2 + ln m, with |ln m| at most half of ln 2. So |k ln 2| is at most twice the result,
// and |ln m| at most once: the error is below (2 * 1.5 + 4.5 + 1)u.
double nearly_log(double x) {
    int k;
    double m = std::frexp(x, &k);
    if (m < std::numbers::sqrt2 / 2) m *= 2, --k;
    return k * std::numbers::ln2 + log_series((m - 1) / (m + 1));
}

// Rounding 1 + x costs at most u, which is below 3u of a logarithm that is above 0.34.
double nearly_log_of_one_plus(double x) {
    return x < 0.41 ? log_series(x / (2 + x)) : nearly_log(1 + x);
}

// Covers 16u: the 11.5u of the above, and its own rounding. The second term is for underflow.
double margin(double nearly) {
    return std::abs(nearly) * 0x1p-49 + 0x1p-1000;
}

}  // namespace

Interval sum(std::span<const Interval> terms) {
    if (terms.size() <= 1) return terms.empty() ? Interval{0, 0} : terms[0];
    const Interval a = sum(terms.first(terms.size() / 2));
    const Interval b = sum(terms.subspan(terms.size() / 2));
    return {0 - signed_add_up(-a.lower, -b.lower), signed_add_up(a.upper, b.upper)};
}

Interval log_of(double x) {
    if (x == 1) return {0, 0};
    const double nearly = nearly_log(x);
    return {nearly - margin(nearly), nearly + margin(nearly)};
}

Interval log_of_one_plus(const Interval& x) {
    const double low = nearly_log_of_one_plus(x.lower);
    const double high = nearly_log_of_one_plus(x.upper);
    return {std::max(low - margin(low), 0.0), high + margin(high)};
}

}  // namespace sawtree
