"""Exact statements about spectral radii."""

from fractions import Fraction


def radius_is_below(matrix, bound):
    """Whether a non-negative matrix's radius is strictly below the bound.

    That is so exactly if every leading minor of bound * I - matrix is positive.
    """
    rows = [
        [Fraction(bound) * (i == j) - Fraction(entry) for j, entry in enumerate(row)]
        for i, row in enumerate(matrix)
    ]
    while rows:
        pivot, *rest = rows.pop(0)
        if pivot <= 0:
            return False
        rows = [
            [a - row[0] / pivot * b for a, b in zip(row[1:], rest, strict=True)] for row in rows
        ]
    return True


def radius_is_at_most(matrix, bound):
    """The same, with a margin 200 digits below what a float can express."""
    return radius_is_below(
        matrix, Fraction(bound) * (1 + Fraction(1, 10**216)) or Fraction(1, 10**999)
    )
