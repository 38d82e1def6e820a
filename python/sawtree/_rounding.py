"""Rounding in a chosen direction, of numbers and of their printed form."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

Exact = int | float | Decimal | Fraction

# Room for every digit of a float, whatever the caller's own decimal context.
_WIDE = Context(prec=400)


def float_up(value: Exact) -> float:
    """A float that is at least `value`, and whose `repr` is too."""
    number = float(value)
    while math.isfinite(number) and min(Fraction(number), Fraction(repr(number))) < Fraction(value):
        number = math.nextafter(number, math.inf)
    return number


def float_down(value: Exact) -> float:
    """A float that is at most `value`, and whose `repr` is too."""
    return 0.0 - float_up(-Fraction(value))


def digits_up(value: float, places: int) -> Decimal:
    """The least number of that many decimal places that is at least `value`."""
    return Decimal.from_float(value).quantize(Decimal(f"1e{-places}"), ROUND_CEILING, _WIDE)


def digits_down(value: float, places: int) -> Decimal:
    """The greatest number of that many decimal places that is at most `value`."""
    return Decimal.from_float(value).quantize(Decimal(f"1e{-places}"), ROUND_FLOOR, _WIDE)
