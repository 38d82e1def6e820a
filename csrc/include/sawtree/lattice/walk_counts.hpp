// Exact numbers of self-avoiding walks on a lattice.
#pragma once

#include <cstdint>
#include <vector>

#include "sawtree/lattice/lattice.hpp"
#include "sawtree/support/job.hpp"

namespace sawtree {

// N(v, l) of Section 2.5 for l from 0 to `length`. Throws `std::invalid_argument` if the counts
// might not fit 64 bits, which is well beyond what can be enumerated.
std::vector<std::uint64_t> count_walks(const Lattice& lattice, unsigned length,
                                       const Control& control = {});

}  // namespace sawtree
