"""Samples as users pass them, checked and counted."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sawtree._blocks import blocks, in_blocks
from sawtree.meanfield.arguments import vertices
from sawtree.meanfield.law import Integers

# How far arithmetic may have moved a density, in double and in single precision.
_DOUBLE_SLACK = 1e-15
_SINGLE_SLACK = 2.5e-7


@dataclass(frozen=True)
class Histogram:
    """The dimer numbers seen, in rising order, and how often each was."""

    n: int
    values: Integers
    counts: Integers

    @classmethod
    def of(cls, dimers: Integers, n: int) -> "Histogram":
        if n > 16 * len(dimers):
            return cls(n, *np.unique(dimers, return_counts=True))
        counts = np.bincount(dimers)
        values = np.flatnonzero(counts)
        return cls(n, values, counts[values])

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def is_split_by(self, cut: int | None) -> bool:
        return cut is not None and bool(self.values[0] < cut <= self.values[-1])

    def within(self, side: range) -> "Histogram":
        start, stop = self.values.searchsorted((side.start, side.stop))
        return Histogram(self.n, self.values[start:stop], self.counts[start:stop])

    def occupied(self, sides: Sequence[range]) -> "list[tuple[range, Histogram]]":
        """Each side that holds data, with its data."""
        parts = ((side, self.within(side)) for side in sides)
        return [(side, part) for side, part in parts if len(part.values)]


def checked_dimers(dimers: ArrayLike, n: int) -> Integers:
    array = _column(dimers)
    whole = array.dtype.kind != "f" or np.array_equal(array, np.floor(array))
    if not (whole and 0 <= float(array.min()) <= float(array.max()) <= n // 2):
        row = int(np.argmin((array == np.floor(array)) & (array >= 0) & (array <= n // 2)))
        raise ValueError(f"{_row(row)}: {not_a_dimer_number(array[row], n)}")
    return array.astype(np.int64, copy=False)


def not_a_dimer_number(value: Any, n: int) -> str:
    hint = "; for monomer densities, use the option `densities`" if 0 < float(value) < 1 else ""
    return f"{value} is not a number of dimers on {n} vertices, from 0 to {n // 2}{hint}"


def dimer_numbers(densities: ArrayLike, n: int) -> Integers:
    """The dimer numbers k of monomer densities 1 - 2k/N, which may have been rounded.

    A density that is a rounding of no such value, or of several, is refused.

    >>> dimer_numbers([0.2133, 0.9, 0.9007], n=3000).tolist()
    [1180, 150, 149]
    """
    n = vertices(n)
    column = _column(densities)
    distinct = np.unique(np.concatenate([np.unique(column[b]) for b in blocks(len(column))]))
    printed = [Decimal(str(value)) for value in distinct]
    places = in_blocks(distinct.searchsorted, column, np.int64)
    dimers = from_printed(printed, n, lambda i: _row(int(np.argmax(places == i))))
    return in_blocks(dimers.take, places, np.int64)


def from_printed(densities: Sequence[Decimal], n: int, place: Callable[[int], str]) -> Integers:
    """The dimer number of each density. `place` says where the density of an index came from."""
    finite = [m for m in densities if m.is_finite()]
    most_decimals = max(map(_decimals, finite), default=0)
    most_digits = max((len(m.as_tuple().digits) for m in finite), default=0)

    def candidates(m: Decimal, reach: float) -> range:
        low, high = (n * (1 - float(m) + sign * (reach + _DOUBLE_SLACK)) / 2 for sign in (-1, 1))
        return range(max(math.ceil(low), 0), min(math.floor(high), n // 2) + 1)

    dimers = np.empty(len(densities), np.int64)
    for i, m in enumerate(densities):
        if not (m.is_finite() and -_SINGLE_SLACK <= m <= 1 + _SINGLE_SLACK):
            raise ValueError(f"{place(i)}: {m} is not a monomer density, from 0 to 1")
        found = candidates(m, 10.0 ** -_decimals(m) / 2) or candidates(m, _SINGLE_SLACK)
        if len(found) > 1:
            # It may have lost trailing zeros: the others show how finely the sample was printed.
            leading_zeros = max(-m.adjusted() - 1, 0) if m else most_decimals
            decimals = min(most_decimals, most_digits + leading_zeros)
            found = candidates(m, 10.0**-decimals / 2) or found
        if not found:
            raise ValueError(f"{place(i)}: {m} is no rounding of a density 1 - 2k/{n}; check n")
        if len(found) > 1:
            raise ValueError(
                f"{place(i)}: the density {m} could be {found[0]} to {found[-1]} dimers on {n} "
                "vertices; give more decimals, or the dimer numbers"
            )
        dimers[i] = found[0]
    return dimers


def _decimals(number: Decimal) -> int:
    return max(-int(number.as_tuple().exponent), 0)


def _row(index: int) -> str:
    return f"row {index} (counting from 0)"


def _column(sample: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(sample):
        raise ValueError("the sample has masked rows: pass sample.compressed() to leave them out")
    array = np.asarray(sample)
    if array.size == 0:
        raise ValueError("the sample is empty")
    if array.dtype.kind == "O" and array.ndim:
        array = array.astype(float)
    if array.dtype.kind not in "iuf":
        raise TypeError("the sample must be an array of numbers; read_samples reads a file")
    if array.size != max(array.shape, default=1):
        raise ValueError(f"the sample must be a single column, not of shape {array.shape}")
    return array.ravel()
