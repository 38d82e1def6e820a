// A depth-first search lists each walk's beginning, up to symmetry. Its last steps are not
// searched: the thousands of ways to take them are listed once, and tested 64 to a word.
#include "sawtree/lattice/walk_counts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "lattice/bearings.hpp"
#include "support/cpu.hpp"

namespace sawtree {
namespace {

// Enough for an even load and a steady progress bar.
constexpr std::size_t kMostSubtrees = 4096;
constexpr unsigned kWalksPerCheckpoint = 1 << 12;

// Longer tails save more of the search, until their table outgrows the second-level cache.
constexpr double kMostTails = 8192;

// Longer walks could be too many for 64 bits on every lattice.
constexpr unsigned kLongest = 62;

// Vertices, numbered by `Lattice::offsets`.
using Path = std::vector<std::int64_t>;

bool visits(const Path& path, std::int64_t vertex) {
    return std::ranges::find(path, vertex) != path.end();
}

// The self-avoiding ways to go on for some steps from a head that was entered in one direction.
class Tails {
  public:
    Tails(const Lattice& lattice, const PerDirection<std::int64_t>& offsets, Direction heading,
          unsigned steps)
        : reach_(std::ranges::max(offsets) * steps),
          row_of_(2 * reach_ + 1),
          width_(1 + static_cast<std::size_t>(std::pow(lattice.degree() - 1, steps)) / kBlockBits),
          rows_(width_) {
        Path tail{0};
        list(lattice, offsets, heading, steps, tail);
    }

    // How many of them avoid the path, whose last vertex is the head.
    std::uint64_t avoiding(const Path& path) const {
        std::array<const Block*, kLongest + 1> rows;
        std::size_t near = 0;
        for (const std::int64_t vertex : path) {
            const auto cell = static_cast<std::size_t>(vertex - path.back() + reach_);
            const std::size_t row = cell < row_of_.size() ? row_of_[cell] : 0;
            rows[near] = &rows_[row * width_];
            near += row != 0;
        }
        std::uint64_t left = count_;
        for (std::size_t block = 0; block * kBlockBits < count_; ++block) {
            Block hit{};
            for (std::size_t i = 0; i < near; ++i) {
                for (unsigned w = 0; w < kBlockWords; ++w) hit.words[w] |= rows[i][block].words[w];
            }
            for (const std::uint64_t word : hit.words) left -= std::popcount(word);
        }
        return left;
    }

  private:
    static constexpr unsigned kBlockWords = 16;
    static constexpr unsigned kBlockBits = 64 * kBlockWords;

    struct alignas(64) Block {
        std::uint64_t words[kBlockWords];
    };

    void list(const Lattice& lattice, const PerDirection<std::int64_t>& offsets, Direction heading,
              unsigned steps, Path& tail) {
        if (tail.size() > steps) return add(tail);
        for (DirectionSet left = lattice.onward(heading); left != 0; left &= left - 1) {
            const Direction d = std::countr_zero(left);
            if (visits(tail, tail.back() + offsets[d])) continue;
            tail.push_back(tail.back() + offsets[d]);
            list(lattice, offsets, d, steps, tail);
            tail.pop_back();
        }
    }

    void add(const Path& tail) {
        for (std::size_t i = 1; i < tail.size(); ++i) {
            std::uint16_t& row = row_of_[tail[i] + reach_];
            if (row == 0) {
                row = rows_.size() / width_;
                rows_.resize(rows_.size() + width_);
            }
            Block& block = rows_[row * width_ + count_ / kBlockBits];
            block.words[count_ % kBlockBits / 64] |= std::uint64_t{1} << count_ % 64;
        }
        ++count_;
    }

