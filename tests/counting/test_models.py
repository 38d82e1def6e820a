"""Arguments, labels and results."""

import math
import pickle
import re
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import sawtree
from sawtree import HardCore, MonomerDimer

PATH = [("a", "b"), ("b", "c")]


def test_activities_in_every_form():
    for activity in ([2, 3, 5], np.float32([2, 3, 5]), {"c": 5, "a": Fraction(2), "b": Decimal(3)}):
        assert math.log(1 + 2 + 3 + 5 + 10) in HardCore(PATH, activity).log_partition(1e-9)
    for activity in ([2, 3], {("c", "b"): 3, frozenset("ab"): 2}):
        assert 3 / 6 in MonomerDimer(PATH, activity).marginals(1e-9).edges["c", "b"]


def test_model_keeps_its_own_activities():
    activities = np.ones(3)
    model = HardCore(PATH, activities)
    activities[0] = 7
    assert math.log(5) in model.log_partition(1e-9)
    assert not model.activities.flags.writeable


def test_results_come_back_under_the_labels():
    found = MonomerDimer(nx.grid_2d_graph(1, 3)).marginals()
    assert list(found) == [(0, 0), (0, 1), (0, 2)]
    assert list(found.edges) == [((0, 0), (0, 1)), ((0, 1), (0, 2))]
    assert 1 / 3 in found[0, 1]
    assert found.midpoint == pytest.approx([2 / 3, 1 / 3, 2 / 3])
    assert (5, 5) not in found
    assert HardCore(PATH).marginals().edges is None


def test_conditions_accumulate_and_leave_the_model_alone():
    model = HardCore(PATH, 2)
    both = model.given({"a": True}).given({"c": True})
    assert math.log(4) in both.log_partition()
    assert (both.marginal("a").lower, both.marginal("b").upper) == (1, 0)
    assert math.log(11) in model.log_partition(1e-9)


@pytest.mark.parametrize("make", [HardCore, MonomerDimer])
def test_pickling(make):
    model = make(PATH, 2).given({"a": True})
    total, marginals = model.log_partition(), model.marginals()
    assert pickle.loads(pickle.dumps(model)).log_partition() == total
    assert pickle.loads(pickle.dumps(total)) == total
    assert pickle.loads(pickle.dumps(marginals)) == marginals
    assert repr(model).endswith("at activity 2 on a Graph with 3 vertices and 2 edges, 1 pinned>")


@pytest.mark.parametrize(
    ("bounds", "text"),
    [
        ((433.05912, 433.06019), "ln Z in [433.0591, 433.0602], Z in [1.1890e+188, 1.1903e+188]"),
        (
            (1e9, 1e9 + 50),
            "ln Z in [1000000000, 1000000050], Z in [8.0e+434294481, 4.2e+434294503]",
        ),
        ((0.0, 0.0), "ln Z in [0, 0], Z in [1e+0, 1e+0]"),
    ],
)
def test_printing(bounds, text):
    assert str(sawtree.LogPartition(*bounds, True)) == text


def test_printed_ends_are_rounded_outward_and_stop_soon_after_they_differ():
    random = np.random.default_rng(1)
    for lower, gap in (10 ** random.uniform(-12, 0, (300, 2))).tolist():
        text = str(sawtree.Probability(lower, lower + gap, True))
        low, high = map(Fraction, re.findall(r"[\d.e-]+", text))
        assert low <= Fraction(lower) <= Fraction(lower + gap) <= high
        assert high - low < 1.21 * gap
        assert len(text) < 2 * (8 - math.log10(gap)) + 4


def test_diagnosis():
    graph = nx.random_regular_graph(3, 1000, seed=1)
    found = HardCore(graph).diagnose(tol=1e-4)
    assert found.growth == pytest.approx(2, abs=0.03)
    assert found.critical_activity == pytest.approx(4, abs=0.2)
    assert found.below_critical
    assert found.forecast > 10 * HardCore(graph).diagnose(tol=1e-2).forecast > 0
    assert str(found).startswith("estimate")
    assert MonomerDimer(graph, 100).diagnose().below_critical
    assert HardCore(nx.empty_graph(3)).diagnose().growth == 0


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: HardCore(PATH, -1), ValueError, "activity must be from 0 to 1e.100, not -1"),
        (lambda: HardCore(PATH, [1, math.nan, 1]), ValueError, "of vertex 'b' .* not nan"),
        (lambda: HardCore(PATH, math.inf), ValueError, "not inf"),
        (lambda: HardCore(PATH, 10**400), ValueError, "activity must be from 0"),
        (lambda: MonomerDimer(PATH, [1, -2]), ValueError, r"of edge \('b', 'c'\) .* not -2"),
        (lambda: HardCore(PATH, [1, 2]), ValueError, "each vertex: the graph has 3, and got 2"),
        (lambda: MonomerDimer(PATH * 2, [1] * 4), ValueError, r"has 2 \(merged 2 repeated"),
        (lambda: HardCore(PATH, "1"), TypeError, "activity must be a number"),
        (lambda: HardCore(PATH, [1, None, 1]), TypeError, "of vertex 'b' must be a number"),
        (lambda: HardCore(PATH, {"a": 1, "b": 1}), ValueError, "no activity .* vertex 'c'"),
        (lambda: HardCore(PATH, {"z": 1}), ValueError, "unknown vertex 'z'"),
        (lambda: MonomerDimer(PATH, {("a", "c"): 1}), ValueError, r"no edge \('a', 'c'\)"),
        (lambda: MonomerDimer(PATH, {PATH[0]: 1, ("b", "a"): 2}), ValueError, "two activities"),
        (lambda: MonomerDimer(nx.MultiGraph(PATH * 2)), ValueError, "parallel edges"),
        (lambda: HardCore(PATH).marginal("z"), ValueError, "unknown vertex 'z'"),
        (lambda: HardCore(PATH).given({"a": True, "b": True}), ValueError, r"\('a', 'b'\)"),
        (
            lambda: HardCore(PATH).given({"a": True}).given({"a": False}),
            ValueError,
            "'a' is pinned",
        ),
        (lambda: HardCore(PATH, [0, 1, 1]).given({"a": True}), ValueError, "'a' .* activity is 0"),
        (lambda: HardCore(PATH).given({"a": "no"}), TypeError, "True or False"),
        (lambda: HardCore(PATH).given(["a"]), TypeError, "must map"),
        (lambda: MonomerDimer(PATH).given({"a": False}), ValueError, "'a' cannot be pinned False"),
        (lambda: MonomerDimer(PATH).given(dict.fromkeys(PATH, True)), ValueError, "'b' is in two"),
        (lambda: MonomerDimer(PATH).given({"a": True, PATH[0]: True}), ValueError, "'a' is a mono"),
        (lambda: MonomerDimer([(0, 1), (1, (0, 1))]).marginal((0, 1)), ValueError, "names both"),
        (lambda: HardCore(PATH).log_partition(0), ValueError, "tol must be"),
        (lambda: HardCore(PATH).log_partition(0.1, depth=3), ValueError, "not both"),
        (lambda: HardCore(PATH).log_partition(depth=0), ValueError, "depth must be"),
        (lambda: HardCore(PATH).log_partition(time_limit=-1), ValueError, "time_limit must be"),
        (lambda: HardCore(PATH).refine(method="magic"), ValueError, "unknown method"),
    ],
)
def test_errors_name_the_culprit(call, error, words):
    with pytest.raises(error, match=words):
        call()
