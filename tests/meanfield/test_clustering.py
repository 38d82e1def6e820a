import numpy as np
import pytest

from oracles.meanfield import quadratic_peaks, reweighted
from sawtree.meanfield import CRITICAL_POINT, MeanField, coexistence, density_peaks


def test_equals_the_quadratic_definition_on_ties():
    rng = np.random.default_rng(0)
    for _ in range(1000):
        n = int(rng.integers(2, 120))
        dimers = rng.choice(rng.integers(0, n // 2 + 1, rng.integers(1, 15)), rng.integers(1, 40))
        cutoff = rng.choice([None, 2 * int(rng.integers(1, 8)) / n, rng.uniform(0.001, 1.2)])
        centres = rng.choice([None, int(rng.integers(1, len(set(dimers)) + 1))])
        found = density_peaks(dimers, n, cutoff=cutoff, centres=centres)
        arrays = found.densities.tolist(), found.distances.tolist(), found.labels.tolist()
        assert arrays == quadratic_peaks(dimers, n, found.cutoff, found.centres.tolist())
        assert len(found.centres) in ([centres] if centres else [1, 2])


def test_automatic_cutoff_is_the_least_that_covers_30_percent_of_pairs():
    dimers = MeanField(3000, 1.0, 0.1).sample(500, seed=1)
    found = density_peaks(dimers, 3000)
    tighter = density_peaks(dimers, 3000, cutoff=found.cutoff - 2 / 3000)
    assert tighter.densities.mean() < 0.3 * 499 <= found.densities.mean()


@pytest.mark.parametrize("size", [100, 10_000])
@pytest.mark.parametrize("model", [(50, 1, 0.1), (2000, 1.5, 0.1), (3000, *CRITICAL_POINT)])
def test_one_peak_is_not_split(model, size):
    samples = (MeanField(*model).sample(size, seed) for seed in range(50))
    assert sum(len(density_peaks(dimers, model[0]).centres) - 1 for dimers in samples) <= 1


@pytest.mark.parametrize("centres", [None, 2])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.99])
def test_two_phases_are_parted_at_the_barrier(share, centres):
    model = MeanField(3000, 1.8, coexistence(1.8))
    dimers = np.random.default_rng(1).choice(1501, 2000, p=reweighted(3000, 1.8, model.h, share))
    labels = density_peaks(dimers, 3000, centres=centres).labels
    assert len(set(zip(labels, dimers < model.barrier, strict=True))) == len(set(labels)) == 2


def test_bad_options():
    with pytest.raises(ValueError, match="centres must be at most 2"):
        density_peaks([1, 1, 2], 10, centres=3)
    with pytest.raises(ValueError, match="cutoff must be finite and positive"):
        density_peaks([1, 1, 2], 10, cutoff=0)
