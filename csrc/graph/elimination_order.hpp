#pragma once

#include "sawtree/graph/graph.hpp"
#include "sawtree/support/job.hpp"

namespace sawtree {

// An order in which to delete all vertices, so that the graph's walks thin out soon.
std::vector<Vertex> elimination_order(Job& job, const Graph& graph);

}  // namespace sawtree
