import re

import pytest

import sawtree
from oracles import published, walks


@pytest.mark.parametrize(
    ("lattice", "length"),
    [("square", 24), ("triangular", 16), ("honeycomb", 32), ("cubic", 14), ("z4", 13)],
)
def test_published_counts(lattice, length):
    assert sawtree.count_walks(lattice, length) == published.WALK_COUNTS[lattice][: length + 1]


@pytest.mark.parametrize("lattice", walks.DIMENSIONS)
def test_every_short_length_against_brute_force(lattice):
    expected = walks.count_walks(lattice, 5 if lattice.startswith("z") else 7)
    for length in range(len(expected)):
        assert sawtree.count_walks(lattice, length) == expected[: length + 1]


@pytest.mark.parametrize("lattice", ["z5", "z6"])
def test_high_dimensions_against_the_branching_matrix(lattice):
    matrix = sawtree.branching_matrix(lattice, memory=10)
    assert sawtree.count_walks(lattice, 10, threads=3) == walks.paths_from_start(matrix, 10)


@pytest.mark.parametrize("lattice", walks.DIMENSIONS)
@pytest.mark.parametrize("length", [60, 10**400])
def test_hopeless_length_is_refused(lattice, length):
    with pytest.raises(sawtree.JobTooLarge, match=r"hours of one core; length \d+ is the most"):
        sawtree.count_walks(lattice, length)


@pytest.mark.parametrize("lattice", walks.DIMENSIONS)
def test_the_length_that_a_refusal_offers_does_start(lattice):
    with pytest.raises(sawtree.JobTooLarge) as refusal:
        sawtree.count_walks(lattice, 99)
    longest = int(re.search(r"length (\d+) is the most", str(refusal.value))[1])
    with pytest.raises(ZeroDivisionError):
        sawtree.count_walks(lattice, longest, progress=lambda _: 1 / 0)


@pytest.mark.parametrize(("length", "error"), [(-1, ValueError), (2.5, TypeError)])
def test_bad_length(length, error):
    with pytest.raises(error, match="length must be"):
        sawtree.count_walks("square", length)
