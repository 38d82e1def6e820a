#include "sawtree/input/merge_edges.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

namespace sawtree {
namespace {

// Each pair costs one cache miss, so slots are fetched this many pairs ahead.
constexpr std::size_t lookahead = 16;
constexpr std::size_t pairs_per_checkpoint = 1 << 14;

// A slot holds an edge's key, and in these bits the directions in which the edge has been seen.
constexpr std::uint64_t upward = 1, downward = 2;

std::uint64_t edge_key(std::uint64_t u, std::uint64_t v) {
    return std::min(u, v) << 33 | std::max(u, v) << 2;
}

// The home of a key among `slots` slots, which are at most 2^32.
std::size_t home(std::uint64_t key, std::size_t slots) {
    key *= 0x9e3779b97f4a7c15;
    key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
    return (key >> 32) * slots >> 32;
}

}  // namespace

MergedEdges merge_edges(std::span<std::uint32_t> ends, const Control& control) {
    const std::size_t pairs = ends.size() / 2;
    if (pairs >> 31 != 0) throw std::invalid_argument("a graph may list fewer than 2^31 edges");
    const std::size_t slots = pairs + pairs / 2 + 1;

    // calloc leaves the zeroing to the first touch of each page, between checkpoints.
    const std::unique_ptr<std::uint64_t[], void (*)(void*)> table(
        static_cast<std::uint64_t*>(std::calloc(slots, sizeof(std::uint64_t))), std::free);
    if (!table) throw std::bad_alloc();

    Job job(control);
    MergedEdges counts;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
        if (pair % pairs_per_checkpoint == 0) job.checkpoint();
        if (const std::size_t ahead = pair + lookahead; ahead < pairs) {
            __builtin_prefetch(&table[home(edge_key(ends[2 * ahead], ends[2 * ahead + 1]), slots)]);
        }
        const std::uint32_t u = ends[2 * pair], v = ends[2 * pair + 1];
        if (u == v) {
            ++counts.loops;
            continue;
        }
        const std::uint64_t key = edge_key(u, v), direction = u < v ? upward : downward;
        std::size_t slot = home(key, slots);
        while (table[slot] != 0 && (table[slot] & ~(upward | downward)) != key) {
            if (++slot == slots) slot = 0;
        }
        if (table[slot] == 0) {
            ends[2 * counts.kept] = u;
            ends[2 * counts.kept + 1] = v;
            ++counts.kept;
        } else {
            ++(table[slot] & direction ? counts.repeated : counts.reversed);
        }
        table[slot] |= key | direction;
    }
    return counts;
}

}  // namespace sawtree
