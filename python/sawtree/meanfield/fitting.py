"""The inverse problem: J and h from a sample."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from sawtree._arguments import one_of
from sawtree.meanfield import law
from sawtree.meanfield.arguments import vertices
from sawtree.meanfield.clustering import Peaks
from sawtree.meanfield.goodness import chi_square_tail, correlation_notes, goodness
from sawtree.meanfield.infinite_volume import Point
from sawtree.meanfield.law import Floats, Integers
from sawtree.meanfield.likelihood import Likelihood, Maximum
from sawtree.meanfield.moments import moment_estimate
from sawtree.meanfield.per_phase import PerPhase, per_phase
from sawtree.meanfield.samples import Histogram, checked_dimers, dimer_numbers

METHODS = ("per-phase", "equilibrium", "naive", "clustered")

# Below this p_weights, the equilibrium method's premise is taken to be false.
_OUT_OF_EQUILIBRIUM = 1e-3


@dataclass(frozen=True)
class Phase:
    """The draws on one side of the barrier, or in one cluster."""

    monomer_density: float
    weight: float
    """Its share of the sample."""
    dimers: tuple[int, int]
    """The least and the greatest dimer number that would belong to it."""


@dataclass(frozen=True)
class Fit:
    """Estimates of J and h. A 95% interval reaches 1.96 errors to either side."""

    J: float
    h: float
    J_error: float
    h_error: float
    covariance: tuple[tuple[float, float], tuple[float, float]] = field(repr=False)
    """Of (J, h). The errors are the roots of its diagonal."""
    cautious_errors: tuple[float, float] = field(repr=False)
    """Errors of J and h that also hold for chains that were still crossing a shallow barrier."""
    method: str
    n: int
    size: int
    """The number of draws."""
    phases: tuple[Phase, ...]
    """Those that hold draws, the one with the fewest monomers first."""
    fits_model: bool
    """False if Pearson's test or the stray-point test rejects. A note then says why."""
    p_pearson: float | None = field(repr=False)
    """None if the sample is too small for the test."""
    p_stray: float = field(repr=False)
    p_weights: float | None = field(repr=False)
    """Small if the phases' shares are not those of equilibrium. None if there is no cut."""
    equilibrium: Point = field(repr=False)
    """The J and h that maximise the equilibrium likelihood."""
    notes: tuple[str, ...]
    """What a reader of the estimates should know, in sentences."""

    def law(self) -> tuple[Integers, Floats]:
        """The fitted law, as the dimer numbers that are not negligible and their probabilities."""
        shares = [(range(p.dimers[0], p.dimers[1] + 1), p.weight) for p in reversed(self.phases)]
        if self.method == "equilibrium":
            shares = [(law.every_value(self.n), 1.0)]
        return law.mixture(self.n, self.J, self.h, shares)


