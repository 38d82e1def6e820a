#include "graph/elimination_order.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

namespace sawtree {

// The next vertex is the one on the most short paths: its remaining degree squared, times the
// number of ways to go on from its neighbours. Scores only fall, so a vertex waits in the bucket of
// the score that it last had, and is scored again when its turn comes.
std::vector<Vertex> elimination_order(Job& job, const Graph& graph) {
    constexpr std::uint32_t kDeleted = ~0u, kLargestScanned = 16;
    LargeVector<std::uint32_t> degrees(graph.vertices());
    for (Vertex v = 0; v < graph.vertices(); ++v) degrees[v] = graph.degree(v);

    // The leading bits of a float make eight buckets for each doubling.
    const auto bucket_of = [&](Vertex v) {
        const float degree = degrees[v];
        float onward = degree * degree;  // for a hub, whose neighbours are too many to ask often
        if (degrees[v] <= kLargestScanned) {
            onward = 0;
            for (const Vertex u : graph.neighbours(v)) {
                if (degrees[u] != kDeleted) onward += std::min(degrees[u] - 1, kLargestScanned);
            }
        }
        const float score = 1 + degree * degree * onward;
        return (std::bit_cast<std::uint32_t>(score) - std::bit_cast<std::uint32_t>(1.0f)) >> 20;
    };
    std::vector<std::vector<Vertex>> buckets;
    for (Vertex v = 0; v < graph.vertices(); ++v) {
        if (v % 4096 == 0) job.checkpoint();
        const std::size_t bucket = bucket_of(v);
        if (bucket >= buckets.size()) buckets.resize(bucket + 1);
        buckets[bucket].push_back(v);
    }

    std::vector<Vertex> order;
    order.reserve(graph.vertices());
    for (; !buckets.empty(); buckets.pop_back()) {
        auto& waiting = buckets.back();
        for (std::size_t i = 0; i < waiting.size(); ++i) {
            if (i % 4096 == 4095) job.checkpoint();
            if (i + 16 < waiting.size()) {
                graph.prefetch_row(waiting[i + 16]);
                for (const Vertex u : graph.neighbours(waiting[i + 8]) | std::views::take(4)) {
                    __builtin_prefetch(&degrees[u]);
                }
            }
            const Vertex v = waiting[i];
            if (const std::size_t bucket = bucket_of(v); bucket + 1 < buckets.size()) {
                buckets[bucket].push_back(v);
                continue;
            }
            order.push_back(v);
            degrees[v] = kDeleted;
            for (const Vertex u : graph.neighbours(v)) degrees[u] -= degrees[u] != kDeleted;
        }
    }
    return order;
}

}  // namespace sawtree
