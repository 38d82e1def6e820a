// The sweep's arithmetic for real activities, in `double` or `Wide`.
//
// Nothing is ever subtracted, so each operation adds one rounding to the relative error. A table
// stands for its numbers times 2^scale.
#pragma once

#include <type_traits>
#include <variant>

#include "sweep/plan.hpp"
#include "sweep/program.hpp"
#include "sweep/table.hpp"
#include "sweep/wide.hpp"

namespace sawtree {

template <class Real>
class RealStep {
  public:
    using Cell = Real;
    using Setting = std::monostate;

    static Table<Real> unit(BlockPool& pool) {
        Table<Real> table{pool.take(sizeof(Real))};
        *table.at(0) = Real(1);
        return table;
    }

    // The coefficients also divide each operand by the power of two at its empty state.
    RealStep(Setting, Job&, const SizedShape& shape, const double* activities, const Table<Real>& a,
             const Table<Real>& b) {
        double shrink = 1;
        if constexpr (std::is_same_v<Real, double>) {
            const auto exponent = [](double x) {
                return (std::bit_cast<std::int64_t>(x) >> 52) - 1023;
            };
            const std::int64_t doublings = exponent(*a.at(0)) + exponent(*b.at(0));
            shrink = std::bit_cast<double>((1023 - doublings) << 52);
            scale_ = a.scale + b.scale + doublings;
        }
        for (unsigned term = 0; term < shape.terms; ++term) {
            coefficients_[term] = Real(activities[term] * shrink);
        }
    }

    std::size_t width() const { return 1; }
    std::int64_t scale() const { return scale_; }
    double work_per_product() const { return std::is_same_v<Real, double> ? kWorkPerProduct : 1; }
    Real coefficient(unsigned term) const { return coefficients_[term]; }

    void add(unsigned term, const Pattern& pattern, Real* __restrict out, const Real* a,
             const Real* b) const {
        const Real coefficient = coefficients_[term];
        if (pattern.has_long_runs()) {
            for (const Run run : pattern.runs) {
                add_multiple(out + run.out, a + run.a, coefficient * b[run.b], run.length);
            }
        } else {
            for (const Run run : pattern.runs) out[run.out] += coefficient * b[run.b] * a[run.a];
        }
    }

    void finish(const Real*, std::size_t) {}

    static void add_multiple(Real* __restrict to, const Real* from, Real factor,
                             std::size_t count) {
        std::size_t i = 0;
        for (; i + 4 <= count; i += 4) {
            for (std::size_t lane = i; lane < i + 4; ++lane) to[lane] += factor * from[lane];
        }
        for (std::size_t rest = 0; rest < count % 4; ++rest)
            to[i + rest] += factor * from[i + rest];
    }

    // The reverse of `add`. An *adjoint* is the derivative of ln Z by each number of a table. This
    // adds to those of `a` and `b`, and returns the probability of these products.
    Real add_adjoints(unsigned term, const Pattern& pattern, const Real* of_out, const Real* a,
                      const Real* b, Real* __restrict of_a, Real* __restrict of_b) const {
        const Real coefficient = coefficients_[term];
        Real probability(0);
        for (const Run run : pattern.runs) {
            const Real factor = coefficient * b[run.b];
            Real sum = of_out[run.out] * a[run.a];
            if (run.length == 1) {
                of_a[run.a] += factor * of_out[run.out];
            } else {
                add_multiple(of_a + run.a, of_out + run.out, factor, run.length);
                sum = dot(of_out + run.out, a + run.a, run.length);
            }
            of_b[run.b] += coefficient * sum;
            probability += factor * sum;
        }
        return probability;
    }

  private:
    static Real dot(const Real* x, const Real* y, std::size_t count) {
        Real sums[] = {Real(0), Real(0), Real(0), Real(0)};
        std::size_t i = 0;
        for (; i + 4 <= count; i += 4) {
            for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += x[i + lane] * y[i + lane];
        }
        for (; i < count; ++i) sums[0] += x[i] * y[i];
        sums[0] += sums[1], sums[2] += sums[3], sums[0] += sums[2];
        return sums[0];
    }

    std::array<Real, kMostVariables> coefficients_;
    std::int64_t scale_ = 0;
};

}  // namespace sawtree
