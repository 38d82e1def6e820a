// The tables of a sweep, and the memory that they take turns to use.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "sawtree/support/large_vector.hpp"

namespace sawtree {

// Fresh pages cost more than a step does, so blocks are used again. Their sizes are powers of two.
class BlockPool {
  public:
    struct GiveBack {
        BlockPool* pool;
        void* allocation;
        unsigned doublings;
        void operator()(void*) const { pool->idle_[doublings].push_back(allocation); }
    };
    using Block = std::unique_ptr<void, GiveBack>;

    BlockPool() = default;
    BlockPool(const BlockPool&) = delete;
    ~BlockPool() { release(0, idle_.size()); }

    // Its contents are arbitrary.
    Block take(std::size_t bytes) {
        unsigned doublings = std::bit_width(std::max(bytes, kAlignment) - 1);
        if (doublings >= idle_.size() - 1) throw std::bad_alloc();
        if (doublings >= kLarge && idle_[doublings].empty()) {
            const bool has_larger = !idle_[doublings + 1].empty();
            has_larger ? void(++doublings) : release(kLarge, doublings);
        }
        auto& idle = idle_[doublings];
        if (idle.empty()) {
            if (++made_[doublings] > idle.capacity()) idle.reserve(2 * made_[doublings]);
            idle.push_back(LargeAllocator<char>().allocate(bytes_of(doublings)));
        }
        void *const allocation = idle.back(), *aligned = allocation;
        idle.pop_back();
        std::size_t room = bytes_of(doublings);
        return Block(std::align(kAlignment, bytes, aligned, room), {this, allocation, doublings});
    }

  private:
    static constexpr std::size_t kAlignment = 64;
    static constexpr unsigned kLarge = 22;

    static std::size_t bytes_of(unsigned doublings) {
        return (std::size_t{1} << doublings) + kAlignment;
    }

    void release(unsigned from, unsigned to) {
        for (; from < to; idle_[from++].clear()) {
            for (void* allocation : idle_[from]) release_zeros(allocation, bytes_of(from));
        }
    }

    std::array<std::vector<void*>, 48> idle_;  // with room for all, so giving back cannot fail
    std::array<std::size_t, 48> made_{};
};

template <class Cell>
struct Table {
    BlockPool::Block block;
    std::size_t width = 1;   // cells for each state
    std::int64_t scale = 0;  // its meaning is the arithmetic's

    Cell* at(std::size_t state) const { return static_cast<Cell*>(block.get()) + state * width; }
};

}  // namespace sawtree
