"""The formulas of Sinclair, Srivastava, Štefankovič and Yin, Sections 3 to 5.

`growth` is the paper's Δ: a bound on the connective constant of a graph, or of its Weitz tree.
`activity` is λ for `model="hard-core"` and the dimer activity γ for `model="monomer-dimer"`.

Everything is worked out to 50 digits or more, then rounded to the safe side: thresholds down, and
decay factors, rates and depths up.
"""

import math
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context, Decimal, localcontext
from fractions import Fraction

from sawtree._arguments import one_of, real_number, whole_number
from sawtree._rounding import float_down, float_up

__all__ = [
    "critical_activity",
    "critical_degree",
    "decay_factor",
    "exponent",
    "guaranteed_depth",
    "message",
    "mixing_rate",
]

_MODELS = ("hard-core", "monomer-dimer")

# Every decimal operation is correctly rounded, and `_precision` adds the digits that cancellation
# can cost. This relative margin is far above the error that is left, and far below a float's.
_MARGIN = Decimal("1e-30")


def critical_activity(degree: float) -> float:
    """λ_c(Δ) = Δ^Δ / (Δ - 1)^(Δ + 1), rounded down; infinite for Δ up to 1.

    The hard-core model has strong spatial mixing below this activity on graphs of connective
    constant at most Δ (Theorem 1.1), and one Gibbs measure on trees of branching factor at most Δ
    (Theorem 6.1).

    >>> critical_activity(3)
    1.6875
    """
    degree = _at_least("degree", degree, zero=True)
    if degree <= 1:
        return math.inf
    if degree.is_integer() and degree < 1000:
        whole = int(degree)
        return float_down(Fraction(whole**whole, (whole - 1) ** (whole + 1)))
    with _precision(degree):
        return float_down(_log_critical_activity(Decimal(degree) - 1).exp() * (1 - _MARGIN))


def critical_degree(activity: float) -> float:
    """Δ_c(λ), the Δ at which `critical_activity` is λ, rounded down.

    >>> critical_degree(1.0)
    4.141041525410788
    """
    activity = _at_least("activity", activity, zero=True)
    if activity == 0:
        return math.inf
    with _precision(activity):
        degree = min(float(1 + _critical_excess(Decimal(activity))), sys.float_info.max)
    while critical_activity(degree) < activity:  # λ_c decreases, so this is the proof.
        degree = math.nextafter(degree, 0)
    return float_down(degree)


def message(x: float, *, model: str = "hard-core") -> float:
    """The message φ in which errors contract.

    For the hard-core model it is asinh √x of an occupation ratio (equation 10). For the
    monomer-dimer model it is ½ ln(x / (2 - x)) of a monomer probability (equation 14).
    """
    if one_of("model", model, _MODELS) == "hard-core":
        return math.asinh(math.sqrt(real_number("x", x, zero=True)))
    if real_number("x", x) > 1:
        raise ValueError(f"x is a monomer probability, so it is at most 1, not {x}")
    return (math.log(x) - math.log(2 - x)) / 2


def exponent(activity: float, growth: float | None = None, *, model: str = "hard-core") -> float:
    """The q of the norm in which errors contract (equations 12 and 15), to the nearest float.

    Only the monomer-dimer model needs `growth`.
    """
    return float(_decay(activity, growth, model).exponent)


def decay_factor(
    activity: float, growth: float | None = None, *, model: str = "hard-core"
) -> float:
    """α: one level shrinks the q-th power of the error by this factor (Lemmas 4.3 and 5.3).

    Only the monomer-dimer model needs `growth`.
    """
    return float_up(_decay(activity, growth, model).factor)


def mixing_rate(activity: float, growth: float, *, model: str = "hard-core") -> float:
    """(αΔ)^(1/q), the factor by which a boundary's influence falls with each step of distance.

    Strong spatial mixing follows if it is below 1, as it always is for the monomer-dimer model.

    >>> round(mixing_rate(1.0, 2.0, model="monomer-dimer"), 12)
    0.5
    """
    growth = _at_least("growth", growth, zero=True)
    decay = _decay(activity, growth, model)
    with _precision(activity, growth):
        return float_up(decay.rate(growth))