    // A cell's row has a bit for each tail that visits it. Row 0 stands for the cells with none.
    std::int64_t reach_;
    std::vector<std::uint16_t> row_of_;
    std::size_t width_;
    std::vector<Block> rows_;
    std::size_t count_ = 0;
};

// One walk, standing for all its images under the lattice's symmetries.
struct Walk {
    Path path;
    std::uint32_t bearing;
    std::uint64_t copies;
};

using Counts = std::array<std::uint64_t, kLongest + 1>;

class Enumeration {
  public:
    Enumeration(Job& job, const Lattice& lattice, unsigned length)
        : job_(job),
          moves_(lattice.degree() - 1),
          tail_(std::min<unsigned>(length / 2, std::log(kMostTails + 0.5) / std::log(moves_))),
          depth_(std::max(length - tail_, 1u)),
          bearings_(list_bearings(WalkTree::saw(lattice), depth_)),
          offsets_(lattice.offsets(length + 1)) {
        for (Direction d = 0; d < lattice.directions(); ++d) {
            tails_.emplace_back(lattice, offsets_, d, tail_);
        }
    }

    Counts run() const {
        std::vector<Counts> counts(1);
        std::vector<Walk> roots{{{0, offsets_[0]}, 0, moves_ + 1}};
        // A subtree that cannot have a thousand walks is not worth dividing.
        for (unsigned steps = 1; std::pow(moves_, depth_ - steps) > 1e3; ++steps) {
            if (roots.size() >= kMostSubtrees) break;
            for (Walk& walk : std::exchange(roots, {})) {
                tally(walk, counts[0]);
                extend(walk, [&] { roots.push_back(walk); });
            }
        }
        counts.resize(1 + roots.size());
        job_.parallel_for(roots.size(), moves_ + 1, [&](std::size_t i, unsigned) {
            Walk walk = roots[i];
            unsigned walks = 0;
            descend(walk, counts[1 + i], walks);
            job_.report(static_cast<double>(i) / roots.size());
        });
        Counts total{1};
        for (const Counts& part : counts) {
            for (unsigned l = 1; l <= kLongest; ++l) total[l] += part[l];
        }
        return total;
    }

  private:
    // Counts the walk with each tail, and by itself if it is too short to have a tail in it.
    void tally(const Walk& walk, Counts& counts) const {
        const std::size_t length = walk.path.size() - 1;
        const Tails& tails = tails_[bearings_[walk.bearing].heading];
        if (length <= tail_) counts[length] += walk.copies;
        counts[length + tail_] +=
            walk.copies * run_on_cpu(job_, [&](auto) { return tails.avoiding(walk.path); });
    }

    // Makes the walk each of its children in turn, for `visit`, and then restores it.
    template <class Visit>
    void extend(Walk& walk, const Visit& visit) const {
        const std::uint32_t bearing = walk.bearing;
        const std::uint64_t copies = walk.copies;
        for (unsigned j = 0; j < moves_; ++j) {
            const Bearing::Step& step = bearings_[bearing].steps[j];
            const std::int64_t next = walk.path.back() + offsets_[step.direction];
            if (step.copies == 0 || visits(walk.path, next)) continue;
            walk.path.push_back(next);
            walk.bearing = step.next;
            walk.copies = copies * step.copies;
            visit();
            walk.path.pop_back();
        }
        walk.bearing = bearing;
        walk.copies = copies;
    }

    void descend(Walk& walk, Counts& counts, unsigned& walks) const {
        if (++walks % kWalksPerCheckpoint == 0) job_.checkpoint();
        tally(walk, counts);
        if (walk.path.size() <= depth_) extend(walk, [&] { descend(walk, counts, walks); });
    }

    Job& job_;
    unsigned moves_;
    unsigned tail_;   // the steps that are not searched
    unsigned depth_;  // and those that are
    std::vector<Bearing> bearings_;
    PerDirection<std::int64_t> offsets_;
    std::vector<Tails> tails_;  // by heading
};

}  // namespace

std::vector<std::uint64_t> count_walks(const Lattice& lattice, unsigned length,
                                       const Control& control) {
    if (lattice.degree() * std::pow(lattice.degree() - 1, length - 1.0) >= 0x1p63) {
        throw std::invalid_argument("the walks of this length are too many to count");
    }
    Job job(control);
    job.begin_stage("counting walks", 1);
    const Counts counts = Enumeration(job, lattice, length).run();
    return {counts.begin(), counts.begin() + length + 1};
}

}  // namespace sawtree
