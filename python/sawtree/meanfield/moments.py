"""The paper's estimators: each cluster's mean and variance, put into the inverse formulas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawtree.meanfield import law
from sawtree.meanfield.errors import NoEstimate
from sawtree.meanfield.infinite_volume import invert
from sawtree.meanfield.law import Floats, Integers


def moment_estimate(
    n: int, values: Integers, counts: NDArray[Any], clusters: Sequence[range]
) -> tuple[Floats, Floats]:
    """The clusters' (J, h), averaged by size, and its covariance by the delta method.

    Clusters without variance are skipped. The counts need not be whole.
    """
    sizes, points, covariances = [], [], []
    for cluster in clusters:
        inside = (values >= cluster.start) & (values < cluster.stop) & (counts > 1e-12)
        if inside.sum() > 1:
            point, covariance = _one_cluster(n, values[inside], counts[inside])
            sizes.append(counts[inside].sum())
            points.append(point)
            covariances.append(covariance)
    if not sizes:
        raise NoEstimate(
            f"no estimate exists: each cluster holds a single dimer number, of {values.tolist()}; "
            'use fewer centres, or the method "per-phase"'
        )
    mean = np.average(points, axis=0, weights=sizes)
    # The clusters' sizes are random too, which adds the scatter between their estimates.
    scatter = [np.outer(point - mean, point - mean) for point in points]
    return mean, np.average(np.add(covariances, scatter), axis=0, weights=sizes) / sum(sizes)


def _one_cluster(n: int, values: Integers, counts: NDArray[Any]) -> tuple[Floats, Floats]:
    """The estimate, and the covariance of one draw's influence on it."""
    densities = law.density(n, values)
    m, variance = law.mean_and_variance(densities, counts)
    point = invert(m, n * variance)
    deviation = densities - m
    on_J = (0.25 / (1 - m) ** 2 - 0.5 / m**2) * deviation
    on_J += (deviation**2 - variance) / (2 * n * variance**2)
    on_h = (1 / m + 0.5 / (1 - m) - 2 * point.J) * deviation - (2 * m - 1) * on_J
    influence = np.array((on_J, on_h))
    return np.array(point), (influence[:, None] * influence * counts).sum(axis=-1) / counts.sum()
