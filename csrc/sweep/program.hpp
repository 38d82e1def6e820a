// A shape spelt out: which products go where, in about the square root of the space that a list of
// them all would take.
//
// The first variables choose a *row* of each table, and the last ones a place in it. What happens
// within rows is the same for many of them, so it is listed once, as a *pattern*.
#pragma once

#include <span>

#include "sweep/shape.hpp"

namespace sawtree {

// result[out + i] += coefficient * a[a + i] * b[b], for each i below `length`.
struct Run {
    std::uint16_t out;
    std::uint16_t a;
    std::uint16_t b;
    std::uint16_t length;
};

struct Pattern {
    std::vector<Run> runs;
    std::size_t products;

    // Runs are either long enough for vector instructions, or all of length 1.
    bool has_long_runs() const { return runs.size() < products; }
};

// A pattern, applied to the rows that begin at these states, with the coefficient of a term.
struct RowProduct {
    std::uint64_t out;
    std::uint64_t a;
    std::uint64_t b;
    std::uint32_t term;
    std::uint32_t pattern;
};

// Row products, sorted by their row in one table, and cut into tasks that share no such row.
struct Schedule {
    std::vector<RowProduct> products;
    std::vector<std::size_t> task_starts;  // and the end

    std::size_t tasks() const { return task_starts.size() - 1; }
    std::span<const RowProduct> task(std::size_t i) const {
        return {products.data() + task_starts[i], products.data() + task_starts[i + 1]};
    }
};

class Program {
  public:
    Program(Job& job, const Shape& shape, std::size_t products_per_task);

    const Pattern& pattern(const RowProduct& product) const { return patterns_[product.pattern]; }
    const Schedule& by_result() const { return by_result_; }
    const Schedule& by_a();

    std::size_t bytes() const { return bytes_; }

  private:
    Schedule schedule(std::vector<RowProduct> products, std::uint64_t RowProduct::* row) const;

    std::size_t products_per_task_;
    std::vector<Pattern> patterns_;
    Schedule by_result_;
    Schedule by_a_;
    std::size_t bytes_ = 0;
};

}  // namespace sawtree
