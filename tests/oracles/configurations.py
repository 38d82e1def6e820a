"""Both models by listing every configuration, in exact fractions."""

from fractions import Fraction

import mpmath


def configurations(parts, activities):
    """Each set of disjoint parts, as (its indices, what it covers, its weight)."""
    found = [(frozenset(), frozenset(), Fraction(1))]
    for i, part in enumerate(parts):
        found += [
            (chosen | {i}, covered | part, weight * Fraction(activities[i]))
            for chosen, covered, weight in found
            if not covered & part
        ]
    return found


def hard_core(n, edges, activities, given):
    """Z, and the probability that each vertex is occupied. None if Z is zero."""
    parts = [frozenset(edge for edge in edges if v in edge) for v in range(n)]
    allowed = [
        (chosen, weight)
        for chosen, _, weight in configurations(parts, activities)
        if all((v in chosen) == value for v, value in given.items())
    ]
    z = sum(weight for _, weight in allowed)
    return (
        (z, {v: sum(w for chosen, w in allowed if v in chosen) / z for v in range(n)})
        if z
        else None
    )


def monomer_dimer(n, edges, activities, given):
    """Z, and the probability of each monomer and each edge. None if Z is zero."""

    def holds(key, chosen, covered):
        return edges.index(key) in chosen if isinstance(key, tuple) else key not in covered

    allowed = [
        (chosen, covered, weight)
        for chosen, covered, weight in configurations(list(map(frozenset, edges)), activities)
        if all(holds(key, chosen, covered) == value for key, value in given.items())
    ]
    z = sum(weight for *_, weight in allowed)
    keys = [*range(n), *edges]
    return (z, {k: sum(w for *c, w in allowed if holds(k, *c)) / z for k in keys}) if z else None


def log(number):
    """The logarithm of a fraction, to 150 digits."""
    with mpmath.workdps(150):
        value = mpmath.log(mpmath.mpf(number.numerator) / number.denominator)
        sign, mantissa, exponent, _ = value._mpf_
        return (-1) ** sign * int(mantissa) * Fraction(2) ** exponent


def contains(interval, exact):
    """Whether the bounds hold, as floats and as printed."""
    lowers = Fraction(interval.lower), Fraction(repr(interval.lower))
    uppers = Fraction(interval.upper), Fraction(repr(interval.upper))
    return max(lowers) <= exact <= min(uppers)


def log_partition_by_sweep(graph, model, activities):
    """ln Z of a networkx graph of some tens of vertices, deciding one vertex at a time."""
    import networkx as nx

    order = list(nx.utils.cuthill_mckee_ordering(graph))
    states = {frozenset(): Fraction(1)}  # by the later vertices that are ruled out
    for i, v in enumerate(order):
        later = [u for u in graph[v] if u not in order[:i]]
        fresh = {}
        for out, weight in states.items():
            choices = [(out, 1)]
            if v not in out and model == "hard-core":
                choices.append((out | set(later), activities[v]))
            elif v not in out:
                choices += [
                    (out | {u}, activities[frozenset((u, v))]) for u in later if u not in out
                ]
            for state, factor in choices:
                fresh[state - {v}] = fresh.get(state - {v}, 0) + weight * factor
        states = fresh
    return log(sum(states.values()))