def fit(
    dimers: ArrayLike,
    n: int | None = None,
    method: str = "per-phase",
    *,
    densities: bool = False,
    cutoff: float | None = None,
    centres: int | None = None,
) -> Fit:
    """Estimates J and h from independent draws of the dimer number on `n` vertices.

    "per-phase" maximises the exact likelihood within each phase, and "equilibrium" also trusts
    the phases' shares. "naive" and "clustered" are the paper's methods; `cutoff` and `centres`
    go to the latter's `density_peaks`. With `densities`, the draws are monomer densities.

    Raises NoEstimate if the sample does not determine J and h.

    >>> result = fit([2] * 3 + [3] * 10 + [4] * 14 + [5] * 9 + [6] * 4, n=20)
    >>> print(f"{result.J:.3f} ± {result.J_error:.3f}")
    -0.713 ± 0.484
    """
    n, method = vertices(n), one_of("method", method, METHODS)
    if method != "clustered" and (cutoff is not None or centres is not None):
        raise ValueError(f'cutoff and centres are for the method "clustered", not "{method}"')
    dimers = dimer_numbers(dimers, n) if densities else checked_dimers(dimers, n)
    sample = Histogram.of(dimers, n)
    likelihood = Likelihood(sample)
    default = per_phase(likelihood)
    exact, equilibrium = default.maximum, default.equilibrium
    p_weights = None
    if exact.cut is not None:
        p_weights = chi_square_tail(2 * (exact.score - equilibrium.score), 1)

    if method == "per-phase":
        point, covariance, notes = exact.point, default.covariance, default.notes
        sides = law.split(n, [exact.cut])
    elif method == "equilibrium":
        point, covariance, notes = _trusting_shares(likelihood, default, p_weights)
        sides = law.split(n, [law.barrier(n, *point)])
    else:
        sides = law.split(n, Peaks(sample, cutoff, centres).cuts() if method == "clustered" else [])
        point, covariance, notes = _by_moments(sample, sides, exact, default.covariance)

    tests = goodness(sample, equilibrium if method == "equilibrium" else exact)
    notes = tests.complaints + correlation_notes(dimers, exact.cut) + notes
    if point.J < 0:
        notes += ("J is negative, which means repulsion. The paper treats only J > 0.",)
    (JJ, Jh), (_, hh) = covariance.tolist()
    ramp_JJ, ramp_hh = default.ramp_variances + np.subtract(point, exact.point) ** 2
    return Fit(
        J=float(point.J),
        h=float(point.h),
        J_error=math.sqrt(JJ),
        h_error=math.sqrt(hh),
        covariance=((JJ, Jh), (Jh, hh)),
        cautious_errors=(math.sqrt(max(JJ, ramp_JJ)), math.sqrt(max(hh, ramp_hh))),
        method=method,
        n=n,
        size=len(dimers),
        phases=_phases(sample, sides),
        fits_model=not tests.complaints,
        p_pearson=tests.p_pearson,
        p_stray=tests.p_stray,
        p_weights=p_weights,
        equilibrium=equilibrium.point,
        notes=notes,
    )


def _trusting_shares(
    likelihood: Likelihood, default: PerPhase, p_weights: float | None
) -> tuple[Point, Floats, tuple[str, ...]]:
    """The equilibrium estimate. Where the shares cannot bear it, its errors reach the default's."""
    point, exact = default.equilibrium.point, default.maximum
    own = likelihood.covariance(default.equilibrium.expansion)
    if p_weights is None:
        return point, own, ()
    if p_weights < _OUT_OF_EQUILIBRIUM:
        reason = f"The phases' shares are not those of equilibrium (p = {p_weights:.2g})"
    elif not likelihood.sample.is_split_by(exact.cut) and own[0, 0] < default.covariance[0, 0] / 2:
        reason = "This estimate rests on a second phase of which the sample has no draw"
    else:
        return point, own, ()
    bias = np.subtract(point, exact.point)
    note = f'{reason}, so the error bars are widened. Use the method "per-phase".'
    return point, default.covariance + np.outer(bias, bias), (note,)


def _by_moments(
    sample: Histogram, clusters: list[range], exact: Maximum, exact_covariance: Floats
) -> tuple[Point, Floats, tuple[str, ...]]:
    """The paper's estimate. Its errors include the bias that it has on the law that fits best."""
    n = sample.n
    point, covariance = moment_estimate(n, sample.values, sample.counts, clusters)
    sizes = [(side, part.size) for side, part in sample.occupied(law.split(n, [exact.cut]))]
    bias = moment_estimate(n, *law.mixture(n, *exact.point, sizes), clusters)[0] - exact.point
    notes: tuple[str, ...] = ()
    if (bias**2 > covariance.diagonal()).any():
        notes = (
            f"This method is off by about {bias[0]:.2g} in J and {bias[1]:.2g} in h on such a "
            'sample. The error bars include that; the method "per-phase" avoids it.',
        )
    # The bias is known no better than the exact fit is.
    shortfall = max((exact_covariance.diagonal() / (covariance.diagonal() + bias**2)).max(), 1.0)
    return Point(*point), shortfall * (covariance + np.outer(bias, bias)), notes


def _phases(sample: Histogram, sides: list[range]) -> tuple[Phase, ...]:
    return tuple(
        Phase(
            law.density(sample.n, law.mean_and_variance(part.values, part.counts)[0]),
            part.size / sample.size,
            (side[0], side[-1]),
        )
        for side, part in reversed(sample.occupied(sides))
    )
