#include "sawtree/lattice/walk_counts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

#include "lattice/bearings.hpp"
#include "sawtree/support/workspace.hpp"

namespace sawtree {
namespace {

// Enough for an even load and a steady progress bar.
constexpr std::size_t kMostSubtrees = 4096;
constexpr unsigned kNodesPerCheckpoint = 1 << 14;

// One walk, standing for all its images under the lattice's symmetries.
struct Walk {
    std::int64_t head;
    std::uint32_t bearing;
    unsigned length;
    std::uint64_t copies;
};

struct Subtree {
    Walk root;
    std::vector<std::int64_t> path;  // the vertices before the head
};

template <unsigned Moves>
struct Geometry {
    std::vector<Bearing> bearings;
    PerDirection<std::int64_t> offsets;
    PerDirection<std::array<Direction, Moves>> onward{};
    std::int64_t reach;  // the largest index of a vertex

    Geometry(const Lattice& lattice, unsigned length)
        : bearings(list_bearings(WalkTree::saw(lattice), length)),
          offsets(lattice.offsets(length + 1)),
          reach(std::ranges::max(offsets) * (length + 1)) {
        for (Direction d = 0; d < lattice.directions(); ++d) {
            DirectionSet left = lattice.onward(d);
            for (Direction& next : onward[d]) {
                next = std::countr_zero(left);
                left &= left - 1;
            }
        }
    }
};

// One thread's depth-first search. The last `Tail` steps are too few to close a loop among
// themselves, so they are counted with no marking and no branch.
template <unsigned Moves, unsigned Tail>
class Counter {
  public:
    Counter(Workspace& workspace, const Geometry<Moves>& geometry, unsigned length)
        : job_(workspace.job()),
          geometry_(geometry),
          length_(length),
          grid_(workspace.zeros<std::uint8_t>(2 * geometry.reach + 1)),
          visited_(grid_.get() + geometry.reach) {}

    // The walks found so far below the subtrees' roots, by length.
    std::uint64_t count(unsigned length) const { return counts_[length]; }

    // Appends the subtrees directly below `subtree`.
    void divide(const Subtree& subtree, std::vector<Subtree>& parts) {
        std::vector<std::int64_t> path = subtree.path;
        path.push_back(subtree.root.head);
        mark(path, 1);
        extend(subtree.root, [&](const Walk& longer) { parts.push_back({longer, path}); });
        mark(path, 0);
    }

    void explore(const Subtree& subtree) {
        mark(subtree.path, 1);
        descend(subtree.root);
        mark(subtree.path, 0);
    }

  private:
    void mark(const std::vector<std::int64_t>& path, std::uint8_t value) {
        for (const std::int64_t vertex : path) visited_[vertex] = value;
    }

    template <class Visit>
    void extend(const Walk& walk, const Visit& visit) {
        const auto& steps = geometry_.bearings[walk.bearing].steps;
        unsigned open = 0;
        for (unsigned j = 0; j < Moves; ++j) {
            const bool free = !visited_[walk.head + geometry_.offsets[steps[j].direction]];
            open |= (free & (steps[j].copies != 0)) << j;
        }
        for (; open != 0; open &= open - 1) {
            const auto& step = steps[std::countr_zero(open)];
            const Walk longer{walk.head + geometry_.offsets[step.direction], step.next,
                              walk.length + 1, walk.copies * step.copies};
            counts_[longer.length] += longer.copies;
            visit(longer);
        }
    }

    void descend(const Walk& walk) {
        if (walk.length == length_) return;
        if (++nodes_ % kNodesPerCheckpoint == 0) job_.checkpoint();
        visited_[walk.head] = 1;
        if (walk.length + Tail + 1 == length_) {
            extend(walk, [&](const Walk& longer) { finish(longer); });
        } else {
            extend(walk, [&](const Walk& longer) { descend(longer); });
        }
        visited_[walk.head] = 0;
    }

    [[gnu::flatten]] void finish(const Walk& walk) {
        std::array<unsigned, Tail> found{};
        count_tail<0>(visited_ + walk.head, geometry_.bearings[walk.bearing].heading, 1, found);
        for (unsigned i = 0; i < Tail; ++i) counts_[walk.length + 1 + i] += walk.copies * found[i];
    }

    template <unsigned Step>
    void count_tail(const std::uint8_t* head, Direction heading, unsigned open,
                    std::array<unsigned, Tail>& found) const {
        unsigned taken = 0;
        for (const Direction d : geometry_.onward[heading]) {
            const std::uint8_t* next = head + geometry_.offsets[d];
            taken += *next;
            if constexpr (Step + 1 < Tail) count_tail<Step + 1>(next, d, open & ~*next, found);
        }
        found[Step] += (Moves - taken) & -open;
    }

    Job& job_;
    const Geometry<Moves>& geometry_;
    unsigned length_;
    Array<std::uint8_t> grid_;
    std::uint8_t* visited_;
    unsigned nodes_ = 0;
    std::array<std::uint64_t, 64> counts_{};
};

template <unsigned Moves, unsigned Tail>
void enumerate(Job& job, const Lattice& lattice, std::vector<std::uint64_t>& counts) {
    const unsigned length = counts.size() - 1;
    const Geometry<Moves> geometry(lattice, length);
    Workspace workspace(job, {});
    std::vector<std::unique_ptr<Counter<Moves, Tail>>> counters(
        std::min<std::size_t>(job.control().threads, kMostSubtrees));
    const auto counter_of = [&](unsigned worker) -> auto& {
        auto& counter = counters[worker];
        if (!counter) counter = std::make_unique<Counter<Moves, Tail>>(workspace, geometry, length);
        return *counter;
    };

    counts[1] = lattice.degree();
    std::vector<Subtree> subtrees{{{geometry.offsets[0], 0, 1, counts[1]}, {0}}};
    // A subtree that cannot have 100,000 walks is not worth dividing.
    for (unsigned steps = 1; std::pow(Moves, length - steps) > 1e5; ++steps) {
        if (subtrees.size() >= kMostSubtrees) break;
        std::vector<Subtree> parts;
        for (const Subtree& subtree : subtrees) counter_of(0).divide(subtree, parts);
        subtrees = std::move(parts);
    }
    job.parallel_for(subtrees.size(), Moves + 1, [&](std::size_t i, unsigned worker) {
        counter_of(worker).explore(subtrees[i]);
        job.report(static_cast<double>(i) / subtrees.size());
    });
    for (const auto& counter : counters) {
        for (unsigned l = 2; counter && l <= length; ++l) counts[l] += counter->count(l);
    }
}

}  // namespace

std::vector<std::uint64_t> count_walks(const Lattice& lattice, unsigned length,
                                       const Control& control) {
    if (lattice.degree() * std::pow(lattice.degree() - 1, length - 1.0) >= 0x1p63) {
        throw std::invalid_argument("the walks of this length are too many to count");
    }
    Job job(control);
    job.begin_stage("counting walks", 1);
    std::vector<std::uint64_t> counts(length + 1);
    counts[0] = 1;
    if (length == 0) return counts;
    with_move_count(lattice, [&](auto moves) {
        // Below the shortest loop: 6 on the honeycomb, 4 on the square lattice, 3 or more
        // elsewhere.
        constexpr unsigned kTail = moves() == 2 ? 4 : moves() == 3 ? 3 : 2;
        enumerate<moves(), kTail>(job, lattice, counts);
    });
    return counts;
}

}  // namespace sawtree
