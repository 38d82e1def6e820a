// Finite-memory walks (Appendix A): their branching matrix, and a proven bound on its growth.
//
// A walk of memory L may not close a loop of length at most L. In a Weitz tree it also may not land
// on a blocked sibling from which one more step would close such a loop. L is from 2 to 64.
#pragma once

#include <cstdint>
#include <memory>

#include "sawtree/lattice/lattice.hpp"
#include "sawtree/support/job.hpp"
#include "sawtree/support/workspace.hpp"

namespace sawtree {

struct FiniteMemoryBound {
    double upper;            // at least the spectral radius of the branching matrix
    std::size_t suffixes;    // the states before merging and trimming
    std::size_t states;      // and after
    std::size_t peak_bytes;  // of the large arrays
};

FiniteMemoryBound finite_memory_bound(const WalkTree& tree, unsigned memory,
                                      const Control& control = {}, const Storage& storage = {});

// The branching matrix: entry (i, j) is the number of children in state j of a walk in state i.
// State 0 is the walk of no steps. It is built first and written second, so that the caller can
// provide arrays of the right size.
class BranchingMatrix {
  public:
    // Throws `std::invalid_argument` if the entries could not be numbered in 32 bits.
    BranchingMatrix(const WalkTree& tree, unsigned memory, const Control& control = {},
                    const Storage& storage = {});
    ~BranchingMatrix();

    std::size_t states() const;
    std::size_t entries() const;

    // In compressed rows with sorted columns: `states() + 1` row starts, and `entries()` of each of
    // the others. Call it on the thread that built the matrix.
    void write(std::int32_t* row_starts, std::int32_t* columns, std::int64_t* counts);

  private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace sawtree