def guaranteed_depth(
    tol: float,
    activity: float,
    growth: float,
    *,
    model: str = "hard-core",
    prefactor: float | None = None,
    max_degree: int | None = None,
) -> int:
    """A depth at which any values on the cut move the root's by at most `tol` (Lemma 3.4).

    The root's value is its occupation ratio, or its monomer probability. The tree must have at
    most `prefactor * growth**l` nodes at each depth l. The default, `1 + 1 / growth`, covers every
    graph of degree at most `growth + 1`. A known `max_degree` shortens the monomer-dimer depth.

    >>> guaranteed_depth(1e-3, activity=1.0, growth=2)
    21
    """
    tol = real_number("tol", tol)
    growth = _at_least("growth", growth)
    if prefactor is not None:
        prefactor = _at_least("prefactor", prefactor)
    if max_degree is not None:
        max_degree = whole_number("max_degree", max_degree, least=1)

    decay = _decay(activity, growth, model)
    with _precision(activity, growth):
        rate = decay.rate(growth)
        if rate >= 1:
            raise ValueError(
                f"no depth is guaranteed: activity {activity} is not below "
                f"{critical_activity(growth)}, the critical activity for growth {growth}"
            )
        nodes = 1 + 1 / Decimal(growth) if prefactor is None else Decimal(prefactor)

        def level_needed(level: int) -> int:
            """Solves (M / L) nodes^(1/q) rate^l = tol, with the M of a cutset at `level`."""
            if decay.model == "hard-core":
                root, above = decay.activity.sqrt(), (1 + decay.activity).sqrt()
                m_over_l = (root + above).ln() * 2 * root * above
            else:
                log_children = nodes.ln() + (level + 1) * Decimal(growth).ln()
                if max_degree is not None:
                    log_children = min(log_children, Decimal(max_degree).ln())
                m_over_l = _log_one_plus_exp((2 * decay.activity).ln() + log_children) / 2
            start = m_over_l * nodes ** (1 / decay.exponent) * (1 + _MARGIN)
            return int(((Decimal(tol) / start).ln() / rate.ln()).to_integral_value(ROUND_CEILING))

        level = 1
        while (needed := level_needed(level)) > level:
            level = needed
    return level + 1  # The lemma's values sit on the children of its cutset.


@dataclass(frozen=True)
class _Decay:
    model: str
    activity: Decimal
    exponent: Decimal
    factor: Decimal

    def rate(self, growth: float) -> Decimal:
        return (self.factor * Decimal(growth)) ** (1 / self.exponent) * (1 + _MARGIN)


def _decay(activity: float, growth: float | None, model: str) -> _Decay:
    model = one_of("model", model, _MODELS)
    weight = Decimal.from_float(_at_least("activity", activity))
    if model == "hard-core":
        with _precision(activity):
            excess = _critical_excess(weight)
            q = 1 / (1 - excess / 2 * (1 + 1 / excess).ln())  # equation 12
            return _Decay(model, weight, q, (1 + _MARGIN) / (1 + excess))  # Lemma 4.3
    if growth is None:
        raise TypeError("the monomer-dimer model needs growth, a bound on the connective constant")
    growth = _at_least("growth", growth, zero=True)
    with _precision(activity, growth):
        d = max(Decimal(growth), 3 / (4 * weight))  # as in the proof of Theorem 1.3
        q = (1 + 4 * weight * d).sqrt()  # equation 15
        return _Decay(model, weight, q, (1 - 2 / (1 + q)) ** q / d * (1 + _MARGIN))  # Lemma 5.3


def _at_least(name: str, value: float, *, zero: bool = False) -> float:
    """An argument as a float. If it came as something finer, up is the safe way to round it."""
    number = real_number(name, value, zero=zero)
    return math.nextafter(number, math.inf) if number < value else number


def _precision(*sizes: float) -> AbstractContextManager[Context]:
    """A context with 50 digits to spare after cancellation among terms of these sizes."""
    orders = sum(abs(math.log10(size or 1)) for size in sizes)
    return localcontext(Context(prec=60 + 2 * math.ceil(orders)))


def _log_critical_activity(excess: Decimal) -> Decimal:
    """ln λ_c(1 + excess)."""
    return (1 + excess) * (1 + 1 / excess).ln() - excess.ln()


def _critical_excess(activity: Decimal) -> Decimal:
    """Δ_c - 1, by Newton's method in its logarithm, where the slope stays between -2 and -1."""
    target = activity.ln()
    log_excess = 1 - target if activity < 1 else -target / 2
    while True:
        excess = log_excess.exp()
        slope = excess * (1 + 1 / excess).ln() - 2
        step = (_log_critical_activity(excess) - target) / slope
        log_excess -= step
        if abs(step) < _MARGIN:
            return log_excess.exp()


def _log_one_plus_exp(x: Decimal) -> Decimal:
    """ln(1 + e^x), or slightly more where 1 + e^x would round to 1."""
    if x < -40:
        return max(x, Decimal(-1000)).exp()
    return max(x, Decimal(0)) + (1 + (-abs(x)).exp()).ln()
