"""A proven bound on the spectral radius of any non-negative matrix.

The search for a vector x is heuristic. The bound is max (Mx)_i / x_i, evaluated with every
operation rounded up, and that holds for any positive x (Collatz and Wielandt).
"""

import math
import warnings
from typing import Any

import numpy as np

from sawtree._control import ProgressOption, Report, reporting, thread_count
from sawtree._core import lattice as core
from sawtree._rounding import float_up
from sawtree.lattices.matrices import Floats, Indices, Matrix, irreducible_blocks

# The search ends when it has the radius within this share. Rounding in long rows can prevent
# that, so only a gap above the second share is worth a warning.
_TOLERANCE = 1e-12
_LOOSE = 1e-9

# Power iteration runs in rounds, and gives up after this many products or rounds, whichever is
# later. Most matrices need one round.
_SWEEPS_PER_ROUND = 256
_MOST_PRODUCTS = 1e10
_MOST_ROUNDS = 4

# Matrices on which it is slow, such as long cycles and paths, are mostly cheap to factorise. One
# factorisation may take this many operations, which keeps Ctrl-C within a second.
_MOST_FACTOR_OPERATIONS = 2e8
_ROW_OPERATIONS = 200
_MOST_FACTORISATIONS = 1000


def growth_bound(
    matrix: Any, *, threads: int | None = None, progress: ProgressOption = None
) -> float:
    """Proves an upper bound on the spectral radius of a square, non-negative matrix.

    If the matrix is a branching matrix, no tree that it generates has a larger branching factor.
    So on each such tree the hard-core model has one Gibbs measure at any activity below
    `theory.critical_activity` of the result (Theorem 6.1).

    The matrix may be SciPy sparse, an array or nested lists, and periodic, reducible or nilpotent.
    The bound is normally within a relative 1e-12 of the radius. If it may be 1e-9 or more above, a
    `RuntimeWarning` says so; it holds all the same. `threads` and `progress` are as for
    `connective_bound`.

    >>> growth_bound([[0, 1], [0, 0]])
    0.0
    >>> round(growth_bound([[1, 1], [1, 0]]), 9)
    1.618033989
    """
    threads = thread_count(threads)
    with reporting(progress) as report:
        blocks, starts = irreducible_blocks(matrix)
        if blocks.size == 0:
            return 0.0
        row_sums = core.prove_ratios(*blocks.arrays, np.ones(blocks.size), threads)
        uppers = np.maximum.reduceat(row_sums, starts[:-1])
        lower = float(np.minimum.reduceat(row_sums, starts[:-1]).max())
        rivals = np.flatnonzero(uppers > lower)
        for i in rivals[np.argsort(-uppers[rivals], kind="stable")]:
            if _is_close(lower, uppers[i], _TOLERANCE):
                break  # No block that is left can matter.
            search = _Search(blocks.block(starts[i], starts[i + 1]), lower, threads, report)
            search.run()
            lower, uppers[i] = search.lower, search.upper

    upper = float(uppers.max())
    if not _is_close(lower, upper, _LOOSE):
        warnings.warn(
            f"the bound {upper} holds, but the spectral radius may be as low as {lower}",
            RuntimeWarning,
            stacklevel=2,
        )
    return float_up(upper)


def _is_close(lower: float, upper: float, share: float) -> bool:
    return lower >= upper * (1 - share)


class _Search:
    """Narrows in on one irreducible block's radius, until it is known or cannot be the largest.

    The vector may span more orders of magnitude than floats do. So its powers of two are moved
    into the matrix, and `x` is what is left.
    """

    def __init__(self, block: Matrix, lower: float, threads: int, report: Report | None) -> None:
        self.original = self.matrix = block
        self.threads = threads
        self.report = report
        self.powers = np.zeros(block.size, np.int64)
        self.x = np.ones(block.size)
        self.lower = lower  # an estimate: it only says when to stop
        self.upper = math.inf  # proven

    def run(self) -> None:
        self._iterate()
        if self._is_done():
            return
        order = self._cheap_elimination_order()
        if order is not None:
            self._bisect(order)
            return
        products = _SWEEPS_PER_ROUND * (len(self.matrix.entries) + 10 * self.matrix.size)
        for _ in range(max(_MOST_ROUNDS, int(_MOST_PRODUCTS / products))):
            self._iterate()
            if self._is_done():
                return

    def _is_done(self) -> bool:
        return _is_close(self.lower, self.upper, _TOLERANCE)

    def _accept(self, x: Floats) -> None:
        self.x, powers = np.frexp(x)
        self.powers += powers
        self.matrix = self.original.rescaled(self.powers, self.threads)
        ratios = core.prove_ratios(*self.matrix.arrays, self.x, self.threads)
        self.lower = max(self.lower, float(ratios.min()))
        self.upper = min(self.upper, float(ratios.max()))

    def _iterate(self) -> None:
        core.iterate_perron(
            *self.matrix.arrays,
            self.x,
            _SWEEPS_PER_ROUND,
            _TOLERANCE / 2,
            self.threads,
            self.report,
        )
        self._accept(self.x)

    def _cheap_elimination_order(self) -> Indices | None:
        """An order of small envelope, which bounds the fill of an elimination without pivoting."""
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        # Half the entries off the diagonal lie in the envelope, so large matrices need no look.
        size = self.original.size
        least_active = max(len(self.original.entries) / size - 1, 0) / 2
        if size * (least_active**2 + _ROW_OPERATIONS) > _MOST_FACTOR_OPERATIONS:
            return None
        order = reverse_cuthill_mckee(self.original.to_scipy()).astype(np.int64)
        place = np.argsort(order)
        ends = place[self.original.rows()], place[self.original.columns]
        reach = np.arange(len(order))
        np.minimum.at(reach, np.maximum(*ends), np.minimum(*ends))
        active = np.cumsum(np.bincount(reach, minlength=len(order)) - 1.0)
        return order if np.sum(active**2 + _ROW_OPERATIONS) <= _MOST_FACTOR_OPERATIONS else None

    def _bisect(self, order: Indices) -> None:
        """The solution of (sI - M) y = x is positive exactly if s is above the radius.

        Its ratios are then below s, which makes it a better vector.
        """
        from scipy.sparse import eye_array
        from scipy.sparse.linalg import splu

        step = 0.5
        for _ in range(_MOST_FACTORISATIONS):
            if self._is_done() or not math.isfinite(self.upper):
                return
            if self.report is not None:
                gap = (self.upper - self.lower) / self.upper
                self.report("bisection", math.log(gap) / math.log(_TOLERANCE))
            shift = self.upper - step * (self.upper - self.lower)
            system = eye_array(len(order)) - self.matrix.to_scipy()[order][:, order] / shift
            y = np.empty(len(order))
            try:
                factors = splu(system.tocsc(), permc_spec="NATURAL", diag_pivot_thresh=0)
                y[order] = factors.solve(self.x[order])
            except RuntimeError:  # singular, or overflowed on the way
                y[:] = np.nan
            if not np.isfinite(y).all():
                step /= 2  # Nearer to the bound, y spans less.
            elif (y > 0).all():
                self._accept(y)
                step = min(2 * step, 0.5)
            else:
                self.lower = shift
