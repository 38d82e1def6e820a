"""The default estimator: the likelihood within each phase, cut at the fitted law's barrier.

It leaves the phases' shares free, so it holds for samples that never equilibrated between them.
Where the barrier is shallow the cut is uncertain, and the estimate moves with it. The error bars
then average over all the cuts that the data allow.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from sawtree.meanfield import law
from sawtree.meanfield.errors import NoEstimate
from sawtree.meanfield.infinite_volume import Point
from sawtree.meanfield.law import Floats, Integers
from sawtree.meanfield.likelihood import (
    Expansion,
    Likelihood,
    Maximum,
    coefficients,
    critical_cut,
    cumulants,
    powers,
)

_MOST_ROUNDS = 10

# Another cut replaces the fitted barrier only if it gains this much log-likelihood.
_DECISIVE = 6.0

# A barrier is deep if draws are expected on it at e^-_DEEP of the rate at the peak, over the whole
# sample. Then every cut near it gives the same fit.
_DEEP = 3.0

# One Newton step is trusted to stand for a fit up to this squared decrement per draw.
_TRUSTED_STEP = 0.5

# The log-likelihood that a cut must pay for its free share, against a law with a single peak.
_PRICE_OF_SHARE = 1.0

# Variances that averaging would raise by less than this factor are left as they are.
_NOTICEABLE = 1.2


@dataclass(frozen=True)
class PerPhase:
    maximum: Maximum
    equilibrium: Maximum
    covariance: Floats
    notes: tuple[str, ...]


def per_phase(likelihood: Likelihood) -> PerPhase:
    sample, notes = likelihood.sample, []
    equilibrium = likelihood.maximise(None)
    chosen, exists = _settle(likelihood, equilibrium)
    for cut in (int(sample.values[0]), int(sample.values[-1]) + 1, critical_cut(sample.n)):
        # Cuts at the ends leave the sample whole, so their fits lie near the equilibrium one.
        inside = sample.values[0] < cut <= sample.values[-1]
        with suppress(NoEstimate):
            start = (chosen if inside or not _splits(likelihood, chosen) else equilibrium).point
            _settle(likelihood, likelihood.maximise(cut, start))

    survey = None
    if not _is_deep(likelihood, _best(likelihood)):
        survey = _climb(likelihood)
    if _best(likelihood).score > chosen.score + _DECISIVE:
        chosen = _best(likelihood)
        notes.append(
            f"The sample is cut at {chosen.cut} dimers, which fits it much better than the barrier "
            "of the equilibrium fit does."
        )
    elif not exists:
        notes.append(
            "The phases hold too few distinct values to be fitted apart, so this estimate relies "
            "on their shares being those of equilibrium."
        )

    covariance = likelihood.covariance(chosen.expansion)
    if survey is not None:
        averaged = survey.mean_square_error(chosen, covariance, equilibrium)
        growth = averaged.diagonal() / covariance.diagonal()
        if growth.max() > _NOTICEABLE:
            covariance = averaged / min(growth.min(), 1.0)
            notes.append(
                "The barrier between the phases is shallow or uncertain, so the error bars are "
                "widened to allow for every cut that the data permit."
            )
    return PerPhase(chosen, equilibrium, covariance, tuple(notes))


def _best(likelihood: Likelihood) -> Maximum:
    return max(likelihood.maxima.values(), key=lambda maximum: maximum.score)


def _splits(likelihood: Likelihood, fit: Maximum) -> bool:
    values = likelihood.sample.values
    return fit.cut is not None and bool(values[0] < fit.cut <= values[-1])


def _settle(likelihood: Likelihood, fit: Maximum) -> tuple[Maximum, bool]:
    """Cuts at the barrier and refits until a cut recurs. False if it met a cut without a fit."""
    seen = {None, fit.cut}
    for _ in range(_MOST_ROUNDS):
        cut = law.barrier(likelihood.n, *fit.point)
        if cut in seen:
            break
        seen.add(cut)
        try:
            fit = likelihood.maximise(cut, fit.point)
        except NoEstimate:
            return fit, False
    return fit, True


def _is_deep(likelihood: Likelihood, fit: Maximum) -> bool:
    n, point = likelihood.n, fit.point
    cut = law.barrier(n, *point)
    if cut is None or n < 100:
        return False
    floor = law.log_weight(n, *point, cut) + _DEEP
    return all(
        law.log_weight(n, *point, law.peak(n, *point, basin)) > floor + np.log(part.size)
        for basin, part in likelihood.sample.occupied(law.split(n, [cut]))
    )


@dataclass(frozen=True)
class _Survey:
    """The fit at each of many cuts. The last axis of each array runs over the cuts."""

    cuts: Integers
    scores: Floats
    """The log-likelihood, less what it costs to move the law's barrier to the cut."""
    points: Floats
    covariances: Floats

    def mean_square_error(self, chosen: Maximum, own: Floats, equilibrium: Maximum) -> Floats:
        """The second moments about the chosen estimate, with each cut weighted by its score."""
        top = self.scores.max()
        weights = law.relative_weights(self.scores - top)
        shifts = self.points - np.array(chosen.point)[:, None]
        moments = self.covariances + shifts[:, None] * shifts[None, :]
        average: Floats = (moments * weights).sum(axis=-1) / weights.sum()

        # The chosen fit stands for the laws that have no barrier.
        odds = law.relative_weights(np.array(top - _PRICE_OF_SHARE - equilibrium.score))
        return (odds * average + own) / (odds + 1)


