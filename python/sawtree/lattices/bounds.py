"""Finite-memory walks (Appendix A): their branching matrix, and the bound that it proves."""

import math
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sawtree import theory
from sawtree._arguments import whole_number
from sawtree._control import ProgressOption, reporting, thread_count
from sawtree._core import lattice as core
from sawtree._rounding import digits_down, digits_up
from sawtree.lattices.catalog import Tree, find_tree
from sawtree.lattices.forecast import Size, memory_budget, require_room, scratch_directory

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Results have this many decimal places, so that what is printed is as true as what is stored.
_PLACES = 8


@dataclass(frozen=True)
class ConnectiveBound:
    """A proven bound on how fast a tree of walks grows, and the spatial mixing that follows."""

    lattice: str
    tree: str
    """With "saw", `upper` bounds the lattice's connective constant. With "weitz" it does not: it
    bounds the growth of the Weitz tree, which is smaller."""
    order: str | None
    """The order of siblings, for the square lattice's Weitz tree."""
    memory: int
    """Loops of up to this length were avoided."""
    states: int
    """The size of the matrix, after merging, and without the states that no cycle needs."""
    upper: float
    """The tree's growth rate is at most this."""
    activity: float
    """The hard-core model on the lattice has strong spatial mixing at this activity and below."""


def connective_bound(
    lattice: str,
    *,
    memory: int | None = None,
    tree: str = "saw",
    order: str | None = None,
    threads: int | None = None,
    progress: ProgressOption = None,
    scratch: str | os.PathLike[str] | None = None,
) -> ConnectiveBound:
    """Proves an upper bound on the growth of a lattice's tree of self-avoiding walks.

    Args:
        lattice: "square" ("z2"), "triangular", "honeycomb", "cubic" ("z3"), "z4", "z5" or "z6".
        memory: The longest loop that the walks avoid. A larger one gives a better bound at an
            exponential cost. The default takes under about a second.
        tree: "saw" bounds the connective constant. "weitz", on the planar lattices, bounds the
            smaller Weitz tree, and so proves mixing at a larger activity.
        order: For the square lattice's Weitz tree: straight, right and left in the order in which
            they block each other. The default, "SRL", is the paper's.
        threads: By default, the CPUs that this process may use. It never changes the result.
        progress: True for a bar, False for none, or a function that takes a `Progress`. By default
            a bar shows in a terminal or notebook after a second.
        scratch: A directory for the arrays that do not fit in RAM. Without it nothing is written.

    Raises:
        JobTooLarge: If the forecast exceeds the free RAM and scratch space.

    >>> bound = connective_bound("square", tree="weitz", memory=12)
    >>> bound.upper, bound.activity
    (2.46861731, 2.45400793)
    """
    walk_tree = find_tree(lattice, tree, order)
    memory = _memory(walk_tree, memory)
    threads = thread_count(threads)
    directory = None if scratch is None else scratch_directory(scratch)
    budget = memory_budget()
    advice = "" if directory else " (a scratch directory adds disk space)"
    require_room(walk_tree, memory, lambda size: size.peak_bytes, budget, directory, advice)

    with reporting(progress) as report:
        proven, _, states, _ = core.finite_memory_bound(
            walk_tree.in_core(), memory, budget, os.fsencode(directory or ""), threads, report
        )
    upper = float(digits_up(proven, _PLACES))  # Rounding is monotone, so still at least `proven`.
    return ConnectiveBound(
        lattice=walk_tree.lattice.name,
        tree=walk_tree.kind,
        order=walk_tree.order,
        memory=memory,
        states=states,
        upper=upper,
        activity=mixing_activity(upper),
    )


def mixing_activity(growth: float) -> float:
    """An activity strictly below the critical one for `growth`, as Theorem 1.1 requires."""
    return float(digits_down(math.nextafter(theory.critical_activity(growth), 0), _PLACES))


def branching_matrix(
    lattice: str,
    *,
    memory: int,
    tree: str = "saw",
    order: str | None = None,
    threads: int | None = None,
    progress: ProgressOption = None,
) -> "csr_array[np.int64]":
    """The matrix M whose spectral radius `connective_bound` bounds, for the same arguments.

    M[i, j] is the number of children in state j of a walk in state i. State 0 is the walk of no
    steps, so row 0 of M^n sums to the number of walks of length n with this memory. M includes the
    states that only short or doomed walks visit, so it is larger than `ConnectiveBound.states`.

    >>> matrix = branching_matrix("square", memory=4)
    >>> int(np.linalg.matrix_power(matrix.toarray(), 4)[0].sum())
    100
    """
    from scipy.sparse import csr_array

    walk_tree = find_tree(lattice, tree, order)
    memory = _memory(walk_tree, memory)
    threads = thread_count(threads)
    budget = memory_budget()
    require_room(walk_tree, memory, _matrix_bytes, budget)
    with reporting(progress) as report:
        counts, columns, row_starts = core.branching_matrix(
            walk_tree.in_core(), memory, budget, threads, report
        )
    states = len(row_starts) - 1
    return csr_array((counts, columns, row_starts), shape=(states, states))


def _memory(tree: Tree, memory: int | None) -> int:
    if memory is None:
        return tree.lattice.default_memory
    return whole_number("memory", memory, least=2)


def _matrix_bytes(size: Size) -> float:
    """Untrimmed, there are up to three times the states; each has a row start and its entries."""
    return 3 * size.states * (6 + 12 * size.growth)
