"""Checks of the model's parameters."""

import numbers

from sawtree._arguments import whole_number

# ln w(k) is a difference of terms near N ln N, so here a probability has about six digits left.
MOST_VERTICES = 10**8

# Far beyond the values at which the model freezes, and far below overflow.
_LARGEST_PARAMETER = 1e6


def vertices(n: int | None) -> int:
    if n is None:
        raise ValueError("the number of vertices is missing: pass n")
    n = whole_number("n", n, least=1)
    if n > MOST_VERTICES:
        raise ValueError(f"n must be at most {MOST_VERTICES:,}, not {n:,}")
    return n


def parameter(name: str, value: object) -> float:
    """J or h, of either sign."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not abs(float(value)) <= _LARGEST_PARAMETER:
        raise ValueError(f"{name} must lie within ±{_LARGEST_PARAMETER:,.0f}, not {value}")
    return float(value)
