"""Walks that can go on for ever, followed through a certificate on the real lattice.

Sets of coordinates only: no closure, no boards. A walk is drawn in the plane or in space, and a
state comes with the isometry that places it there.
"""

import numpy as np

STEPS = {  # as docs/certificates.md lists them
    "square": [(1, 0), (0, 1), (0, -1), (-1, 0)],
    "triangular": [(1, 0), (0, 1), (1, -1), (-1, 1), (0, -1), (-1, 0)],
    "honeycomb": [(1, 0), (-1, 1), (0, -1)],
    "cubic": [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, -1), (0, -1, 0), (-1, 0, 0)],
}


def neighbours(lattice, v):
    sign = -1 if lattice == "honeycomb" and (v[0] - v[1]) % 3 else 1
    return [tuple(x + sign * s for x, s in zip(v, step, strict=True)) for step in STEPS[lattice]]


def can_escape(lattice, start, blocked):
    """Whether a path from `start` that avoids `blocked` leaves their bounding box."""
    far = max(abs(x) for v in blocked for x in v)
    stack, seen = [start], {start}
    while stack and start not in blocked:
        v = stack.pop()
        if max(map(abs, v)) > far:
            return True
        fresh = [u for u in neighbours(lattice, v) if u not in seen and u not in blocked]
        seen.update(fresh)
        stack += fresh
    return False


def follow_walks(arrays, length, choose=lambda children: children):
    """Counts the walks after the first step that can escape, by length, in the certificate's tree.

    Fails if one of them is no path of the automaton. `choose` may select among a walk's children.
    """
    lattice, weitz = str(arrays["lattice"]), str(arrays["tree"]) == "weitz"
    steps = np.array(STEPS[lattice])
    counts = [0] * (length + 1)

    def visit(state, head, turn, blocked, depth):
        counts[depth] += 1
        if depth == length:
            return
        blocked = blocked | {head}
        unlisted = set(neighbours(lattice, head))
        children = []
        rows = (arrays[name][state] for name in ("moves", "successors", "frames"))
        for move, successor, frame in zip(*rows, strict=True):
            if move < 0:
                continue
            child = tuple((head + turn @ steps[move]).tolist())
            unlisted.remove(child)
            if can_escape(lattice, child, blocked):
                children.append((successor, child, -turn @ arrays["symmetries"][frame], blocked))
            if weitz:
                blocked = blocked | {child}
        assert not any(can_escape(lattice, u, blocked) for u in unlisted), "a walk is missing"
        for child in choose(children):
            visit(*child, depth + 1)

    parent = tuple(arrays["cells"][0].tolist())
    visit(0, (0,) * len(parent), np.eye(len(parent), dtype=int), {parent}, 0)
    return counts
