// Quick orders of elimination. Each adds its own work to `work`.
#pragma once

#include <optional>
#include <random>
#include <vector>

#include "sawtree/graph/graph.hpp"
#include "sawtree/support/job.hpp"

namespace sawtree {

// Always the vertex with the smallest boundary: good where small sets separate the graph. Nothing
// if the boundaries soon grow large. With `largest_boundary`, it leaves out whatever vertices it
// must to keep to that.
std::optional<std::vector<Vertex>> smallest_boundary_order(Job& job, const Graph& graph,
                                                           double& work,
                                                           std::uint32_t largest_boundary = ~0u);

// Layer by layer from one end: good for strips. It crosses a grid diagonally.
std::vector<Vertex> breadth_first_order(Job& job, const Graph& graph, double& work);

// By the difference of the distances from two outlying vertices. If they are two corners of one
// side of a grid, it goes row by row, and a row has far fewer independent sets than a diagonal.
std::vector<Vertex> landmark_order(Job& job, const Graph& graph, std::mt19937_64& random,
                                   double& work);

}  // namespace sawtree
