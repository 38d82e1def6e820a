"""Checks that every walk that can go on for ever is a path of the automaton.

States are checked in batches. A *board* holds one set of cells for each state of a batch: it has a
row for each cell and a bit for each state, so `&`, `|` and `~` act on all the sets at once.
"""

from collections.abc import Iterator

import numpy as np

from sawtree.lattices.checker.file import LARGEST_COORDINATE, STEPS, Array, Data, require

_BATCH = 8192


class Ball:
    """The vertices around the origin, numbered layer by layer. The origin is 0.

    The last layer is never blocked and counts as joined to infinity. That can only make a closure
    smaller, so no proof depends on the radius.
    """

    def __init__(self, lattice: str, cells: Array) -> None:
        steps = STEPS[lattice]
        numbers = {(0,) * len(steps[0]): 0}
        self.layers: list[slice] = []
        neighbours: list[list[int]] = []
        wanted = np.zeros([2 * LARGEST_COORDINATE + 1] * len(steps[0]), bool)
        wanted[tuple(cells.T + LARGEST_COORDINATE)] = True
        missing = {tuple(cell) for cell in (np.argwhere(wanted) - LARGEST_COORDINATE).tolist()}
        spare_layers = 4
        while spare_layers:
            require(len(self.layers) < 8 * LARGEST_COORDINATE, "a cell is no vertex of the lattice")
            sign = -1 if lattice == "honeycomb" and len(self.layers) % 2 else 1
            layer = list(numbers)[len(neighbours) :]
            self.layers.append(slice(len(neighbours), len(numbers)))
            for vertex in layer:
                around = (
                    tuple(x + sign * s for x, s in zip(vertex, step, strict=True)) for step in steps
                )
                neighbours.append([numbers.setdefault(u, len(numbers)) for u in around])
            missing -= set(layer)
            spare_layers -= not missing
        self.neighbours = np.array(neighbours)
        self.inner = len(neighbours)
        self.size = len(numbers)
        self.points = np.array(list(numbers))
        self._radius = len(self.layers)
        self._numbers = np.full([2 * self._radius + 1] * len(steps[0]), self.size - 1, np.int32)
        self._numbers[tuple(self.points.T)] = np.arange(self.size)

    def number(self, points: Array) -> Array:
        """Each point's number, or that of a cell in the last layer if it is not in the ball."""
        # Negative indices count from the end. What is clipped is not in an inner layer.
        return np.asarray(
            self._numbers[tuple(points.astype(int).clip(-self._radius, self._radius).T)]
        )

    def board(self, cells: Array, states: Array) -> Array:
        """The board on which each of `states` has the matching one of `cells`."""
        board = np.zeros((self.size, _BATCH // 8), np.uint8)
        np.bitwise_or.at(board.ravel(), cells * (_BATCH // 8) + states // 8, _bit(states))
        return board

    def escapes(self, blocked: Array) -> Array:
        """The cells from which a path that avoids `blocked` leads to the last layer."""
        reached = np.zeros_like(blocked)
        reached[self.inner :] = 255
        while True:
            before = reached.copy()
            for layer in reversed(self.layers):
                beside = np.bitwise_or.reduce(reached[self.neighbours[layer]], axis=1)
                reached[layer] = beside & ~blocked[layer]
            if np.array_equal(reached, before):
                return reached

    def enterable(self, blocked: Array, head: Array) -> Array:
        """The complement of the closure: the head, and what is neither cut off nor a dead end."""
        free = self.escapes(blocked | head) | head
        while True:
            before = free.copy()
            for layer in self.layers:
                one = two = np.zeros_like(free[layer])
                for beside in free[self.neighbours[layer].T]:
                    one, two = one | beside, two | (one & beside)
                free[layer] &= two | head[layer]
            if np.array_equal(free, before):
                return free


def check_automaton(data: Data) -> Iterator[slice]:
    """Checks the start and every transition. Yields each batch of states once it has passed."""
    lattice, weitz = str(data["lattice"]), str(data["tree"]) == "weitz"
    steps = np.array(STEPS[lattice])
    starts = data["cell_starts"]

    # A linear map that permutes the origin's neighbours is an automorphism that fixes the origin.
    for matrix in data["symmetries"]:
        images = (steps @ matrix.T).tolist()
        require(sorted(images) == sorted(steps.tolist()), "a symmetry is not one of the lattice")
    start = data["cells"][starts[0] : starts[1]].tolist()
    require(len(start) == 1 and start[0] in steps.tolist(), "the start is not the parent alone")

    ball = Ball(lattice, data["cells"])

    # The map c -> step - M c is an automorphism that takes the origin to the new head. So
    # seen[move, frame, c] is where a successor's cell c lies, as seen from the state before.
    seen = np.array(
        [[ball.number(u - ball.points @ m.T) for m in data["symmetries"]] for u in steps]
    )

    def cells_of(states: Array) -> tuple[Array, Array]:
        """All their cells, and for each cell the place of its state in `states`."""
        sizes = starts[states + 1] - starts[states]
        owners = np.repeat(np.arange(len(states)), sizes)
        offsets = starts[states] - (np.cumsum(sizes) - sizes)
        return ball.number(data["cells"][offsets[owners] + np.arange(len(owners))]), owners

    for first in range(0, len(data["moves"]), _BATCH):
        batch = slice(first, min(first + _BATCH, len(data["moves"])))
        everyone = np.arange(batch.stop - first)
        blocked = ball.board(*cells_of(first + everyone))
        blocked[0] = 255
        listed = np.zeros_like(blocked)
        for moves, successors, frames in zip(
            data["moves"][batch].T,
            data["successors"][batch].T,
            data["frames"][batch].T,
            strict=True,
        ):
            parents = np.flatnonzero(moves >= 0)
            head = ball.board(ball.neighbours[0][moves[parents]], parents)
            require(not (head & listed).any(), "a state lists a child twice")
            free = ball.enterable(blocked, head)
            claimed, owners = cells_of(successors[parents])
            owners = parents[owners]
            claimed = seen[moves[owners], frames[owners], claimed]
            require(~_has(free, claimed, owners), "a successor blocks a cell that is free")
            listed |= head
            if weitz:
                blocked |= head

        unlisted = ball.escapes(blocked) & ~listed
        for neighbour in ball.neighbours[0]:
            require(~_has(unlisted, neighbour, everyone), "a child is missing")
        yield batch


def _bit(states: Array) -> Array:
    return np.asarray(1 << states % 8, np.uint8)


def _has(board: Array, cells: Array, states: Array) -> Array:
    return np.asarray(board[cells, states // 8] & _bit(states) != 0)
