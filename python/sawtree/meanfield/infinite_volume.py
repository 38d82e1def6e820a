"""The limit of many vertices: pressure, phases, and the inverse formulas.

A phase solves the consistency equation m = g(x), where x = (2m - 1) J + h is the field that a
vertex feels. Roots are sought in x, which keeps the digits of both m and 1 - m.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sawtree._arguments import real_number
from sawtree.meanfield.arguments import parameter


class Point(NamedTuple):
    J: float
    h: float


CRITICAL_POINT = Point((3 + 2 * math.sqrt(2)) / 4, math.log(2 / (math.sqrt(2) + 1)) / 2 - 0.25)
CRITICAL_DENSITY = 2 - math.sqrt(2)

# Parameters this close, relative to J, to the line or to the critical point are on it.
_ROUNDING = 1e-14


@dataclass(frozen=True)
class LimitPhase:
    monomer_density: float
    susceptibility: float
    pressure: float
    weight: float
    """The limit of its probability: 1 if it is the only stable phase, 0 if it is metastable."""


@dataclass(frozen=True)
class Limit:
    pressure: float
    """The limit of ln Z / N."""
    phases: tuple[LimitPhase, ...]
    """The stable phase or, on the coexistence line, both, the one with fewer monomers first."""
    metastable: LimitPhase | None


def limit(J: float, h: float) -> Limit:
    """The model's pressure and phases as N goes to infinity.

    >>> round(limit(J=1.0, h=0.1).phases[0].monomer_density, 6)
    0.855436
    >>> [round(phase.weight, 4) for phase in limit(2.0, coexistence(2.0)).phases]
    [0.4628, 0.5372]
    """
    J, h = parameter("J", J), parameter("h", h)
    if math.dist((J, h), CRITICAL_POINT) <= _ROUNDING:
        pressure = _pressure(J, _field(CRITICAL_DENSITY))
        return Limit(pressure, (LimitPhase(CRITICAL_DENSITY, math.inf, pressure, 1.0),), None)

    if CRITICAL_POINT.J >= J:
        fields = [_solve(J, h, h - abs(J), h + abs(J))]
    else:
        (low, high), (h_low, h_high) = _branches(J, h), spinodals(J)
        fields = [low] if h <= h_low else [high] if h >= h_high else [low, high]
    pressures = [_pressure(J, x) for x in fields]
    if len(fields) == 2 and abs(pressures[0] - pressures[1]) <= _ROUNDING * J:
        # Laplace's method weighs each phase by its stiffness to the power -1/2.
        low, high = (math.sqrt(max(_stiffness(J, x), _ROUNDING)) for x in fields)
        both = _phase(J, fields[0], high / (low + high)), _phase(J, fields[1], low / (low + high))
        return Limit(max(pressures), both, None)
    stable = fields.pop(pressures.index(max(pressures)))
    metastable = _phase(J, fields[0], 0.0) if fields else None
    return Limit(max(pressures), (_phase(J, stable, 1.0),), metastable)


def spinodals(J: float) -> tuple[float, float]:
    """The fields h between which there are two phases, one of them perhaps metastable."""
    low, high = _spinodal_densities(J)
    return consistent_field(J, high), consistent_field(J, low)


def coexistence(J: float) -> float:
    """The field h at which the two phases have equal pressure.

    >>> round(coexistence(1.8), 6)
    -0.392342
    """

    def difference(h: float) -> float:
        low, high = _branches(J, h)
        return _pressure(J, high) - _pressure(J, low)

    return _root(difference, *spinodals(J))


def invert(monomer_density: float, susceptibility: float) -> Point:
    """The paper's inverse formulas: the J and h that have a phase with these properties."""
    m = real_number("monomer_density", monomer_density)
    if m >= 1:
        raise ValueError(f"monomer_density must be below 1, not {m}")
    chi = math.inf if susceptibility == math.inf else real_number("susceptibility", susceptibility)
    J = (2 - m) / (4 * m * (1 - m)) - 1 / (2 * chi)
    return Point(J, consistent_field(J, m))


def consistent_field(J: float, m: float) -> float:
    """The h at which m solves the consistency equation."""
    return _field(m) - J * (2 * m - 1)


def partner(m: float) -> tuple[float, float]:
    """The J at which a phase of density m coexists, and the other phase's density, to 10 digits."""
    own, critical = _field(m), _field(CRITICAL_DENSITY)
    stride = math.copysign(2.0**-33, critical - own)

    def coupling(x: float) -> float:
        return (x - own) / (2 * (_g(x) - m))

    def is_beyond(steps: int) -> bool:
        x = critical + steps * stride
        J = coupling(x)
        return _pressure(J, x) > _pressure(J, own)

    x = critical + stride * bisect_left(range(2**39), True, lo=1, key=is_beyond)
    return coupling(x), _g(x)


def _field(m: float) -> float:
    """The inverse of g."""
    return math.log(m) - math.log1p(-m) / 2


def _log_densities(x: float) -> tuple[float, float]:
    """ln g(x) and ln(1 - g(x)), which are tied by g^2 = e^2x (1 - g)."""
    if x < 0:
        half = -math.asinh(math.exp(x) / 2)
        return x + half, 2 * half
    log_m = math.log(2 / (1 + math.sqrt(1 + 4 * math.exp(-2 * x))))
    return log_m, 2 * (log_m - x)


def _g(x: float) -> float:
    return math.exp(_log_densities(x)[0])


def _pressure(J: float, x: float) -> float:
    log_covered = _log_densities(x)[1]
    return J * (0.5 - _g(x) ** 2) - (math.exp(log_covered) + log_covered) / 2


def _spread(x: float) -> float:
    """m (1 - m)."""
    return math.exp(sum(_log_densities(x)))


def _stiffness(J: float, x: float) -> float:
    return 2 - _g(x) - 4 * J * _spread(x)


def _phase(J: float, x: float, weight: float) -> LimitPhase:
    stiffness = _stiffness(J, x)
    chi = 2 * _spread(x) / stiffness if stiffness > 0 else math.inf
    return LimitPhase(_g(x), chi, _pressure(J, x), weight)


def _spinodal_densities(J: float) -> tuple[float, float]:
    J = parameter("J", J)
    if J < CRITICAL_POINT.J - _ROUNDING:
        raise ValueError(f"there are two phases only from J = {CRITICAL_POINT.J} on, not at {J}")
    discriminant = max(J - CRITICAL_POINT.J, 0) * (16 * J - 1 / CRITICAL_POINT.J)
    high = (4 * J + 1 + math.sqrt(discriminant)) / (8 * J)
    return 1 / (2 * J * high), high


def _branches(J: float, h: float) -> tuple[float, float]:
    """The x of each phase. That of its spinodal stands in for a phase that does not exist."""
    low, high = map(_field, _spinodal_densities(J))
    return _solve(J, h, min(h - J, low), low), _solve(J, h, high, max(h + J, high))


def _solve(J: float, h: float, low: float, high: float) -> float:
    return _root(lambda x: x - (2 * _g(x) - 1) * J - h, low, high)


def _root(increasing: Callable[[float], float], low: float, high: float) -> float:
    """The root, or the nearer end if there is none."""
    from scipy.optimize import brentq

    if increasing(low) >= 0:
        return low
    if increasing(high) <= 0:
        return high
    return float(brentq(increasing, low, high, xtol=1e-16, maxiter=500))
