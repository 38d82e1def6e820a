// Adaptive automata, and the certificates of growth and of mixing that they give.
//
// A state is a set of cells around the head that no infinite continuation of the walk can enter.
// docs/proofs.md has the arguments, and docs/certificates.md the meaning of each array.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "sawtree/lattice/lattice.hpp"
#include "sawtree/support/job.hpp"
#include "sawtree/support/workspace.hpp"

namespace sawtree {

// State 0 is the start. `moves`, `successors` and `frames` have degree - 1 places for each state:
// its children, first sibling first, and then -1.
struct Automaton {
    std::vector<std::int8_t> symmetries;    // matrices, row by row
    std::vector<std::int64_t> cell_starts;  // for each state, and for the end
    std::vector<std::int8_t> cells;         // coordinates, cell by cell
    std::vector<std::int8_t> moves;
    std::vector<std::int32_t> successors;
    std::vector<std::int8_t> frames;  // the symmetry under which the successor fits

    std::size_t states() const { return cell_starts.empty() ? 0 : cell_starts.size() - 1; }
};

struct GrowthCertificate {
    Automaton automaton;
    std::vector<std::int64_t> weights;
    double upper = 0;
};

// A state of the automaton is a set with a line; a set may have several lines.
struct MixingCertificate {
    Automaton automaton;
    std::size_t sets = 0;
    std::vector<double> intercepts;
    std::vector<double> slopes;
    std::vector<double> tangents;  // as occupation ratios
    double activity = 0;
};

// Beyond this the search's indices would need more than 32 bits.
inline constexpr std::size_t kMostAdaptiveStates = 200'000'000;

// A search ends at whichever comes first. It plans to have checked its result within `seconds`.
struct Budget {
    std::size_t states = 1;
    double seconds = std::numeric_limits<double>::infinity();
};

// Bounds the growth of the infinite branches of the plain tree, or of a Weitz tree whose orders the
// search chooses. The lattice has two or three dimensions. `seed` has no states, or is an earlier
// result for the search to go on from.
GrowthCertificate adaptive_bound(const Lattice& lattice, bool weitz, const Budget& budget,
                                 GrowthCertificate seed = {}, const Control& control = {},
                                 const Storage& storage = {});

// Certifies strong spatial mixing at the largest activity that it can, but stops at `wanted`.
MixingCertificate mixing_bound(const Lattice& lattice, const Budget& budget,
                               double wanted = std::numeric_limits<double>::infinity(),
                               const Control& control = {}, const Storage& storage = {});

}  // namespace sawtree
