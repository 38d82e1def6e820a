// A simple undirected graph in compressed rows.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "sawtree/support/job.hpp"
#include "sawtree/support/large_vector.hpp"

namespace sawtree {

using Vertex = std::uint32_t;

// A place in a vertex's row. Each edge has two, one at each end.
using Slot = std::uint32_t;

struct Edge {
    Vertex first;
    Vertex second;
};

class Graph {
  public:
    // Takes the edges for whose index `keep` is true, or all if it is empty. Throws
    // `std::invalid_argument` for a loop, a repeated edge or a vertex out of range.
    Graph(std::size_t vertices, std::span<const Edge> edges, const Control& control = {},
          const std::function<bool(std::size_t)>& keep = {});

    std::size_t vertices() const { return starts_.size() - 1; }
    std::size_t slots() const { return neighbours_.size(); }

    Slot begin(Vertex v) const { return starts_[v]; }
    Slot end(Vertex v) const { return starts_[v + 1]; }
    std::uint32_t degree(Vertex v) const { return end(v) - begin(v); }
    std::uint32_t max_degree() const { return max_degree_; }

    std::span<const Vertex> neighbours(Vertex v) const {
        return {neighbours_.data() + begin(v), degree(v)};
    }

    // Hints that a vertex's row will be wanted. Finding the row takes one load, and reading it
    // another.
    void prefetch_place(Vertex v) const { __builtin_prefetch(&starts_[v]); }
    void prefetch_row(Vertex v) const { __builtin_prefetch(neighbours_.data() + begin(v)); }

    // The index, among all the edges given, of a slot's edge.
    std::uint32_t edge(Slot slot) const { return edges_[slot]; }

  private:
    LargeVector<Slot> starts_;
    LargeVector<Vertex> neighbours_;
    LargeVector<std::uint32_t> edges_;
    std::uint32_t max_degree_ = 0;
};

}  // namespace sawtree
