// Self-avoiding walks on a finite graph: N(v, l) of Section 2.5, summed over some vertices v.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sawtree/graph/graph.hpp"
#include "sawtree/support/job.hpp"

namespace sawtree {

// The exact numbers, by length from 0. The list ends at `length`, or at the longest walk there is.
std::vector<std::uint64_t> count_walks(const Graph& graph, std::span<const Vertex> starts,
                                       std::uint32_t length, const Control& control = {});

// Unbiased estimates of the same, from a fixed sequence of random walks (Knuth). It takes a few
// hundredths of a second at most.
std::vector<double> estimate_walks(const Graph& graph, std::span<const Vertex> starts,
                                   std::uint32_t length);

}  // namespace sawtree
