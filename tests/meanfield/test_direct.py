import math
import pickle
from collections import Counter

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import chisquare

import sawtree
from oracles import meanfield as oracle
from oracles import meanfield_values as values
from sawtree.meanfield import CRITICAL_POINT, MeanField, coexistence, invert, limit, spinodals
from sawtree.meanfield.infinite_volume import partner


def close(expected):
    return pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("row", values.FINITE)
def test_finite_reference_values(row):
    model = MeanField(*row[:3])
    assert (model.log_partition, model.monomer_density, model.susceptibility) == close(row[3:])


@pytest.mark.parametrize("n", range(1, 11))
@pytest.mark.parametrize(("J", "h"), [(1.8, -0.39), (-0.7, 0.4)])
def test_law_against_all_matchings(n, J, h):
    weights = np.zeros(n // 2 + 1)
    for matching in oracle.matchings(list(range(n))):
        weights[len(matching)] += oracle.gibbs_weight(n, J, h, matching)
    model = MeanField(n, J, h)
    assert model.log_partition == close(math.log(weights.sum()))
    assert model.probabilities() == close(weights / weights.sum())
    assert np.exp(oracle.log_weights(n, J, h)) == close(weights)


def test_barrier_and_windows_against_the_whole_law():
    rng, barriers = np.random.default_rng(0), 0
    for _ in range(1500):
        n, J, h = round(10 ** rng.uniform(0, 4.5)), rng.uniform(-1, 5), rng.normal(-0.45, 0.4)
        model = MeanField(n, J, h)
        assert model.barrier == oracle.valley(n, J, h), model
        assert model.log_partition == pytest.approx(logsumexp(oracle.log_weights(n, J, h)), 1e-10)
        barriers += model.barrier is not None
    assert barriers > 300


def test_sampler_follows_the_law_and_its_seed():
    model = MeanField(30, 1.8, -0.39)
    dimers = model.sample(300_000, seed=1)
    counts = np.bincount(dimers)
    assert chisquare(counts, len(dimers) * model.probabilities()).pvalue > 0.01
    assert chisquare(counts, len(dimers) * MeanField(30, 1.8, -0.38).probabilities()).pvalue < 1e-9
    assert np.array_equal(dimers, pickle.loads(pickle.dumps(model)).sample(300_000, seed=1))
    assert not np.array_equal(dimers[:100], model.sample(100, seed=2))


def test_matchings_follow_the_gibbs_measure():
    model = MeanField(5, 0.7, -0.6)
    drawn = model.sample_matchings(10_000, seed=1)
    assert [len(matching) for matching in drawn] == model.sample(10_000, seed=1).tolist()
    counts = Counter(tuple(sorted(map(tuple, matching.tolist()))) for matching in drawn)
    weights = {m: oracle.gibbs_weight(5, 0.7, -0.6, m) for m in oracle.matchings(list(range(5)))}
    assert counts.keys() == weights.keys()
    expected = np.array([weights[m] for m in counts]) * len(drawn) / sum(weights.values())
    assert chisquare(list(counts.values()), expected).pvalue > 0.01


@pytest.mark.parametrize(("J", "h", "m", "chi", "pressure"), values.LIMIT)
def test_limit_reference_values(J, h, m, chi, pressure):
    result = limit(J, h)
    (phase,) = result.phases
    assert (phase.monomer_density, phase.susceptibility, result.pressure) == close(
        (m, chi, pressure)
    )
    assert invert(m, chi) == pytest.approx((J, h), abs=1e-6)
    assert (result.metastable is not None) == any(row[:2] == (J, h) for row in values.METASTABLE)


@pytest.mark.parametrize("row", values.METASTABLE)
def test_metastable_reference_values(row):
    phase = limit(*row[:2]).metastable
    assert (phase.monomer_density, phase.susceptibility, phase.weight) == close((*row[2:], 0))


@pytest.mark.parametrize(
    ("line", "phases"), list(zip(values.COEXISTENCE, values.COEXISTING_PHASES, strict=True))
)
def test_both_phases_on_the_line(line, phases):
    J, h = line[0], coexistence(line[0])
    result = limit(J, h)
    assert (h, result.pressure, *spinodals(J)) == close(line[1:])
    low, high = result.phases
    densities = low.monomer_density, high.monomer_density
    assert (*densities, low.susceptibility, high.susceptibility, low.weight) == close(phases[1:])
    assert partner(densities[0]) == pytest.approx((J, densities[1]))
    assert partner(densities[1]) == pytest.approx((J, densities[0]))


def test_critical_point():
    result = limit(*CRITICAL_POINT)
    (phase,) = result.phases
    assert (*CRITICAL_POINT, phase.monomer_density, result.pressure) == close(values.CRITICAL)
    assert phase.susceptibility == math.inf
    assert invert(phase.monomer_density, math.inf) == close(CRITICAL_POINT)
    for above in (0, 1e-15, 1e-12):
        assert coexistence(CRITICAL_POINT.J + above) == close(CRITICAL_POINT.h)


@pytest.mark.parametrize("J", [-1e6, -30, 0, 30, 1e6])
@pytest.mark.parametrize("h", [-1e6, -30, 30, 1e6])
def test_extreme_parameters_agree_with_large_n(J, h):
    finite = MeanField(10**7, J, h).log_partition / 10**7
    assert limit(J, h).pressure == pytest.approx(finite, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: MeanField(0, 1, 0), ValueError, "n must be at least 1"),
        (lambda: MeanField(10**12, 1, 0), ValueError, "n must be at most"),
        (lambda: MeanField(10, math.nan, 0), ValueError, "J must lie"),
        (lambda: MeanField(10, 1, "0"), TypeError, "h must be a number"),
        (lambda: MeanField(10, 1, 0).sample(10**15), sawtree.JobTooLarge, "at most"),
        (lambda: MeanField(10**8, 1, 0).sample_matchings(10**7), sawtree.JobTooLarge, "GB"),
        (lambda: coexistence(1.0), ValueError, "two phases only"),
        (lambda: invert(0, 1), ValueError, "monomer_density"),
        (lambda: invert(1, 1), ValueError, "monomer_density"),
        (lambda: invert(0.5, 0), ValueError, "susceptibility"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()
