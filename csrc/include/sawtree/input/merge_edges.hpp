// From any list of pairs to the edges of a simple graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "sawtree/support/job.hpp"

namespace sawtree {

// Each pair counts in exactly one field.
struct MergedEdges {
    std::size_t kept = 0;
    std::size_t loops = 0;
    std::size_t reversed = 0;  // the first (v, u) after a (u, v)
    std::size_t repeated = 0;  // seen before in the same direction
};

// `ends` holds two vertices, each below 2^31, for every pair. Moves the first occurrence of each
// edge to the front, in order and as oriented. Takes 12 bytes a pair while it runs.
MergedEdges merge_edges(std::span<std::uint32_t> ends, const Control& control = {});

}  // namespace sawtree
