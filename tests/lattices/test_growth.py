import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

import sawtree
from oracles.matrices import radius_is_at_most, radius_is_below
from sawtree.lattices import growth
from sawtree.lattices.matrices import irreducible_blocks


def cycle(weights):
    size = len(weights)
    return sparse.csr_array((weights, (range(size), np.roll(range(size), -1))))


def test_the_oracle_can_say_no():
    assert radius_is_at_most([[0, 2], [8, 0]], 4)
    assert not radius_is_below([[0, 2], [8, 0]], 4)
    assert not radius_is_at_most([[0, 2], [8, 0]], math.nextafter(4, 0))


@pytest.mark.parametrize("kind", ["whole", "real", "wild"])
def test_random_matrices_against_exact_fractions(kind):
    random = np.random.default_rng(1)
    for _ in range(200):
        size = random.integers(1, 8)
        matrix = {
            "whole": random.integers(1, 4, (size, size)),
            "real": random.random((size, size)),
            "wild": 10.0 ** random.uniform(-100, 100, (size, size)),
        }[kind] * (random.random((size, size)) < random.uniform(0.1, 0.7))
        bound = sawtree.growth_bound(matrix)
        assert radius_is_at_most(matrix.tolist(), min(Fraction(bound), Fraction(repr(bound))))
        assert not radius_is_below(matrix.tolist(), bound * (1 - 1e-11))


@pytest.mark.parametrize(
    ("matrix", "radius"),
    [
        (np.zeros((0, 0)), 0),
        ([[0]], 0),
        (np.triu(np.full((50, 50), 1e9), 1), 0),
        (sparse.eye_array(100_000, k=1), 0),
        ([[3]], 3),
        ([[2, 1000], [0, 2]], 2),
        ([[1, 5, 0], [0, 7, 5], [0, 0, 2]], 7),
        (cycle(np.ones(1000)), 1),
        (np.ones((3, 3), bool), 3),
        (sparse.coo_array((np.int8([100, 100]), ([0, 0], [0, 0]))), 200),
        (sparse.csr_array(([0.0, 5.0], [1, 0], [0, 1, 2])), 0),
    ],
)
def test_whole_radii_come_out_exactly(matrix, radius):
    assert sawtree.growth_bound(matrix) == radius


@pytest.mark.parametrize(
    ("matrix", "radius"),
    [
        ([[0, 2], [3, 0]], math.sqrt(6)),
        ([[0, 1e300], [1e-300, 0]], 1),
        ([[1e308, 1e308], [1, 0]], 1e308),
        (cycle([2.0] + [1.0] * 999), 2 ** (1 / 1000)),
        (cycle([4.0] * 3000 + [1.0] * 3000), 2),  # The Perron vector spans 2^3000.
        (sparse.eye_array(2000, k=1) + sparse.eye_array(2000, k=-1), 2 * math.cos(math.pi / 2001)),
        (sparse.block_diag([cycle([1.0, k, 2.0]) for k in range(1, 301)]), 600 ** (1 / 3)),
    ],
)
def test_hard_matrices_are_tight(matrix, radius):
    assert -1e-15 < sawtree.growth_bound(matrix) / radius - 1 < 1e-11


@pytest.mark.parametrize(
    "matrix", [[[2**53 + 1]], np.array([[2**53 + 1]]), [[Fraction(1, 3)]], [[Fraction(1, 10**400)]]]
)
def test_entries_that_no_float_holds_are_rounded_up(matrix):
    entry = matrix[0][0]
    assert Fraction(sawtree.growth_bound(matrix)) >= (int(entry) if entry > 1 else entry)


def test_blocks_against_scipy():
    random = np.random.default_rng(2)
    for _ in range(300):
        size = random.integers(1, 60)
        matrix = random.random((size, size)) * (random.random((size, size)) < 1.5 / size)
        _, labels = csgraph.connected_components(matrix > 0, connection="strong")
        parts = [matrix[np.ix_(labels == label, labels == label)] for label in set(labels)]
        blocks, starts = irreducible_blocks(matrix)
        found = [blocks.block(*ends).to_scipy().toarray().tolist() for ends in pairwise(starts)]
        assert sorted(found) == sorted(part.tolist() for part in parts if part.any())


def test_loose_bound_holds_and_says_so(monkeypatch):
    monkeypatch.setattr(growth, "_MOST_FACTOR_OPERATIONS", 0)
    monkeypatch.setattr(growth, "_MOST_PRODUCTS", 0)
    with pytest.warns(RuntimeWarning, match="may be as low as"):
        assert sawtree.growth_bound(cycle([2.0] + [1.0] * 999)) > 2 ** (1 / 1000)


def test_threads_change_nothing_and_the_matrix_is_left_alone():
    matrix = sawtree.branching_matrix("square", tree="weitz", memory=18)
    before = matrix.copy()
    assert sawtree.growth_bound(matrix, threads=1) == sawtree.growth_bound(matrix, threads=3)
    assert (matrix != before).nnz == 0


def test_uniqueness_thresholds_of_generated_trees():
    assert sawtree.theory.critical_activity(sawtree.growth_bound([[3]])) == 27 / 16
    assert sawtree.theory.critical_activity(sawtree.growth_bound([[0, 1], [1, 0]])) == math.inf


@pytest.mark.parametrize(
    ("matrix", "error", "words"),
    [
        ([[1, -2], [0, 1]], ValueError, r"entry \(0, 1\) is -2"),
        (sparse.csr_array([[1, 0], [-1.5, 1]]), ValueError, r"entry \(1, 0\) is -1.5"),
        ([[math.nan]], ValueError, "is nan"),
        (np.array([[math.inf]]), ValueError, "is inf"),
        ([[1, 2, 3], [4, 5, 6]], ValueError, r"square, but the shape is \(2, 3\)"),
        (sparse.csr_array((2, 3)), ValueError, "square"),
        ([[1, 2], [3]], ValueError, "square"),
        ([1, 2], ValueError, "square"),
        (np.array([[1j]]), TypeError, "real numbers"),
        ([["1"]], TypeError, "real numbers"),
        ([[None]], TypeError, "real numbers"),
    ],
)
def test_bad_matrices(matrix, error, words):
    with pytest.raises(error, match=words):
        sawtree.growth_bound(matrix)
