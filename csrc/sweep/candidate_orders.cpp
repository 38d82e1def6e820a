#include "sweep/candidate_orders.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "graph/breadth_first.hpp"
#include "sweep/shape.hpp"

namespace sawtree {
namespace {

double work_of_search(const Graph& graph) {
    return 1.0 * (graph.vertices() + graph.slots());
}

// A set of pairs of vertices, by open addressing.
class PairSet {
  public:
    // Whether the pair is new.
    bool insert(Vertex u, Vertex v) {
        if (2 * size_ >= cells_.size()) {
            LargeVector<std::uint64_t> old(std::max<std::size_t>(64, 4 * size_));
            old.swap(cells_);
            for (const std::uint64_t key : old) {
                if (key != 0) find(key) = key;
            }
        }
        const std::uint64_t key = std::uint64_t{std::max(u, v)} << 32 | std::min(u, v);
        const bool is_new = std::exchange(find(key), key) == 0;
        size_ += is_new;
        return is_new;
    }

    std::size_t size() const { return size_; }

  private:
    std::uint64_t& find(std::uint64_t key) {
        const std::size_t mask = cells_.size() - 1;
        std::size_t at = VariablesHash{}(key)&mask;
        while (cells_[at] != 0 && cells_[at] != key) at = (at + 1) & mask;
        return cells_[at];
    }

    LargeVector<std::uint64_t> cells_;
    std::size_t size_ = 0;
};

}  // namespace

// Eliminating a vertex joins its neighbours in pairs. A vertex waits in the bucket of each degree
// that it has had.
std::optional<std::vector<Vertex>> smallest_boundary_order(Job& job, const Graph& graph,
                                                           double& work,
                                                           std::uint32_t largest_boundary) {
    constexpr std::uint32_t kGone = ~0u;
    const std::size_t n = graph.vertices(), most_pairs = 2 * (n + graph.slots()) + 200'000;
    std::vector<std::uint32_t> degrees(n);
    std::vector<std::vector<Vertex>> buckets(std::min<std::size_t>(n, kMostVariables) + 1);
    std::size_t least = 0;
    const auto bucket_of = [&](Vertex v) {
        return std::min<std::size_t>(degrees[v], buckets.size() - 1);
    };
    const auto enqueue = [&](Vertex v) {
        buckets[bucket_of(v)].push_back(v);
        least = std::min(least, bucket_of(v));
    };
    for (Vertex v = 0; v < n; ++v) degrees[v] = graph.degree(v), enqueue(v);

    // The added edges, in a linked list for each vertex.
    struct Link {
        Vertex to;
        std::uint32_t next;
    };
    std::vector<Link> links(1);
    std::vector<std::uint32_t> heads(n);
    PairSet joined;

    std::vector<Vertex> order, boundary;
    order.reserve(n);
    const auto find_boundary = [&](Vertex v) {
        boundary.assign(graph.neighbours(v).begin(), graph.neighbours(v).end());
        for (std::uint32_t at = heads[v]; at != 0; at = links[at].next)
            boundary.push_back(links[at].to);
        std::erase_if(boundary, [&](Vertex u) { return degrees[u] == kGone; });
    };
    double unchecked = 0;
    for (std::size_t left = n; left > 0;) {
        while (buckets[least].empty()) ++least;
        Vertex v = buckets[least].back();
        buckets[least].pop_back();
        if (degrees[v] == kGone || bucket_of(v) != least) continue;
        const bool stuck = least > largest_boundary;
        if ((least == kMostVariables && !stuck) || joined.size() > most_pairs) return std::nullopt;

        if (least > 1 && joined.size() == 0) {  // A forest never comes to this.
            for (Vertex u = 0; u < n; ++u) {
                if (u % 16384 == 16383) job.checkpoint();
                for (const Vertex w : graph.neighbours(u)) {
                    if (u < w && degrees[u] != kGone && degrees[w] != kGone) joined.insert(u, w);
                }
            }
            work += 8.0 * joined.size();
        }
        find_boundary(v);
        if (stuck) {  // Its busiest neighbour is left out.
            find_boundary(v = std::ranges::max(boundary, {}, [&](Vertex u) { return degrees[u]; }));
        } else {
            order.push_back(v);
        }
        degrees[v] = kGone;
        --left;
        for (std::size_t i = 0; i < boundary.size() && !stuck; ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                if (!joined.insert(boundary[i], boundary[j])) continue;
                for (const auto& [from, to] :
                     {Edge{boundary[i], boundary[j]}, Edge{boundary[j], boundary[i]}}) {
                    links.push_back({to, std::exchange(heads[from], links.size())});
                    ++degrees[from];
                }
            }
        }
        for (const Vertex u : boundary) --degrees[u], enqueue(u);
        const double spent = 15 + 2.0 * boundary.size() * (stuck ? 1 : boundary.size());
        work += spent;
        if ((unchecked += spent) > 1e6) unchecked = 0, job.checkpoint();
    }
    return order;
}

// A layer is sorted by each vertex's first and last neighbour in the layer before, which keeps it
// in line across a planar graph.
std::vector<Vertex> breadth_first_order(Job& job, const Graph& graph, double& work) {
    const Vertex n = graph.vertices();
    BreadthFirst search(job, graph);
    search.farthest(search.farthest(std::views::iota(Vertex{0}, n)));
    std::vector<Vertex> order = search.reached();
    std::vector<std::pair<Vertex, Vertex>> parents(n, {n, 0});
    for (Vertex begin = 0, end = 0; begin < n; begin = end) {
        const std::uint32_t distance = search.distance(order[begin]);
        while (end < n && search.distance(order[end]) == distance) ++end;
        std::sort(order.begin() + begin, order.begin() + end, [&](Vertex u, Vertex v) {
            return std::pair(parents[u], u) < std::pair(parents[v], v);
        });
        for (Vertex i = begin; i < end; ++i) {
            if (i % 16384 == 16383) job.checkpoint();
            for (const Vertex u : graph.neighbours(order[i]))
                parents[u] = {std::min(parents[u].first, i), i};
        }
    }
    work += 4 * work_of_search(graph);
    return order;
}

std::vector<Vertex> landmark_order(Job& job, const Graph& graph, std::mt19937_64& random,
                                   double& work) {
    const Vertex n = graph.vertices();
    BreadthFirst from[] = {{job, graph}, {job, graph}};
    for (BreadthFirst& search : from) {
        const auto rotated = [n, first = random() % n](Vertex v) { return (v + first) % n; };
        search.farthest(
            search.farthest(std::views::iota(Vertex{0}, n) | std::views::transform(rotated)));
    }
    std::vector<Vertex> order = from[0].reached();
    std::ranges::stable_sort(order, {}, [&](Vertex v) {
        return std::int64_t{from[0].distance(v)} - from[1].distance(v);
    });
    work += 4 * work_of_search(graph) + 10.0 * n;
    return order;
}

}  // namespace sawtree
