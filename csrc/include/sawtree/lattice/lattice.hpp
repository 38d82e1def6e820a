// The seven lattices, and the trees of walks on them, as data.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace sawtree {

using Direction = unsigned;
using DirectionSet = std::uint32_t;  // bit d stands for direction d

inline constexpr unsigned kMaxDirections = 12;

template <class T>
using PerDirection = std::array<T, kMaxDirections>;

// The honeycomb has the triangular lattice's six directions, of which each vertex uses three.
//
// Directions are listed by their angle with direction 0. Those at the same angle are listed by
// their angle with the first of them, and so on. `SuffixTree` relies on that.
class Lattice {
  public:
    // "square", "triangular", "honeycomb", "cubic", "z4", "z5" or "z6".
    explicit Lattice(std::string_view name);

    unsigned directions() const { return static_cast<unsigned>(steps_.size()); }
    unsigned degree() const { return degree_; }
    bool planar() const { return steps_[0].size() == 2; }

    // Coordinates. On the triangular lattice and the honeycomb the axes are 60 degrees apart.
    const std::vector<int>& step(Direction d) const { return steps_[d]; }

    Direction opposite(Direction d) const { return opposite_[d]; }

    // The directions that can follow a step in direction `d`, without going back.
    DirectionSet onward(Direction d) const { return onward_[d]; }

    // A number that grows with the angle between two directions. Some symmetry maps one walk to
    // another exactly if all angles between their steps agree.
    unsigned angle(Direction a, Direction b) const;

    // On a planar lattice, the turn from `a` to `b`, in steps of one direction; left is positive.
    int turn(Direction a, Direction b) const;

    // How a step changes a vertex's index, in a numbering in which the vertices within `span`
    // steps of each other differ.
    PerDirection<std::int64_t> offsets(unsigned span) const;

  private:
    std::vector<std::vector<int>> steps_;
    std::vector<int> headings_;  // planar lattices: each direction's turn from direction 0
    unsigned degree_ = 0;
    PerDirection<Direction> opposite_{};
    PerDirection<DirectionSet> onward_{};
};

// The tree of self-avoiding walks on a lattice, or a Weitz tree, in which a step also blocks the
// siblings that come before it in an order.
class WalkTree {
  public:
    static WalkTree saw(Lattice lattice);

    // For planar lattices. The order is by increasing turn, right before left. On the square
    // lattice it may instead be given, as the letters S, R and L, first sibling first.
    static WalkTree weitz(Lattice lattice, std::string_view order = {});

    const Lattice& lattice() const { return lattice_; }

    // Whether the tree tells left from right, so that only rotations are its symmetries.
    bool handed() const { return !turn_order_.empty(); }

    // Like `Lattice::angle`, for the symmetries of this tree.
    unsigned angle(Direction a, Direction b) const;

    // The neighbours that a walk blocks when it enters a vertex by `in` and leaves by `out`: the
    // parent and the earlier siblings.
    DirectionSet blocked(Direction in, Direction out) const;

  private:
    WalkTree(Lattice lattice, std::vector<int> turn_order)
        : lattice_(std::move(lattice)), turn_order_(std::move(turn_order)) {}

    Lattice lattice_;
    std::vector<int> turn_order_;
};

}  // namespace sawtree
