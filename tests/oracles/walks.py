"""Walks on lattices, straight from the definitions, with no symmetry and no merging."""

import math
from functools import cache

import numpy as np
from scipy import sparse

DIMENSIONS = {"square": 2, "triangular": 2, "honeycomb": 2, "cubic": 3, "z4": 4, "z5": 5, "z6": 6}


def origin(lattice):
    return (0,) * DIMENSIONS[lattice]


@cache
def neighbours(lattice, v):
    if lattice == "honeycomb":  # a brick wall
        steps = [(1, 0), (-1, 0), (0, 1 if sum(v) % 2 == 0 else -1)]
    elif lattice == "triangular":  # the square lattice with one diagonal
        steps = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1)]
    else:
        steps = [tuple(s * (i == j) for j in range(len(v))) for i in range(len(v)) for s in (1, -1)]
    return [tuple(a + b for a, b in zip(v, step, strict=True)) for step in steps]


def _point(lattice, v):
    """Where a vertex lies when the lattice is drawn with equal angles."""
    x, y = v
    if lattice == "honeycomb":
        return complex(x * math.sqrt(3) / 2, 1.5 * y + (0.5 if (x + y) % 2 == 0 else 0))
    return complex(x - y / 2, y * math.sqrt(3) / 2) if lattice == "triangular" else complex(x, y)


@cache
def earlier_siblings(lattice, order, parent, v, child):
    """`order` is None for the plain tree, letters, or "turn": by turn, right before left."""
    if order is None:
        return []

    def place(u):
        before, here, after = (_point(lattice, w) for w in (parent, v, u))
        degrees = round(np.angle((after - here) / (here - before), deg=True))
        if order == "turn":
            return abs(degrees), degrees
        return order.index({0: "S", -90: "R", 90: "L"}[degrees])

    return [u for u in neighbours(lattice, v) if u != parent and place(u) < place(child)]


def next_vertices(lattice, walk, memory=math.inf, order=None):
    forbidden = set()
    for i, v in enumerate(walk[:-1]):
        loop = len(walk) - i  # the length of the loop that a step to v would close
        if loop <= memory:
            forbidden.add(v)
        if i > 0 and loop + 1 <= memory:
            forbidden.update(earlier_siblings(lattice, order, walk[i - 1], v, walk[i + 1]))
    return [u for u in neighbours(lattice, walk[-1]) if u not in forbidden]


def count_walks(lattice, length, memory=math.inf, order=None):
    walks = [(origin(lattice),)]
    counts = [1]
    for _ in range(length):
        walks = [(*w, u) for w in walks for u in next_vertices(lattice, w, memory, order)]
        counts.append(len(walks))
    return counts


def branching_matrix(lattice, memory, order=None):
    """A state is the walk's last `memory` vertices, up to translation. State 0 is the start."""
    states = [(origin(lattice),)]
    numbers = {states[0]: 0}
    edges = []
    for i, walk in enumerate(states):
        for u in next_vertices(lattice, walk, memory, order):
            shift = (u[0] + sum(u) % 2, u[1]) if lattice == "honeycomb" else u
            state = tuple(
                tuple(a - b for a, b in zip(v, shift, strict=True)) for v in (*walk, u)[-memory:]
            )
            if state not in numbers:
                numbers[state] = len(states)
                states.append(state)
            edges.append((i, numbers[state]))
    shape = (len(states), len(states))
    return sparse.csr_array(
        (np.ones(len(edges), np.int64), tuple(np.transpose(edges))), shape=shape
    )


def paths_from_start(matrix, length):
    """The exact sums of row 0 of the matrix's powers."""
    ends = np.ones(matrix.shape[0], np.int64)
    counts = [1]
    for _ in range(length):
        ends = matrix @ ends
        counts.append(int(ends[0]))
    return counts


def growth(matrix):
    """The ratio of successive sums, long after it has settled."""
    x = np.ones(matrix.shape[0])
    for _ in range(400):
        x = matrix @ (x / x.sum())
    return x.sum()
