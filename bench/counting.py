"""Time to a given width for ln Z, against the textbook baseline, on graphs from a fresh seed."""

import os
import secrets
import statistics
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import Delaunay

from harness import Measurement, command_line, program, python

THREADS = 2
MODELS = {"hard-core": "HardCore", "monomer-dimer": "MonomerDimer"}


def road_like(n: int, seed: int) -> nx.Graph:
    """Random towns: a shortest spanning tree, and a fifth of the other roads between neighbours."""
    random = np.random.default_rng(seed)
    towns = random.random((n, 2))
    roads = nx.Graph()
    for a, b, c in Delaunay(towns).simplices.tolist():
        for u, v in ((a, b), (b, c), (c, a)):
            roads.add_edge(u, v, weight=np.linalg.norm(towns[u] - towns[v]))
    lengths = nx.to_scipy_sparse_array(roads, range(n))
    graph = nx.from_scipy_sparse_array(minimum_spanning_tree(lengths))
    graph.add_edges_from(edge for edge in roads.edges if random.random() < 0.2)
    return graph


def large_cubic(n: int, seed: int) -> np.ndarray:
    """A ring and a random matching, with shuffled numbers."""
    random = np.random.default_rng(seed)
    ring = random.permutation(n)
    return np.vstack([np.stack([ring, np.roll(ring, 1)], 1), random.permutation(n).reshape(-1, 2)])


def save(graph: nx.Graph, path: Path) -> Path:
    """Isolated vertices go, since an edge list cannot hold them."""
    graph.remove_nodes_from(list(nx.isolates(graph)))
    nx.write_edgelist(nx.convert_node_labels_to_integers(graph), path, data=False)
    return path


def in_python(path: Path, model: str, tol: float) -> Measurement:
    call = f"sawtree.{MODELS[model]}(graph).log_partition({tol}, threads={THREADS}).width"
    return python(call, f"graph = sawtree.read_graph({str(path)!r})")


def show(name: str, row: Measurement, tol: float) -> None:
    print(f"  {name:22}{row}", flush=True)
    if not float(row.result) <= tol:
        raise SystemExit(f"{name}: the width is above {tol}")


def run(full: bool) -> None:
    seed = int(os.environ.get("SEED", secrets.randbelow(10**6)))
    print(f"SEED={seed}")
    with tempfile.TemporaryDirectory() as directory:
        against_baseline(Path(directory), seed, seconds=2 if full else 0.3)
        for name, graph, tol in (
            ("3-regular", nx.random_regular_graph(3, 1000, seed=1), 1e-3),
            ("G(n, 3/n)", nx.gnp_random_graph(1000, 3 / 1000, seed=1), 1e-2),
        ):
            each_interface(f"{name}, seed 1", save(graph, Path(directory, "graph.txt")), tol)
        scaling(Path(directory), seed, [1e-2, 1e-3] if full else [1e-2])


def against_baseline(directory: Path, seed: int, seconds: float) -> None:
    """The baseline goes to the first depth that takes `seconds`. We then match its width."""
    graphs = {
        "3-regular": nx.random_regular_graph(3, 1000, seed=seed),
        "4-regular": nx.random_regular_graph(4, 1000, seed=seed),
        "G(n, 3/n)": nx.gnp_random_graph(1000, 3 / 1000, seed=seed),
        "50 x 50 grid": nx.grid_2d_graph(50, 50),
        "road-like": road_like(2000, seed),
    }
    ratios = []
    for name, graph in graphs.items():
        path = save(graph, directory / "graph.txt")
        for model in MODELS:
            depth = 8
            while (
                baseline := program("counting_baseline", path, model, depth, runs=1)
            ).seconds < seconds:
                depth += 1
            tol = float(baseline.result)
            ours = in_python(path, model, tol)
            ratios.append(baseline.seconds / ours.seconds)
            print(f"{name}, {model}: {ratios[-1]:.1f} times the baseline's speed")
            show(f"baseline, depth {depth}", baseline, tol)
            show("Python", ours, tol)
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


def each_interface(title: str, path: Path, tol: float) -> None:
    print(f"{title}, hard-core, tol={tol}")
    show("C++, one thread", program("counting_core", path, "hard-core", tol, 1), tol)
    show("C++", program("counting_core", path, "hard-core", tol, THREADS), tol)
    show("Python", in_python(path, "hard-core", tol), tol)
    show(
        "command line",
        command_line("width", "count", path, "--tol", tol, "--threads", THREADS),
        tol,
    )


def scaling(directory: Path, seed: int, tolerances: list[float]) -> None:
    for n in (10**5, 10**6):
        np.savetxt(directory / f"{n}.txt", large_cubic(n, seed), "%d")
    for model, per_vertex in ((model, tol) for model in MODELS for tol in tolerances):
        rows = {n: in_python(directory / f"{n}.txt", model, n * per_vertex) for n in (10**5, 10**6)}
        ratio = rows[10**6].seconds / rows[10**5].seconds
        print(f"cubic graphs, {model}, tol={per_vertex} a vertex: {ratio:.1f} times the time")
        for n, row in rows.items():
            show(f"{n:,} vertices", row, n * per_vertex)
