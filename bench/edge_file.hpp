// The edge lists that the benchmarks write: two vertex numbers a line, counted from 0.
#pragma once

#include <algorithm>
#include <fstream>
#include <utility>
#include <vector>

// The number of vertices, and the edges.
template <class Edge>
std::pair<std::size_t, std::vector<Edge>> read_edge_file(const char* path) {
    std::ifstream file(path);
    std::size_t vertices = 0;
    std::vector<Edge> edges;
    for (unsigned u, v; file >> u >> v;) {
        edges.push_back({u, v});
        vertices = std::max<std::size_t>(vertices, std::max(u, v) + 1);
    }
    return {vertices, edges};
}