def _climb(likelihood: Likelihood) -> _Survey | None:
    """Surveys the cuts, and again from the exact fit at the best one while that lies far off."""
    anchor = _best(likelihood)
    survey = _survey(likelihood, anchor)
    for _ in range(_MOST_ROUNDS):
        if survey is None:
            break
        best = int(survey.scores.argmax())
        shift = survey.points[:, best] - anchor.point
        if (shift**2 < survey.covariances[..., best].diagonal()).all() and (
            survey.scores[best] < anchor.score + 1
        ):
            break
        try:
            fit = likelihood.maximise(int(survey.cuts[best]), anchor.point)
        except NoEstimate:
            break
        if fit is anchor:
            break
        anchor, survey = fit, _survey(likelihood, fit) or survey
    return survey


def _survey(likelihood: Likelihood, anchor: Maximum) -> _Survey | None:
    """Takes one Newton step from the anchor for every cut at once, by prefix sums."""
    n, sample, size = likelihood.n, likelihood.sample, likelihood.size
    linear, quadratic = coefficients(n, anchor.point, likelihood.mean)

    def log_weights(k: Integers) -> Floats:
        u = k - likelihood.mean
        return likelihood.log_matchings(k) + (linear + quadratic * u) * u

    observed = log_weights(sample.values)
    k = law.support(n, *anchor.point, law.every_value(n))
    logs = log_weights(k) - observed.max()
    k, logs = k[logs > -law.NEGLIGIBLE], logs[logs > -law.NEGLIGIBLE]
    terms = powers(k - likelihood.mean) * law.relative_weights(logs)
    below = np.cumsum(terms, axis=1)[:, :-1]
    above = np.cumsum(terms[:, ::-1], axis=1)[:, -2::-1]
    cuts = k[1:]
    count_below = np.concatenate(([0], np.cumsum(sample.counts)))[sample.values.searchsorted(cuts)]

    u = sample.values - likelihood.mean
    value = (sample.counts * (observed - observed.max())).sum()
    at = Expansion(value, 0.0, (sample.counts * u * u).sum(), 0.0, 0.0, 0.0)
    with np.errstate(all="ignore"):
        for count, sums in ((count_below, below), (size - count_below, above)):
            m1, m2, c11, c12, c22 = cumulants(sums)
            value = np.log(np.maximum(count, 1) / (size * sums[0]))
            at = at.plus(Expansion(*(count * term for term in (value, -m1, -m2, c11, c12, c22))))
        step_1, step_2, decrement = at.newton()
        points = likelihood.moved(anchor.point, step_1, step_2)
        scores = at.value + (decrement - _misplacement(likelihood, cuts, points, at)) / 2
        regular = (at.information_11 > 0) & (at.determinant() > 0) & np.isfinite(scores)
        kept = regular & (decrement < _TRUSTED_STEP * size)
        covariances = likelihood.covariance(at)
    if not kept.any() or scores[kept].max() < likelihood.maxima[None].score - _DECISIVE:
        return None
    return _Survey(cuts[kept], scores[kept], np.array(points)[:, kept], covariances[..., kept])


def _misplacement(likelihood: Likelihood, cuts: Integers, points: Point, at: Expansion) -> Floats:
    """By how many standard errors, squared, each fit's barrier misses its cut.

    The barrier's own value may be on either side. So ln w must curve upward at the cut, and its
    slope across the cut must be no more than one step of that curvature.
    """
    n, middle = likelihood.n, cuts - 0.5
    linear, quadratic = coefficients(n, points, middle)
    monomers = n - 2.0 * cuts + 2
    slope = linear + np.log(monomers * (monomers - 1) / (2 * n * cuts))
    curvature = 2 * quadratic - 2 / monomers - 2 / (monomers - 1) - 1 / cuts
    to_slope, to_curvature = (1.0, 2 * (middle - likelihood.mean)), (0.0, 2.0)
    tilted = np.maximum(np.abs(slope) - np.maximum(curvature, 0), 0)
    result: Floats = np.maximum(
        tilted**2 / at.covariance(to_slope, to_slope),
        np.minimum(curvature, 0) ** 2 / at.covariance(to_curvature, to_curvature),
    )
    return result
