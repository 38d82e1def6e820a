import decimal
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy.optimize import minimize

from sawtree import theory

MODELS = ["hard-core", "monomer-dimer"]


def exact_critical_activity(degree):
    degree = mpmath.mpf(degree)
    return degree**degree / (degree - 1) ** (degree + 1)


def recurrence(model, activity, children, x):
    """f_d(x, ..., x) of equations 5 and 2."""
    if model == "hard-core":
        return activity / (1 + x) ** children
    return 1 / (1 + activity * children * x)


@mpmath.workdps(700)
def test_critical_activity_is_rounded_down():
    random = np.random.default_rng(1)
    for degree in [*(1 + 10 ** random.uniform(-15, 6, 200)).tolist(), 7, 1000, 1e300]:
        ours = theory.critical_activity(degree)
        for printed in (ours, repr(ours)):
            assert 0 <= 1 - mpmath.mpf(printed) / exact_critical_activity(degree) < 5e-16


@mpmath.workdps(700)
def test_critical_degree_is_rounded_down():
    random = np.random.default_rng(2)
    for activity in [*(10 ** random.uniform(-12, 12, 60)).tolist(), 1e-300, 1e25]:
        degree = theory.critical_degree(activity)
        assert exact_critical_activity(degree) >= activity
        assert exact_critical_activity(degree * (1 + 2e-15)) < activity


def test_known_thresholds():
    assert [theory.critical_activity(d) for d in (0, 1, 2, 3)] == [math.inf, math.inf, 4, 27 / 16]
    assert [theory.critical_degree(a) for a in (0, 4, 27 / 16, 1e300)] == [math.inf, 2, 3, 1]
    assert theory.critical_activity(3 + Fraction(1, 10**30)) < 27 / 16
    assert theory.critical_degree(1) == pytest.approx(4.14104152541, abs=1e-11)
    assert theory.exponent(1) == pytest.approx(1.76703662878, abs=1e-11)


def test_callers_decimal_context_has_no_effect():
    expected = theory.mixing_rate(0.7, 2.5), theory.guaranteed_depth(1e-9, 0.7, 2.5)
    with decimal.localcontext(prec=3, traps=[decimal.Inexact, decimal.FloatOperation]):
        assert (theory.mixing_rate(0.7, 2.5), theory.guaranteed_depth(1e-9, 0.7, 2.5)) == expected


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("activity", "growth"), [(0.1, 2), (1, 3), (2.5, 2.4)])
def test_decay_factor_is_the_supremum_of_definition_3_3(model, activity, growth):
    q = theory.exponent(activity, growth, model=model)

    def minus_xi(point):
        children, x = math.exp(point[0]), 1 / (1 + math.exp(-point[1]))
        ends = (x * (1 - 1e-5), x * (1 + 1e-5))
        before = [theory.message(end, model=model) for end in ends]
        after = [
            theory.message(recurrence(model, activity, children, end), model=model) for end in ends
        ]
        return -(abs((after[1] - after[0]) / (before[1] - before[0])) ** q) / children

    best = minimize(minus_xi, [1.0, -1.0], method="Nelder-Mead", options={"fatol": 1e-10})
    assert theory.decay_factor(activity, growth, model=model) == pytest.approx(-best.fun, rel=1e-6)


@mpmath.workdps(80)
def test_rates_are_rounded_up():
    for activity, growth in np.random.default_rng(3).uniform(1, 5, (40, 2)).tolist():
        q = mpmath.sqrt(1 + 4 * mpmath.mpf(activity) * growth)
        rate = 1 - 2 / (1 + q)  # Remark 5.1
        assert 0 <= theory.mixing_rate(activity, growth, model="monomer-dimer") - rate < 5e-16
        factor = theory.decay_factor(activity, growth, model="monomer-dimer")
        assert 0 <= factor - rate**q / growth < 5e-16


def test_hard_core_rate_crosses_one_at_the_threshold():
    assert theory.mixing_rate(1.6874, 3) < 1 <= theory.mixing_rate(1.6875, 3)
    with pytest.raises(ValueError, match=r"not below 1\.6875"):
        theory.guaranteed_depth(1e-3, 1.6875, 3)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("activity", [1e-9, 0.05, 0.5, 1.0])
@pytest.mark.parametrize("children", [1, 2, 3])
@pytest.mark.parametrize("tol", [10, 1e-2, 1e-9])
def test_guaranteed_depth_suffices_on_regular_trees(model, activity, children, tol):
    depth = theory.guaranteed_depth(tol, activity, children, model=model)
    ends = [0, activity if model == "hard-core" else 1]
    for level in reversed(range(depth)):
        ends = [recurrence(model, activity, children + (level == 0), x) for x in ends]
    assert abs(ends[0] - ends[1]) <= tol


def test_guaranteed_depth_is_the_least_that_the_lemma_gives():
    # With activity 1 and growth 2 the rate is 1/2 and q = 3; M = ln(7) / 2 at degree 3.
    options = {"model": "monomer-dimer", "prefactor": 8, "max_degree": 3}
    error_from_level_20 = math.log(7) / 2 * 8 ** (1 / 3) / 2**20
    assert theory.guaranteed_depth(error_from_level_20 * 1.001, 1, 2, **options) == 21
    assert theory.guaranteed_depth(error_from_level_20 * 0.999, 1, 2, **options) == 22


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: theory.critical_activity(math.nan), ValueError, "degree must be finite"),
        (lambda: theory.critical_activity("3"), TypeError, "degree must be a number"),
        (lambda: theory.critical_degree(-1), ValueError, "activity must be"),
        (lambda: theory.exponent(0), ValueError, "activity must be finite and positive"),
        (lambda: theory.exponent(1, model="ising"), ValueError, "unknown model"),
        (lambda: theory.decay_factor(1, model="monomer-dimer"), TypeError, "needs growth"),
        (lambda: theory.message(1.5, model="monomer-dimer"), ValueError, "at most 1"),
        (lambda: theory.guaranteed_depth(0, 1, 2), ValueError, "tol must be"),
    ],
)
def test_bad_arguments(call, error, words):
    with pytest.raises(error, match=words):
        call()
