"""The SAW tree: time to a given width for ln Z, against the textbook baseline."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

from graphs import MODELS, large_cubic, named, save
from harness import THREADS, Measurement, command_line, compare, program, python, show


def in_python(path: Path, model: str, tol: float, threads: int = THREADS) -> Measurement:
    call = f"log_partition({tol}, method='saw', threads={threads}).lower"
    return python(
        f"sawtree.{MODELS[model]}(graph).{call}", f"graph = sawtree.read_graph({str(path)!r})"
    )


def run(full: bool) -> None:
    with tempfile.TemporaryDirectory() as directory:
        against_baseline(Path(directory), seconds=2 if full else 0.3)
        for name, tol in (("reg3_1000", 1e-3), ("gnp3_1000", 1e-2)):
            path = save(named(name, seed=1), Path(directory, "graph.txt"), shuffle=False)
            each_interface(f"{name}, seed 1", path, tol)
        scaling(Path(directory), [1e-2, 1e-3] if full else [1e-2])


def against_baseline(directory: Path, seconds: float) -> None:
    """The baseline goes to the first depth that takes `seconds`. We then match its width."""
    ratios = []
    for name in ("reg3_1000", "reg4_1000", "gnp3_1000", "grid_50x50", "roads_2000"):
        path = save(named(name), directory / "graph.txt", shuffle=False)
        for model in MODELS:
            depth = 8
            while (
                baseline := program("counting_baseline", path, model, depth, runs=1)
            ).seconds < seconds:
                depth += 1
            ours = in_python(path, model, float(baseline.result))
            ratios.append(baseline.seconds / ours.seconds)
            print(f"{name}, {model}: {ratios[-1]:.1f} times the baseline's speed")
            show(f"baseline, depth {depth}", baseline, f"width {float(baseline.result):.2g}")
            show("Python", ours, "")
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


def each_interface(title: str, path: Path, tol: float) -> None:
    rows = {
        "C++": program("counting_core", path, "hard-core", tol, THREADS, "saw"),
        "Python, one thread": in_python(path, "hard-core", tol, 1),
        "Python": in_python(path, "hard-core", tol),
        "command line": command_line("lower", "count", path, "--tol", tol, "--method", "saw"),
    }
    compare(f"{title}, hard-core, tol={tol}", rows, float(rows["Python"].result), tol)


def scaling(directory: Path, tolerances: list[float]) -> None:
    for n in (10**5, 10**6):
        np.savetxt(directory / f"{n}.txt", large_cubic(n), "%d")
    for model, per_vertex in ((model, tol) for model in MODELS for tol in tolerances):
        rows = {n: in_python(directory / f"{n}.txt", model, n * per_vertex) for n in (10**5, 10**6)}
        ratio = rows[10**6].seconds / rows[10**5].seconds
        print(f"cubic graphs, {model}, tol={per_vertex} a vertex: {ratio:.1f} times the time")
        for n, row in rows.items():
            show(f"{n:,} vertices", row, "")
