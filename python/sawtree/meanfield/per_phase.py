"""The default estimator: the likelihood within each phase, cut at the fitted law's barrier.

It leaves the phases' shares free, so it holds for samples that never equilibrated between them.
Where the barrier is shallow the cut is uncertain, and the estimate moves with it. The error bars
then average over the rival accounts that the data allow.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from sawtree.meanfield import law
from sawtree.meanfield.errors import NoEstimate
from sawtree.meanfield.infinite_volume import Point
from sawtree.meanfield.law import Floats
from sawtree.meanfield.likelihood import Likelihood, Maximum, critical_cut
from sawtree.meanfield.rivals import Rivals, crossing, other_cuts

_MOST_ROUNDS = 10

# Another cut replaces the fitted barrier only if it gains this much log-likelihood.
_DECISIVE = 6.0

# A barrier is deep if draws are expected on it at e^-_DEEP of the rate at the peak, over the whole
# sample. Then every cut near it gives the same fit.
_DEEP = 3.0

# In log-likelihood: what a law out of equilibrium pays for its free share, and the gain over
# equilibrium from which a ramp counts in full.
_PRICE_OF_STEP = 0.5
_EVIDENCE_FOR_RAMP = 2.5

# Variances that averaging would raise by less than this factor are left as they are.
_NOTICEABLE = 1.5


@dataclass(frozen=True)
class PerPhase:
    maximum: Maximum
    equilibrium: Maximum
    covariance: Floats
    ramp_variances: Floats
    """The mean square errors of J and h if a ramp is the truth. Zero without a shallow barrier."""
    notes: tuple[str, ...]


def per_phase(likelihood: Likelihood) -> PerPhase:
    notes = []
    equilibrium = likelihood.maximise(None)
    chosen, exists = _settle(likelihood, equilibrium)
    cuts = None
    if not _is_deep(likelihood, chosen):
        _try_other_starts(likelihood, chosen)
        cuts = None if _is_deep(likelihood, _best(likelihood)) else _climb(likelihood)
    if _best(likelihood).score > chosen.score + _DECISIVE:
        chosen = _best(likelihood)
        notes.append(
            f"The sample is cut at {chosen.cut} dimers, which fits it much better than the barrier "
            "of the equilibrium fit does."
        )
    elif not exists:
        notes.append(
            "The phases hold too few distinct values to be fitted apart at the barrier. This is "
            "the last fit that exists, and it relies on their shares being those of equilibrium."
        )

    covariance = likelihood.covariance(chosen.expansion)
    ramp_variances = np.zeros(2)
    if cuts is not None:
        best = int(cuts.scores.argmax())
        ramp = crossing(likelihood, Point(*cuts.points[:, best]), int(cuts.cuts[best]))
        averaged = _averaged(likelihood, chosen, cuts, ramp)
        growth = averaged.diagonal() / covariance.diagonal()
        if growth.max() > _NOTICEABLE:
            covariance = averaged / min(growth.min(), 1.0)
            notes.append(
                "The barrier between the phases is shallow or uncertain, so the error bars are "
                "widened to allow for where and how sharply the phases part."
            )
        if ramp is not None:
            ramp_variances = ramp.mean_square_error(chosen.point).diagonal()
        if (ramp_variances > _NOTICEABLE * covariance.diagonal()).any():
            J_error, h_error = np.sqrt(np.maximum(ramp_variances, covariance.diagonal()))
            notes.append(
                "If the draws come from chains that were still crossing the shallow barrier, "
                f"quote the cautious errors: {J_error:.2g} in J and {h_error:.2g} in h."
            )
    return PerPhase(chosen, equilibrium, covariance, ramp_variances, tuple(notes))


def _best(likelihood: Likelihood) -> Maximum:
    return max(likelihood.maxima.values(), key=lambda maximum: maximum.score)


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


def _try_other_starts(likelihood: Likelihood, chosen: Maximum) -> None:
    """Settles from cuts at the sample's ends and at the critical density."""
    sample, equilibrium = likelihood.sample, likelihood.maximise(None)
    for cut in (int(sample.values[0]), int(sample.values[-1]) + 1, critical_cut(sample.n)):
        start = chosen if sample.is_split_by(cut) == sample.is_split_by(chosen.cut) else equilibrium
        with suppress(NoEstimate):
            _settle(likelihood, likelihood.maximise(cut, start.point))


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


def _climb(likelihood: Likelihood) -> Rivals | None:
    """Surveys the cuts, and again from the exact fit at the best one while that lies far off."""
    anchor = _best(likelihood)
    cuts = other_cuts(likelihood, anchor.point)
    for _ in range(_MOST_ROUNDS):
        if cuts is None or cuts.scores.max() < likelihood.maximise(None).score - _DECISIVE:
            return None
        best = int(cuts.scores.argmax())
        shift = cuts.points[:, best] - anchor.point
        near = (shift**2 < cuts.covariances[..., best].diagonal()).all()
        if cuts.cuts[best] == anchor.cut or (near and cuts.scores[best] < anchor.score + 1):
            break
        try:
            anchor = likelihood.maximise(int(cuts.cuts[best]), anchor.point)
        except NoEstimate:
            break
        cuts = other_cuts(likelihood, anchor.point) or cuts
    return cuts


def _averaged(likelihood: Likelihood, chosen: Maximum, cuts: Rivals, ramp: Rivals | None) -> Floats:
    """The chosen fit's mean square error, averaged over equilibrium, the steps and the ramp."""
    step, equilibrium = cuts.scores.max(), likelihood.maximise(None).score
    scores = [equilibrium, step - _PRICE_OF_STEP]
    errors = [likelihood.covariance(chosen.expansion), cuts.mean_square_error(chosen.point)]
    if ramp is not None:
        # A ramp is so like a change of h that it would widen every error bar, if it were admitted
        # without evidence against equilibrium.
        evidence = max(ramp.scores[0], step) - equilibrium
        scores.append(ramp.scores[0] - _PRICE_OF_STEP + 2 * min(evidence - _EVIDENCE_FOR_RAMP, 0))
        errors.append(ramp.mean_square_error(chosen.point))
    weights = law.relative_weights(np.array(scores) - max(scores))
    averaged: Floats = np.average(errors, axis=0, weights=weights)
    return averaged
