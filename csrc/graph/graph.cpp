#include "sawtree/graph/graph.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace sawtree {

Graph::Graph(std::size_t vertices, std::span<const Edge> edges, const Control& control,
             const std::function<bool(std::size_t)>& keep) {
    if (std::max(vertices, edges.size()) >= std::size_t{1} << 31) {
        throw std::invalid_argument("a graph must have fewer than 2^31 vertices and edges");
    }
    Job job(control);
    const auto check_at = [&](std::size_t i) {
        if (i % 65536 == 65535) job.checkpoint();
    };
    starts_.resize(vertices + 1);
    for (std::size_t e = 0; e < edges.size(); ++e) {
        check_at(e);
        const auto [u, v] = edges[e];
        if (u == v || std::max(u, v) >= vertices) {
            throw std::invalid_argument("an edge must join two different vertices of the graph");
        }
        if (!keep || keep(e)) ++starts_[u], ++starts_[v];
    }
    max_degree_ = std::ranges::max(starts_);

    // Each row is filled from its end, which leaves `starts_` at its beginning.
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    neighbours_.resize(starts_.back());
    edges_.resize(starts_.back());
    const auto place = [&](Vertex from, Vertex to, std::size_t e) {
        neighbours_[--starts_[from]] = to;
        edges_[starts_[from]] = e;
    };
    for (std::size_t e = edges.size(); e-- > 0;) {
        check_at(e);
        if (keep && !keep(e)) continue;
        place(edges[e].first, edges[e].second, e);
        place(edges[e].second, edges[e].first, e);
    }

    std::vector<bool> seen(vertices);
    for (Vertex v = 0; v < vertices; ++v) {
        check_at(v);
        for (const Vertex u : neighbours(v)) {
            if (seen[u]) throw std::invalid_argument("a graph must not repeat an edge");
            seen[u] = true;
        }
        for (const Vertex u : neighbours(v)) seen[u] = false;
    }
}

}  // namespace sawtree
