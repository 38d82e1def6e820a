#include "sawtree/lattice/lattice.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace sawtree {
namespace {

// +e1, ..., +ed, -ed, ..., -e1.
std::vector<std::vector<int>> cartesian_steps(unsigned dimension) {
    std::vector<std::vector<int>> steps(2 * dimension, std::vector<int>(dimension));
    for (unsigned axis = 0; axis < dimension; ++axis) {
        steps[axis][axis] = 1;
        steps[2 * dimension - 1 - axis][axis] = -1;
    }
    return steps;
}

}  // namespace

Lattice::Lattice(std::string_view name) {
    if (name == "square") {
        steps_ = cartesian_steps(2);
        headings_ = {0, 1, -1, 2};
    } else if (name == "triangular" || name == "honeycomb") {
        steps_ = {{1, 0}, {0, 1}, {1, -1}, {-1, 1}, {0, -1}, {-1, 0}};  // axes 60 degrees apart
        headings_ = {0, 1, -1, 2, -2, 3};
    } else if (name == "cubic") {
        steps_ = cartesian_steps(3);
    } else if (name == "z4" || name == "z5" || name == "z6") {
        steps_ = cartesian_steps(name[1] - '0');
    } else {
        throw std::invalid_argument("unknown lattice " + std::string(name));
    }
    for (Direction a = 0; a < directions(); ++a) {
        for (Direction b = 0; b < directions(); ++b) {
            if (std::ranges::equal(steps_[a], steps_[b], [](int x, int y) { return x == -y; })) {
                opposite_[a] = b;
            } else if (name != "honeycomb" || angle(a, b) == 1) {
                onward_[a] |= 1u << b;
            }
        }
    }
    degree_ = std::popcount(onward_[0]) + 1;
}

unsigned Lattice::angle(Direction a, Direction b) const {
    if (planar()) return std::abs(turn(a, b));
    return a == b ? 0 : b == opposite(a) ? 2 : 1;
}

int Lattice::turn(Direction a, Direction b) const {
    const int full = static_cast<int>(directions());
    const int left = (headings_[b] - headings_[a] + full) % full;
    return left > full / 2 ? left - full : left;
}

PerDirection<std::int64_t> Lattice::offsets(unsigned span) const {
    PerDirection<std::int64_t> offsets{};
    for (Direction d = 0; d < directions(); ++d) {
        for (const int coordinate : steps_[d]) offsets[d] = offsets[d] * (span + 1) + coordinate;
    }
    return offsets;
}

WalkTree WalkTree::saw(Lattice lattice) {
    return {std::move(lattice), {}};
}

WalkTree WalkTree::weitz(Lattice lattice, std::string_view order) {
    if (!lattice.planar()) throw std::invalid_argument("the Weitz tree needs a planar lattice");
    if (order.empty()) return {std::move(lattice), {0, -1, 1, -2, 2}};
    if (lattice.degree() != 4 || !std::ranges::is_permutation(order, std::string_view("SRL"))) {
        throw std::invalid_argument(
            "an order is S, R and L in any sequence, on the square lattice");
    }
    std::vector<int> turns;
    for (const char letter : order) turns.push_back(letter == 'S' ? 0 : letter == 'L' ? 1 : -1);
    return {std::move(lattice), std::move(turns)};
}

unsigned WalkTree::angle(Direction a, Direction b) const {
    const unsigned angle = lattice_.angle(a, b);
    return handed() ? 2 * angle + (lattice_.turn(a, b) < 0) : angle;
}

DirectionSet WalkTree::blocked(Direction in, Direction out) const {
    DirectionSet blocked = 1u << lattice_.opposite(in);
    if (!handed()) return blocked;
    const auto place = [&](Direction d) {
        return std::ranges::find(turn_order_, lattice_.turn(in, d));
    };
    for (Direction d = 0; d < lattice_.directions(); ++d) {
        if ((lattice_.onward(in) >> d & 1) && place(d) < place(out)) blocked |= 1u << d;
    }
    return blocked;
}

}  // namespace sawtree
