"""The graphs that the counting benchmarks share."""

import random
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import Delaunay

from harness import SEED

MODELS = {"hard-core": "HardCore", "monomer-dimer": "MonomerDimer"}


def named(name: str, seed: int = SEED) -> nx.Graph:
    """A graph such as grid_9x9, cube_4x4x4, torus_9x9, reg3_99, gnp3_99, roads_99 or power_999."""
    kind, size = name.split("_")
    sides = [int(side) for side in size.split("x")]
    if kind in ("grid", "cube", "torus"):
        return nx.grid_graph(sides, periodic=kind == "torus")
    if kind.startswith("reg"):
        return nx.random_regular_graph(int(kind[3:]), sides[0], seed=seed)
    if kind == "gnp3":
        return nx.gnp_random_graph(sides[0], 3 / sides[0], seed=seed)
    return _network(sides[0], seed, {"roads": 0.2, "power": 0.16}[kind], hubs=kind == "power")


def _network(n: int, seed: int, share: float, hubs: bool) -> nx.Graph:
    """Random towns: a shortest spanning tree, and a share of the other links between neighbours.

    With `hubs`, one town in fifty also has long lines to its neighbours among those.
    """
    draws = np.random.default_rng(seed)
    towns = draws.random((n, 2))

    def neighbours(count: int) -> nx.Graph:
        links = nx.Graph()
        for a, b, c in Delaunay(towns[:count]).simplices.tolist():
            for u, v in ((a, b), (b, c), (c, a)):
                links.add_edge(u, v, weight=np.linalg.norm(towns[u] - towns[v]))
        return links

    links = neighbours(n)
    graph = nx.from_scipy_sparse_array(
        minimum_spanning_tree(nx.to_scipy_sparse_array(links, range(n)))
    )
    graph.add_edges_from(edge for edge in links.edges if draws.random() < share)
    if hubs:
        graph.add_edges_from(edge for edge in neighbours(n // 50).edges if draws.random() < 0.4)
    return graph


def large_cubic(n: int, seed: int = SEED) -> np.ndarray:
    """A ring and a random matching, with shuffled numbers."""
    draws = np.random.default_rng(seed)
    ring = draws.permutation(n)
    return np.vstack([np.stack([ring, np.roll(ring, 1)], 1), draws.permutation(n).reshape(-1, 2)])


def save(graph: nx.Graph, path: Path, shuffle: bool = True) -> Path:
    """As an edge list, which cannot hold isolated vertices. Shuffling hides how it was made."""
    vertices, edges = [v for v in graph if graph.degree(v)], list(graph.edges)
    if shuffle:
        random.Random(SEED).shuffle(vertices)
        random.Random(SEED).shuffle(edges)
    numbers = {v: i for i, v in enumerate(vertices)}
    path.write_text("".join(f"{numbers[u]} {numbers[v]}\n" for u, v in edges))
    return path


def load(path: Path, model: str) -> str:
    """Code that sets `model`."""
    return f"model = sawtree.{MODELS[model]}(sawtree.read_graph({str(path)!r}))"
