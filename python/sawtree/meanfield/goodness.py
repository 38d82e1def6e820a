"""Tests of whether a sample could have come from a fitted law."""

import math
from dataclasses import dataclass

import numpy as np

from sawtree.meanfield import law
from sawtree.meanfield.law import Floats, Integers
from sawtree.meanfield.likelihood import Maximum
from sawtree.meanfield.samples import Histogram

# Each of the two tests rejects at this level, so that together they raise about 5% false alarms.
_LEVEL = 0.025

# Pearson's test pools values into at most this many cells a side, of at least this many draws.
_MOST_CELLS = 30
_LEAST_EXPECTED = 5

# Serial correlation is measured on this many draws, and reported from this many standard errors.
_RUN = 100_000
_CORRELATED = 4.0


@dataclass(frozen=True)
class Goodness:
    p_pearson: float | None
    p_stray: float
    complaints: tuple[str, ...]


def goodness(sample: Histogram, fit: Maximum) -> Goodness:
    """Pearson's test, and a test of the least likely draw, on the law of each occupied side."""
    statistic, freedom, strays = 0.0, -2, []
    for side, part in sample.occupied(law.split(sample.n, [fit.cut])):
        k, probabilities, log_total = law.conditional(sample.n, *fit.point, side)
        observed, expected = _cells(part, k, probabilities)
        statistic += ((observed - expected) ** 2 / expected).sum()
        freedom += len(expected) - 1

        logs = law.log_weights(sample.n, *fit.point, part.values) - log_total
        # The margin keeps rounding from leaving the draw itself out of its tail.
        tail = probabilities[probabilities <= math.exp(logs.min() + 1e-6)].sum()
        strays.append((min(1.0, sample.size * float(tail)), part.values[logs.argmin()]))

    p_pearson = chi_square_tail(statistic, freedom) if freedom > 0 else None
    p_stray, stray = min(strays)
    complaints = []
    if p_pearson is not None and p_pearson < _LEVEL:
        complaints.append(
            f"The sample does not fit the model (Pearson's test, p = {p_pearson:.2g}), so the "
            "error bars may not hold. Check n, and thin the draws if they are correlated."
        )
    if p_stray < _LEVEL:
        complaints.append(
            f"The sample does not fit the model: a draw of {stray} dimers is a stray point "
            f"(p = {p_stray:.2g}). It was kept, and may have moved the estimate far."
        )
    return Goodness(p_pearson, p_stray, tuple(complaints))


def chi_square_tail(statistic: float, freedom: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(freedom, max(statistic, 0.0)))


def _cells(part: Histogram, k: Integers, probabilities: Floats) -> tuple[Floats, Floats]:
    """Observed and expected counts in runs of consecutive values."""
    size = part.size
    cumulative = np.cumsum(probabilities) * size
    least = max(_LEAST_EXPECTED, size / _MOST_CELLS)
    ends: list[int] = []
    reached = 0.0
    while (end := int(cumulative.searchsorted(reached + least))) < len(k):
        reached = cumulative[end]
        if size - reached < least:
            break
        ends.append(end)
    cell_of_value = k[ends].searchsorted(part.values)
    observed = np.bincount(cell_of_value, part.counts, len(ends) + 1).astype(float)
    return observed, np.diff([0.0, *cumulative[ends], size])


def correlation_notes(dimers: Integers, cut: int | None) -> tuple[str, ...]:
    """A note if successive draws are correlated within their phases."""
    run = dimers[:_RUN]
    low = run < (cut or 0)
    series = [part - part.mean() for part in (run[low], run[~low]) if len(part)]
    square = sum((x * x).sum() for x in series)
    product = sum((x[1:] * x[:-1]).sum() for x in series)
    if product * math.sqrt(len(run)) <= _CORRELATED * square:
        return ()
    return (
        f"Successive draws are correlated ({product / square:.2f}), and the error bars assume "
        "that they are independent. Unless the sample was only sorted, thin it and fit again.",
    )
