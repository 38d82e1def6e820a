"""The steps of a simulator, one marginal or one change, on cubic graphs from a fresh seed."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

import sawtree
from graphs import MODELS, large_cubic
from harness import Measurement, program, python

ACTIVITY, TOL = 0.5, 1e-2  # as in simulators_core.cpp
CALLS = 50_000

SETUP = """
import numpy as np
graph = sawtree.read_graph({path!r})
model = sawtree.{model}(graph, {activity})
live = sawtree.LiveModel(model)
random = np.random.default_rng()
vertices = random.integers(graph.n_vertices, size={calls}).tolist()
edges = list(map(tuple, random.choice(graph.edges, {calls}).tolist()))
places = vertices if isinstance(model, sawtree.HardCore) else edges
model.marginal(0, {tol}), live.marginal(0, {tol}), live.activity(places[0])
"""


def on_the_tree(model: str) -> float:
    """The marginal on the infinite cubic tree, which a large random cubic graph is locally."""
    if model == "hard-core":
        empty = brentq(lambda p: p * (1 + ACTIVITY * p**2) - 1, 0, 1)
        return 1 - 1 / (1 + ACTIVITY * empty**3)
    empty = brentq(lambda p: p * (1 + 2 * ACTIVITY * p) - 1, 0, 1)
    return 1 / (1 + 3 * ACTIVITY * empty)


def show(name: str, row: Measurement, expected: float, calls: int = 1) -> None:
    print(
        f"  {name:32}{row.seconds / calls * 1e6:8.3f} us {row.peak_bytes / 1e6:6.0f} MB", flush=True
    )
    if not abs(float(row.result) - expected) <= TOL / 2:
        sys.exit(f"{name}: expected {expected}, not {row.result}")


def steps(path: Path, model: str) -> None:
    marginal = on_the_tree(model)
    show(
        "C++, Model::marginal",
        program("simulators_core", path, model, "marginal", runs=1),
        marginal,
    )
    show(
        "C++, LiveModel::marginal",
        program("simulators_core", path, model, "live-marginal", runs=1),
        marginal,
    )
    show("C++, set_activity", program("simulators_core", path, model, "set-activity", runs=1), 0.25)

    setup = SETUP.format(
        path=str(path), model=MODELS[model], activity=ACTIVITY, calls=CALLS, tol=TOL
    )
    for name, asked in (("marginal", "model"), ("LiveModel.marginal", "live")):
        mean = f"sum({asked}.marginal(v, {TOL}).midpoint for v in vertices) / {CALLS}"
        show(f"Python, {name}", python(mean, setup), marginal, CALLS)
    for name, change, reading, expected in (
        ("set_activity", "live.set_activity(p, 0.25)", "live.activity(places[0])", 0.25),
        (
            "pin and unpin",
            "live.pin(p, True) or live.unpin(p)",
            "int(live.pinned(places[0]) is None)",
            1,
        ),
    ):
        changes = f"any({change} for p in places) or {reading}"
        show(f"Python, {name}", python(changes, setup), expected, CALLS)


def run(full: bool) -> None:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "graph.txt")
        for n in (10**5, 10**6) if full else (10**5,):
            np.savetxt(path, sawtree.Graph.from_edges(large_cubic(n), n).edges, "%d")
            for model in MODELS:
                print(f"cubic graph of {n:,} vertices, {model}, activity {ACTIVITY}, tol={TOL}")
                steps(path, model)
